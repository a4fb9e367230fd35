import type { Kustomization } from '../api/kustomization.ts';
import { describeChanges } from '../apply/change-set.ts';
import { isHopeless, reportLeftBehind } from '../apply/clean-up.ts';
import { idOf, inventoryOf, refsIn } from '../apply/inventory.ts';
import { namespaceRef } from '../apply/namespace-records.ts';
import { requestedNamespaces } from '../apply/namespaces.ts';
import type { Acting } from '../apply/ownership.ts';
import { type Pruned, prune } from '../apply/prune.ts';
import { allowFor, waitUpTo } from '../apply/wait.ts';
import { untilGone } from '../apply/write.ts';
import { revisionOfSource } from '../artifacts/open.ts';
import { Failure } from '../base/failure.ts';
import { labelOf, type ObjectRef } from '../base/objects.ts';
import { some } from '../base/text.ts';
import { isSameTenant } from '../credentials/cluster.ts';
import { type Outcome, waiting } from '../runtime/outcome.ts';
import { sparingFlux } from './flux.ts';
import { delayMessage, type Holdout, patienceMs } from './patience.ts';
import { isMishap } from './peers.ts';
import type { Services } from './services.ts';
import { timeoutMsOf } from './spec.ts';
import type { Context } from './sync.ts';

const LONGEST_HEIR_WAIT_MS = 30_000;

function deletesObjects({ deletionPolicy = 'MirrorPrune', prune }: Kustomization['spec']): boolean {
  return deletionPolicy === 'MirrorPrune' ? prune : deletionPolicy !== 'Orphan';
}

/** Deletes what a deleted Kustomization applied, as its deletionPolicy says. */
export async function finalize(
  self: Kustomization,
  ctx: Context,
  services: Services,
): Promise<Outcome | undefined> {
  const { spec, status } = self;
  if (!deletesObjects(spec)) return undefined;
  if (status.lastAppliedRevision) ctx.eventMetadata.revision = status.lastAppliedRevision;
  const refs = refsIn(status.inventory);
  const namespaces = requestedNamespaces(status);
  const target = await services.clusters.targetIfPresent(spec, ctx);
  if ('missing' in target)
    return void (await reportLeftBehind(
      [...refs, ...namespaces.map(namespaceRef)],
      target.missing,
      ctx,
      services.env.events,
    ));

  const acting = { ctx, target, holdings: await services.keeper.holdingsOf(ctx, target) };
  acting.holdings.declare(new Set());
  if (patienceMs(refs, ctx) > 0) {
    const late = await letHeirsBuild(self, refs, ctx, services);
    if (late) return waiting('PruneDelayed', delayMessage(late, refs), { requeueAfterMs: 100 });
    await letHeirsApply(refs, acting);
  }
  const { changes, remaining, shielded, failure } = await prune(refs, acting, {
    ...sparingFlux(target),
    final: true,
  });
  const deleted = changes.filter(({ action }) => action === 'deleted');
  if (deleted.length > 0) ctx.event('Normal', 'Progressing', describeChanges(deleted));
  if (shielded.length > 0) ctx.event('Normal', 'PruneSkipped', shielded.join('\n'));
  if (failure && !(await isHopeless(failure, ctx))) {
    ctx.record({ inventory: inventoryOf(refs.filter((ref) => remaining.includes(ref))) });
    throw failure;
  }
  if (failure) return void (await reportLeftBehind(remaining, failure.message, ctx, services.env.events));
  if (spec.deletionPolicy === 'WaitForTermination')
    await awaitTermination(deleted, timeoutMsOf(spec), acting);
  for (const name of namespaces) await services.namespaces.release(name, acting, timeoutMsOf(spec));
  return undefined;
}

/** The commit that removed this Kustomization may have given its objects to another, as when it is renamed. */
async function letHeirsBuild(
  self: Kustomization,
  refs: readonly ObjectRef[],
  ctx: Context,
  { peers }: Services,
): Promise<Holdout | undefined> {
  // A source that is gone or no longer ours to read must not hold up a deletion.
  const revision = await revisionOfSource(ctx, self.spec.sourceRef).catch((error: unknown) => {
    if (isMishap(error)) throw error;
  });
  // A new leader has no artifact at first. Until it does, every peer counts as behind.
  return revision === undefined ? undefined : peers.untilBuilt(self, revision, refs, ctx);
}

/** Until its heir applies it, an object is in no other inventory: if the heir then dropped it, nobody would prune it. */
function letHeirsApply(refs: readonly ObjectRef[], { ctx, target, holdings }: Acting): Promise<void> {
  const isAwaited = (ref: ObjectRef) =>
    holdings.owners
      .claimsOn(idOf(ref), ctx.self, target.cluster)
      .some(({ declared, proven, identity }) => declared && !proven && isSameTenant(identity, target));
  return allowFor(ctx, LONGEST_HEIR_WAIT_MS, () => !refs.some(isAwaited));
}

/** As in Flux, the deletion goes on after the timeout. */
async function awaitTermination(
  deleted: Pruned['changes'],
  timeoutMs: number,
  { ctx, target }: Acting,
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
