import { type Condition, conditionOf } from '../../../api/conditions.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import type { ObjectRef } from '../../../base/objects.ts';
import type { ApplyContext } from '../../../engine/apply/applied-state.ts';
import { Applier } from '../../../engine/apply/applier.ts';
import { inventoryOf, refsIn } from '../../../engine/apply/inventory.ts';
import type { NamespaceManager } from '../../../engine/apply/namespaces/namespaces.ts';
import type { OwnerRun } from '../../../engine/apply/ownership/owner-run.ts';
import type { ReleasePlace } from '../../../engine/render/helm/release-place.ts';
import type { HelmContext, HelmServices } from '../services.ts';
import { ReleaseStorage } from './storage.ts';

type HelmReleaseStatus = HelmRelease['status'];
type ReleaseConditionType = 'Released' | 'TestSuccess' | 'Remediated' | 'Drifted';
export type ActionResult = Pick<Condition, 'reason' | 'message'>;

/** The context of one reconcile of a HelmRelease, acting as its tenant. */
export interface HelmRun extends ApplyContext {
  ctx: HelmContext;
  applier: Applier<HelmReleaseStatus>;
  namespaces: NamespaceManager;
}

export function createHelmRun(
  target: HelmRun['target'],
  ctx: HelmContext,
  run: OwnerRun,
  { watches, namespaces }: HelmServices,
): HelmRun {
  const applier = new Applier(ctx, run, target, watches);
  return { ctx, target, run, state: applier.state, applier, namespaces };
}

/** A release during one reconcile. `status` is the stored status plus what this reconcile has recorded. */
export class Release implements HelmRun {
  readonly self: HelmRelease;
  readonly spec: HelmRelease['spec'];
  readonly place: ReleasePlace;
  readonly storage: ReleaseStorage;
  readonly ctx: HelmContext;
  readonly target: HelmRun['target'];
  readonly run: OwnerRun;
  readonly state: HelmRun['state'];
  readonly applier: HelmRun['applier'];
  readonly namespaces: NamespaceManager;
  readonly status: HelmReleaseStatus;
  readonly #condition = new Map<
    ReleaseConditionType,
    Pick<Condition, 'status' | 'reason' | 'message'> | undefined
  >();

  constructor(self: HelmRelease, place: ReleasePlace, helmRun: HelmRun) {
    this.self = self;
    this.spec = self.spec;
    this.place = place;
    this.storage = new ReleaseStorage(helmRun.target.kube, place);
    this.ctx = helmRun.ctx;
    this.target = helmRun.target;
    this.run = helmRun.run;
    this.state = helmRun.state;
    this.applier = helmRun.applier;
    this.namespaces = helmRun.namespaces;
    this.status = { ...self.status };
  }

  get inventory(): ObjectRef[] {
    return refsIn(this.status.inventory);
  }

  record(fields: HelmReleaseStatus): void {
    Object.assign(this.status, fields);
    this.ctx.record(fields);
  }

  recordInventory(refs: readonly ObjectRef[]): void {
    this.record({ inventory: inventoryOf(refs) });
  }

  condition(type: ReleaseConditionType) {
    return this.#condition.has(type) ? this.#condition.get(type) : conditionOf(this.status, type);
  }

  setCondition(
    type: ReleaseConditionType,
    status: Condition['status'],
    { reason, message }: ActionResult,
  ): void {
    this.#condition.set(type, { status, reason, message });
    this.ctx.condition(type, status, reason, message);
  }

  clearConditions(...types: readonly ReleaseConditionType[]): void {
    for (const type of types) this.#condition.set(type, undefined);
    this.ctx.clearCondition(...types);
  }

  /** For a release that was uninstalled or taken over. `kept` objects survived the uninstall and stay ours. */
  forget(kept: readonly ObjectRef[] = []): void {
    this.run.registry.retract(this.run.record);
    this.state.keepOnly(new Set());
    this.state.deletingSince.clear();
    const inventory = kept.length > 0 ? inventoryOf(kept) : undefined;
    this.record({ history: undefined, inventory, storageNamespace: undefined });
    this.clearFailures();
    this.clearConditions('Released', 'TestSuccess', 'Remediated', 'Drifted');
  }

  /** A copy for another place, with the status and conditions recorded so far. */
  movedTo(place: ReleasePlace): Release {
    const moved = new Release({ ...this.self, status: this.status }, place, this);
    for (const [type, condition] of this.#condition) moved.#condition.set(type, condition);
    return moved;
  }

  clearFailures(): void {
    this.record({ failures: undefined, installFailures: undefined, upgradeFailures: undefined });
  }

  /** Omit `against` for a failure that stored no revision, which uses up no retry. */
  countFailure(against?: 'install' | 'upgrade'): void {
    for (const counter of ['failures', ...(against ? [`${against}Failures` as const] : [])] as const)
      this.record({ [counter]: (this.status[counter] ?? 0) + 1 });
  }
}
