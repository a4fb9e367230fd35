import { annotationOf } from '../../api/annotations.ts';
import { conditionOf } from '../../api/conditions.ts';
import type { Kustomization } from '../../api/kustomization.ts';
import { fingerprint } from '../../base/digest.ts';
import { labelOf, type ObjectRef } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import type { AppliedState } from '../../engine/apply/applied-state.ts';
import type { Applier } from '../../engine/apply/applier.ts';
import { type Applied, Apply } from '../../engine/apply/apply.ts';
import { asksTo } from '../../engine/apply/conventions.ts';
import { sparingFlux } from '../../engine/apply/flux.ts';
import { idOf, inventoryOf, refsIn, without } from '../../engine/apply/inventory.ts';
import { claimsOn } from '../../engine/apply/ownership/claims.ts';
import { inputKindOf, inputsOf } from '../../engine/apply/ownership/inputs.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { describeChanges, isWrite } from '../../engine/apply/ssa/change-set.ts';
import type { Desired } from '../../engine/apply/ssa/prepare.ts';
import { type BuildInputs, type BuildRequest, isCurrent } from '../../engine/render/kustomize/build.ts';
import { Superseded } from '../../runtime/context.ts';
import { parseInterval } from '../../runtime/interval.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { type Built, buildDesired } from './build.ts';
import { namespacesOf, RequestedNamespaces } from './namespaces.ts';
import type { Services } from './services.ts';
import { sourceOf, timeoutMsOf } from './spec.ts';

export type Context = ReconcileContext<Kustomization['status']>;

export const SUCCEEDED = 'ReconciliationSucceeded';

/** What is kept of a build that was applied in full. The objects are not: they are built again when needed. */
interface Synced extends Omit<Built, 'objects'> {
  state: AppliedState;
}

/** `settings` stands for what, beside the build, decided how objects were last applied. */
const lastSync = defineMemory<{ synced?: Synced | undefined; settings?: string }>(() => ({}));

/** One run's work on the cluster: build, apply and prune, each only as far as something has changed. */
export class Sync {
  /** Of the built objects. Absent until there is a build. */
  digest: string | undefined;
  /** What the build holds. */
  refs: readonly ObjectRef[] = [];
  /** Empty if nothing needed a look. */
  changes: readonly Applied[] = [];
  wrote = false;
  /** What the inventory lists, as this run has recorded it. */
  inventory: readonly ObjectRef[];
  readonly revision: string;
  readonly request: BuildRequest;
  readonly applier: Applier<Kustomization['status']>;
  readonly namespaces: RequestedNamespaces;
  readonly #self: Kustomization;
  readonly #ctx: Context;
  readonly #services: Services;
  readonly #settings: string;
  #built: Built | undefined;

