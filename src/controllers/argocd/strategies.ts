import { createYielder, mapLimited } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import type { Platform } from '../../clients/oci/manifest.ts';
import { isTag } from '../../clients/oci/name.ts';
import { recentTags } from '../../clients/oci/recent-tags.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import { compareVersions, parseRange, parseVersion } from '../../dialects/semver.ts';
import type { FollowedImage, UpdateStrategy } from './followed-image.ts';
import { fetchImageBuild } from './image-builds.ts';

export interface ImageVersion {
  tag: string;
  digest?: string;
}

export interface TagLookup {
  repository: RegistryRepository;
  /** Set where the registry is known to list tags by age. */
  order: 'latest-first' | 'latest-last' | undefined;
  /** A cached tag list is used only if it was started at or after this `performance.now()` time. */
  since: number;
  /** Tags in use. One that the list lacks stays a candidate until the registry confirms that it is gone. */
  current: readonly string[];
  signal: AbortSignal;
}

/** Best first. */
type TagRanker = (tags: string[], followed: FollowedImage, lookup: TagLookup) => Promise<string[]> | string[];

const descending = (a: string, b: string) => Number(a < b) - Number(a > b);

/** Without a setting, a build for another architecture must not count as the newest. */
const ownPlatform: Platform = { os: 'linux', architecture: process.arch === 'x64' ? 'amd64' : process.arch };

const rankers: Record<Exclude<UpdateStrategy, 'digest'>, TagRanker> = {
  alphabetical: (tags) => tags.sort(descending),

  async semver(tags, { constraint }) {
    const range = parseRange(constraint || '*');
    const versions = [];
    const pace = createYielder();
    for (const tag of tags) {
      const version = parseVersion(tag);
      if (version && range.matches(version)) versions.push(version);
      await pace();
    }
    return versions
      .sort((a, b) => compareVersions(b, a) || descending(a.original, b.original))
      .map(({ original }) => original);
  },

  async 'newest-build'(tags, { platforms }, { repository, order, signal }) {
    if (order) return order === 'latest-first' ? tags : tags.reverse();
    const wanted = platforms.length > 0 ? platforms : [ownPlatform];
    const dated = await mapLimited(tags, 16, async (tag) => {
      const build = await fetchImageBuild(repository, tag, wanted, signal);
      return build ? [{ tag, created: build.created }] : [];
    });
    return dated
      .flat()
      .sort((a, b) => b.created - a.created || descending(a.tag, b.tag))
      .map(({ tag }) => tag);
  },
};

/** The version that an image should be at. */
export async function chooseVersion(followed: FollowedImage, lookup: TagLookup): Promise<ImageVersion> {
  const { image, strategy, constraint, platforms } = followed;
  const { repository, signal } = lookup;
  const servesPlatforms = async (reference: string) =>
    platforms.length === 0 || (await fetchImageBuild(repository, reference, platforms, signal)) !== undefined;

  if (strategy === 'digest') {
    const digest = followed.accepts(constraint) ? await repository.digestOf(constraint, signal) : undefined;
    if (digest && (await servesPlatforms(digest))) return { tag: constraint, digest };
  } else {
    for (const tag of await rankers[strategy](await candidates(followed, lookup), followed, lookup)) {
      if (await servesPlatforms(tag)) return { tag };
    }
  }
  throw new Failure(
    'NoMatchingTag',
    `no tag of ${image.name} matches the strategy ${strategy} ${constraint}`.trimEnd(),
    {
      fix: 'Push one, or change the constraint, the tag filters or the platforms',
    },
  );
}

async function candidates(
  { accepts }: FollowedImage,
  { repository, since, current, order, signal }: TagLookup,
): Promise<string[]> {
  const { tags } = await recentTags(repository, since, signal);
  const unlisted: string[] = [];
  for (const tag of new Set(current)) {
    if (isTag(tag) && !tags.includes(tag) && accepts(tag) && (await repository.digestOf(tag, signal)))
      unlisted.push(tag);
  }
  const accepted: string[] = [];
  const pace = createYielder();
  for (const tag of tags) {
    // Where a signature is kept as a tag, it would sort above most others.
    if (!/^sha256-[0-9a-f]{64}(?:\.\w+)?$/.test(tag) && accepts(tag)) accepted.push(tag);
    await pace();
  }
  return order === 'latest-last' ? [...accepted, ...unlisted] : [...unlisted, ...accepted];
}
