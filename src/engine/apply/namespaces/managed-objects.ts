/** Writes the objects that a NamespaceGrant keeps in its namespaces, whatever a tenant has done to them. */

import { unlessRejected } from '../../../base/failure.ts';
import { type KubeObject, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { guardedPatch, mergePatchOf } from '../../../runtime/guarded-write.ts';
import { isImmutableError } from '../ssa/errors.ts';
import { unlessConflict } from '../ssa/write.ts';

export const AS_FAIRLEAD = { fieldManager: 'fairlead' };

/**
 * Creates `wanted`, or makes `live` equal to it in the fields that `view` picks. An apply would keep the fields
 * that others have added, such as one more rule in a NetworkPolicy.
 */
export async function makeEqual(
  wanted: KubeObject,
  live: KubeObject | undefined,
  view: (object: KubeObject) => object,
  kube: KubeClient,
): Promise<KubeObject> {
  const patchFor = (latest: KubeObject) =>
    mergePatchOf(view(latest), view(wanted)) as Record<string, unknown> | undefined;
  if (live && !live.metadata.deletionTimestamp) {
    const patched = await unlessRejected(guardedPatch(kube, live, patchFor, AS_FAIRLEAD), isImmutableError);
    if (patched) return patched;
  }
  // What is left is being deleted, or differs in a field that can't change, such as roleRef.
  if (live) await removeNow(live, kube);
  const created = await unlessConflict(() => kube.create(wanted, AS_FAIRLEAD));
  // Another instance was faster. Its write wakes this one, which then compares again.
  return created ?? wanted;
}

/** A tenant's finalizer would keep a RoleBinding in force, and a Secret readable, for good. */
export async function removeNow(live: KubeObject, kube: KubeClient): Promise<void> {
  const withoutFinalizers = ({ metadata }: KubeObject) =>
    metadata.finalizers?.length ? { metadata: { finalizers: null } } : undefined;
  // Deleted first, since an object that is being deleted can't be given another finalizer.
  await unlessConflict(() => kube.delete(refOf(live), { preconditions: { uid: live.metadata.uid } }));
  const held = await kube.get(refOf(live), { metadataOnly: true });
  if (held && held.metadata.uid === live.metadata.uid)
    await guardedPatch(kube, held, withoutFinalizers, AS_FAIRLEAD);
}
