import type { IgnoreRule } from '../../api/applier.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { type KubeObject, labelOf, type ObjectRef } from '../../base/objects.ts';
import { isNewer } from '../../clients/kube/informer.ts';
import type { ApplyContext } from './applied-state.ts';
import { asksTo, ownerLabels, withLabels } from './conventions.ts';
import { untilUsable } from './health/health.ts';
import { byKind, CRD, groupKindOf, inStages } from './order.ts';
import { type Admission, admit, OwnershipConflict } from './ownership/admission.ts';
import { isAbandoned } from './ownership/claims.ts';
import { makeWay } from './recreate.ts';
import { type Change, isWrite } from './ssa/change-set.ts';
import { type CompareOptions, type Comparison, compare, isSkipped } from './ssa/compare.ts';
import { about, wasRefused } from './ssa/errors.ts';
import { displacedManagers, ownEntry } from './ssa/field-managers.ts';
import { type Desired, definedKind } from './ssa/prepare.ts';
import { allowToBeServed } from './ssa/served.ts';
import { createIfAbsent, update } from './ssa/write.ts';

const REQUESTS_AT_ONCE = 4;
const MOST_CONFLICTS = 8;

export interface ApplyOptions {
  /** By id, what the inventory held before this run. With none, missing objects are created with no dry run. */
  known: ReadonlySet<string>;
  /** The longest that a repair is held back in a fight. */
  intervalMs: number;
  /** How long an object that is recreated may take to go. */
  timeoutMs: number;
  force?: boolean | undefined;
  adopt?: boolean | undefined;
  ignore?: readonly IgnoreRule[] | undefined;
  /** As `group/Kind`. They are applied after classes and before the rest. */
  customStageKinds?: readonly string[] | undefined;
  /** Compare every object and hold back no repair, as when someone asks for a reconcile. */
  thorough?: boolean | undefined;
}

export interface Applied extends Change {
  /** As the server last showed it, if this run asked. */
  live?: KubeObject | undefined;
  /** The same repair was made a moment ago, so it is no news. */
  repeated?: boolean;
}

interface Plan extends Admission {
  desired: Desired;
  ref: ObjectRef;
  comparison: Comparison;
}

/**
 * One server-side apply of an owner's objects, in stages. An object that is as we left it costs no request.
 * The rest of a stage is compared in full before any of it is written. What it did can be read after a failure too.
 */
export class Apply {
  readonly changes: Applied[] = [];
  /** Objects that are ours now, or may be, since a write to them got no clear answer. */
  readonly touched: ObjectRef[] = [];
  /** Objects that turned out to be another tenant's. */
  readonly lost: ObjectRef[] = [];
  readonly #acting: ApplyContext;
  readonly #options: ApplyOptions;
  readonly #comparing: CompareOptions;
  readonly #newlyProven: string[] = [];

  constructor(acting: ApplyContext, options: ApplyOptions) {
    this.#acting = acting;
    this.#options = options;
    const { ignore, force } = options;
    this.#comparing = { kube: acting.target.kube, conventions: acting.state.conventions, ignore, force };
  }

  async run(objects: readonly Desired[]): Promise<void> {
    const { registry, record } = this.#acting.run;
    // Once, or an owner that hands over thousands of objects would run again for each.
    await this.#runStages(objects).finally(() => registry.announce(record, this.#newlyProven.splice(0)));
  }

