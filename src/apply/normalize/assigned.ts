import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { Conventions } from '../conventions.ts';
import { ownEntry } from '../field-managers.ts';
import { groupKindOf } from '../order.ts';

/** Fields of a spec that Kubernetes fills without a record of who did, and that can never be unset again. */
const assignedFields: Record<string, readonly string[]> = {
  PersistentVolumeClaim: ['storageClassName'],
  Pod: ['nodeName', 'priority', 'preemptionPolicy'],
  'batch/Job': ['selector'],
};

/**
 * Whoever once applied such a field as a blank, as Helm does, holds the value that it was given. Leaving it out
 * would unset it, which the API server refuses, and `force` would then delete the object. So it is sent as it stands.
 */
export function withAssignedFields(
  desired: KubeObject,
  live: KubeObject,
  conventions: Conventions,
): KubeObject {
  const held = valueAt(ownEntry(live, conventions)?.fieldsV1, 'f:spec');
  const kept = (assignedFields[groupKindOf(desired)] ?? [])
    .filter((field) => valueAt(desired.spec, field) === undefined && valueAt(held, `f:${field}`))
    .map((field) => [field, valueAt(live.spec, field)]);
  if (kept.length === 0) return desired;
  return { ...desired, spec: { ...Object(desired.spec), ...Object.fromEntries(kept) } };
}
