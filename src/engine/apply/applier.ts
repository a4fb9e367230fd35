import { REVERTED } from '../../api/conditions.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { withFix } from '../../base/failure.ts';
import type { KubeObject, ObjectRef } from '../../base/objects.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { storedCondition } from '../../runtime/status.ts';
import { impersonationOf, isSameTenant, type TargetCluster } from '../credentials/cluster.ts';
import { patchableAmong } from './access-review.ts';
import { AppliedState, type ApplyContext } from './applied-state.ts';
import { type PruneOptions, type PruneResult, pruneObjects } from './deletion/prune.ts';
import { describeSkipped, isNoteworthy, severityOf, staysInInventory } from './deletion/skipped.ts';
import { idOf } from './inventory.ts';
import { byKind, MAX_CONCURRENT_REQUESTS } from './order.ts';
import { claimsOn, hasStaleCoOwnerLabels, overlapOf } from './ownership/claims.ts';
import { inputKindOf, isConfigMapOrSecret, isOwner } from './ownership/inputs.ts';
import type { PendingWrite } from './ownership/owner-record.ts';
import type { OwnerRun } from './ownership/owner-run.ts';
import { describeChanges, isWrite } from './ssa/change-set.ts';
import { type CompareOptions, compareWithLive } from './ssa/compare.ts';
import type { AppliedWatches } from './watches.ts';

const appliedStateMemory = defineMemory<{ tenant?: string; state?: AppliedState }>(
  () => ({}),
  ({ state }) => state?.drift.close(),
);

/** An object that is about to be written. Helm's have no digest. */
type Write = { ref: ObjectRef; object: KubeObject; digest?: string };

/** The steps of one run that touch objects. They include all coordination with other owners. */
export class Applier<Status = unknown> implements ApplyContext {
  readonly ctx: ReconcileContext<Status>;
  readonly target: TargetCluster;
  readonly run: OwnerRun;
  readonly state: AppliedState;

  /** `watches` is shared by the controller. A change of identity or cluster resets the applied state. */
  constructor(ctx: ReconcileContext<Status>, run: OwnerRun, target: TargetCluster, watches: AppliedWatches) {
    this.ctx = ctx;
    this.target = target;
    this.run = run;
    const memory = ctx.memory(appliedStateMemory);
    const tenant = `${target.connection} ${impersonationOf(target)?.user}`;
    if (memory.state && memory.tenant !== tenant) {
      memory.state.drift.close();
      memory.state = undefined;
      run.registry.retract(run.record);
    }
    memory.tenant = tenant;
    run.record.cluster = target.cluster;
    memory.state ??= new AppliedState(watches, run.record);
    this.state = memory.state;
  }