  async #runStages(objects: readonly Desired[]): Promise<void> {
    for (const { items, awaited } of inStages(objects, this.#options.customStageKinds ?? [])) {
      const before = this.changes.length;
      await (this.#options.known.size === 0 ? this.#createStage(items) : this.#updateStage(items));
      const written = this.changes.slice(before).filter(isWrite);
      if (!awaited) continue;
      await untilUsable(written, this.#acting);
      await this.#discoverNewKinds(written, objects);
    }
  }

  /** Discovery lists a kind a moment after its CRD is established. */
  async #discoverNewKinds(written: readonly Applied[], objects: readonly Desired[]): Promise<void> {
    const defined = new Set(
      written.flatMap(({ live }) => (live && groupKindOf(live) === CRD ? [definedKind(live)] : [])),
    );
    for (const { ref } of objects) {
      if (defined.delete(groupKindOf(ref))) await allowToBeServed(ref, this.#comparing.kube);
    }
  }

  /** Once an object turns out to exist, something may be running that half a stage would break. */
  async #createStage(objects: readonly Desired[]): Promise<void> {
    const pending = new Set(objects);
    const { registry } = this.#acting.run;
    const isListed = ({ id }: Desired) =>
      registry.ownersOf(id).some((owner) => owner.metadata.uid !== this.#acting.ctx.object.metadata.uid);
    for (const batch of byKind(objects)) {
      // What another owner has is likely to exist, and trying to create it would cost a request.
      if (batch.some(isListed)) return this.#updateStage([...pending]);
      await mapLimited(batch, REQUESTS_AT_ONCE, async (desired) => {
        if (await this.#create(desired)) pending.delete(desired);
      });
      if (batch.some((desired) => pending.has(desired))) return this.#updateStage([...pending]);
    }
  }

  async #updateStage(objects: readonly Desired[]): Promise<void> {
    const plans = await mapLimited(objects, REQUESTS_AT_ONCE, (desired) => this.#planIfNeeded(desired));
    for (const batch of byKind(plans.filter((plan) => plan !== undefined))) {
      await mapLimited(batch, REQUESTS_AT_ONCE, (plan) => this.#carryOut(plan));
    }
  }

  /** False if it exists, and so is still to be compared. */
  async #create(desired: Desired): Promise<boolean> {
    if (isSkipped(desired.object, undefined, this.#comparing)) {
      this.#leaveAlone(desired);
      return true;
    }
    await this.#take(desired);
    const live = await this.#writing(desired, () => createIfAbsent(desired.object, this.#comparing));
    if (live) this.#done(desired, { action: 'created', live });
    return live !== undefined;
  }

  async #planIfNeeded(desired: Desired): Promise<Plan | undefined> {
    const { ctx, target, run, state } = this.#acting;
    const { id, ref, digest } = desired;
    if (isSkipped(desired.object, undefined, this.#comparing)) return void this.#leaveAlone(desired);
    const tracked = state.drift.get(id);
    if (tracked?.digest === digest && !this.#options.thorough && !isAbandoned(id, this.#acting)) {
      const isHeldBack =
        state.isContested(id) && state.standing(id, digest, this.#options.intervalMs).holdMs > 0;
      if (isHeldBack || (await tracked.holds(target.kube, ctx.routine, this.#options.intervalMs))) {
        this.changes.push({ ref, action: run.record.applied.has(id) ? 'unchanged' : 'skipped' });
        return undefined;
      }
    }
    await this.#take(desired);
    return this.#plan(desired);
  }

  /** Undefined if there is nothing to write. */
  async #plan(desired: Desired, rereads = 0): Promise<Plan | undefined> {
    const { ref, object } = desired;
    const live = await about(ref, () => this.#comparing.kube.get(ref));
    if (isSkipped(object, live, this.#comparing))
      return void this.#done(desired, { action: 'skipped', live }, { exact: false });
    const admission = live ? await this.#admit(desired, live) : { coOwner: undefined, displaced: [] };
    const { coOwner } = admission;
    // Two owners who agree on the rest must not take turns at the labels.
    const shared = coOwner && withLabels(object, ownerLabels(coOwner, this.#comparing.conventions));
    const agreed = shared && (await compare(shared, live, this.#comparing));
    const comparison = agreed?.action === 'unchanged' ? agreed : await compare(object, live, this.#comparing);
    // If it changed between the read and the dry run, the difference may be someone else's harmless write.
    const hasMoved = comparison.action === 'configured' && isNewer(comparison.merged, comparison.live);
    if (hasMoved && rereads < MOST_CONFLICTS) return this.#plan(desired, rereads + 1);
    if (comparison.action !== 'unchanged') return { ...admission, desired, ref, comparison };
    const fieldsOf = (version: KubeObject) =>
      canonicalJson(ownEntry(version, this.#comparing.conventions)?.fieldsV1);
    const exact = fieldsOf(comparison.live) === fieldsOf(comparison.merged);
    // New ignore rules may have settled a fight.
    if (this.#options.thorough) this.#acting.state.endContest(desired.id);
    this.#done(desired, { action: 'unchanged', live }, { ...admission, exact: exact && !coOwner });
    return undefined;
  }

  async #admit({ id, ref }: Desired, live: KubeObject): Promise<Admission> {
    const { adopt = false, known } = this.#options;
    try {
      return await admit(live, this.#acting, { adopt, listed: known.has(id) });
    } catch (error) {
      if (error instanceof OwnershipConflict) {
        this.lost.push(ref);
        this.#acting.state.release(id);
      }
      throw error;
    }
  }

  async #carryOut(first: Plan): Promise<void> {
    const { desired, ref } = first;
    const { state } = this.#acting;
    const { intervalMs, thorough } = this.#options;
    const isRepair = this.#isRepair(first);
    const standing = state.standing(desired.id, desired.digest, intervalMs);
    if (isRepair && standing.fighting) {
      state.contest(desired.id, { ref, digest: desired.digest, rival: this.#rivalIn(first) });
      if (standing.holdMs > 0 && !thorough) return void this.changes.push({ ref, action: 'unchanged' });
    }
    let plan: Plan | undefined = first;
    for (let conflicts = 0; plan; conflicts++) {
      if (conflicts > MOST_CONFLICTS) throw keepsChanging(ref);
      const { comparison } = plan;
      const live = await this.#writing(desired, () => this.#write(comparison));
      if (live) {
        if (isRepair) state.repaired(desired.id, desired.digest, intervalMs);
        const repeated = isRepair && standing.writes > 0;
        return this.#done(
          desired,
          { action: comparison.action, live, repeated },
          { displaced: plan.displaced },
        );
      }
      plan = await this.#plan(desired);
    }
  }

  /** Whether we have applied this very content before, and something has undone it. */
  #isRepair({ desired, comparison }: Plan): boolean {
    const tracked = this.#acting.state.drift.get(desired.id);
    return tracked?.digest === desired.digest && !(tracked.expires && comparison.action === 'created');
  }

  #rivalIn({ comparison, coOwner, displaced }: Plan): string {
    const owner = coOwner ?? displaced[0];
    if (owner) return labelOf(owner);
    if (!comparison.live) return 'something that deletes it';
    const managers =
      'merged' in comparison
        ? displacedManagers(comparison.live, comparison.merged, this.#comparing.conventions)
        : [];
    return managers.length > 0 ? `the field manager ${managers.join(' and ')}` : 'a writer that left no name';
  }

  /** Undefined if the object is no longer as it was compared. */
  async #write(comparison: Comparison): Promise<KubeObject | undefined> {
    if (comparison.action === 'skipped') return undefined;
    if (comparison.action === 'recreated') {
      if (!(await makeWay(comparison, this.#acting, this.#options.timeoutMs))) return undefined;
    } else if (comparison.live) return update(comparison, this.#comparing);
    return createIfAbsent(comparison.send, this.#comparing);
  }

  async #writing<T>({ ref, object }: Desired, write: () => Promise<T>): Promise<T> {
    try {
      return await about(ref, write, object);
    } catch (error) {
      if (!wasRefused(error)) this.touched.push(ref);
      throw error;
    }
  }

  async #take({ id, ref }: Desired): Promise<void> {
    const { target, state } = this.#acting;
    await about(ref, () => target.kube.resolve(ref));
    await state.drift.track(id, ref).take(target);
  }

  #leaveAlone({ id, ref }: Desired): void {
    const { state, run } = this.#acting;
    state.release(id);
    run.registry.noteWritten(run.record, id, undefined);
    this.changes.push({ ref, action: 'skipped' });
  }

  /** `exact` says that we alone hold every field that we set. `coOwner` is whose labels were left on it. */
  #done(
    desired: Desired,
    result: Omit<Applied, 'ref'>,
    { exact = true, coOwner, displaced = [] }: Partial<Admission> & { exact?: boolean } = {},
  ): void {
    const { id, ref, object } = desired;
    const { state, run } = this.#acting;
    const { registry, record } = run;
    const isLeftAsItIs = asksTo('ifNotPresent', state.conventions, object);
    state.drift.track(id, ref).settle(desired, result.live, exact || isLeftAsItIs);
    for (const owner of displaced) registry.revoke(owner, id);
    if (coOwner) state.borrowed.set(id, labelOf(coOwner));
    else state.borrowed.delete(id);
    if (result.action === 'skipped') record.applied.delete(id);
    else {
      if (!record.applied.has(id)) this.#newlyProven.push(id);
      record.applied.add(id);
      this.touched.push(ref);
    }
    if (record.pending.get(id)?.digest === desired.digest) registry.noteWritten(record, id, result.live);
    this.changes.push({ ref, ...result });
  }
}

function keepsChanging(ref: ObjectRef): Failure {
  return new Failure(
    'ReconciliationFailed',
    `${labelOf(ref)} changed each time between our reading and writing it`,
    {
      fix: 'Find what writes it so often, in its metadata.managedFields',
    },
  );
}
