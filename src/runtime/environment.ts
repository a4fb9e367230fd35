import type { LabelSelector } from '../api/selectors.ts';
import type { Logger } from '../base/log.ts';
import type { Patterns } from '../dialects/patterns.ts';
import type { KubeClient } from '../kube/client.ts';
import type { TenancySettings } from '../tenancy/settings.ts';
import type { Caches } from './caches.ts';
import type { EventRecorder } from './events.ts';

export interface RuntimeSettings {
  /** This instance reconciles the objects in these namespaces that match `shard`. It may read any. */
  namespaces: Patterns;
  shard: LabelSelector;
  /** Workers for each kind. */
  concurrency: number;
  firstRetryMs: number;
  longestRetryMs: number;
}

export interface RunReport {
  kind: string;
  name: string;
  namespace: string;
  seconds: number;
  result: 'success' | 'error';
}

/** What all loops of one process share. */
export interface Environment {
  /** The controller's own identity. Its signal aborts when the process stops for good. */
  kube: KubeClient;
  caches: Caches;
  events: EventRecorder;
  log: Logger;
  settings: RuntimeSettings;
  tenancy: TenancySettings;
  onRun?(report: RunReport): void;
}
