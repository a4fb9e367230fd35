import { mapLimited } from '../../base/concurrency.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import type { DeleteOptions, KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import type { ApplyContext } from './applied-state.ts';
import { labelledOwner } from './conventions.ts';
import { idOf } from './inventory.ts';
import { byKind } from './order.ts';
import { DeletionReview, type ReviewOptions } from './ownership/review.ts';
import { followUp, type Spared, staysListed } from './spared.ts';
import type { Change } from './ssa/change-set.ts';
import { about } from './ssa/errors.ts';
import { servedAs } from './ssa/served.ts';
import { unlessConflict } from './ssa/write.ts';

const REQUESTS_AT_ONCE = 4;
const MAX_CONFLICTS = 8;

export interface PruneOptions extends ReviewOptions, Pick<DeleteOptions, 'propagationPolicy'> {}

export interface Pruned {
  deleted: Array<Change & { uid: string | undefined }>;
  spared: Spared[];
  /** What must stay in the inventory: it could not be deleted, or is to be decided again. */
  remaining: ObjectRef[];
  failure: Failure | undefined;
}

type Result = Spared['deletion'] | { action: 'deleted'; uid: string | undefined } | { action: 'gone' };

/** Deletes, in reverse order and as the tenant, those of the objects for which that is the decision. */
export async function prune(
  refs: readonly ObjectRef[],
  acting: ApplyContext,
  options: PruneOptions,
): Promise<Pruned> {
  const pruned: Pruned = { deleted: [], spared: [], remaining: [], failure: undefined };
  if (refs.length === 0) return pruned;
  const review = await DeletionReview.open(refs, acting, {
    owns: (live) => hasOwnLabels(live, acting),
    ...options,
  });
  const staying = new Set(options.staying?.map(idOf));
  const failures: Failure[] = [];
  const pruneOne = async ({ ref }: { ref: ObjectRef }) => {
    try {
      const result = await about(ref, () => remove(ref, review, acting, staying, options));
      const spared =
        result.action === 'keep' || result.action === 'wait' ? { ref, deletion: result } : undefined;
      if (spared) pruned.spared.push(spared);
      if (result.action === 'deleted') pruned.deleted.push({ ref, ...result });
      if (spared && staysListed(spared)) pruned.remaining.push(ref);
      else acting.state.release(idOf(ref));
    } catch (error) {
      acting.ctx.signal.throwIfAborted();
      pruned.remaining.push(ref);
      failures.push(asFailure(error, 'PruneFailed'));
    }
  };
  for (const batch of byKind(refs.map((ref) => ({ ref }))).reverse())
    await mapLimited(batch, REQUESTS_AT_ONCE, pruneOne);
  followUp(pruned.spared, review);
  const [first] = failures;
  if (first) {
    const causes = some(failures.map(({ message }) => message).sort(), 3, '; ');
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
  acting: ApplyContext,
  staying: ReadonlySet<string>,
  { propagationPolicy }: PruneOptions,
): Promise<Result> {
  const { ctx, target, state } = acting;
  const moved = review.decideMoved(listed);
  if (moved && moved.action !== 'delete') return moved;
  const ref = await inServedVersion(listed, target.kube);
  for (let conflicts = 0; conflicts <= MAX_CONFLICTS; conflicts++) {
    const live = ref && (await target.kube.get(ref));
    // An entry may be another spelling of an object that is still wanted.
    if (!live || staying.has(idOf(refOf(live))) || state.drift.hasUid(live.metadata.uid))
      return { action: 'gone' };
    const deletion = await review.decide(live);
    const heir = deletion.action === 'keep' ? deletion.heir : undefined;
    if (heir?.applied && heir.owner.kind !== ctx.self.kind) await handOver(live, acting);
    if (deletion.action !== 'delete') return deletion;
    const { uid, resourceVersion } = live.metadata;
    const how = { preconditions: { uid, resourceVersion }, propagationPolicy };
    const deleted = await unlessConflict(() => target.kube.delete(ref, how));
    if (deleted !== undefined) return deleted ? { action: 'deleted', uid } : { action: 'gone' };
  }
  throw new Failure(
    'PruneFailed',
    `${labelOf(listed)}: it changed each time between our reading and deleting it`,
  );
}

/** Whether an object's labels name this owner, or the co-owner whose labels we left on it. */
export function hasOwnLabels(live: KubeObject, { ctx, state }: ApplyContext): boolean {
  const named = labelledOwner(live, state.conventions);
  const label = named && labelOf({ kind: state.conventions.kind, ...named });
  return (
    label !== undefined && (label === labelOf(ctx.self) || label === state.borrowed.get(idOf(refOf(live))))
  );
}

/**
 * An heir of the other kind applies under another field manager, so our labels, and the fields that it doesn't set,
 * would stay for good. Applying nothing gives them up. Where one of them can't be removed, all stay.
 */
async function handOver(live: KubeObject, acting: ApplyContext): Promise<void> {
  if (!hasOwnLabels(live, acting)) return;
  const { apiVersion, kind } = live;
  const { name, namespace, uid } = live.metadata;
  const { fieldManager } = acting.state.conventions;
  await acting.target.kube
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
