import type { Kustomization } from '../../api/kustomization.ts';
import { Failure } from '../../base/failure.ts';
import { labelOf } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import type { ApplyContext } from '../../engine/apply/applied-state.ts';
import { Applier } from '../../engine/apply/applier.ts';
import { sparingFlux } from '../../engine/apply/flux.ts';
import { inventoryOf, refsIn } from '../../engine/apply/inventory.ts';
import { isHopeless, reportLeftBehind } from '../../engine/apply/namespaces/clean-up.ts';
import { namespaceRef } from '../../engine/apply/namespaces/namespace-records.ts';
import { requestedNamespaces } from '../../engine/apply/namespaces/namespaces.ts';
import { deletesObjects } from '../../engine/apply/ownership/inputs.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import type { Pruned } from '../../engine/apply/prune.ts';
import { refuseIfDelayed } from '../../engine/apply/spared.ts';
import { untilGone } from '../../engine/apply/ssa/write.ts';
import { waitUpTo } from '../../engine/apply/wait.ts';
import type { Services } from './services.ts';
import { timeoutMsOf } from './spec.ts';
import type { Context } from './sync.ts';

/** Deletes what a deleted Kustomization applied, as its deletionPolicy says. */
export async function finalize(
  self: Kustomization,
  ctx: Context,
  run: OwnerRun,
  services: Services,
): Promise<undefined> {
  const { spec, status } = self;
  if (!deletesObjects(self)) return;
  if (status.lastAppliedRevision) ctx.eventMetadata.revision = status.lastAppliedRevision;
  const refs = refsIn(status.inventory);
  const namespaces = requestedNamespaces(status);
  const { events } = services.env;
  const target = await services.clusters.targetIfPresent(spec, ctx);
  if ('missing' in target)
    return void (await reportLeftBehind(
      [...refs, ...namespaces.map(namespaceRef)],
      target.missing,
      ctx,
      events,
    ));

  const applier = new Applier(ctx, run, target, services.watches);
  applier.declare([]);
  const { deleted, spared, remaining, failure } = await applier.prune(refs, {
    cause: 'finalize',
    ...sparingFlux(target),
  });
  if (failure && (await isHopeless(failure, ctx)))
    return void (await reportLeftBehind(remaining, failure.message, ctx, events));
  if (remaining.length > 0) {
    const left = new Set(remaining);
    ctx.record({ inventory: inventoryOf(refs.filter((ref) => left.has(ref))) });
  }
  if (failure) throw failure;
  refuseIfDelayed(spared);
  if (spec.deletionPolicy === 'WaitForTermination')
    await awaitTermination(deleted, timeoutMsOf(spec), applier);
  for (const name of namespaces) await services.namespaces.release(name, applier, timeoutMsOf(spec));
}

/** As in Flux, the deletion goes on after the timeout. */
async function awaitTermination(
  deleted: Pruned['deleted'],
  timeoutMs: number,
  { ctx, target }: ApplyContext,
): Promise<void> {
  const pending = new Set(deleted);
  const late = () =>
    new Failure(
      'PruneFailed',
      `gave up waiting for ${some([...pending].map(({ ref }) => labelOf(ref)))} to go`,
      { fix: 'Check the finalizers of what remains' },
    );
  try {
    await waitUpTo(ctx, timeoutMs, late, async (signal) => {
      for (const change of pending) {
        await untilGone(change.ref, change.uid, target.kube.withSignal(signal));
        pending.delete(change);
      }
    });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    ctx.event('Warning', error.reason, ctx.describe(error));
  }
}
