import { annotationOf } from '../api/annotations.ts';
import { conditionOf } from '../api/conditions.ts';
import type { Kustomization } from '../api/kustomization.ts';
import { type Applied, Apply } from '../apply/apply.ts';
import { type Change, describeChanges, isWrite } from '../apply/change-set.ts';
import { asksTo, ownerLabels } from '../apply/conventions.ts';
import { idOf, inventoryOf, refsIn, without } from '../apply/inventory.ts';
import type { Acting } from '../apply/ownership.ts';
import { type Desired, prepare } from '../apply/prepare.ts';
import { prune } from '../apply/prune.ts';
import type { OpenSource } from '../artifacts/open.ts';
import { fingerprint } from '../base/digest.ts';
import { Failure } from '../base/failure.ts';
import { labelOf, type ObjectRef, refOf } from '../base/objects.ts';
import { some } from '../base/text.ts';
import { type Build, type BuildInputs, type BuildRequest, isCurrent } from '../render/build.ts';
import { Superseded } from '../runtime/context.ts';
import { parseInterval } from '../runtime/interval.ts';
import { defineMemory } from '../runtime/memory.ts';
import type { ReconcileContext } from '../runtime/reconcile-context.ts';
import { isFluxItself, lostLockdown, sparingFlux } from './flux.ts';
import { reportIgnored } from './ignored.ts';
import { namespacesOf, RequestedNamespaces } from './namespaces.ts';
import { delayMessage, type Holdout, resetPatience } from './patience.ts';
import { buildRequest } from './request.ts';
import type { Services } from './services.ts';
import { sourceOf, timeoutMsOf } from './spec.ts';

export type Context = ReconcileContext<Kustomization['status']>;

export const SUCCEEDED = 'ReconciliationSucceeded';

/** What is kept of a build that was applied in full. The objects are not: they are built again when needed. */
interface Synced {
  inputs: BuildInputs;
  holdings: Acting['holdings'];
  digest: string;
  refs: readonly ObjectRef[];
  /** The parts of Flux that were left out. */
  withheld: readonly ObjectRef[];
}

interface Built extends Omit<Synced, 'holdings'> {
  objects: Desired[];
}

