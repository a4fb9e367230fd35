/** Which deletions destroy something that Git can't bring back. */

import { NamespaceGrant } from '../../../api/namespace-grant.ts';
import { valueAt } from '../../../base/json.ts';
import { CRD, groupKindOf, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import { idOf, refOfId } from '../inventory.ts';
import { requestedBy } from '../namespaces/requested.ts';
import { deletesObjects, isOwner } from '../ownership/inputs.ts';
import { inventoryIdsOf, type OwnerRegistry } from '../ownership/registry.ts';

/** A NamespaceGrant's status is the only record of whose its namespaces are. */
const DATA_KINDS = [
  'PersistentVolumeClaim',
  'PersistentVolume',
  'Namespace',
  CRD,
  groupKindOf(NamespaceGrant),
];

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
    if (requestedBy(owner).length > 0) return true;
    // An older Flux kept no inventory of a release.
    if (valueAt(owner.status, 'history') && !valueAt(owner.status, 'inventory')) return true;
    for (const id of inventoryIdsOf(owner)) {
      const child = refOfId(id);
      if (child) reached.set(id, child);
    }
  }
  return false;
}

/** Whether `owner` is leaving the namespace of `ref`, and cleans it up once its objects there are pruned. */
export function leadsToCleanUp(
  { namespace }: ObjectRef,
  owner: KubeObject,
  staying: readonly ObjectRef[],
): boolean {
  return (
    namespace !== undefined &&
    requestedBy(owner).includes(namespace) &&
    valueAt(owner.spec, 'targetNamespace') !== namespace &&
    !staying.some((ref) => ref.namespace === namespace)
  );
}
