/**
 * Kubernetes defaults `rollingUpdate`, then rejects it with any other strategy type. An apply removes only
 * fields that its manager owns, so we take that field over first. The workload can then change in place.
 */

import { isRecord, valueAt } from '../../../base/json.ts';
import { groupKindOf, type KubeObject } from '../../../base/objects.ts';

const strategies: Record<string, { field: string; type: string }> = {
  'apps/Deployment': { field: 'strategy', type: 'Recreate' },
  'apps/StatefulSet': { field: 'updateStrategy', type: 'OnDelete' },
};

/** The field of the spec whose `rollingUpdate` must go for `desired` to be valid, if there is one. */
export function outdatedStrategy(desired: KubeObject, live: KubeObject): string | undefined {
  const strategy = strategies[groupKindOf(desired)];
  if (!strategy) return undefined;
  const { field, type } = strategy;
  const isOutdated =
    valueAt(desired.spec, field, 'type') === type &&
    valueAt(desired.spec, field, 'rollingUpdate') === undefined &&
    isRecord(valueAt(live.spec, field, 'rollingUpdate'));
  return isOutdated ? field : undefined;
}

/** A copy of `object` with `spec[field]` taken from `other`. */
export function withStrategyOf(other: KubeObject, field: string, object: KubeObject): KubeObject {
  return { ...object, spec: { ...Object(object.spec), [field]: valueAt(other.spec, field) } };
}
