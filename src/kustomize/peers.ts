import { conditionOf } from '../api/conditions.ts';
import { Kustomization } from '../api/kustomization.ts';
import { matchesSelector } from '../api/selectors.ts';
import type { Applied } from '../apply/apply.ts';
import { idOf } from '../apply/inventory.ts';
import { HANDOVER_MS } from '../apply/prune.ts';
import { allowFor } from '../apply/wait.ts';
import { codeOf, Failure } from '../base/failure.ts';
import { Lru } from '../base/lru.ts';
import { groupOf, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/objects.ts';
import { identityOf, isSameTenant } from '../credentials/cluster.ts';
import { KubeError } from '../kube/errors.ts';
import type { Cache } from '../runtime/caches.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Environment } from '../runtime/environment.ts';
import { defineMemory } from '../runtime/memory.ts';
import { parseCached } from '../runtime/observations.ts';
import { patienceMs } from './patience.ts';
import { sourceOf } from './spec.ts';
import { Stragglers } from './stragglers.ts';
import { CROWD } from './triage.ts';

/** A watch that was cut off may take 10 s to try again. */
const LONGEST_CACHE_LAG_MS = 30_000;
/** Reached by one that may not or cannot open its source, so that nothing can move to it. */
const ANY_REVISION = '*';
/** The commit that adds a Kustomization may also add the Grant that it lacks at first. */
const GRANT_GRACE_MS = 10_000;
const MISHAP_REASONS = ['Timeout', 'GitOperationFailed', 'StorageOperationFailed'];
const MOST_DEPENDENCIES = 10_000;

const departure = defineMemory<{ leave?(): void }>(
  () => ({}),
  ({ leave }) => leave?.(),
);

/** How far the Kustomizations of this instance have got, for those who must let others go first. */
export class Peers {
  readonly #env: Environment;
  /** The generation and revision that each has applied, or has failed or been unable to. */
  readonly #reached = new Map<string, string>();
  /** Those that some Kustomization depends on, or did. */
  readonly #dependencies = new Lru<string, true>(MOST_DEPENDENCIES);
  /** Since when each has failed to build. */
  readonly #brokenSince = new Map<string, number>();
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

  noteBuild({ metadata }: Kustomization, { broken }: { broken: boolean }, ctx: RunContext): void {
    const key = keyOf(metadata);
    this.#forgetOnDeparture(key, ctx);
    if (broken) this.#brokenSince.set(key, this.#brokenSince.get(key) ?? Date.now());
    else this.#brokenSince.delete(key);
  }

  /** The tenant's other users of the source whose builds broke lately, and so can't say what has moved to them. */
  unheard(self: Kustomization): ObjectRef[] {
    return [...this.#brokenSince].flatMap(([key, since]) => {
      const [namespace, name = ''] = key.split('/');
      const object = Date.now() - since < HANDOVER_MS ? this.#cache.get({ namespace, name }) : undefined;
      const peer = object && parsedOrUndefined(object);
      if (!peer || peer.metadata.deletionTimestamp || peer.spec.suspend) return [];
      return sourceOf(peer) === sourceOf(self) && this.#areOneTenant(peer, self) ? [refOf(peer)] : [];
    });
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
  ): Promise<ObjectRef | undefined> {
    const source = sourceOf(self);
    const look = this.#stragglers.awaited(`${source} ${revision}`, () =>
      this.#cache.list().filter((peer) => this.#isBehind(peer, source, revision)),
    );
    let behind: readonly KubeObject[] | undefined;
    await allowFor(ctx, patienceMs(leaving, ctx), () => {
      behind = look();
      return behind !== undefined;
    });
    const leavingIds = new Set(leaving.map(idOf));
    const late = behind?.find(
      (peer) =>
        this.#runsHere(peer) &&
        !leavingIds.has(idOf(refOf(peer))) &&
        this.#areOneTenant(parseCached(Kustomization, peer), self),
    );
    return late && refOf(late);
  }

  /**
   * A commit wakes every user of its source. Where there are many, the status writes of those that it didn't
   * change would hold up the one that it did. Only a dependency must record its revision at once.
   */
  shouldGiveWay({ metadata }: Kustomization): boolean {
    return this.#reached.size >= CROWD && !this.#dependencies.get(keyOf(metadata));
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
    if (this.#runsHere(object)) return !isStalled || ready?.reason === 'BuildFailed';
    return peer.status.lastAttemptedRevision !== revision && !isStalled;
  }

  #forgetOnDeparture(key: string, ctx: RunContext): void {
    ctx.memory(departure).leave = forgetter(key, this.#reached, this.#brokenSince, this.#excusedSince);
  }

  #runsHere({ metadata: { namespace = '', labels } }: KubeObject): boolean {
    const { namespaces, shard } = this.#env.settings;
    return namespaces.matches(namespace) && matchesSelector(labels, shard);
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

export function isKustomization({ apiVersion, kind }: ObjectRef): boolean {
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
