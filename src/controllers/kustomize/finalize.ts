import type { Kustomization } from '../../api/kustomization.ts';
import { Failure } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { ApplyContext } from '../../engine/apply/applied-state.ts';
import { Applier } from '../../engine/apply/applier.ts';
import {
  describeWithdrawn,
  lostAccess,
  reportLeftBehind,
  withdrawnAmong,
} from '../../engine/apply/deletion/left-behind.ts';
import type { PruneResult } from '../../engine/apply/deletion/prune.ts';
import { throwIfDelayed } from '../../engine/apply/deletion/skipped.ts';
import { fluxPruneProtection } from '../../engine/apply/flux-installation.ts';
import { inventoryOf, refsIn } from '../../engine/apply/inventory.ts';
import { namespaceRef } from '../../engine/apply/namespaces/namespace-records.ts';
import { requestedNamespaces } from '../../engine/apply/namespaces/requested.ts';
import { deletesObjects } from '../../engine/apply/ownership/inputs.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { untilGone } from '../../engine/apply/ssa/write.ts';
import { waitOrThrow } from '../../engine/apply/wait.ts';
import type { KustomizationContext, KustomizeServices } from './services.ts';
import { timeoutMsOf } from './spec.ts';

/** Deletes what a deleted Kustomization applied, as its deletionPolicy says. */
export async function finalizeKustomization(
  self: Kustomization,
  ctx: KustomizationContext,
  run: OwnerRun,
  services: KustomizeServices,
): Promise<undefined> {
  const { spec, status } = self;
  if (!deletesObjects(self, 'finalize')) return;
  if (status.lastAppliedRevision) ctx.eventMetadata.revision = status.lastAppliedRevision;
  const refs = refsIn(status.inventory);
  const namespaces = requestedNamespaces(status);
  const { events } = services.env;
  const target = await services.clusters.targetIfPresent(spec, ctx);
  if ('missing' in target) {
    await reportLeftBehind([...refs, ...namespaces.map(namespaceRef)], target.missing, ctx, events);
    return;
  }

  const applier = new Applier(ctx, run, target, services.watches);
  applier.declare([]);
  const { deleted, skipped, remaining, failure } = await applier.prune(refs, {
    cause: 'finalize',
    ...fluxPruneProtection(target),
  });
  if (failure && (await lostAccess(failure, ctx)))
    return void (await reportLeftBehind(remaining, failure.message, ctx, events));
  const places = remaining.map(({ namespace = '' }) => namespace);
  const withdrawn = failure ? await withdrawnAmong(places.filter(Boolean), failure, applier) : [];
  if (remaining.length > 0) {
    const left = new Set(remaining);
    ctx.record({ inventory: inventoryOf(refs.filter((ref) => left.has(ref))) });
  }
  if (failure && !places.every((name) => withdrawn.includes(name))) throw failure;
  throwIfDelayed(skipped);
  if (failure) await reportLeftBehind(remaining, describeWithdrawn(withdrawn), ctx, events);
  if (spec.deletionPolicy === 'WaitForTermination')
    await awaitTermination(deleted, timeoutMsOf(spec), applier);
  for (const name of namespaces.filter((one) => !withdrawn.includes(one)))
    await services.namespaces.release(name, applier, timeoutMsOf(spec));
}

/** As in Flux, the Kustomization is still deleted after the timeout. */
async function awaitTermination(
  deleted: PruneResult['deleted'],
  timeoutMs: number,
  { ctx, target }: ApplyContext,
): Promise<void> {
  const pending = new Set(deleted);
  const timeoutError = () =>
    new Failure(
      'PruneFailed',
      `gave up waiting for ${shortList([...pending].map(({ ref }) => formatRef(ref)))} to go`,
      { fix: 'Check the finalizers of what remains' },
    );
  try {
    await waitOrThrow(ctx, timeoutMs, timeoutError, async (signal) => {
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
