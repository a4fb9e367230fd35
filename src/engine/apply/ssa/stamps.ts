/** Short digests of a whole object, which show a change that its metadata doesn't. */
import { canonicalJson, fingerprint } from '../../../base/digest.ts';
import { isRecord, parseJson, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import type { Conventions } from '../conventions.ts';
import { ownEntry } from './field-managers.ts';

const STAMP_LENGTH = 16;

export function stamp(value: unknown): string {
  // Copied, because a slice would keep the whole digest alive.
  return Buffer.from(fingerprint(value), 'hex').toString('base64', 0, STAMP_LENGTH);
}

/** Of the values of the fields that we hold. What others set, such as an autoscaler's replicas, doesn't move it. */
export function ownValuesStamp(object: KubeObject, conventions: Conventions): string {
  return stamp(heldIn(object, ownEntry(object, conventions)?.fieldsV1));
}

/** Of all that a manifest can set. */
export function allValuesStamp({ metadata, status: _status, ...rest }: KubeObject): string {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  return stamp([labels, annotations, finalizers, ownerReferences, rest]);
}

/** The part of `value` that a managedFields set names. A member with no members of its own is held whole. */
function heldIn(value: unknown, fields: unknown): unknown {
  if (!isRecord(fields)) return undefined;
  const names = Object.keys(fields);
  if (names.length === 0) return value;
  if (Array.isArray(value)) return heldItems(value, fields);
  const held = names.filter((name) => name.startsWith('f:'));
  return Object.fromEntries(held.map((name) => [name, heldIn(valueAt(value, name.slice(2)), fields[name])]));
}

/** In the list's order. A set names an item by its key fields (`k:`), or by its value (`v:`). */
function heldItems(items: readonly unknown[], fields: Record<string, unknown>): unknown[] {
  const members = Object.keys(fields)
    .filter((name) => /^[kv]:/.test(name))
    .map((name) => ({ name, wanted: parseJson(name.slice(2)) }));
  return items.flatMap((item) => {
    const member = members.find(({ name, wanted }) =>
      name.startsWith('k:') && isRecord(wanted)
        ? Object.entries(wanted).every(([key, part]) => valueAt(item, key) === part)
        : canonicalJson(item) === canonicalJson(wanted),
    );
    return member ? [[member.name, heldIn(item, fields[member.name])]] : [];
  });
}
