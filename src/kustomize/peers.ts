import { conditionOf } from '../api/conditions.ts';
import { Kustomization } from '../api/kustomization.ts';
import type { Applied } from '../apply/apply.ts';
import { idOf } from '../apply/inventory.ts';
import { HANDOVER_MS } from '../apply/prune.ts';
import { allowFor } from '../apply/wait.ts';
import { codeOf, Failure } from '../base/failure.ts';
import { valueAt } from '../base/json.ts';
import { Lru } from '../base/lru.ts';
import { groupOf, type KubeObject, keyOf, type ObjectRef, type ObjectType, refOf } from '../base/objects.ts';
import { identityOf, isSameTenant } from '../credentials/cluster.ts';
import { KubeError } from '../kube/errors.ts';
import type { Cache } from '../runtime/caches.ts';
import type { RunContext } from '../runtime/context.ts';
import { type Environment, runsHere } from '../runtime/environment.ts';
import { defineMemory } from '../runtime/memory.ts';
import { parseCached } from '../runtime/observations.ts';
import { type Holdout, patienceMs } from './patience.ts';
import { sourceOf } from './spec.ts';
import { Stragglers } from './stragglers.ts';
import { CROWD } from './triage.ts';

/** A watch that was cut off may take 10 s to try again. */
const LONGEST_CACHE_LAG_MS = 30_000;
/** Reached by one that may not or cannot open its source, so that nothing can move to it. */
const ANY_REVISION = '*';
/** The commit that adds a Kustomization may also add the Grant that it lacks at first. */
const GRANT_GRACE_MS = 10_000;
const LONGEST_OVERLAP_WAIT_MS = 60_000;
const MISHAP_REASONS = ['Timeout', 'GitOperationFailed', 'StorageOperationFailed'];
const MOST_DEPENDENCIES = 10_000;

const departure = defineMemory<{ leave?(): void }>(
  () => ({}),
  ({ leave }) => leave?.(),
);

const overlapWait = defineMemory(() => ({ spentMs: 0 }));

/** How far the Kustomizations of this instance have got, for those who must let others go first. */
export class Peers {
  readonly #env: Environment;
  /** The generation and revision that each has applied, or has failed or been unable to. */
  readonly #reached = new Map<string, string>();
  /** Those that some Kustomization depends on, or did. */
  readonly #dependencies = new Lru<string, true>(MOST_DEPENDENCIES);
  /** Since when each has been unable to say what has moved to it, or to those that it makes. */
  readonly #unheardSince = { broken: new Map<string, number>(), waiting: new Map<string, number>() };
  /** Since when each has been unable to open its source. */
  readonly #excusedSince = new Map<string, number>();
  readonly #stragglers = new Stragglers<KubeObject>();

  constructor(env: Environment) {
    this.#env = env;
  }

