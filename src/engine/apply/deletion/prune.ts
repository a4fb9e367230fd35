import { mapLimited } from '../../../base/concurrency.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { DeleteOptions, KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus, MAX_CONFLICTS } from '../../../clients/kube/errors.ts';
import type { ApplyContext } from '../applied-state.ts';
import { labelledOwner } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { byKind, MAX_CONCURRENT_REQUESTS } from '../order.ts';
import type { ObjectChange } from '../ssa/change-set.ts';
import { withObjectErrors } from '../ssa/errors.ts';
import { servedAs } from '../ssa/served-kinds.ts';
import { unlessConflict } from '../ssa/write.ts';
import { DeletionReview, type ReviewOptions } from './review.ts';
import { type SkippedDeletion, scheduleRecheck, staysInInventory } from './skipped.ts';

export interface PruneOptions extends ReviewOptions, Pick<DeleteOptions, 'propagationPolicy'> {}

export interface PruneResult {
  deleted: Array<ObjectChange & { uid: string | undefined }>;
  skipped: SkippedDeletion[];
  /** Objects that stay in the inventory: the deletion failed, or will be decided again. */
  remaining: ObjectRef[];
  failure: Failure | undefined;
}

type PruneObjectResult =
  SkippedDeletion['deletion'] | { action: 'deleted'; uid: string | undefined } | { action: 'gone' };

/** Deletes each object that the review allows, as the tenant and in reverse apply order. */
export async function pruneObjects(
  refs: readonly ObjectRef[],
  applyCtx: ApplyContext,
  options: PruneOptions,
): Promise<PruneResult> {
  const pruned: PruneResult = { deleted: [], skipped: [], remaining: [], failure: undefined };
  if (refs.length === 0) return pruned;
  const review = await DeletionReview.open(refs, applyCtx, {
    owns: (live) => hasOwnLabels(live, applyCtx),
    ...options,
  });
  const staying = new Set(options.staying?.map(idOf));
  const failures: Failure[] = [];
  const pruneOne = async ({ ref }: { ref: ObjectRef }) => {
    try {
      const result = await withObjectErrors(ref, () => remove(ref, review, applyCtx, staying, options));
      const skipped =
        result.action === 'keep' || result.action === 'wait' ? { ref, deletion: result } : undefined;
      if (skipped) pruned.skipped.push(skipped);
      if (result.action === 'deleted') pruned.deleted.push({ ref, ...result });
      if (skipped && staysInInventory(skipped)) pruned.remaining.push(ref);
      else applyCtx.state.release(idOf(ref));
    } catch (error) {
      applyCtx.ctx.signal.throwIfAborted();
      pruned.remaining.push(ref);
      failures.push(asFailure(error, 'PruneFailed'));
    }
  };
  for (const batch of byKind(refs.map((ref) => ({ ref }))).reverse())
    await mapLimited(batch, MAX_CONCURRENT_REQUESTS, pruneOne);
  scheduleRecheck(pruned.skipped, review);
  const [first] = failures;
  if (first) {
    const causes = shortList(failures.map(({ message }) => message).sort(), 3, '; ');
    pruned.failure = new Failure('PruneFailed', `cannot delete ${causes}`, {
      fix: first.fix,
      cause: first.cause,
    });
  }
  return pruned;
}

async function remove(
  listed: ObjectRef,
  review: DeletionReview,
  applyCtx: ApplyContext,
  staying: ReadonlySet<string>,
  { propagationPolicy }: PruneOptions,
): Promise<PruneObjectResult> {
  const { ctx, target, state } = applyCtx;
  const moved = review.decideMoved(listed);
  if (moved && moved.action !== 'delete') return moved;
  const ref = await inServedVersion(listed, target.kube);
  for (let conflicts = 0; conflicts <= MAX_CONFLICTS; conflicts++) {
    const live = ref && (await target.kube.get(ref));
    // An inventory entry may be an alias of an object that is still declared.
    if (!live || staying.has(idOf(refOf(live))) || state.drift.hasUid(live.metadata.uid))
      return { action: 'gone' };
    const deletion = await review.decide(live);
    const claimant = deletion.action === 'keep' ? deletion.claimant : undefined;
    if (claimant?.applied && claimant.owner.kind !== ctx.self.kind) await releaseFields(live, applyCtx);
    if (deletion.action !== 'delete') return deletion;
    const { uid, resourceVersion } = live.metadata;
    const how = { preconditions: { uid, resourceVersion }, propagationPolicy };
    const deleted = await unlessConflict(() => target.kube.delete(ref, how));
    if (deleted !== undefined) return deleted ? { action: 'deleted', uid } : { action: 'gone' };
  }
  throw new Failure(
    'PruneFailed',
    `${formatRef(listed)}: it changed each time between our reading and deleting it`,
  );
}

/** Whether an object's labels name this owner, or the co-owner whose labels we left on it. */
export function hasOwnLabels(live: KubeObject, { ctx, state }: ApplyContext): boolean {
  const named = labelledOwner(live, state.conventions);
  const label = named && formatRef({ kind: state.conventions.kind, ...named });
  return (
    label !== undefined && (label === formatRef(ctx.self) || label === state.coOwners.get(idOf(refOf(live))))
  );
}

/**
 * A new owner of the other kind uses another field manager, so our labels and extra fields would stay
 * forever. An empty apply removes them. If any of them can't be removed, all stay.
 */
async function releaseFields(live: KubeObject, applyCtx: ApplyContext): Promise<void> {
  if (!hasOwnLabels(live, applyCtx)) return;
  const { apiVersion, kind } = live;
  const { name, namespace, uid } = live.metadata;
  const { fieldManager } = applyCtx.state.conventions;
  await applyCtx.target.kube
    .apply({ apiVersion, kind, metadata: { name, namespace, uid } }, { fieldManager })
    .catch((error: unknown) => {
      if (!hasStatus(error, 400, 403, 404, 409, 422)) throw error;
    });
}

/** An object outlives the API version that the inventory names. Undefined if its whole kind is gone. */
async function inServedVersion(ref: ObjectRef, kube: KubeClient): Promise<ObjectRef | undefined> {
  const resource = await servedAs(ref, kube);
  if (!resource || (resource.namespaced && !ref.namespace)) return undefined;
  return { ...ref, apiVersion: resource.apiVersion };
}
