import { annotationOf, wantsToAdopt } from '../../api/annotations.ts';
import { conditionOf } from '../../api/conditions.ts';
import { type Kustomization, sourceOf } from '../../api/kustomization.ts';
import { fingerprint } from '../../base/digest.ts';
import { formatRef, type ObjectRef } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { AppliedState } from '../../engine/apply/applied-state.ts';
import type { Applier } from '../../engine/apply/applier.ts';
import { type AppliedChange, StagedApply } from '../../engine/apply/apply.ts';
import { hasBehaviour } from '../../engine/apply/conventions.ts';
import { fluxPruneProtection } from '../../engine/apply/flux-installation.ts';
import { pauseInstances } from '../../engine/apply/flux-pause.ts';
import { idOf, inventoryOf, refsIn, withoutRefs } from '../../engine/apply/inventory.ts';
import { inApplyOrder } from '../../engine/apply/order.ts';
import { claimsOn } from '../../engine/apply/ownership/claims.ts';
import { inputKindOf, inputsOf } from '../../engine/apply/ownership/inputs.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { describeChanges, isWrite } from '../../engine/apply/ssa/change-set.ts';
import type { DesiredObject } from '../../engine/apply/ssa/prepare.ts';
import { type BuildInputs, type BuildRequest, isBuildCurrent } from '../../engine/render/kustomize/build.ts';
import { Superseded } from '../../runtime/context.ts';
import { parseInterval } from '../../runtime/interval.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { buildDesired, type KustomizationBuild } from './build.ts';
import { namespacesOf, RequestedNamespaces } from './requested-namespaces.ts';
import type { KustomizationContext, KustomizeServices } from './services.ts';
import { timeoutMsOf } from './spec.ts';

/** What is kept of a fully applied build. The objects are left out, and rebuilt when needed. */
interface Synced extends Omit<KustomizationBuild, 'objects'> {
  state: AppliedState;
}

/** `settings` is a digest of the options, other than the build, that the last apply used. */
const lastSync = defineMemory<{ synced?: Synced | undefined; settings?: string; writtenRevision?: string }>(
  () => ({}),
);

/** One run's build, apply and prune. Each step is skipped if nothing has changed. */
export class Sync {
  /** The digest of the built objects. Absent until there is a build. */
  digest: string | undefined;
  /** The objects in the build. */
  refs: readonly ObjectRef[] = [];
  /** The parts of Flux that were left out of it. */
  skippedFlux: readonly ObjectRef[] = [];
  /** Empty if the apply was skipped. */
  changes: readonly AppliedChange[] = [];
  wrote = false;
  /** What the inventory lists, as this run has recorded it. */
  inventory: readonly ObjectRef[];
  readonly self: Kustomization;
  readonly ctx: KustomizationContext;
  readonly services: KustomizeServices;
  readonly revision: string;
  readonly request: BuildRequest;
  readonly applier: Applier<Kustomization['status']>;
  readonly namespaces: RequestedNamespaces;
  readonly #settings: string;
  #built: KustomizationBuild | undefined;

