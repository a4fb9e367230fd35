import { type Condition, conditionOf } from '../../../api/conditions.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import type { ObjectRef } from '../../../base/objects.ts';
import type { ApplyContext } from '../../../engine/apply/applied-state.ts';
import { Applier } from '../../../engine/apply/applier.ts';
import { inventoryOf, refsIn } from '../../../engine/apply/inventory.ts';
import type { Namespaces } from '../../../engine/apply/namespaces/namespaces.ts';
import type { OwnerRun } from '../../../engine/apply/ownership/owner-run.ts';
import type { ReleasePlace } from '../../../engine/render/helm/place.ts';
import type { Context, Services } from '../services.ts';
import { ReleaseStorage } from './storage.ts';

type Status = HelmRelease['status'];
type Told = 'Released' | 'TestSuccess' | 'Remediated' | 'Drifted';
export type Verdict = Pick<Condition, 'reason' | 'message'>;

/** One run of one HelmRelease, as its tenant. */
export interface Run extends ApplyContext {
  ctx: Context;
  applier: Applier<Status>;
  namespaces: Namespaces;
}

export function runAs(
  target: Run['target'],
  ctx: Context,
  run: OwnerRun,
  { watches, namespaces }: Services,
): Run {
  const applier = new Applier(ctx, run, target, watches);
  return { ctx, target, run, state: applier.state, applier, namespaces };
}

/** One run's work on one release. Its status is what the run has recorded so far, over what was stored. */
export class Release implements Run {
  readonly self: HelmRelease;
  readonly spec: HelmRelease['spec'];
  readonly place: ReleasePlace;
  readonly storage: ReleaseStorage;
  readonly ctx: Context;
  readonly target: Run['target'];
  readonly run: OwnerRun;
  readonly state: Run['state'];
  readonly applier: Run['applier'];
  readonly namespaces: Namespaces;
  readonly status: Status;
  readonly #told = new Map<Told, Pick<Condition, 'status' | 'reason' | 'message'> | undefined>();

  constructor(self: HelmRelease, place: ReleasePlace, acting: Run) {
    this.self = self;
    this.spec = self.spec;
    this.place = place;
    this.storage = new ReleaseStorage(acting.target.kube, place);
    this.ctx = acting.ctx;
    this.target = acting.target;
    this.run = acting.run;
    this.state = acting.state;
    this.applier = acting.applier;
    this.namespaces = acting.namespaces;
    this.status = { ...self.status };
  }

  get inventory(): ObjectRef[] {
    return refsIn(this.status.inventory);
  }

  record(fields: Status): void {
    Object.assign(this.status, fields);
    this.ctx.record(fields);
  }

  recordInventory(refs: readonly ObjectRef[]): void {
    this.record({ inventory: inventoryOf(refs) });
  }

  condition(type: Told) {
    return this.#told.has(type) ? this.#told.get(type) : conditionOf(this.status, type);
  }

  tell(type: Told, status: Condition['status'], { reason, message }: Verdict): void {
    this.#told.set(type, { status, reason, message });
    this.ctx.condition(type, status, reason, message);
  }

  retract(...types: readonly Told[]): void {
    for (const type of types) this.#told.set(type, undefined);
    this.ctx.clearCondition(...types);
  }

  /** The release is gone, or another's. `kept` are objects that its uninstall spared, and that stay ours. */
  letGo(kept: readonly ObjectRef[] = []): void {
    this.run.registry.retract(this.run.record);
    this.state.keepOnly(new Set());
    this.state.leaving.clear();
    const inventory = kept.length > 0 ? inventoryOf(kept) : undefined;
    this.record({ history: undefined, inventory, storageNamespace: undefined });
    this.clearFailures();
    this.retract('Released', 'TestSuccess', 'Remediated', 'Drifted');
  }

  /** Goes on with what has been recorded, at another place. */
  movedTo(place: ReleasePlace): Release {
    const moved = new Release({ ...this.self, status: this.status }, place, this);
    for (const [type, told] of this.#told) moved.#told.set(type, told);
    return moved;
  }

  clearFailures(): void {
    this.record({ failures: undefined, installFailures: undefined, upgradeFailures: undefined });
  }

  /** One that stored nothing uses up no retry. */
  countFailure(against?: 'install' | 'upgrade'): void {
    for (const counter of ['failures', ...(against ? [`${against}Failures` as const] : [])] as const)
      this.record({ [counter]: (this.status[counter] ?? 0) + 1 });
  }
}