  /** Declares this run's objects. Other owners may then take or prune the rest, and wait for `writes`. */
  declare(refs: readonly ObjectRef[], writes: readonly Write[] = []): void {
    const ids = new Set(refs.map(idOf));
    this.run.registry.declare(this.run.record, ids, this.#pendingAmong(writes));
    this.state.keepOnly(ids);
  }

  /** Declares a new build. Other owners wait only for those of its writes that RBAC allows. */
  async declareBuild(refs: readonly ObjectRef[], writes: readonly Write[]): Promise<void> {
    this.run.record.mayWrite = await this.#rightsToSupply(refs);
    this.declare(refs, writes);
  }

  /** Call before applying a build that lacks these inventory objects. */
  async beforeDropping(refs: readonly ObjectRef[]): Promise<void> {
    // Another tenant's status or manifest can claim anything, and must not cut this wait short.
    const hasMoved = (id: string) =>
      claimsOn(id, this).some(({ proven, identity }) => proven || isSameTenant(identity, this.target));
    const isNewLoss = (id: string) => !this.state.deletingSince.has(id) && !hasMoved(id);
    if (refs.map(idOf).some(isNewLoss)) await this.run.beforeDropping();
  }

  /** Whether no object has drifted, and none has the labels of a former co-owner. */
  async isInSync(intervalMs: number): Promise<boolean> {
    if ([...this.state.coOwners.keys()].some((id) => hasStaleCoOwnerLabels(id, this))) return false;
    return this.state.drift.isInSync(this.target.kube, this.ctx.routine, intervalMs);
  }

  /** For a build that can't be applied yet. After a restart, only a dry run shows which writes are pending. */
  async comparePending(writes: readonly Write[], ignore: CompareOptions['ignore']): Promise<void> {
    const { registry, record } = this.run;
    const { kube } = this.target;
    const { conventions } = this.state;
    await mapLimited(writes, MAX_CONCURRENT_REQUESTS, async ({ ref, object }) => {
      const write = record.pending.get(idOf(ref));
      if (!write || write.certain || write.written || !this.#isAwaited(ref)) return;
      // On failure the write stays uncertain. The apply will report the error.
      const comparison = await kube
        .get(ref)
        .then((live) => compareWithLive(object, live, { ignore, kube, conventions }))
        .catch(() => undefined);
      if (!comparison) return;
      if (isWrite(comparison)) registry.expectWrites(record, [{ ...write, certain: true }]);
      else registry.noteWritten(record, idOf(ref), comparison.live);
    });
  }

  /** Call when Helm has made the declared writes, or never will. */
  async noteWritten(): Promise<void> {
    const { registry, record } = this.run;
    await mapLimited([...record.pending], MAX_CONCURRENT_REQUESTS, async ([id, { ref, written }]) => {
      if (written) return;
      // A failed read is safe: waiting owners confirm their inputs with the API server before they delete.
      const live = this.#isAwaited(ref)
        ? await this.target.kube.get(ref, { metadataOnly: true }).catch(() => undefined)
        : undefined;
      registry.noteWritten(record, id, live);
    });
  }

  /** Call when Helm has applied these objects successfully. */
  markApplied(refs: readonly ObjectRef[]): void {
    const { registry, record } = this.run;
    const proven = refs.map(idOf).filter((id) => !record.applied.has(id));
    for (const id of proven) record.applied.add(id);
    registry.announceApplied(record, proven);
  }

  /** Deletes what may be deleted, and reports on the rest. The caller records `remaining`, then throws `failure`. */
  async prune(refs: readonly ObjectRef[], options: PruneOptions): Promise<PruneResult> {
    const { ctx } = this;
    const pruned = await pruneObjects(refs, this, options);
    const isKustomization = this.state.conventions.kind === Kustomization.kind;
    const spared = pruned.skipped.filter(({ deletion }) => !deletion.why && isKustomization);
    const changes = [...pruned.deleted, ...spared.map(({ ref }) => ({ ref, action: 'skipped' as const }))];
    if (changes.length > 0) {
      // Flux's events carry the reason that Ready has at that moment.
      const reason =
        isKustomization && options.cause === 'finalize' && storedCondition(ctx.object, 'Ready')?.reason;
      ctx.event('Normal', reason || 'Progressing', describeChanges(byKind(changes).flat().reverse()));
    }
    const left = pruned.skipped.filter((one) => !staysInInventory(one));
    if (describeSkipped(left)) ctx.event(severityOf(left), 'PruneSkipped', describeSkipped(left));
    const delayed = pruned.skipped.filter(staysInInventory);
    if (delayed.length === 0) ctx.clearCondition('Pruned');
    // A deleted owner reports the delay in Ready instead.
    else if (options.cause !== 'finalize') {
      const message = describeSkipped(delayed);
      ctx.condition('Pruned', 'False', 'PruneDelayed', message);
      if (isNoteworthy(delayed) && storedCondition(ctx.object, 'Pruned')?.message !== message)
        ctx.event(severityOf(delayed), 'PruneDelayed', message);
    }
    return pruned;
  }

  /** Sets the SoleOwner condition. A moved object looks shared until its previous owner has built. */
  reportOverlap(): void {
    const { ctx, run } = this;
    const overlap = overlapOf(this);
    const isSure = () => overlap?.others.every((other) => run.progress.isCurrent(other)) ?? true;
    if (!overlap) ctx.clearCondition('SoleOwner');
    else if (isSure() || storedCondition(ctx.object, 'SoleOwner'))
      ctx.condition('SoleOwner', 'False', 'Overlap', overlap.message, { warn: true });
    else run.wakeWhen(isSure);
  }

  /** The `Reverted` outcome, if something keeps undoing an applied object. */
  revertedOutcome(intervalMs: number): Outcome | undefined {
    const reverts = this.state.describeReverts(intervalMs);
    if (!reverts) return undefined;
    const message = withFix(reverts.message, reverts.fix);
    if (storedCondition(this.ctx.object, 'Ready')?.message !== message)
      this.ctx.event('Warning', REVERTED, message);
    return waiting(REVERTED, reverts.message, {
      fix: reverts.fix,
      requeueAfterMs: Math.max(reverts.recheckMs, 100),
      quiet: true,
    });
  }

  /** No owner waits for a write to a ConfigMap or Secret that none of them reads. */
  #isAwaited(ref: ObjectRef): boolean {
    return !isConfigMapOrSecret(ref) || this.run.progress.isRead(ref);
  }

  async #rightsToSupply(refs: readonly ObjectRef[]): Promise<Map<string, boolean> | undefined> {
    const { ctx, run, target } = this;
    if (target.cluster || !target.serviceAccount) return undefined;
    const isNew = (id: string) =>
      run.record.mayWrite?.get(id) === false || !run.registry.lists(ctx.object, id);
    const added = refs.filter((ref) => inputKindOf(ref) && isNew(idOf(ref)));
    const allowed = new Set(await patchableAmong(target.kube, added));
    const earlier = refs.map(idOf).filter((id) => run.record.mayWrite?.get(id));
    return new Map([
      ...earlier.map((id) => [id, true] as const),
      ...added.map((ref) => [idOf(ref), allowed.has(ref)] as const),
    ]);
  }

  /** The writes to other owners and to their possible inputs. */
  #pendingAmong(writes: readonly Write[]): PendingWrite[] {
    if (this.target.cluster) return [];
    return writes.flatMap(({ ref, object, digest }) => {
      if (!inputKindOf(ref)) return [];
      const applied = this.state.drift.get(idOf(ref))?.digest;
      if (digest !== undefined && digest === applied) return [];
      const isListed = this.run.registry.lists(this.ctx.object, idOf(ref));
      const certain = !isListed || (digest !== undefined && applied !== undefined);
      return [
        { ref, digest, certain, manifest: isOwner(ref) && !this.run.registry.get(ref) ? object : undefined },
      ];
    });
  }
}
