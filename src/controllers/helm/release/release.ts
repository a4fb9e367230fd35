import { type Condition, conditionOf } from '../../../api/conditions.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import type { ObjectRef } from '../../../base/objects.ts';
import type { ApplyContext } from '../../../engine/apply/applied-state.ts';
import type { Applier } from '../../../engine/apply/applier.ts';
import { inventoryOf, refsIn } from '../../../engine/apply/inventory.ts';
import type { NamespaceManager } from '../../../engine/apply/namespaces/namespaces.ts';
import { withGateDefaults } from '../../../engine/render/helm/gate-defaults.ts';
import type { ReleasePlace } from '../../../engine/render/helm/release-place.ts';
import type { ConditionState } from '../../../runtime/status.ts';
import type { HelmContext } from '../context.ts';
import { ReleaseStorage } from './storage.ts';

type HelmApplier = Applier<HelmRelease['status']>;
export type ReleaseConditionType = 'Released' | 'TestSuccess' | 'Remediated' | 'Drifted';
export type ActionResult = Pick<Condition, 'reason' | 'message'>;

/** A release during one reconcile. `status` is the stored status plus what this reconcile has recorded. */
export class Release implements ApplyContext {
  readonly self: HelmRelease;
  /** With the defaults of the feature gates. */
  readonly spec: HelmRelease['spec'];
  readonly place: ReleasePlace;
  readonly storage: ReleaseStorage;
  readonly ctx: HelmContext;
  readonly target: ApplyContext['target'];
  readonly run: ApplyContext['run'];
  readonly state: ApplyContext['state'];
  readonly applier: HelmApplier;
  readonly namespaces: NamespaceManager;
  readonly status: HelmRelease['status'];
  readonly #conditions = new Map<ReleaseConditionType, ConditionState | undefined>();

  constructor(self: HelmRelease, place: ReleasePlace, applier: HelmApplier, namespaces: NamespaceManager) {
    this.self = self;
    this.spec = withGateDefaults(self.spec, applier.ctx.settings.gates);
    this.place = place;
    this.storage = ReleaseStorage.at(place, applier.target.kube);
    this.ctx = applier.ctx;
    this.target = applier.target;
    this.run = applier.run;
    this.state = applier.state;
    this.applier = applier;
    this.namespaces = namespaces;
    this.status = { ...self.status };
  }

  get inventory(): ObjectRef[] {
    return refsIn(this.status.inventory);
  }

  record(fields: HelmRelease['status']): void {
    Object.assign(this.status, fields);
    this.ctx.record(fields);
  }

  recordInventory(refs: readonly ObjectRef[]): void {
    this.record({ inventory: inventoryOf(refs) });
  }

  condition(type: ReleaseConditionType) {
    return this.#conditions.has(type) ? this.#conditions.get(type) : conditionOf(this.status, type);
  }

  setCondition(type: ReleaseConditionType, status: Condition['status'], result: ActionResult): void {
    this.#conditions.set(type, { ...result, status });
    this.ctx.condition(type, status, result.reason, result.message);
  }

  /** Leaves a condition that already says so at the generation of the action that set it, as Flux does. */
  confirmCondition(type: ReleaseConditionType, result: ActionResult): void {
    const { status, message } = this.condition(type) ?? {};
    if (status !== 'True' || message !== result.message) this.setCondition(type, 'True', result);
  }

  clearConditions(...types: readonly ReleaseConditionType[]): void {
    for (const type of types) this.#conditions.set(type, undefined);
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
    const moved = new Release({ ...this.self, status: this.status }, place, this.applier, this.namespaces);
    for (const [type, condition] of this.#conditions) moved.#conditions.set(type, condition);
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
