import type { Inventory, InventoryEntry } from '../../api/status.ts';
import { groupOf, type ObjectRef, versionOf } from '../../base/objects.ts';

const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** An object's identity in any version, spelled as in Flux's inventory. */
export function idOf({ apiVersion, kind, name, namespace = '' }: ObjectRef): string {
  const group = groupOf(apiVersion);
  return [namespace, group === RBAC_GROUP ? name.replaceAll(':', '__') : name, group, kind].join('_');
}

/** Undefined for an entry that names no object. */
function refOfEntry({ id, v }: InventoryEntry): ObjectRef | undefined {
  const [, namespace, name, group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(id) ?? [];
  if (!name || !kind || /[/%]/.test(id) || /^\.\.?$/.test(name)) return undefined;
  return {
    apiVersion: group ? `${group}/${v}` : v,
    kind,
    name: group === RBAC_GROUP ? name.replaceAll('__', ':') : name,
    namespace: namespace || undefined,
  };
}

/** The version is unknown, so the result can name the object but can't be used in a request. */
export function refOfId(id: string): ObjectRef | undefined {
  return refOfEntry({ id, v: '' });
}

export function refsIn(inventory: Inventory | undefined): ObjectRef[] {
  return (inventory?.entries ?? []).flatMap((entry) => refOfEntry(entry) ?? []);
}

/** A duplicate keeps its first position and its last version. */
export function inventoryOf(refs: readonly ObjectRef[]): Inventory {
  const versions = new Map(refs.map((ref) => [idOf(ref), versionOf(ref.apiVersion)]));
  return { entries: [...versions].map(([id, v]) => ({ id, v })) };
}

export function withoutRefs(refs: readonly ObjectRef[], others: readonly ObjectRef[]): ObjectRef[] {
  const ids = new Set(others.map(idOf));
  return refs.filter((ref) => !ids.has(idOf(ref)));
}
