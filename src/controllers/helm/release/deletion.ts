/** Puts each deletion of a release's objects, by Helm or after it, to the decision that all owners share. */

import { mapLimited } from '../../../base/concurrency.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { idOf } from '../../../engine/apply/inventory.ts';
import { DeletionReview, type ReviewOptions } from '../../../engine/apply/ownership/review.ts';
import { hasOwnLabels, type Pruned, type PruneOptions } from '../../../engine/apply/prune.ts';
import { followUp, type Spared } from '../../../engine/apply/spared.ts';
import { servedAs } from '../../../engine/apply/ssa/served.ts';
import type { Lens } from '../../../engine/render/helm/driver/lens.ts';
import {
  RELEASE_NAME_ANNOTATION,
  RELEASE_NAMESPACE_ANNOTATION,
} from '../../../engine/render/helm/manifest.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { liveObjects } from './objects.ts';
import type { Release } from './release.ts';
import type { RecordEntry } from './storage.ts';

export type Reason = Pick<ReviewOptions, 'cause' | 'staying' | 'preexisting'>;

/** The UIDs of the objects that attempts since the last success have found, and not made. */
export const adopted = defineMemory(() => new Set<string | undefined>());

/** For undoing all from the revision `first` on. What that took over from another owner must outlive it. */
export function remediating(first: RecordEntry | undefined, { ctx }: Release): Reason {
  // Times are in whole seconds, and memory doesn't survive a restart, so it takes both.
  const preexisting = ({ metadata: { uid, creationTimestamp = '' } }: KubeObject) =>
    ctx.memory(adopted).has(uid) || creationTimestamp < (first?.metadata.creationTimestamp ?? '');
  return { cause: 'remediate', preexisting };
}

function isMarkedToKeep({ metadata }: KubeObject): boolean {
  return metadata.annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep';
}

/** Hides from Helm those of the objects that it is about to delete for which that is not the decision. */
export async function shield(
  doomed: readonly ObjectRef[],
  lens: Lens,
  release: Release,
  reason: Reason,
): Promise<Spared[]> {
  const served = await mapLimited(doomed, 1, async (ref) => {
    const resource = await servedAs(ref, release.target.kube);
    return resource ? [{ ...ref, apiVersion: resource.apiVersion }] : [];
  });
  const existing = await liveObjects(served.flat(), release, lens);
  if (existing.length === 0) return [];
  const review = await DeletionReview.open(existing.map(refOf), release, {
    ...reason,
    spares: isMarkedToKeep,
  });
  const spared: Spared[] = [];
  for (const live of existing) {
    const deletion = await review.decide(live);
    if (deletion.action === 'delete') continue;
    await lens.hide(refOf(live));
    spared.push({ ref: refOf(live), deletion });
  }
  followUp(spared, review);
  return spared;
}

/**
 * Deletes what Helm has left: what was hidden from it, the objects of a failed revision, and those of a release whose
 * records are gone. Like Helm, it leaves what is marked to be kept, and the CRDs of the crds folders.
 */
export function sweep(
  refs: readonly ObjectRef[],
  release: Release,
  options: Reason & Pick<PruneOptions, 'propagationPolicy'>,
): Promise<Pruned> {
  const { name, namespace } = release.place;
  const owns = (live: KubeObject) => {
    const { annotations = {} } = live.metadata;
    // Labels are missing on what plain Helm made, and the names are another's after a reinstall under a new one.
    return hasOwnLabels(live, release)
      ? RELEASE_NAME_ANNOTATION in annotations
      : annotations[RELEASE_NAME_ANNOTATION] === name &&
          annotations[RELEASE_NAMESPACE_ANNOTATION] === namespace;
  };
  for (const ref of refs) release.state.drift.forget(idOf(ref));
  return release.applier.prune(refs, { ...options, owns, spares: isMarkedToKeep });
}
