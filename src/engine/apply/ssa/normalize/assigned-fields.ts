import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../../../base/json.ts';
import { groupKindOf, type KubeObject } from '../../../../base/objects.ts';
import type { ApplyConventions } from '../../conventions.ts';
import { ownManagedFields } from '../field-managers.ts';

/** Spec fields that Kubernetes fills in without a field manager, and that can't be unset. */
const assignedFields: Record<string, readonly string[]> = {
  PersistentVolumeClaim: ['storageClassName'],
  Pod: ['nodeName', 'priority', 'preemptionPolicy'],
  'batch/Job': ['selector'],
};

/** Kinds with a mostly immutable spec, and the lists and maps that Kubernetes or webhooks extend. */
const FIXED_KINDS = ['Pod', 'batch/Job'];
const EXTENDED_FIELDS = ['labels', 'volumes', 'volumeMounts', 'imagePullSecrets', 'initContainers', 'env'];

/**
 * A manager that applied such a field empty, as Helm does, owns the assigned value. Omitting the field would
 * unset it, which the API server rejects, and `force` would then delete the object. So send the live value.
 */
export function withAssignedFields(
  desired: KubeObject,
  live: KubeObject,
  conventions: ApplyConventions,
): KubeObject {
  const kind = groupKindOf(desired);
  const held = valueAt(ownManagedFields(live, conventions)?.fieldsV1, 'f:spec');
  const spec = FIXED_KINDS.includes(kind) ? withHeldBlanks(desired.spec, held) : desired.spec;
  const kept = (assignedFields[kind] ?? [])
    .filter((field) => valueAt(spec, field) === undefined && valueAt(held, `f:${field}`))
    .map((field) => [field, valueAt(live.spec, field)]);
  if (kept.length === 0 && spec === desired.spec) return desired;
  return { ...desired, spec: { ...Object(spec), ...Object.fromEntries(kept) } };
}

/** A managed list or map with no managed members was applied empty. Sending null keeps what others added. */
function withHeldBlanks(value: unknown, held: unknown): unknown {
  if (!isRecord(held)) return value;
  if (Array.isArray(value))
    return value.map((item) =>
      withHeldBlanks(item, held[`k:${JSON.stringify({ name: valueAt(item, 'name') })}`]),
    );
  if (!isRecord(value)) return value;
  const blanks = EXTENDED_FIELDS.filter((name) => isDeepStrictEqual(held[`f:${name}`], {}));
  return Object.fromEntries([
    ...blanks.map((name) => [name, null]),
    ...Object.entries(value).map(([name, child]) => [name, withHeldBlanks(child, held[`f:${name}`])]),
  ]);
}
