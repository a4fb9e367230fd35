/** Short digests of an object's values, to detect changes that its metadata doesn't show. */
import { fingerprint } from '../../../base/digest.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import type { ApplyConventions } from '../conventions.ts';
import { listItemMatcher, ownManagedFields } from './field-managers.ts';

const DIGEST_BYTES = 16;

export function shortDigest(value: unknown): string {
  // Copied, because a slice would keep the whole digest alive.
  return Buffer.from(fingerprint(value), 'hex').toString('base64', 0, DIGEST_BYTES);
}

/** Covers only the fields that we manage, and not, for example, an autoscaler's replicas. */
export function ownValuesDigest(object: KubeObject, conventions: ApplyConventions): string {
  return shortDigest(managedValues(object, ownManagedFields(object, conventions)?.fieldsV1));
}

/** All that a manifest can set, other than a status. */
export function settableValues({ metadata, status: _status, ...rest }: KubeObject): unknown[] {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  return [labels, annotations, finalizers, ownerReferences, rest];
}

/** The part of `value` that a managedFields set names. An empty set means the whole value. */
function managedValues(value: unknown, fields: unknown): unknown {
  if (!isRecord(fields)) return undefined;
  const names = Object.keys(fields);
  if (names.length === 0) return value;
  if (Array.isArray(value)) return managedItems(value, fields);
  const held = names.filter((name) => name.startsWith('f:'));
  return Object.fromEntries(
    held.map((name) => [name, managedValues(valueAt(value, name.slice(2)), fields[name])]),
  );
}

/** In the list's order. */
function managedItems(items: readonly unknown[], fields: Record<string, unknown>): unknown[] {
  const members = Object.keys(fields).map((name) => ({ name, matches: listItemMatcher(name) }));
  return items.flatMap((item) => {
    const member = members.find(({ matches }) => matches(item));
    return member ? [[member.name, managedValues(item, fields[member.name])]] : [];
  });
}
