/** Sends every deletion of a release's objects, by Helm or by us, through the shared DeletionReview. */

import { mapLimited } from '../../../base/concurrency.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { hasOwnLabels, type PruneOptions, type PruneResult } from '../../../engine/apply/deletion/prune.ts';
import { DeletionReview, type ReviewOptions } from '../../../engine/apply/deletion/review.ts';
import { type SkippedDeletion, scheduleRecheck } from '../../../engine/apply/deletion/skipped.ts';
import { idOf } from '../../../engine/apply/inventory.ts';
import { servedAs } from '../../../engine/apply/ssa/served-kinds.ts';
import {
  isMarkedToKeep,
  RELEASE_NAME_ANNOTATION,
  RELEASE_NAMESPACE_ANNOTATION,
} from '../../../engine/render/helm/manifest.ts';
import type { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { liveObjects } from './objects.ts';
import type { Release } from './release.ts';
import type { RecordEntry } from './storage.ts';

export type DeletionOptions = Pick<ReviewOptions, 'cause' | 'staying' | 'preexisting'>;

/** The UIDs of objects that already existed when an attempt since the last success applied them. */
export const adoptedUids = defineMemory(() => new Set<string | undefined>());

/** For undoing revision `first` and later ones. Objects that they took over from another owner are kept. */
export function remediationOptions(first: RecordEntry | undefined, { ctx }: Release): DeletionOptions {
  // Both checks are needed: timestamps are in whole seconds, and memory is lost on a restart.
  const preexisting = ({ metadata: { uid, creationTimestamp = '' } }: KubeObject) =>
    ctx.memory(adoptedUids).has(uid) || creationTimestamp < (first?.metadata.creationTimestamp ?? '');
  return { cause: 'remediate', preexisting };
}

/** Reviews the objects that Helm is about to delete, and hides from Helm any that must not be deleted now. */
export async function hideProtectedObjects(
  toDelete: readonly ObjectRef[],
  filter: ProxyFilter,
  release: Release,
  deletionOptions: DeletionOptions,
): Promise<SkippedDeletion[]> {
  const served = await mapLimited(toDelete, 1, async (ref) => {
    const resource = await servedAs(ref, release.target.kube);
    return resource ? [{ ...ref, apiVersion: resource.apiVersion }] : [];
  });
  const existing = await liveObjects(served.flat(), release, filter);
  if (existing.length === 0) return [];
  const review = await DeletionReview.open(existing.map(refOf), release, {
    ...deletionOptions,
    isProtected: isMarkedToKeep,
  });
  const skipped: SkippedDeletion[] = [];
  for (const live of existing) {
    const deletion = await review.decide(live);
    if (deletion.action === 'delete') continue;
    await filter.hide(refOf(live));
    skipped.push({ ref: refOf(live), deletion });
  }
  scheduleRecheck(skipped, review);
  return skipped;
}

/**
 * Deletes what Helm left behind: hidden objects, and those of a failed revision or of a release with no
 * records. Like Helm, it keeps objects with `helm.sh/resource-policy: keep` and the CRDs from crds/.
 */
export function pruneReleaseObjects(
  refs: readonly ObjectRef[],
  release: Release,
  options: DeletionOptions & Pick<PruneOptions, 'propagationPolicy'>,
): Promise<PruneResult> {
  const { name, namespace } = release.place;
  const owns = (live: KubeObject) => {
    const { annotations = {} } = live.metadata;
    // Objects from plain Helm lack our labels. After a reinstall under a new name, the annotations differ.
    return hasOwnLabels(live, release)
      ? RELEASE_NAME_ANNOTATION in annotations
      : annotations[RELEASE_NAME_ANNOTATION] === name &&
          annotations[RELEASE_NAMESPACE_ANNOTATION] === namespace;
  };
  for (const ref of refs) release.state.drift.forget(idOf(ref));
  return release.applier.prune(refs, { ...options, owns, isProtected: isMarkedToKeep });
}
