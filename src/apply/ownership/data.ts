/** Which deletions destroy something that Git can't bring back. */
import { valueAt } from '../../base/json.ts';
import type { KubeObject, ObjectType } from '../../base/objects.ts';
import { refOfId } from '../inventory.ts';
import { CRD, groupKindOf } from '../order.ts';
import { deletesObjects, isOwner } from './inputs.ts';
import { idsIn, type OwnerRegistry } from './registry.ts';

const DATA_KINDS = ['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', CRD];

export function holdsData(type: ObjectType): boolean {
  return DATA_KINDS.includes(groupKindOf(type));
}

/** Whether it holds data, or is an owner whose finalizer would delete some, also through other owners. */
export function takesDataAlong(live: KubeObject, registry: OwnerRegistry): boolean {
  const owners = new Set(isOwner(live) ? [live] : []);
  for (const owner of owners) {
    if (!deletesObjects({ ...owner, metadata: { ...owner.metadata, deletionTimestamp: 'soon' } })) continue;
    // An older Flux kept no inventory of a release.
    if (valueAt(owner.status, 'history') && !valueAt(owner.status, 'inventory')) return true;
    for (const ref of idsIn(owner).flatMap((id) => refOfId(id) ?? [])) {
      if (holdsData(ref) || (isOwner(ref) && !registry.covers(ref))) return true;
      const child = isOwner(ref) && registry.get(ref);
      if (child) owners.add(child);
    }
  }
  return holdsData(live);
}
