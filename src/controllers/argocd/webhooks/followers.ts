import type { UpdaterImage } from '../../../api/image-updater.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { unlessThrows } from '../../../base/failure.ts';
import {
  canonicalRegistry,
  DOCKER_HUB,
  type ImageName,
  parseRepository,
  type RepositoryName,
  resolveMirror,
  splitImage,
} from '../../../clients/oci/name.ts';
import { resolveEndpoint } from '../../../engine/argocd/registries-conf.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import type { ArgoSettings } from '../settings.ts';

/** As a webhook names it. It is only compared with what Applications follow, and never connected to. */
export interface PushedRepository {
  /** Empty if the payload doesn't say. */
  host: string;
  path: string;
}

interface Followed {
  /** The function that wakes each Application. */
  wakes: Set<() => void>;
  /** When they were last woken, by `performance.now()`. */
  pushedAt: number;
}

const subscription = defineMemory<{ end?(): void }>(
  () => ({}),
  ({ end }) => end?.(),
);

/** Which Applications follow each repository. It wakes them at most once in `gapMs`, and drops no push. */
export class RepositoryFollowers {
  /** By path, then by host. */
  readonly #followed = new Map<string, Map<string, Followed>>();
  readonly #pending = new Set<Followed>();
  readonly #settings: Pick<ArgoSettings, 'endpoints' | 'mirrors'>;
  readonly #gapMs: number;
  #gap: NodeJS.Timeout | undefined;

  constructor(settings: Pick<ArgoSettings, 'endpoints' | 'mirrors'>, gapMs: number) {
    this.#settings = settings;
    this.#gapMs = gapMs;
  }

  /** Replaces what the Application follows. */
  follow(
    ctx: Pick<RunContext, 'memory' | 'wake'>,
    images: ReadonlyArray<Pick<UpdaterImage, 'imageName'>>,
  ): void {
    // Each subscription has a function of its own, so that ending the one before leaves this one.
    const wake = ctx.wake.bind(undefined);
    const names = images.flatMap(
      ({ imageName }) =>
        unlessThrows(() => this.#namesOf(parseRepository(splitImage(imageName.trim()).name))) ?? [],
    );
    for (const { registry, repository } of names) {
      const hosts = getOrInsert(this.#followed, repository, () => new Map<string, Followed>());
      getOrInsert(hosts, registry, () => ({ wakes: new Set<() => void>(), pushedAt: 0 })).wakes.add(wake);
    }
    const own = ctx.memory(subscription);
    own.end?.();
    own.end = this.#unfollow.bind(this, names, wake);
  }

  /** A tag list from before this `performance.now()` time may lack what was pushed. */
  lastPushTo(image: ImageName): number {
    const times = this.#namesOf(image).map(
      ({ registry, repository }) => this.#followed.get(repository)?.get(registry)?.pushedAt,
    );
    return Math.max(...times.map((time) => time ?? 0));
  }

  /** Whether any Application follows the repository. */
  notify({ host, path }: PushedRepository): boolean {
    const registry = canonicalRegistry(host);
    const isOfficial = registry === DOCKER_HUB && !path.includes('/');
    const hosts = this.#followed.get(`${isOfficial ? 'library/' : ''}${path.toLowerCase()}`) ?? [];
    const pushed = [...hosts].filter(([name]) => !host || name === registry);
    for (const [, followed] of pushed) this.#pending.add(followed);
    if (!this.#gap) this.#wakePending();
    return pushed.length > 0;
  }

  #wakePending(): void {
    this.#gap =
      this.#pending.size > 0 ? setTimeout(() => this.#wakePending(), this.#gapMs).unref() : undefined;
    const pushed = [...this.#pending];
    this.#pending.clear();
    const now = performance.now();
    for (const followed of pushed) followed.pushedAt = now;
    for (const wake of new Set(pushed.flatMap(({ wakes }) => [...wakes]))) wake();
  }

  #unfollow(names: readonly RepositoryName[], wake: () => void): void {
    for (const { registry, repository } of names) {
      const hosts = this.#followed.get(repository);
      const wakes = hosts?.get(registry)?.wakes;
      if (wakes?.delete(wake) && wakes.size === 0) hosts?.delete(registry);
      if (hosts?.size === 0) this.#followed.delete(repository);
    }
  }

  /** A registry may know a repository by the name that Pods use, or by the one that Fairlead reads it under. */
  #namesOf(image: ImageName): RepositoryName[] {
    const { endpoint, image: served } = resolveEndpoint(this.#settings.endpoints, image);
    const [prefixHost] = endpoint?.prefix.split('/') ?? [];
    return [
      image,
      { ...served, registry: prefixHost || served.registry },
      served,
      resolveMirror(served, this.#settings.mirrors),
    ];
  }
}