  constructor(
    self: Kustomization,
    inputs: Pick<Sync, 'revision' | 'request'>,
    applier: Sync['applier'],
    services: KustomizeServices,
  ) {
    this.self = self;
    this.revision = inputs.revision;
    this.request = inputs.request;
    this.applier = applier;
    this.ctx = applier.ctx;
    this.services = services;
    this.namespaces = new RequestedNamespaces(self, applier, services.namespaces);
    this.inventory = refsIn(self.status.inventory);
    this.#settings = fingerprint([
      self.spec.ignore,
      annotationOf(self, 'adopt'),
      annotationOf(self, 'create-namespace'),
    ]);
  }

  /** Whether the last applied build is still current. */
  isBuilt(): boolean {
    const synced = this.#synced();
    return synced !== undefined && isBuildCurrent(synced.inputs, this.request);
  }

  /** Whether there is nothing to build or apply. */
  async isInSync(): Promise<boolean> {
    return (
      !this.ctx.requested && this.isBuilt() && this.applier.isInSync(parseInterval(this.self.spec.interval))
    );
  }

  /** Whether this spec and revision have failed before, other than by waiting for a dependency or source. */
  isRetry(): boolean {
    const { metadata, status } = this.self;
    const ready = conditionOf(status, 'Ready');
    if (ready?.status !== 'False' || ['DependencyNotReady', 'ArtifactFailed'].includes(ready.reason))
      return false;
    return ready.observedGeneration === metadata.generation && status.lastAttemptedRevision === this.revision;
  }

  /** Whether a new revision has changed objects, in this run or in one that ended early. */
  isRollingOut(): boolean {
    const { revision } = this;
    return (
      this.ctx.memory(lastSync).writtenRevision === revision &&
      this.self.status.lastAppliedRevision !== revision
    );
  }

  /** Declares this owner's objects to other owners. It builds only if the build's inputs have changed. */
  async declare(): Promise<void> {
    const synced = this.isBuilt() ? this.#synced() : undefined;
    if (synced) {
      this.applier.run.declareUnchanged();
      // Another source may give the same files.
      this.#registerReads(synced.inputs);
    } else this.#built = await this.#buildAndDeclare();
  }

  /** Call instead of `apply` when that has to wait. */
  postpone(): Promise<void> {
    return this.applier.comparePending(this.#built?.objects ?? [], this.self.spec.ignore);
  }

  async apply(): Promise<void> {
    const synced = this.#synced();
    if (synced && (await this.isInSync())) {
      this.#useBuild(synced);
      this.#record([...synced.refs, ...this.inventory]);
      return;
    }
    const memory = this.ctx.memory(lastSync);
    const { objects, ...built } = this.#built ?? (await this.#buildAndDeclare());
    this.#built = undefined;
    this.#useBuild(built);
    if (this.self.spec.prune) await this.applier.beforeDropping(withoutRefs(this.inventory, this.refs));
    await this.#applyAll(objects, this.ctx.requested || memory.settings !== this.#settings);
    memory.settings = this.#settings;
    memory.synced = { ...built, state: this.applier.state };
  }

  /** Applies an older revision. Skips objects that other owners have since taken over or read as inputs. */
  async applyOutdated(): Promise<void> {
    const { applier } = this;
    const { pending, declared } = applier.run.record;
    const { objects, ...built } = await this.#build();
    const isFinal = ({ id, ref }: DesiredObject) => inputKindOf(ref) && declared?.has(id) && !pending.has(id);
    const hasMoved = ({ id }: DesiredObject) => !declared?.has(id) && claimsOn(id, applier).length > 0;
    this.#useBuild({ ...built, refs: objects.filter((one) => !hasMoved(one)).map(({ ref }) => ref) });
    const outdated = objects.filter((one) => !isFinal(one) && !hasMoved(one));
    await this.#applyAll(outdated, false);
  }

  /** Deletes objects that left the build. An object that can't be deleted yet stays in the inventory. */
  async prune(): Promise<void> {
    const { applier, refs } = this;
    const stale = withoutRefs(this.inventory, refs);
    const isPruning = this.self.spec.prune;
    if (!isPruning) for (const ref of stale) applier.state.release(idOf(ref));
    const options = { cause: 'prune', staying: refs, ...fluxPruneProtection(applier.target) } as const;
    const { deleted, remaining, failure } = await applier.prune(isPruning ? stale : [], options);
    this.#record([...refs, ...withoutRefs(stale, withoutRefs(stale, remaining))]);
    this.wrote ||= deleted.length > 0;
    if (failure) throw failure;
  }

  #build(): Promise<KustomizationBuild> {
    this.ctx.memory(lastSync).synced = undefined;
    return buildDesired(this.self, this.request, this.applier, this.services);
  }

  async #buildAndDeclare(): Promise<KustomizationBuild> {
    const { applier } = this;
    const built = await this.#build();
    const wanted = built.objects.filter(
      ({ object }) => !hasBehaviour('skip', applier.state.conventions, object),
    );
    const refs = wanted.map(({ ref }) => ref);
    await applier.declareBuild(refs, wanted);
    this.#registerReads(built.inputs);
    return built;
  }

  #registerReads({ reads, unpinned }: BuildInputs): void {
    const [source] = inputsOf(this.ctx.object);
    const onUnaffected = carryOverCallback(this.applier.run, unpinned ? undefined : source);
    this.services.triage.register(sourceOf(this.self), { reads, onUnaffected }, this.ctx);
    this.services.buildReads.record(this.self, reads, this.ctx);
  }

  #useBuild({ digest, refs, skippedFlux }: Omit<KustomizationBuild, 'objects'>): void {
    this.digest = digest;
    this.refs = refs;
    this.skippedFlux = skippedFlux;
    this.inventory = withoutRefs(this.inventory, skippedFlux);
    const names = shortList(skippedFlux.toSorted((a, b) => b.kind.localeCompare(a.kind)).map(formatRef), 8);
    const message = `Flux itself is neither applied nor pruned: ${names}`;
    if (skippedFlux.length === 0) this.ctx.clearCondition('FluxSkipped');
    else this.ctx.condition('FluxSkipped', 'True', 'FluxInRepository', message);
  }

  async #applyAll(objects: readonly DesiredObject[], fullCompare: boolean): Promise<void> {
    const { spec } = this.self;
    const before = this.inventory;
    const adopt = wantsToAdopt(this.self);
    const { namespaces } = this.services;
    await namespaces.checkNotGrantedToOthers(namespacesOf(this.self, this.refs), this.applier, { adopt });
    await pauseInstances(this.refs, this.applier.target);
    const missing = await this.namespaces.findMissing(this.refs);
    const apply = new StagedApply(this.applier, {
      known: new Set(before.map(idOf)),
      intervalMs: parseInterval(spec.interval),
      timeoutMs: timeoutMsOf(spec),
      force: spec.force,
      ignore: spec.ignore,
      adopt,
      customStageKinds: this.services.flags.customApplyStageKinds,
      fullCompare,
    });
    // Recorded first: after a crash mid-apply we must still know what may exist.
    if (withoutRefs(this.refs, before).length > 0 || missing.length > 0) {
      this.#record([...this.refs, ...before]);
      // On a retry, Ready keeps showing the last failure.
      await (this.isRetry() ? this.ctx.persist() : this.ctx.progress(`Applying revision ${this.revision}`));
    }
    try {
      for (const name of missing) await namespaces.create(name, this.applier);
      await apply.run(objects);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      this.#record(withoutRefs([...before, ...apply.touched], apply.lost));
      await this.applier.comparePending(objects, spec.ignore);
      throw error;
    } finally {
      this.changes = apply.changes;
      this.#report(apply.changes.filter(({ repeated }) => !repeated));
    }
  }

  #record(refs: readonly ObjectRef[]): void {
    const inventory = inventoryOf(refs);
    this.inventory = refsIn(inventory);
    this.ctx.record({ inventory });
  }

  #report(changes: readonly AppliedChange[]): void {
    const writes = inApplyOrder(changes.filter(isWrite), this.services.flags.customApplyStageKinds);
    if (writes.length === 0) return;
    this.wrote = true;
    this.ctx.memory(lastSync).writtenRevision = this.revision;
    this.ctx.event('Normal', 'Progressing', describeChanges(writes));
  }

  #synced(): Synced | undefined {
    const { synced, settings } = this.ctx.memory(lastSync);
    return settings === this.#settings && synced?.state === this.applier.state ? synced : undefined;
  }
}

/** The callback outlives the run. It is defined here so that it can't capture the context and secrets. */
function carryOverCallback({ registry, record }: OwnerRun, source: ObjectRef | undefined) {
  return (version: string) => source && registry.carryOver(record, source, version);
}
