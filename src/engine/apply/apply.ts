import type { IgnoreRule } from '../../api/owner-fields.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure, unlessRejected } from '../../base/failure.ts';
import { CRD, formatRef, groupKindOf, type KubeObject, type ObjectRef, refOf } from '../../base/objects.ts';
import { MAX_CONFLICTS } from '../../clients/kube/errors.ts';
import { isNewer } from '../../clients/kube/informer.ts';
import type { ApplyContext } from './applied-state.ts';
import { hasBehaviour, ownerLabels, withLabels } from './conventions.ts';
import { deleteForRecreate } from './deletion/recreate.ts';
import { untilUsable } from './health/health.ts';
import { byKind, inStages, MAX_CONCURRENT_REQUESTS } from './order.ts';
import { hasStaleCoOwnerLabels } from './ownership/claims.ts';
import { checkOwnership, type OwnershipCheck, OwnershipConflict } from './ownership/ownership-check.ts';
import { isWrite, type ObjectChange } from './ssa/change-set.ts';
import {
  type ApplyComparison,
  type CompareOptions,
  compareWithLive,
  isSkipped,
  migrationOf,
} from './ssa/compare.ts';
import { wasRefused, withDryRunErrors, withObjectErrors } from './ssa/errors.ts';
import { displacedManagers, ownManagedFields } from './ssa/field-managers.ts';
import { type DesiredObject, definedKind } from './ssa/prepare.ts';
import { pollUntilServed } from './ssa/served-kinds.ts';
import { createIfAbsent, updateObject } from './ssa/write.ts';

export interface ApplyOptions {
  /** The ids in the inventory before this run. If empty, missing objects are created without a dry run. */
  known: ReadonlySet<string>;
  /** The maximum backoff for correcting an object that keeps being reverted. */
  intervalMs: number;
  /** How long to wait for the deletion of an object that is recreated. */
  timeoutMs: number;
  force?: boolean | undefined;
  adopt?: boolean | undefined;
  ignore?: readonly IgnoreRule[] | undefined;
  /** As `group/Kind`. They are applied after classes and before the rest. */
  customStageKinds?: readonly string[] | undefined;
  /** Compare every object and ignore the revert backoff, as when a user requests a reconcile. */
  fullCompare?: boolean | undefined;
}

export interface AppliedChange extends ObjectChange {
  /** As the server last showed it, if this run asked. */
  live?: KubeObject | undefined;
  /** The same drift was corrected a moment ago, so it needs no event. */
  repeated?: boolean;
}

interface ApplyPlan extends OwnershipCheck {
  desired: DesiredObject;
  ref: ObjectRef;
  comparison: ApplyComparison;
}

/**
 * One server-side apply of an owner's objects, in stages. An object without changes or drift costs no request.
 * A whole stage is compared before any of it is written. The public fields are valid after a failure too.
 */
export class StagedApply {
  readonly changes: AppliedChange[] = [];
  /** Objects that we applied, or may have applied because the write's result is unknown. */
  readonly touched: ObjectRef[] = [];
  /** Objects that turned out to be another tenant's. */
  readonly lost: ObjectRef[] = [];
  readonly #applyCtx: ApplyContext;
  readonly #options: ApplyOptions;
  readonly #compareOptions: CompareOptions;
  readonly #newlyApplied: string[] = [];

  constructor(applyCtx: ApplyContext, options: ApplyOptions) {
    this.#applyCtx = applyCtx;
    this.#options = options;
    const { target, state } = applyCtx;
    const { ignore, force } = options;
    this.#compareOptions = { kube: target.kube, conventions: state.conventions, ignore, force };
  }

