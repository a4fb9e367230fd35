import type { UpdaterImage } from '../../../api/image-updater.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { unlessThrows } from '../../../base/failure.ts';
import {
  canonicalRegistry,
  DOCKER_HUB,
  type ImageName,
  isTag,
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
  /** Only says which cached builds to check again. The registry's own list decides what is chosen. */
  tags: readonly string[];
}

interface Followed {
  /** The function that wakes each Application. */
  wakes: Set<() => void>;
  /** When they were last woken, by `performance.now()`. */
  pushedAt: number;
  /** When each tag was last pushed, oldest first. */
  tags: Map<string, number>;
  /** The time of the last tag that `tags` had no room for. Any tag may have been pushed then. */
  droppedAt: number;
}

const MAX_PUSHED_TAGS = 100;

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
      const create = (): Followed => ({ wakes: new Set(), pushedAt: 0, tags: new Map(), droppedAt: 0 });
      getOrInsert(hosts, registry, create).wakes.add(wake);
    }
    const own = ctx.memory(subscription);
    own.end?.();
    own.end = this.#unfollow.bind(this, names, wake);
  }

  /** The `performance.now()` time of the last push of a tag, or with none, of the last push to the repository. */
  pushTimesOf(image: ImageName): (tag?: string) => number {
    const all = this.#namesOf(image).flatMap(
      ({ registry, repository }) => this.#followed.get(repository)?.get(registry) ?? [],
    );
    return (tag) =>
      Math.max(0, ...all.map((one) => (tag ? (one.tags.get(tag) ?? one.droppedAt) : one.pushedAt)));
  }

  /** Whether any Application follows the repository. */
  notify({ host, path, tags }: PushedRepository): boolean {
    const registry = canonicalRegistry(host);
    const isOfficial = registry === DOCKER_HUB && !path.includes('/');
    const hosts = this.#followed.get(`${isOfficial ? 'library/' : ''}${path.toLowerCase()}`) ?? [];
    const pushed = [...hosts].filter(([name]) => !host || name === registry);
    for (const [, followed] of pushed) {
      recordTags(followed, tags);
      this.#pending.add(followed);
    }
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

function recordTags(followed: Followed, tags: readonly string[]): void {
  const now = performance.now();
  // One more than fits, so that a longer list counts for every tag.
  for (const tag of [...new Set(tags)].filter(isTag).slice(0, MAX_PUSHED_TAGS + 1)) {
    followed.tags.delete(tag);
    followed.tags.set(tag, now);
  }
  for (const [tag, time] of followed.tags) {
    if (followed.tags.size <= MAX_PUSHED_TAGS) break;
    followed.tags.delete(tag);
    followed.droppedAt = time;
  }
}
