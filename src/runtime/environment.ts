import type { ChartLimits } from '../api/flux-flags/flags.ts';
import type { FeatureGates } from '../api/flux-flags/gates.ts';
import { type LabelSelector, matchesSelector } from '../api/selectors.ts';
import type { Logger } from '../base/log.ts';
import type { KubeObject } from '../base/objects.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import type { KubeconfigAllowances } from '../clients/kube/config.ts';
import type { Patterns } from '../dialects/patterns.ts';
import type { TenancySettings } from './access/settings.ts';
import type { Caches } from './caches.ts';
import type { EventRecorder } from './events.ts';
import type { Queues } from './queues.ts';
import type { Standby } from './standby.ts';

export interface RuntimeSettings {
  /** This instance reconciles the objects in these namespaces that match `shard`. It may read any. */
  namespaces: Patterns;
  shard: LabelSelector;
  /** Of those objects, it leaves out the ones that a running Flux or Argo CD Image Updater reconciles. */
  standby: Standby;
  gates: FeatureGates;
  /** Where this instance runs. In a dry run, that is not the namespace of the client's context. */
  ownNamespace: string;
  chartLimits: ChartLimits;
  /** What a kubeconfig in a Secret may use beyond a server and credentials. */
  kubeconfigs: KubeconfigAllowances;
  /** Workers for each kind. */
  concurrency: number;
  minRetryMs: number;
  maxRetryMs: number;
}

export interface RunReport {
  kind: string;
  name: string;
  namespace: string;
  seconds: number;
  /** How long the run had waited to start. */
  queuedSeconds: number;
  /** controller-runtime's words. `requeue` is a superseded run, and `requeue_after` a success with an interval. */
  result: 'success' | 'requeue' | 'requeue_after' | 'error';
}

/** Set where the loops run against a cluster that discards their writes, as for `install --dry-run`. */
export interface DryRun {
  /** Reports an action that can't be simulated, and that the run therefore leaves out. `why` holds no values. */
  skip(action: string, why: string): void;
}

/** What all loops of one process share. */
export interface Environment {
  /** Uses the controller's own identity. Its signal aborts at the end of shutdown. */
  kube: KubeClient;
  caches: Caches;
  queues: Queues;
  events: EventRecorder;
  log: Logger;
  settings: RuntimeSettings;
  tenancy: TenancySettings;
  dryRun?: DryRun;
  onRun?(report: RunReport): void;
}

/** Whether the flags give an object to this instance. */
export function isInScope({ metadata }: KubeObject, { namespaces, shard }: RuntimeSettings): boolean {
  const { namespace, labels } = metadata;
  return (namespace === undefined || namespaces.matches(namespace)) && matchesSelector(labels, shard);
}

/** Whether this instance reconciles an object. Every shard, and Flux too, reconciles an `unsharded` object. */
export function runsHere(
  object: KubeObject,
  settings: RuntimeSettings,
  { unsharded = false, reportsStandby = false } = {},
): boolean {
  if (unsharded) return isInScope(object, { ...settings, shard: {} });
  return isInScope(object, settings) && (reportsStandby || !settings.standby.covers(object));
}