  async run(objects: readonly DesiredObject[]): Promise<void> {
    const { registry, record } = this.#applyCtx.run;
    try {
      for (const { items, awaited } of inStages(objects, this.#options.customStageKinds ?? [])) {
        const before = this.changes.length;
        await (this.#options.known.size === 0 ? this.#createStage(items) : this.#updateStage(items));
        if (!awaited) continue;
        const written = this.changes.slice(before).filter(isWrite);
        await untilUsable(written, this.#applyCtx);
        await this.#discoverNewKinds(written, objects);
      }
    } finally {
      // Announce once, or an owner that hands over thousands of objects would run again for each.
      registry.announceApplied(record, this.#newlyApplied.splice(0));
    }
  }

  /** Discovery lists a kind a moment after its CRD is established. */
  async #discoverNewKinds(
    written: readonly AppliedChange[],
    objects: readonly DesiredObject[],
  ): Promise<void> {
    const defined = new Set(
      written.flatMap(({ live }) => (live && groupKindOf(live) === CRD ? [definedKind(live)] : [])),
    );
    for (const { ref } of objects) {
      if (defined.delete(groupKindOf(ref))) await pollUntilServed(ref, this.#compareOptions.kube);
    }
  }

  /** Falls back to `#updateStage` once an object exists, since half a stage could break a running workload. */
  async #createStage(objects: readonly DesiredObject[]): Promise<void> {
    const pending = new Set(objects);
    const { registry } = this.#applyCtx.run;
    const isListed = ({ id }: DesiredObject) =>
      registry.ownersOf(id).some((owner) => owner.metadata.uid !== this.#applyCtx.ctx.object.metadata.uid);
    for (const batch of byKind(objects)) {
      // An object that another owner lists probably exists, so trying to create it would waste a request.
      if (batch.some(isListed)) return this.#updateStage([...pending]);
      await mapLimited(batch, MAX_CONCURRENT_REQUESTS, async (desired) => {
        if (await this.#create(desired)) pending.delete(desired);
      });
      if (batch.some((desired) => pending.has(desired))) return this.#updateStage([...pending]);
    }
  }

  async #updateStage(objects: readonly DesiredObject[]): Promise<void> {
    const plans = await mapLimited(objects, MAX_CONCURRENT_REQUESTS, (desired) =>
      this.#planIfNeeded(desired),
    );
    for (const batch of byKind(plans.filter((plan) => plan !== undefined))) {
      await mapLimited(batch, MAX_CONCURRENT_REQUESTS, (plan) => this.#execute(plan));
    }
  }

  /** False if it exists or was refused, and so is still to be compared. The dry run then words the refusal. */
  async #create(desired: DesiredObject): Promise<boolean> {
    if (isSkipped(desired.object, undefined, this.#compareOptions)) {
      this.#skip(desired);
      return true;
    }
    await this.#beginApply(desired);
    const create = () => createIfAbsent(desired.object, this.#compareOptions);
    const live = await unlessRejected(this.#writing(desired, create), wasRefused);
    if (live) this.#done(desired, { action: 'created', live });
    return live !== undefined;
  }

  async #planIfNeeded(desired: DesiredObject): Promise<ApplyPlan | undefined> {
    const { ctx, target, run, state } = this.#applyCtx;
    const { id, ref, digest } = desired;
    if (isSkipped(desired.object, undefined, this.#compareOptions)) return void this.#skip(desired);
    const tracked = state.drift.get(id);
    if (
      tracked?.digest === digest &&
      !this.#options.fullCompare &&
      !hasStaleCoOwnerLabels(id, this.#applyCtx)
    ) {
      const isBackingOff =
        state.reverted.has(id) && state.revertStatus(id, digest, this.#options.intervalMs).delayMs > 0;
      if (isBackingOff || (await tracked.isInSync(target.kube, ctx.routine, this.#options.intervalMs))) {
        this.changes.push({ ref, action: run.record.applied.has(id) ? 'unchanged' : 'skipped' });
        return undefined;
      }
    }
    await this.#beginApply(desired);
    return this.#plan(desired);
  }

  /** Undefined if there is nothing to write. */
  async #plan(desired: DesiredObject, rereads = 0): Promise<ApplyPlan | undefined> {
    const { ref, object } = desired;
    const live = await withDryRunErrors(ref, () => this.#compareOptions.kube.get(ref));
    if (isSkipped(object, live, this.#compareOptions))
      return void this.#done(desired, { action: 'skipped', live }, { exact: false });
    const ownership = live
      ? await this.#checkOwnership(desired, live)
      : { coOwner: undefined, displaced: [] };
    const { coOwner } = ownership;
    // Two owners with the same content must not keep overwriting each other's owner labels.
    const shared = coOwner && withLabels(object, ownerLabels(coOwner, this.#compareOptions.conventions));
    const agreed = shared && (await compareWithLive(shared, live, this.#compareOptions));
    const comparison =
      agreed?.action === 'unchanged' ? agreed : await compareWithLive(object, live, this.#compareOptions);
    // If it changed between the read and the dry run, the difference may be someone else's harmless write.
    const hasMoved = comparison.action === 'configured' && isNewer(comparison.merged, comparison.live);
    if (hasMoved && rereads < MAX_CONFLICTS) return this.#plan(desired, rereads + 1);
    if (comparison.action !== 'unchanged') return { ...ownership, desired, ref, comparison };
    const fieldsOf = (version: KubeObject) =>
      canonicalJson(ownManagedFields(version, this.#compareOptions.conventions)?.fieldsV1);
    const exact = fieldsOf(comparison.live) === fieldsOf(comparison.merged);
    // New ignore rules may have ended the reverts.
    if (this.#options.fullCompare) this.#applyCtx.state.reverted.delete(desired.id);
    this.#done(desired, { action: 'unchanged', live }, { ...ownership, exact: exact && !coOwner });
    return undefined;
  }

  async #checkOwnership({ id, ref }: DesiredObject, live: KubeObject): Promise<OwnershipCheck> {
    const { adopt = false, known } = this.#options;
    try {
      return await checkOwnership(live, this.#applyCtx, { adopt, listed: known.has(id) });
    } catch (error) {
      if (error instanceof OwnershipConflict) {
        this.lost.push(ref);
        this.#applyCtx.state.release(id);
      }
      throw error;
    }
  }

  async #execute(first: ApplyPlan): Promise<void> {
    const { desired, ref } = first;
    const { state } = this.#applyCtx;
    const { intervalMs, fullCompare } = this.#options;
    const isRepair = this.#isRepair(first);
    const backoff = state.revertStatus(desired.id, desired.digest, intervalMs);
    if (isRepair && backoff.reverted) {
      state.reverted.set(desired.id, { ref, digest: desired.digest, revertedBy: this.#reverterOf(first) });
      if (backoff.delayMs > 0 && !fullCompare) return void this.changes.push({ ref, action: 'unchanged' });
    }
    let plan: ApplyPlan | undefined = first;
    for (let conflicts = 0; plan; conflicts++) {
      if (conflicts > MAX_CONFLICTS) throw keepsChanging(ref);
      const { comparison } = plan;
      const live = await this.#writing(desired, () => this.#write(comparison));
      if (live) {
        if (isRepair) state.recordCorrection(desired.id, desired.digest, intervalMs);
        const repeated = isRepair && backoff.writes > 0;
        return this.#done(
          desired,
          { action: comparison.action, live, repeated },
          { displaced: plan.displaced },
        );
      }
      plan = await this.#plan(desired);
    }
  }

  /** Whether we have applied the same content before, and something has reverted it. */
  #isRepair({ desired, comparison }: ApplyPlan): boolean {
    if (migrationOf(comparison)) return false;
    const tracked = this.#applyCtx.state.drift.get(desired.id);
    return tracked?.digest === desired.digest && !(tracked.expires && comparison.action === 'created');
  }

  #reverterOf({ comparison, coOwner, displaced }: ApplyPlan): string {
    const owner = coOwner ?? displaced[0];
    if (owner) return formatRef(owner);
    if (!comparison.live) return 'something that deletes it';
    const managers =
      'merged' in comparison
        ? displacedManagers(comparison.live, comparison.merged, this.#compareOptions.conventions)
        : [];
    return managers.length > 0 ? `the field manager ${managers.join(' and ')}` : 'an unknown writer';
  }

  /** Undefined if the object is no longer as it was compared. */
  async #write(comparison: ApplyComparison): Promise<KubeObject | undefined> {
    if (comparison.action === 'skipped') return undefined;
    const { dryRun } = this.#applyCtx.ctx;
    if (dryRun && migrationOf(comparison) === 'blocking') {
      dryRun.skip(
        `migrate ${formatRef(refOf(comparison.send))}`,
        'its managedFields have an older API version',
      );
      return comparison.live;
    }
    if (comparison.action === 'recreated') {
      if (!(await deleteForRecreate(comparison, this.#applyCtx, this.#options.timeoutMs))) return undefined;
    } else if (comparison.live) return updateObject(comparison, this.#compareOptions);
    return createIfAbsent(comparison.send, this.#compareOptions);
  }

  async #writing<T>({ ref, object }: DesiredObject, write: () => Promise<T>): Promise<T> {
    try {
      return await withObjectErrors(ref, write, object);
    } catch (error) {
      if (!wasRefused(error)) this.touched.push(ref);
      throw error;
    }
  }

  async #beginApply({ id, ref }: DesiredObject): Promise<void> {
    const { target, state } = this.#applyCtx;
    await withDryRunErrors(ref, () => target.kube.resolve(ref));
    await state.drift.track(id, ref).beginApply(target);
  }

  #skip({ id, ref }: DesiredObject): void {
    const { state, run } = this.#applyCtx;
    state.release(id);
    run.registry.noteWritten(run.record, id, undefined);
    this.changes.push({ ref, action: 'skipped' });
  }

  /** `exact` means that we alone manage every field that we set. `coOwner` keeps its labels on the object. */
  #done(
    desired: DesiredObject,
    result: Omit<AppliedChange, 'ref'>,
    { exact = true, coOwner, displaced = [] }: Partial<OwnershipCheck> & { exact?: boolean } = {},
  ): void {
    const { id, ref, object } = desired;
    const { state, run } = this.#applyCtx;
    const { registry, record } = run;
    const isLeftAsItIs = hasBehaviour('ifNotPresent', state.conventions, object);
    state.drift.track(id, ref).setBaseline(desired, result.live, exact || isLeftAsItIs);
    for (const owner of displaced) registry.revoke(owner, id);
    if (coOwner) state.coOwners.set(id, formatRef(coOwner));
    else state.coOwners.delete(id);
    if (result.action === 'skipped') record.applied.delete(id);
    else {
      if (!record.applied.has(id)) this.#newlyApplied.push(id);
      record.applied.add(id);
      this.touched.push(ref);
    }
    if (record.pending.get(id)?.digest === desired.digest) registry.noteWritten(record, id, result.live);
    this.changes.push({ ref, ...result });
  }
}

function keepsChanging(ref: ObjectRef): Failure {
  const message = `${formatRef(ref)} changed each time between our reading and writing it`;
  return new Failure('ReconciliationFailed', message, {
    fix: 'Find what writes it so often, in its metadata.managedFields',
  });
}
