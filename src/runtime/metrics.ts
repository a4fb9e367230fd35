/** What a loop adds to the metrics, as plain data, so that only `fairlead run` loads the library that serves them. */
import { isSuspended } from '../api/common-fields.ts';
import type { Condition } from '../api/conditions.ts';
import type { KubeObject } from '../base/objects.ts';
import { storedCondition } from './status.ts';

export interface ObjectState {
  ready: Condition['status'] | undefined;
  isSuspended: boolean;
}

export interface MetricDefinition {
  name: string;
  help: string;
  type: 'gauge' | 'counter';
  labelNames: readonly string[];
  /** All series, at each scrape. */
  read(): Array<{ labels: Record<string, string>; value: number }>;
}

export function storedStateOf(object: KubeObject): ObjectState {
  return { ready: storedCondition(object, 'Ready')?.status, isSuspended: isSuspended(object) };
}