/** `settings` stands for what, beside the build, decided how objects were last applied. */
const lastSync = defineMemory<{ synced?: Synced | undefined; settings?: string }>(() => ({}));
/** The last delay of a prune that was reported. */
const lastDelay = defineMemory<{ message?: string | undefined }>(() => ({}));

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
  readonly acting: Acting;
  readonly namespaces: RequestedNamespaces;
  readonly #self: Kustomization;
  readonly #source: OpenSource;
  readonly #ctx: Context;
  readonly #services: Services;
  readonly #settings: string;
  #requested: Promise<BuildRequest> | undefined;

  constructor(
    self: Kustomization,
    source: OpenSource,
    acting: Acting & { ctx: Context },
    services: Services,
  ) {
    this.#self = self;
    this.#source = source;
    this.acting = acting;
    this.#ctx = acting.ctx;
    this.#services = services;
    this.namespaces = new RequestedNamespaces(self, acting, services.namespaces);
    this.inventory = refsIn(self.status.inventory);
    this.#settings = fingerprint([
      self.spec.ignore,
      annotationOf(self, 'adopt'),
      annotationOf(self, 'create-namespace'),
    ]);
  }

  /** Whether the last build that was applied is what a build would give now. */
  async isBuilt(): Promise<boolean> {
    const synced = this.#synced();
    return synced !== undefined && isCurrent(synced.inputs, await this.#request());
  }

  /** Whether there is nothing to build or apply. */
  async isInSync(): Promise<boolean> {
    const { target, holdings } = this.acting;
    return !this.#ctx.requested && (await this.isBuilt()) && holdings.hold(target, this.#ctx.routine);
  }

  /** Builds, and lets other owners know what this one wants. */
  async build(): Promise<Built> {
    const { ctx, target, holdings } = this.acting;
    ctx.memory(lastSync).synced = undefined;
    const built = await this.#render();
    const flux = target.cluster ? [] : built.objects.filter((object) => isFluxItself(object, built.objects));
    const lockdown = this.#services.flags.ignoreFluxLockdown ? undefined : lostLockdown(flux, ctx.tenancy);
    if (lockdown) throw lockdown;
    const objects = await prepare(
      built.objects.filter((object) => !flux.includes(object)),
      ownerLabels(ctx.self, holdings.conventions),
      target.kube,
    );
    reportIgnored(built, objects, this.#ctx);
    const wanted = objects.filter(({ object }) => !asksTo('skip', holdings.conventions, object));
    holdings.declare(new Set(wanted.map(({ id }) => id)));
    const digest = `sha256:${fingerprint(objects.map((desired) => desired.digest))}`;
    return {
      objects,
      inputs: built.inputs,
      digest,
      refs: objects.map(({ ref }) => ref),
      withheld: flux.map(refOf),
    };
  }

  async apply(): Promise<void> {
    const { target, holdings } = this.acting;
    const ctx = this.#ctx;
    const synced = this.#synced();
    if (synced && (await this.isInSync())) {
      this.#use(synced);
      this.#record([...synced.refs, ...this.inventory]);
      return;
    }
    const memory = ctx.memory(lastSync);

    const { objects, ...built } = await this.build();
    this.#use(built);
    await this.#applyAll(objects, ctx.requested || memory.settings !== this.#settings);
    memory.settings = this.#settings;
    if (!target.cluster) await this.#services.peers.untilKnown(this.changes, ctx);
    memory.synced = { ...built, holdings };
    this.#services.triage.enrol(sourceOf(this.#self), built.inputs.reads, ctx);
  }

  /** Deletes what the build no longer holds. What can't be deleted yet stays in the inventory. */
  async prune(): Promise<void> {
    const stale = without(this.inventory, this.refs);
    if (stale.length === 0 || !this.#self.spec.prune) {
      resetPatience(this.#ctx);
      for (const ref of stale) this.acting.holdings.release(idOf(ref));
      return this.#record(this.refs);
    }
    const late = await this.#services.peers.untilBuilt(this.#self, this.#source.revision, stale, this.#ctx);
    if (this.#isDelayed(stale, late)) return this.#record([...this.refs, ...stale]);
    const { changes, remaining, shielded, failure } = await prune(stale, this.acting, {
      ...sparingFlux(this.acting.target),
      staying: this.refs,
    });
    this.#record([...this.refs, ...stale.filter((ref) => remaining.includes(ref))]);
    this.#report(changes);
    if (shielded.length > 0) this.#ctx.event('Normal', 'PruneSkipped', shielded.join('\n'));
    if (failure) throw failure;
  }

  /** A commit that moves objects may also break the build that they moved to, or something may hold that up. */
  #isDelayed(stale: readonly ObjectRef[], late: Holdout | undefined): boolean {
    const reported = this.#ctx.memory(lastDelay);
    const isStaying = ({ peer }: Holdout) => without([peer], stale).length > 0;
    const holdout = this.#services.peers.unheard(this.#self).find(isStaying) ?? late;
    const message = holdout && delayMessage(holdout, stale);
    if (message && message !== reported.message) this.#ctx.event('Normal', 'PruneDelayed', message);
    reported.message = message;
    return holdout !== undefined;
  }

  async #render(): Promise<Build> {
    const { builder, peers } = this.#services;
    const ctx = this.#ctx;
    try {
      const request = { ...(await this.#request()), namespace: ctx.self.namespace };
      const built = await ctx.step('BuildFailed', () => builder.build(request, ctx.signal));
      peers.noteBuild(this.#self, { broken: false }, ctx);
      return built;
    } catch (error) {
      // Nothing can have moved into a folder that is missing or forbidden.
      if (error instanceof Failure)
        peers.noteBuild(
          this.#self,
          { broken: !['ArtifactFailed', 'AccessDenied'].includes(error.reason) },
          ctx,
        );
      throw error;
    }
  }

  #use({ digest, refs, withheld }: Omit<Synced, 'holdings'>): void {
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
    await namespaces.refuseOthersGranted(namespacesOf(this.#self, this.refs), this.acting, { adopt });
    const missing = await this.namespaces.survey(this.refs);
    const apply = new Apply(this.acting, {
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
      for (const name of missing) await namespaces.create(name, this.acting);
      await apply.run(objects);
    } catch (error) {
      if (!(error instanceof Superseded)) this.#record(without([...before, ...apply.touched], apply.lost));
      throw error;
    } finally {
      this.changes = apply.changes;
      this.#report(apply.changes.filter(({ repeated }) => !repeated));
    }
  }

  /** A retry leaves the last failure showing. */
  #announce(): Promise<void> {
    const { revision } = this.#source;
    return isRetry(this.#self, revision)
      ? this.#ctx.persist()
      : this.#ctx.progress(`Applying revision ${revision}`);
  }

  #record(refs: readonly ObjectRef[]): void {
    const inventory = inventoryOf(refs);
    this.inventory = refsIn(inventory);
    this.#ctx.record({ inventory });
  }

  #report(changes: readonly Change[]): void {
    if (!changes.some(isWrite)) return;
    this.wrote = true;
    this.#ctx.event('Normal', 'Progressing', describeChanges(changes));
  }

  #synced(): Synced | undefined {
    const { synced, settings } = this.#ctx.memory(lastSync);
    return settings === this.#settings && synced?.holdings === this.acting.holdings ? synced : undefined;
  }

  #request(): Promise<BuildRequest> {
    this.#requested ??= buildRequest(this.#self.spec, this.#source.tree, this.#ctx);
    return this.#requested;
  }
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
