import { conditionOf } from '../api/conditions.ts';
import { Kustomization } from '../api/kustomization.ts';
import type { Applied } from '../apply/apply.ts';
import { HANDOVER_MS } from '../apply/prune.ts';
import { allowFor } from '../apply/wait.ts';
import { codeOf, Failure } from '../base/failure.ts';
import { Lru } from '../base/lru.ts';
import { type KubeObject, keyOf, type ObjectRef, refOf } from '../base/objects.ts';
import { identityOf, isSameTenant } from '../credentials/cluster.ts';
import { KubeError } from '../kube/errors.ts';
import type { Cache } from '../runtime/caches.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Environment } from '../runtime/environment.ts';
import { defineMemory } from '../runtime/memory.ts';
import { parseCached } from '../runtime/observations.ts';
import { sourceOf } from './spec.ts';
import { Stragglers } from './stragglers.ts';

const LONGEST_CACHE_LAG_MS = 2000;
const MISHAP_REASONS = ['Timeout', 'GitOperationFailed', 'StorageOperationFailed'];
const CROWD = 25;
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
  /** The revision that each could not build through no fault of its own, and so will try again. */
  readonly #stumbled = new Map<string, string>();
  /** Those that some Kustomization depends on, or did. */
  readonly #dependencies = new Lru<string, true>(MOST_DEPENDENCIES);
  /** Since when each has failed to build. */
  readonly #brokenSince = new Map<string, number>();
  readonly #stragglers = new Stragglers();

  constructor(env: Environment) {
    this.#env = env;
  }

  get #cache(): Cache {
    return this.#env.caches.of(Kustomization);
  }

  reach({ metadata, spec }: Kustomization, revision: string, ctx: RunContext): void {
    const key = keyOf(metadata);
    this.#reached.set(key, `${metadata.generation} ${revision}`);
    this.#stumbled.delete(key);
    for (const { name, namespace } of spec.dependsOn ?? [])
      this.#dependencies.set(keyOf({ name, namespace: namespace || metadata.namespace }), true);
    ctx.memory(departure).leave = forgetter(key, this.#reached, this.#brokenSince);
  }

  noteBuild({ metadata }: Kustomization, { broken }: { broken: boolean }): void {
    const key = keyOf(metadata);
    if (broken) this.#brokenSince.set(key, this.#brokenSince.get(key) ?? Date.now());
    else this.#brokenSince.delete(key);
  }

  /** The tenant's other users of the source whose builds broke lately, and so can't say what has moved to them. */
  unheard(self: Kustomization): ObjectRef[] {
    const identity = ({ metadata, spec }: Kustomization) =>
      identityOf(spec, metadata.namespace, this.#env.tenancy);
    return [...this.#brokenSince].flatMap(([key, since]) => {
      const [namespace, name = ''] = key.split('/');
      const object = Date.now() - since < HANDOVER_MS ? this.#cache.get({ namespace, name }) : undefined;
      const peer = object && parsedOrUndefined(object);
      if (!peer || peer.metadata.deletionTimestamp || peer.spec.suspend) return [];
      return sourceOf(peer) === sourceOf(self) && isSameTenant(identity(peer), identity(self))
        ? [refOf(peer)]
        : [];
    });
  }

  stumble({ metadata }: Kustomization, revision: string, ctx: RunContext): void {
    this.#stumbled.set(keyOf(metadata), revision);
    ctx.memory(departure).leave = forgetter(keyOf(metadata), this.#stumbled, this.#brokenSince);
  }

  /** A Kustomization that was just applied may be an object's next owner, so it must be among the peers. */
  async untilKnown(changes: readonly Applied[], ctx: RunContext): Promise<void> {
    const applied = changes
      .flatMap(({ live }) => (live?.kind === Kustomization.kind ? [live.metadata] : []))
      .filter(({ namespace }) => this.#cache.covers(namespace));
    await allowFor(ctx, LONGEST_CACHE_LAG_MS, () =>
      applied.every(
        (metadata) => (this.#cache.get(metadata)?.metadata.generation ?? 0) >= (metadata.generation ?? 0),
      ),
    );
  }

  /** Before a prune: an object may have moved to another user of the source, which must get to say so. */
  untilBuilt(self: Kustomization, revision: string, ctx: RunContext): Promise<void> {
    const source = sourceOf(self);
    const count = () => this.#cache.list().filter((peer) => this.#isBehind(peer, source, revision)).length;
    return allowFor(ctx, HANDOVER_MS, this.#stragglers.awaited(`${source} ${revision}`, count));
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
    if (this.#stumbled.get(keyOf(object.metadata)) === revision) return true;
    // Another instance's, or one that stalls before it opens its source: its status is all that we have.
    const ready = conditionOf(peer.status, 'Ready');
    if (ready?.observedGeneration !== generation) return true;
    if (reached !== undefined) return true;
    return peer.status.lastAttemptedRevision !== revision && !conditionOf(peer.status, 'Stalled');
  }

  /** For one that can't tell which revision it is at. */
  withdraw({ metadata }: Kustomization): void {
    this.#reached.delete(keyOf(metadata));
  }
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