  get #cache(): Cache {
    return this.#env.caches.of(Kustomization);
  }

  reach({ metadata, spec }: Kustomization, revision: string, ctx: RunContext): void {
    const key = keyOf(metadata);
    this.#reached.set(key, `${metadata.generation} ${revision}`);
    if (revision !== ANY_REVISION) this.#excusedSince.delete(key);
    else if (!this.#excusedSince.has(key)) this.#excusedSince.set(key, Date.now());
    for (const { name, namespace } of spec.dependsOn ?? [])
      this.#dependencies.set(keyOf({ name, namespace: namespace || metadata.namespace }), true);
    this.#forgetOnDeparture(key, ctx);
  }

  excuse(self: Kustomization, ctx: RunContext): void {
    this.reach(self, ANY_REVISION, ctx);
  }

  noteBuild(self: Kustomization, { broken }: { broken: boolean }, ctx: RunContext): void {
    this.#noteUnheard(self, 'broken', broken, ctx);
  }

  /** `objects` are built, but wait for a dependency. An object may be moving to a Kustomization among them. */
  noteHeldBack(self: Kustomization, objects: readonly KubeObject[], ctx: RunContext): void {
    const isNewOwner = (object: KubeObject) => {
      const live = this.#cache.get(object.metadata);
      return !live || valueAt(live.spec, 'path') !== valueAt(object.spec, 'path');
    };
    const holdsOwner = objects.filter(isKustomization).some(isNewOwner);
    this.#noteUnheard(self, 'waiting', holdsOwner, ctx);
  }

  /** The tenant's other users of the source who have lately been unable to say what has moved to them. */
  unheard(self: Kustomization): Holdout[] {
    return (['broken', 'waiting'] as const).flatMap((state) =>
      [...this.#unheardSince[state]].flatMap(([key, since]) => {
        const [namespace, name = ''] = key.split('/');
        const object = Date.now() - since < HANDOVER_MS ? this.#cache.get({ namespace, name }) : undefined;
        const peer = object && parsedOrUndefined(object);
        if (!peer || peer.metadata.deletionTimestamp || peer.spec.suspend) return [];
        const counts = sourceOf(peer) === sourceOf(self) && this.#areOneTenant(peer, self);
        return counts ? [{ peer: refOf(peer), state }] : [];
      }),
    );
  }

  /** A Kustomization that was just applied may be an object's next owner, so it must be among the peers. */
  async untilKnown(changes: readonly Applied[], ctx: RunContext): Promise<void> {
    const applied = changes.filter(
      ({ ref, action }) => isKustomization(ref) && action !== 'skipped' && this.#cache.covers(ref.namespace),
    );
    await allowFor(ctx, LONGEST_CACHE_LAG_MS, () =>
      applied.every(
        ({ ref, live }) =>
          (this.#cache.get(ref)?.metadata.generation ?? 0) >= (live?.metadata.generation ?? 1),
      ),
    );
  }

  /**
   * Before a prune: an object may have moved to another user of the source, which must get to say so.
   * Returns one of the tenant's own that this instance runs, and that an outage has kept from doing so.
   */
  async untilBuilt(
    self: Kustomization,
    revision: string,
    leaving: readonly ObjectRef[],
    ctx: RunContext,
  ): Promise<Holdout | undefined> {
    const look = this.#awaitedOn(sourceOf(self), revision);
    let behind: readonly KubeObject[] | undefined;
    await allowFor(ctx, patienceMs(leaving, ctx), () => {
      behind = look();
      return behind !== undefined;
    });
    const leavingIds = new Set(leaving.map(idOf));
    const late = behind?.find(
      (peer) =>
        runsHere(peer, this.#env.settings) &&
        !leavingIds.has(idOf(refOf(peer))) &&
        this.#areOneTenant(parseCached(Kustomization, peer), self),
    );
    return late && { peer: refOf(late), state: 'late' };
  }

  /** An object that has just moved here seems shared until its last owner has built the revision too. */
  async untilLetGo(
    self: Kustomization,
    revision: string,
    isShared: () => boolean,
    ctx: RunContext,
  ): Promise<void> {
    // Counted over runs, since each commit ends the one that waits.
    const memory = ctx.memory(overlapWait);
    const leftMs = LONGEST_OVERLAP_WAIT_MS - memory.spentMs;
    if (leftMs > 0 && isShared()) {
      const look = this.#awaitedOn(sourceOf(self), revision);
      const startedAt = performance.now();
      await allowFor(ctx, leftMs, () => !isShared() || look() !== undefined).finally(() => {
        memory.spentMs += performance.now() - startedAt;
      });
    }
    memory.spentMs = 0;
  }

  /**
   * A commit wakes every user of its source. Where there are many, the status writes of those that it didn't
   * change would hold up the one that it did. Only a dependency must record its revision at once.
   */
  shouldGiveWay({ metadata }: Kustomization): boolean {
    return this.#reached.size >= CROWD && !this.#dependencies.get(keyOf(metadata));
  }

  #awaitedOn(source: string, revision: string): () => readonly KubeObject[] | undefined {
    return this.#stragglers.awaited(`${source} ${revision}`, () =>
      this.#cache.list().filter((peer) => this.#isBehind(peer, source, revision)),
    );
  }

  #noteUnheard(
    { metadata }: Kustomization,
    state: 'broken' | 'waiting',
    holds: boolean,
    ctx: RunContext,
  ): void {
    const [key, since] = [keyOf(metadata), this.#unheardSince[state]];
    this.#forgetOnDeparture(key, ctx);
    if (holds) since.set(key, since.get(key) ?? Date.now());
    else since.delete(key);
  }

  #isBehind(object: KubeObject, source: string, revision: string): boolean {
    const { generation, deletionTimestamp } = object.metadata;
    const reached = this.#reached.get(keyOf(object.metadata));
    if (deletionTimestamp || reached === `${generation} ${revision}`) return false;
    const peer = parsedOrUndefined(object);
    if (!peer || peer.spec.suspend || sourceOf(peer) !== source) return false;
    if (reached === `${generation} ${ANY_REVISION}`)
      return Date.now() - (this.#excusedSince.get(keyOf(object.metadata)) ?? 0) < GRANT_GRACE_MS;
    // It has not run since we started, is running now, or is another instance's: its status is all that we have.
    const ready = conditionOf(peer.status, 'Ready');
    if (reached !== undefined || ready?.observedGeneration !== generation) return true;
    if (peer.status.lastAppliedRevision === revision) return false;
    const isStalled = conditionOf(peer.status, 'Stalled') !== undefined;
    // A failed attempt may have left what moved out of its inventory, so one of ours must build again.
    if (runsHere(object, this.#env.settings)) return !isStalled || ready?.reason === 'BuildFailed';
    return peer.status.lastAttemptedRevision !== revision && !isStalled;
  }

  #forgetOnDeparture(key: string, ctx: RunContext): void {
    ctx.memory(departure).leave = forgetter(
      key,
      this.#reached,
      this.#excusedSince,
      ...Object.values(this.#unheardSince),
    );
  }

  #areOneTenant(one: Kustomization, other: Kustomization): boolean {
    const identity = ({ metadata, spec }: Kustomization) =>
      identityOf(spec, metadata.namespace, this.#env.tenancy);
    return isSameTenant(identity(one), identity(other));
  }

  /** For one that can't tell which revision it is at. */
  withdraw({ metadata }: Kustomization): void {
    this.#reached.delete(keyOf(metadata));
  }
}

export function isKustomization({ apiVersion, kind }: ObjectType): boolean {
  return kind === Kustomization.kind && groupOf(apiVersion) === groupOf(Kustomization.apiVersion);
}

/** Whether the disk, the network or the API server failed. That says nothing about what a build would hold. */
export function isMishap(error: unknown): boolean {
  if (error instanceof KubeError) return error.status === 429 || error.status >= 500;
  if (error instanceof Failure && MISHAP_REASONS.includes(error.reason)) return true;
  return error instanceof Error && (codeOf(error) !== undefined || isMishap(error.cause));
}

function forgetter(key: string, ...maps: ReadonlyArray<Map<string, unknown>>): () => void {
  return () => {
    for (const map of maps) map.delete(key);
  };
}

function parsedOrUndefined(object: KubeObject): Kustomization | undefined {
  try {
    return parseCached(Kustomization, object);
  } catch {
    // Its own reconcile reports that.
    return undefined;
  }
}