  constructor(
    self: Kustomization,
    inputs: Pick<Sync, 'revision' | 'request'>,
    applier: Sync['applier'],
    services: Services,
  ) {
    this.#self = self;
    this.revision = inputs.revision;
    this.request = inputs.request;
    this.applier = applier;
    this.#ctx = applier.ctx;
    this.#services = services;
    this.namespaces = new RequestedNamespaces(self, applier, services.namespaces);
    this.inventory = refsIn(self.status.inventory);
    this.#settings = fingerprint([
      self.spec.ignore,
      annotationOf(self, 'adopt'),
      annotationOf(self, 'create-namespace'),
    ]);
  }

  /** Whether the last build that was applied is what a build would give now. */
  isBuilt(): boolean {
    const synced = this.#synced();
    return synced !== undefined && isCurrent(synced.inputs, this.request);
  }

  /** Whether there is nothing to build or apply. */
  async isInSync(): Promise<boolean> {
    return (
      !this.#ctx.requested && this.isBuilt() && this.applier.holds(parseInterval(this.#self.spec.interval))
    );
  }

  /** Lets other owners know what this one wants. That takes a build, unless nothing that it reads has changed. */
  async declare(): Promise<void> {
    const synced = this.isBuilt() ? this.#synced() : undefined;
    if (synced) {
      this.applier.run.declareUnchanged();
      // Another source may give the same files.
      this.#enrol(synced.inputs);
    } else this.#built = await this.#buildAndDeclare();
  }

  /** Call instead of `apply` when that has to wait. */
  postpone(): Promise<void> {
    return this.applier.comparePending(this.#built?.objects ?? [], { ignore: this.#self.spec.ignore });
  }

  async apply(): Promise<void> {
    const synced = this.#synced();
    if (synced && (await this.isInSync())) {
      this.#use(synced);
      this.#record([...synced.refs, ...this.inventory]);
      return;
    }
    const memory = this.#ctx.memory(lastSync);
    const { objects, ...built } = this.#built ?? (await this.#buildAndDeclare());
    this.#built = undefined;
    this.#use(built);
    if (this.#self.spec.prune) await this.applier.beforeDropping(without(this.inventory, this.refs));
    await this.#applyAll(objects, this.#ctx.requested || memory.settings !== this.#settings);
    memory.settings = this.#settings;
    memory.synced = { ...built, state: this.applier.state };
  }

  /** For a revision that the source has moved on from. What other owners have since taken or read is left alone. */
  async applyOutdated(): Promise<void> {
    const { applier } = this;
    const { pending, declared } = applier.run.record;
    const { objects, ...built } = await this.#build();
    const isFinal = ({ id, ref }: Desired) => inputKindOf(ref) && declared?.has(id) && !pending.has(id);
    const hasMoved = ({ id }: Desired) => !declared?.has(id) && claimsOn(id, applier).length > 0;
    this.#use({ ...built, refs: objects.filter((one) => !hasMoved(one)).map(({ ref }) => ref) });
    await this.#applyAll(
      objects.filter((one) => !isFinal(one) && !hasMoved(one)),
      false,
    );
  }

  /** Deletes what the build no longer holds. What can't be deleted yet stays in the inventory. */
  async prune(): Promise<void> {
    const { applier, refs } = this;
    const stale = without(this.inventory, refs);
    const isPruning = this.#self.spec.prune;
    if (!isPruning) for (const ref of stale) applier.state.release(idOf(ref));
    const options = { cause: 'prune', staying: refs, ...sparingFlux(applier.target) } as const;
    const { deleted, remaining, failure } = await applier.prune(isPruning ? stale : [], options);
    this.#record([...refs, ...without(stale, without(stale, remaining))]);
    this.wrote ||= deleted.length > 0;
    if (failure) throw failure;
  }

  #build(): Promise<Built> {
    this.#ctx.memory(lastSync).synced = undefined;
    return buildDesired(this.#self, this.request, this.applier, this.#services);
  }

  async #buildAndDeclare(): Promise<Built> {
    const { applier } = this;
    const built = await this.#build();
    const wanted = built.objects.filter(({ object }) => !asksTo('skip', applier.state.conventions, object));
    applier.declare(
      wanted.map(({ ref }) => ref),
      wanted,
    );
    this.#enrol(built.inputs);
    return built;
  }

  #enrol({ reads, unpinned }: BuildInputs): void {
    const [source] = inputsOf(this.#ctx.object);
    const onUnaffected = carrierOver(this.applier.run, unpinned ? undefined : source);
    this.#services.triage.enrol(sourceOf(this.#self), { reads, onUnaffected }, this.#ctx);
  }

  #use({ digest, refs, withheld }: Omit<Built, 'objects'>): void {
    this.digest = digest;
    this.refs = refs;
    this.inventory = without(this.inventory, withheld);
    if (withheld.length === 0) this.#ctx.clearCondition('FluxSkipped');
    else {
      const names = some(withheld.toSorted((a, b) => b.kind.localeCompare(a.kind)).map(labelOf), 8);
      this.#ctx.condition(
        'FluxSkipped',
        'True',
        'FluxInRepository',
        `Flux itself is neither applied nor pruned: ${names}`,
      );
    }
  }

  async #applyAll(objects: readonly Desired[], thorough: boolean): Promise<void> {
    const { spec } = this.#self;
    const before = this.inventory;
    const adopt = annotationOf(this.#self, 'adopt') === 'true';
    const { namespaces } = this.#services;
    await namespaces.refuseOthersGranted(namespacesOf(this.#self, this.refs), this.applier, { adopt });
    const missing = await this.namespaces.survey(this.refs);
    const apply = new Apply(this.applier, {
      known: new Set(before.map(idOf)),
      intervalMs: parseInterval(spec.interval),
      timeoutMs: timeoutMsOf(spec),
      force: spec.force,
      ignore: spec.ignore,
      adopt,
      customStageKinds: this.#services.flags.customApplyStageKinds,
      thorough,
    });
    // Recorded first: after a crash mid-apply we must still know what may exist.
    if (without(this.refs, before).length > 0 || missing.length > 0) {
      this.#record([...this.refs, ...before]);
      await this.#announce();
    }
    try {
      for (const name of missing) await namespaces.create(name, this.applier);
      await apply.run(objects);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      this.#record(without([...before, ...apply.touched], apply.lost));
      await this.applier.comparePending(objects, { ignore: spec.ignore });
      throw error;
    } finally {
      this.changes = apply.changes;
      this.#report(apply.changes.filter(({ repeated }) => !repeated));
    }
  }

  /** A retry leaves the last failure showing. */
  #announce(): Promise<void> {
    const { revision } = this;
    return isRetry(this.#self, revision)
      ? this.#ctx.persist()
      : this.#ctx.progress(`Applying revision ${revision}`);
  }

  #record(refs: readonly ObjectRef[]): void {
    const inventory = inventoryOf(refs);
    this.inventory = refsIn(inventory);
    this.#ctx.record({ inventory });
  }

  #report(changes: readonly Applied[]): void {
    if (!changes.some(isWrite)) return;
    this.wrote = true;
    this.#ctx.event('Normal', 'Progressing', describeChanges(changes));
  }

  #synced(): Synced | undefined {
    const { synced, settings } = this.#ctx.memory(lastSync);
    return settings === this.#settings && synced?.state === this.applier.state ? synced : undefined;
  }
}

/** What this makes outlives the run, so it is made where it can't capture the run's context and secrets. */
function carrierOver({ registry, record }: OwnerRun, source: ObjectRef | undefined) {
  return (version: string) => source && registry.carryOver(record, source, version);
}

/** Whether this spec and revision have failed before, other than for want of a dependency or source. */
export function isRetry({ metadata, status }: Kustomization, revision: string): boolean {
  const ready = conditionOf(status, 'Ready');
  const isSameAttempt =
    ready?.observedGeneration === metadata.generation && status.lastAttemptedRevision === revision;
  return (
    isSameAttempt &&
    ready?.status === 'False' &&
    !['DependencyNotReady', 'ArtifactFailed'].includes(ready.reason)
  );
}
