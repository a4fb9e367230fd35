/** The deletion with which `force` replaces an object. */
import { Failure } from '../../../base/failure.ts';
import { formatRef, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { ApplyContext } from '../applied-state.ts';
import { type ApplyConventions, hasBehaviour } from '../conventions.ts';
import { deletionUninstallsFlux } from '../flux-pause.ts';
import { idOf } from '../inventory.ts';
import type { ApplyComparison } from '../ssa/compare.ts';
import { unlessConflict, untilGone } from '../ssa/write.ts';
import { waitOrThrow } from '../wait.ts';
import { type DeletionDecision, decideDeletion, defaultDeletionFacts, type KeepReason } from './decide.ts';
import { DeletionReview } from './review.ts';
import { scheduleRecheck, throwIfDelayed } from './skipped.ts';

type Recreation = Extract<ApplyComparison, { action: 'recreated' }>;

function deletionFlagsOf({ live, send }: Recreation, conventions: ApplyConventions) {
  return {
    protected: hasBehaviour('keep', conventions, live, send) || deletionUninstallsFlux(live),
    forced: hasBehaviour('force', conventions, live, send),
  };
}

/** Throws if the object's kind, labels or annotations forbid recreating it. Ignores other owners. */
export function checkRecreatable(recreation: Recreation, conventions: ApplyConventions): void {
  const ref = refOf(recreation.send);
  const deletion = decideDeletion({
    ...defaultDeletionFacts('recreate', ref, Date.now()),
    ...deletionFlagsOf(recreation, conventions),
  });
  if (deletion.action === 'keep') throw notRecreated(ref, deletion, conventions);
}

/** Deletes the live object, and waits until it is gone. False if it has changed since it was compared. */
export async function deleteForRecreate(
  recreation: Recreation,
  applyCtx: ApplyContext,
  timeoutMs: number,
): Promise<boolean> {
  const { ctx, target, state } = applyCtx;
  const ref = refOf(recreation.send);
  const review = await DeletionReview.open([ref], applyCtx, { cause: 'recreate' });
  const deletion = review.decideOn(ref, deletionFlagsOf(recreation, state.conventions));
  if (deletion.action === 'wait') {
    scheduleRecheck([{ ref, deletion }], review);
    throwIfDelayed([{ ref, deletion }]);
  }
  state.deletingSince.delete(idOf(ref));
  if (deletion.action === 'keep') throw notRecreated(ref, deletion, state.conventions);
  const { uid, resourceVersion } = recreation.live.metadata;
  const preconditions = { uid, resourceVersion };
  if ((await unlessConflict(() => target.kube.delete(ref, { preconditions }))) === undefined) return false;
  await waitOrThrow(
    ctx,
    timeoutMs,
    () => stillTerminating(ref),
    (signal) => untilGone(ref, uid, target.kube.withSignal(signal)),
  );
  return true;
}

function notRecreated(
  ref: ObjectRef,
  { reason, why }: Extract<DeletionDecision, { action: 'keep' }>,
  { group }: ApplyConventions,
) {
  const fixes: Partial<Record<KeepReason, string>> = {
    protected: `remove ${group}/prune: disabled from the manifest and the live object`,
    data: `give the object itself the annotation ${group}/force: enabled`,
  };
  const message = `${formatRef(ref)} can't be changed in place, and was not deleted to be recreated, because ${why}`;
  return new Failure('ReconciliationFailed', message, {
    fix: `Undo the change or, to have it recreated, ${fixes[reason] ?? 'resolve that first'}`,
  });
}

function stillTerminating(ref: ObjectRef): Failure {
  const message = `${formatRef(ref)} was deleted to be recreated, but is still there`;
  return new Failure('ReconciliationFailed', message, { fix: 'Check its finalizers' });
}
