import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { Grant } from '../../api/grant.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { groupBy } from '../../base/collections.ts';
import { canonicalJson } from '../../base/digest.ts';
import type { KubeObject } from '../../base/objects.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import type { BuildReads } from '../../engine/tenancy/build-reads.ts';
import { type ClusterIndex, indexCluster } from '../../engine/tenancy/escalations.ts';
import { grantRulesOf } from '../../runtime/access/grants/grant.ts';
import type { Cache } from '../../runtime/caches.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import { type Environment, runsHere } from '../../runtime/environment.ts';
import { tryParse } from '../../runtime/observations.ts';
import { storedCondition } from '../../runtime/status.ts';

const INDEXED = [GitRepository, HelmChart, ArtifactGenerator, Kustomization, HelmRelease];
/** A thousand objects that are created or built in a row cost a new index this often, and not a thousand times. */
const REBUILD_INTERVAL_MS = 1000;

/**
 * One index of what applies which files, for all write Grants. Through `ctx`, each Grant would subscribe to every
 * Kustomization, and index them all again for each change. Nothing is watched until the first write Grant asks.
 */
export class LiveClusterIndex {
  readonly #env: Environment;
  /** Undefined if this instance builds no Kustomizations. */
  readonly #builds: BuildReads | undefined;
  readonly #wakes = new Set<() => void>();
  #caches: Cache[] | undefined;
  #index: ClusterIndex | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(env: Environment, builds: BuildReads | undefined) {
    this.#env = env;
    this.#builds = builds;
  }

  /** It may be a moment old. The run's object is woken once, when there is a newer one. */
  async read(ctx: Pick<RunContext, 'signal' | 'wake'>): Promise<ClusterIndex> {
    this.#caches ??= this.#watch();
    await Promise.all(this.#caches.map((cache) => unlessForbidden(cache.synced(ctx.signal))));
    this.#wakes.add(ctx.wake);
    this.#index ??= this.#build();
    return this.#index;
  }

  /** An instance with exact namespace names may have only Roles, which can't watch Namespaces. */
  get #namespaces(): Cache | undefined {
    return this.#env.settings.namespaces.exactNames ? undefined : this.#env.caches.of(coreKinds.Namespace);
  }

  #watch(): Cache[] {
    const caches = [
      ...[...INDEXED, Grant].map((kind) => this.#env.caches.of(kind)),
      this.#namespaces ?? [],
    ].flat();
    const relevantPart = (object: KubeObject | undefined) => {
      const { uid, generation, labels } = object?.metadata ?? {};
      const progress =
        object?.kind === GitRepository.kind ? hasFailed(object) : this.#readsOf(object) === 'pending';
      return canonicalJson([uid, generation, labels, progress]);
    };
    for (const cache of caches)
      cache.subscribe({}, (before, after) => {
        if (relevantPart(before) !== relevantPart(after)) this.#invalidate();
      });
    if (this.#builds) this.#builds.onChange = () => this.#invalidate();
    return caches;
  }

  #invalidate(): void {
    this.#timer ??= setTimeout(() => {
      this.#index = undefined;
      this.#timer = undefined;
      for (const wake of this.#wakes) wake();
      this.#wakes.clear();
    }, REBUILD_INTERVAL_MS).unref();
  }

  #readsOf(object: KubeObject | undefined) {
    const self = tryParse(Kustomization, object);
    const reads = self && this.#builds?.of(self);
    if (!object || !self || !this.#builds || reads) return reads;
    const isStuck = isSuspended(object) || (hasFailed(object) && !this.#awaitsFirstFetch(self));
    return !isStuck && runsHere(object, this.#env.settings) ? 'pending' : undefined;
  }

  /** A Kustomization that is created together with its source fails for a moment. */
  #awaitsFirstFetch({ metadata, spec: { sourceRef }, status }: Kustomization): boolean {
    if (status.lastAttemptedRevision || sourceRef.kind !== GitRepository.kind) return false;
    const name = { name: sourceRef.name, namespace: sourceRef.namespace || metadata.namespace };
    const source = this.#env.caches.of(GitRepository).get(name);
    return source !== undefined && !hasFailed(source) && !isSuspended(source);
  }

  #build(): ClusterIndex {
    const { caches, settings, tenancy } = this.#env;
    const grants = groupBy(caches.of(Grant).list(), ({ metadata }) => metadata.namespace);
    const namespaces = this.#namespaces;
    return indexCluster({
      objects: INDEXED.flatMap((kind) => caches.of(kind).list()),
      namespaces:
        namespaces?.list().map(({ metadata }) => metadata.name) ?? settings.namespaces.exactNames ?? [],
      readsOf: (self) => this.#readsOf(caches.of(Kustomization).get(self.metadata)),
      settings: tenancy,
      access: {
        grantsIn: (namespace) => grants.get(namespace)?.flatMap((grant) => grantRulesOf(grant) ?? []) ?? [],
        labelsOf: (name) => namespaces?.get({ name })?.metadata.labels,
        accessFromOf: () => undefined,
      },
    });
  }
}

function hasFailed(object: KubeObject): boolean {
  return storedCondition(object, 'Ready')?.status === 'False';
}
