import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../../../base/json.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import type { Conventions } from '../../conventions.ts';
import { groupKindOf } from '../../order.ts';
import { ownEntry } from '../field-managers.ts';

/** Fields of a spec that Kubernetes fills without a record of who did, and that can never be unset again. */
const assignedFields: Record<string, readonly string[]> = {
  PersistentVolumeClaim: ['storageClassName'],
  Pod: ['nodeName', 'priority', 'preemptionPolicy'],
  'batch/Job': ['selector'],
};

/** Kinds whose spec hardly changes, and the lists and maps in it to which Kubernetes or a webhook adds on creation. */
const FIXED_KINDS = ['Pod', 'batch/Job'];
const EXTENDED_FIELDS = ['labels', 'volumes', 'volumeMounts', 'imagePullSecrets', 'initContainers', 'env'];

/**
 * Whoever once applied such a field as a blank, as Helm does, holds the value that it was given. Leaving it out
 * would unset it, which the API server refuses, and `force` would then delete the object. So it is sent as it stands.
 */
export function withAssignedFields(
  desired: KubeObject,
  live: KubeObject,
  conventions: Conventions,
): KubeObject {
  const kind = groupKindOf(desired);
  const held = valueAt(ownEntry(live, conventions)?.fieldsV1, 'f:spec');
  const spec = FIXED_KINDS.includes(kind) ? withHeldBlanks(desired.spec, held) : desired.spec;
  const kept = (assignedFields[kind] ?? [])
    .filter((field) => valueAt(spec, field) === undefined && valueAt(held, `f:${field}`))
    .map((field) => [field, valueAt(live.spec, field)]);
  if (kept.length === 0 && spec === desired.spec) return desired;
  return { ...desired, spec: { ...Object(spec), ...Object.fromEntries(kept) } };
}

/** A list or map that is held with no members was applied as a blank. Sending that again keeps what was added. */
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
