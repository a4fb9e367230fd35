/** Which deletions destroy something that Git can't bring back. */

import { valueAt } from '../../../base/json.ts';
import { CRD, groupKindOf, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import { idOf, refOfId } from '../inventory.ts';
import { deletesObjects, isOwner } from '../ownership/inputs.ts';
import { inventoryIdsOf, type OwnerRegistry } from '../ownership/registry.ts';

const DATA_KINDS = ['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', CRD];

export function holdsData(type: ObjectType): boolean {
  return DATA_KINDS.includes(groupKindOf(type));
}

/**
 * Whether the object holds data, or is an owner whose finalizer would delete data, directly or through other
 * owners. True for an owner that isn't cached. `registry` is absent for a remote cluster.
 */
export function deletionLosesData(target: ObjectRef, registry: OwnerRegistry | undefined): boolean {
  const reached = new Map([[idOf(target), target]]);
  for (const ref of reached.values()) {
    if (holdsData(ref) || (isOwner(ref) && !registry?.covers(ref))) return true;
    const owner = isOwner(ref) && registry?.get(ref);
    if (!owner || !deletesObjects(owner, 'finalize')) continue;
    // An older Flux kept no inventory of a release.
    if (valueAt(owner.status, 'history') && !valueAt(owner.status, 'inventory')) return true;
    for (const id of inventoryIdsOf(owner)) {
      const child = refOfId(id);
      if (child) reached.set(id, child);
    }
  }
  return false;
}
