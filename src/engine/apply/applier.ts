import { REVERTED } from '../../api/conditions.ts';
import { mapLimited } from '../../base/concurrency.ts';
import type { KubeObject, ObjectRef } from '../../base/objects.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { storedCondition } from '../../runtime/status.ts';
import { impersonationOf, type Target } from '../credentials/cluster.ts';
import { AppliedState, type ApplyContext } from './applied-state.ts';
import { idOf } from './inventory.ts';
import { claimsOn, isAbandoned, overlapOf } from './ownership/claims.ts';
import { inputKindOf, isData, isOwner } from './ownership/inputs.ts';
import type { OwnerRun } from './ownership/owner-run.ts';
import type { PendingWrite } from './ownership/record.ts';
import { type Pruned, type PruneOptions, prune } from './prune.ts';
import { describeSpared, isNoteworthy, severityOf, staysListed } from './spared.ts';
import { describeChanges, isWrite } from './ssa/change-set.ts';
import { type CompareOptions, compare } from './ssa/compare.ts';
import type { Watches } from './watches.ts';

const REQUESTS_AT_ONCE = 4;

const held = defineMemory<{ tenant?: string; state?: AppliedState }>(
  () => ({}),
  ({ state }) => state?.close(),
);

/** An object that is about to be written. Helm's have no digest. */
type Write = { ref: ObjectRef; object: KubeObject; digest?: string };

/** The steps of one run that touch objects. All coordination with other owners lies behind them. */
export class Applier<Status = unknown> implements ApplyContext {
  readonly ctx: ReconcileContext<Status>;
  readonly target: Target;
  readonly run: OwnerRun;
  readonly state: AppliedState;

  /** `watches` are the controller's. With another identity or cluster, nothing is known of the objects. */
  constructor(ctx: ReconcileContext<Status>, run: OwnerRun, target: Target, watches: Watches) {
    this.ctx = ctx;
    this.target = target;
    this.run = run;
    const memory = ctx.memory(held);
    const tenant = `${target.connection} ${impersonationOf(target)?.user}`;
    if (memory.state && memory.tenant !== tenant) {
      memory.state.close();
      memory.state = undefined;
      run.registry.retract(run.record);
    }
    memory.tenant = tenant;
    memory.state ??= new AppliedState(watches, run.record);
    this.state = memory.state;
  }

  /** Says what the inputs of this run give. Others may then take or prune the rest, and wait for `writes`. */
  declare(refs: readonly ObjectRef[], writes: readonly Write[] = []): void {
    const ids = new Set(refs.map(idOf));
    this.run.registry.declare(this.run.record, ids, this.#pendingAmong(writes));
    this.state.keepOnly(ids);
  }

  /** Call before applying a build in which these objects of the inventory are missing. */
  async beforeDropping(refs: readonly ObjectRef[]): Promise<void> {
    const isNewLoss = (id: string) => !this.state.leaving.has(id) && claimsOn(id, this).length === 0;
    if (refs.map(idOf).some(isNewLoss)) await this.run.beforeDropping();
  }

  /** Whether every object is as we left it, and no labels that we left belong to an owner who has gone. */
  async holds(intervalMs: number): Promise<boolean> {
    if ([...this.state.borrowed.keys()].some((id) => isAbandoned(id, this))) return false;
    return this.state.drift.holds(this.target.kube, this.ctx.routine, intervalMs);
  }

  /** For a build that can't be applied yet. After a restart, only a dry run tells which of it others must wait for. */
  async comparePending(writes: readonly Write[], options: Pick<CompareOptions, 'ignore'>): Promise<void> {
    const { registry, record } = this.run;
    const { kube } = this.target;
    await mapLimited(writes, REQUESTS_AT_ONCE, async ({ ref, object }) => {
      const write = record.pending.get(idOf(ref));
      if (!write || write.certain || write.written || (isData(ref) && !this.run.survey.isRead(ref))) return;
      // A failure is the apply's to report, and leaves the write in doubt.
      const comparison = await kube
        .get(ref)
        .then((live) => compare(object, live, { ...options, kube, conventions: this.state.conventions }))
        .catch(() => undefined);
      if (!comparison) return;
      if (isWrite(comparison)) registry.expectWrites(record, [{ ...write, certain: true }]);
      else registry.noteWritten(record, idOf(ref), comparison.live);
    });
  }

  /** Another program has made the writes that were declared, or never will. */
  async noteWritten(): Promise<void> {
    const { registry, record } = this.run;
    await mapLimited([...record.pending], REQUESTS_AT_ONCE, async ([id, { ref, written }]) => {
      if (written) return;
      const isAwaited = !isData(ref) || this.run.survey.isRead(ref);
      // If it can't be read, those who waited for it have the API server confirm it before they delete.
      const live = isAwaited
        ? await this.target.kube.get(ref, { metadataOnly: true }).catch(() => undefined)
        : undefined;
      registry.noteWritten(record, id, live);
    });
  }

  /** Another program has applied these with success. */
  prove(refs: readonly ObjectRef[]): void {
    const { registry, record } = this.run;
    const proven = refs.map(idOf).filter((id) => !record.applied.has(id));
    for (const id of proven) record.applied.add(id);
    registry.announce(record, proven);
  }

  /** Deletes what may be deleted, and reports on the rest. The caller records `remaining`, then throws `failure`. */
  async prune(refs: readonly ObjectRef[], options: PruneOptions): Promise<Pruned> {
    const { ctx } = this;
    const pruned = await prune(refs, this, options);
    if (pruned.deleted.length > 0) ctx.event('Normal', 'Progressing', describeChanges(pruned.deleted));
    const left = pruned.spared.filter((one) => !staysListed(one));
    if (describeSpared(left)) ctx.event(severityOf(left), 'PruneSkipped', describeSpared(left));
    const delayed = pruned.spared.filter(staysListed);
    if (delayed.length === 0) ctx.clearCondition('Pruned');
    // A deleted owner says so in Ready.
    else if (options.cause !== 'finalize') {
      const message = describeSpared(delayed);
      ctx.condition('Pruned', 'False', 'PruneDelayed', message);
      if (isNoteworthy(delayed) && storedCondition(ctx.object, 'Pruned')?.message !== message)
        ctx.event(severityOf(delayed), 'PruneDelayed', message);
    }
    return pruned;
  }

  /** Keeps the condition SoleOwner. An object that has just moved here seems shared until its last owner has built. */
  reportOverlap(): void {
    const { ctx, run } = this;
    const overlap = overlapOf(this);
    const isSure = () => overlap?.others.every((other) => run.survey.isCurrent(other)) ?? true;
    if (!overlap) ctx.clearCondition('SoleOwner');
    else if (isSure() || storedCondition(ctx.object, 'SoleOwner'))
      ctx.condition('SoleOwner', 'False', 'Overlap', overlap.message, { warn: true });
    else run.wakeWhen(isSure);
  }

  /** The outcome of a run in which something keeps undoing an object. */
  fight(intervalMs: number): Outcome | undefined {
    const fight = this.state.fights(intervalMs);
    if (!fight) return undefined;
    if (storedCondition(this.ctx.object, 'Ready')?.message !== fight.message)
      this.ctx.event('Warning', REVERTED, fight.message);
    return waiting(REVERTED, fight.message, { requeueAfterMs: Math.max(fight.againMs, 100), quiet: true });
  }

  /** The writes to other owners, and to what those may read. */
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
