import { backoffMs, sleep } from '../../../base/concurrency.ts';
import { unlessRejected } from '../../../base/failure.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus } from '../../../clients/kube/errors.ts';
import type { ApplyComparison, CompareOptions } from './compare.ts';
import { cleanUpPatch, rollingUpdatePatch, versionPatch } from './field-managers.ts';
import { outdatedStrategy } from './update-strategy.ts';

/** No object has this resourceVersion (etcd starts at 2), so an apply with it either creates or conflicts. */
export const NO_OBJECT = '1';

/** Creates an object in one request, with no read before it. Undefined if it exists. */
export async function createIfAbsent(
  object: KubeObject,
  options: CompareOptions,
): Promise<KubeObject | undefined> {
  return unlessConflict(() => applyAt(NO_OBJECT, object, options));
}

/** Writes the result of a comparison. Undefined if the object has changed since: then compare again. */
export async function updateObject(
  { live, send }: Extract<ApplyComparison, { action: 'unchanged' | 'configured' }>,
  options: CompareOptions,
): Promise<KubeObject | undefined> {
  const { kube, conventions } = options;
  const patched = async (object: KubeObject, patch: object | undefined) =>
    patch ? kube.patch(refOf(object), 'merge', patch, { fieldManager: conventions.fieldManager }) : object;
  const strategy = outdatedStrategy(send, live);
  return unlessConflict(async () => {
    const migrated = await patched(live, versionPatch(send, live, conventions));
    const cleaned = await patched(migrated, cleanUpPatch(send, migrated, conventions));
    const held = await patched(
      cleaned,
      strategy ? rollingUpdatePatch(cleaned, strategy, conventions) : undefined,
    );
    return applyAt(held.metadata.resourceVersion, send, options);
  });
}

async function applyAt(
  resourceVersion: string | undefined,
  object: KubeObject,
  { kube, conventions }: CompareOptions,
) {
  const guarded = { ...object, metadata: { ...object.metadata, resourceVersion } };
  return (await kube.apply(guarded, { fieldManager: conventions.fieldManager, force: true })).object;
}

export function unlessConflict<T>(write: () => Promise<T>): Promise<T | undefined> {
  return unlessRejected(write(), (error) => hasStatus(error, 409));
}

/** Resolves once the object with this UID is gone. Bound it by the client's signal. */
export async function untilGone(ref: ObjectRef, uid: string | undefined, kube: KubeClient): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    const live = await kube.get(ref, { metadataOnly: true });
    if (!live || live.metadata.uid !== uid) return;
    await sleep(backoffMs(attempt, 50, 2000), kube.signal);
  }
}
