import { Failure } from '../../base/failure.ts';
import type { Platform } from '../../clients/oci/manifest.ts';
import { recentTags } from '../../clients/oci/recent-tags.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import { parseVersion } from '../../dialects/semver.ts';
import type { ImageVersion } from '../images/fields/image-field.ts';
import { fetchImageBuild } from '../images/select/image-builds.ts';
import { NO_PLATFORM, strategies, type TagStrategy } from '../images/select/strategies.ts';
import { bestTag, type TagListing, type TagRules } from '../images/select/tag-selector.ts';
import type { FollowedImage } from './followed-image.ts';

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

/** Without a setting, a build for another architecture must not count as the newest. */
const ownPlatform: Platform = { os: 'linux', architecture: process.arch === 'x64' ? 'amd64' : process.arch };

/** Where a signature is kept as a tag, it would sort above most others. */
const SIGNATURE_TAG = /^sha256-[0-9a-f]{64}(?:\.\w+)?$/;

/** The version that an image should be at. */
export async function chooseVersion(followed: FollowedImage, lookup: TagLookup): Promise<ImageVersion> {
  const best = await bestTag(rulesOf(followed, lookup), await listingOf(followed, lookup));
  if (best) return { tag: best.tag, digest: best.digest };
  const { image, strategy, constraint } = followed;
  throw new Failure(
    'NoMatchingTag',
    `no tag of ${image.name} matches the strategy ${strategy} ${constraint}`.trimEnd(),
    {
      fix: 'Push one, or change the constraint, the tag filters or the platforms',
    },
  );
}

function rulesOf(followed: FollowedImage, lookup: TagLookup): TagRules {
  const { accepts, constraint, platforms } = followed;
  const checkPlatforms: TagRules['check'] = async ({ tag, digest }) =>
    (await fetchImageBuild(lookup.repository, digest ?? tag, platforms, lookup.signal))
      ? undefined
      : NO_PLATFORM;
  return {
    strategy: strategyOf(followed, lookup),
    filter(tag) {
      if (SIGNATURE_TAG.test(tag) && tag !== constraint) return { why: 'is a signature or an attestation' };
      return accepts(tag) ? tag : { why: 'is left out by allow-tags or ignore-tags' };
    },
    check: platforms.length > 0 ? checkPlatforms : undefined,
  };
}

function strategyOf(
  { strategy, constraint, platforms }: FollowedImage,
  { repository, order, signal }: TagLookup,
): TagStrategy {
  if (strategy === 'semver') return strategies.semver(constraint || '*', parseVersion);
  if (strategy === 'alphabetical') return strategies.alphabetical();
  if (strategy === 'digest') return strategies.digest(repository, signal);
  if (order) return strategies.lastListed();
  return strategies.newestBuild(repository, platforms.length > 0 ? platforms : [ownPlatform], signal);
}

async function listingOf(
  { strategy, constraint }: FollowedImage,
  { repository, order, since, current, signal }: TagLookup,
): Promise<TagListing> {
  if (strategy === 'digest') return { tags: [constraint] };
  const { tags } = await recentTags(repository, since, signal);
  const oldestFirst = (list: readonly string[]) => (order === 'latest-first' ? list.toReversed() : list);
  return {
    tags: oldestFirst(tags),
    inUse: { tags: oldestFirst([...new Set(current)]), digestOf: (tag) => repository.digestOf(tag, signal) },
  };
}
