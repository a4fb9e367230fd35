/** The deletion with which `force` replaces an object. */
import { Failure } from '../../base/failure.ts';
import { labelOf, type ObjectRef, refOf } from '../../base/objects.ts';
import type { ApplyContext } from './applied-state.ts';
import { asksTo, type Conventions } from './conventions.ts';
import { idOf } from './inventory.ts';
import { type Deletion, decideDeletion, type KeepReason, unhindered } from './ownership/decide.ts';
import { DeletionReview } from './ownership/review.ts';
import { followUp, refuseIfDelayed } from './spared.ts';
import type { Comparison } from './ssa/compare.ts';
import { unlessConflict, untilGone } from './ssa/write.ts';
import { waitUpTo } from './wait.ts';

type Recreation = Extract<Comparison, { action: 'recreated' }>;

function marksOf({ live, send }: Recreation, conventions: Conventions) {
  return {
    protected: asksTo('keep', conventions, live, send),
    forced: asksTo('force', conventions, live, send),
  };
}

/** Throws if the object's kind or its marks forbid it, whatever other owners are doing. */
export function checkRecreatable(recreation: Recreation, conventions: Conventions): void {
  const ref = refOf(recreation.send);
  const deletion = decideDeletion({
    ...unhindered('recreate', ref, Date.now()),
    ...marksOf(recreation, conventions),
  });
  if (deletion.action === 'keep') throw notRecreated(ref, deletion, conventions);
}

/** Deletes the live object, and waits for it to go. False if it has changed since it was compared. */
export async function makeWay(
  recreation: Recreation,
  acting: ApplyContext,
  timeoutMs: number,
): Promise<boolean> {
  const { ctx, target, state } = acting;
  const ref = refOf(recreation.send);
  const review = await DeletionReview.open([ref], acting, { cause: 'recreate' });
  const deletion = review.decideOn(ref, marksOf(recreation, state.conventions));
  if (deletion.action === 'wait') {
    followUp([{ ref, deletion }], review);
    refuseIfDelayed([{ ref, deletion }]);
  }
  state.leaving.delete(idOf(ref));
  if (deletion.action === 'keep') throw notRecreated(ref, deletion, state.conventions);
  const { uid, resourceVersion } = recreation.live.metadata;
  const preconditions = { uid, resourceVersion };
  if ((await unlessConflict(() => target.kube.delete(ref, { preconditions }))) === undefined) return false;
  await waitUpTo(
    ctx,
    timeoutMs,
    () => lingers(ref),
    (signal) => untilGone(ref, uid, target.kube.withSignal(signal)),
  );
  return true;
}

function notRecreated(
  ref: ObjectRef,
  { reason, why }: Extract<Deletion, { action: 'keep' }>,
  { group }: Conventions,
) {
  const fixes: Partial<Record<KeepReason, string>> = {
    protected: `remove ${group}/prune: disabled from the manifest and the live object`,
    data: `give the object itself the annotation ${group}/force: enabled`,
  };
  const message = `${labelOf(ref)} can't be changed in place, and was not deleted to be recreated, because ${why}`;
  return new Failure('ReconciliationFailed', message, {
    fix: `Undo the change or, to have it recreated, ${fixes[reason] ?? 'put that right'}`,
  });
}

function lingers(ref: ObjectRef): Failure {
  const message = `${labelOf(ref)} was deleted to be recreated, but is still there`;
  return new Failure('ReconciliationFailed', message, { fix: 'Check its finalizers' });
}
