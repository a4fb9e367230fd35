import { Failure } from '../../base/failure.ts';
import { recentTags } from '../../clients/oci/recent-tags.ts';
import { parseVersion } from '../../dialects/semver.ts';
import type { ImageVersion } from '../images/fields/image-field.ts';
import { fetchImageBuild } from '../images/select/image-builds.ts';
import { NO_PLATFORM, strategies } from '../images/select/strategies.ts';
import {
  bestTag,
  type TagCandidate,
  type TagCheck,
  type TagListing,
  type TagRules,
} from '../images/select/tag-selector.ts';
import { explainChoice, type Selection, UNDATED } from './explain-choice.ts';
import type { FollowedImage } from './followed-image.ts';
import { bareNumberCheck, buildPlatformsOf, buildTimeCheck, lowerNumberCheck } from './order-checks.ts';
import { signatureCheck, UNSIGNED } from './signature-check.ts';
import type { TagLookup } from './tag-lookup.ts';

/** Where a signature is kept as a tag, it would sort above most others. */
const SIGNATURE_TAG = /^sha256-[0-9a-f]{64}(?:\.\w+)?$/;

/** The version that an image should be at. */
export async function chooseVersion(followed: FollowedImage, lookup: TagLookup): Promise<ImageVersion> {
  const listing = await listingOf(followed, lookup);
  const selection: Selection = { best: undefined, tags: listing.tags, reached: [], rejected: new Map() };
  const { reached, rejected } = selection;
  const rules = rulesOf(followed, lookup, (tag) => reached.push({ tag, why: UNDATED }));
  try {
    selection.best = await bestTag(rules, listing, (tag, why, wasReached) => {
      if (wasReached) reached.push({ tag, why });
      else if (!SIGNATURE_TAG.test(tag)) rejected.set(tag, why);
    });
  } finally {
    lookup.onExplained?.(await explainChoice(followed, lookup, selection));
  }
  if (!selection.best) throw noChoice(followed, selection);
  return { tag: selection.best.tag, digest: selection.best.digest };
}

function noChoice({ image, strategy, constraint }: FollowedImage, { reached }: Selection): Failure {
  const wanted = `matches the strategy ${strategy} ${constraint}`.trimEnd();
  if (reached.some(({ why }) => why === UNSIGNED)) {
    return new Failure('NotSigned', `no tag of ${image.name} that ${wanted} is signed by the trusted key`, {
      fix: 'Sign one with "cosign sign --key", or correct cosignKey',
      terminal: true,
    });
  }
  return new Failure('NoMatchingTag', `no tag of ${image.name} ${wanted}`, {
    fix: 'Push one, or change the constraint, the tag filters or the platforms',
  });
}

function rulesOf(followed: FollowedImage, lookup: TagLookup, onUndated: (tag: string) => void): TagRules {
  const { strategy, accepts, admits, constraint, platforms, cosignKey } = followed;
  const { repository, order, current, pushedAt, signal } = lookup;
  const checkPlatforms: TagCheck = async ({ tag, digest }) =>
    (await fetchImageBuild(repository, digest ?? tag, platforms, signal, pushedAt?.(tag)))
      ? undefined
      : NO_PLATFORM;
  const checkSignature = cosignKey && signatureCheck(followed, lookup);
  const checks = [
    ...(platforms.length > 0 ? [checkPlatforms] : []),
    ...(checkSignature ? [checkSignature] : []),
  ];
  const rules = {
    filter(tag: string) {
      if (SIGNATURE_TAG.test(tag) && tag !== constraint) return { why: 'is a signature or an attestation' };
      return accepts(tag) ? tag : { why: 'is left out by allow-tags or ignore-tags' };
    },
    checks,
    preferred: current,
  };

  if (strategy === 'semver') {
    const versions = strategies.semver(constraint || '*', parseVersion);
    return { ...rules, strategy: versions, checks: [bareNumberCheck(current, admits), ...checks] };
  }
  if (strategy === 'alphabetical')
    return {
      ...rules,
      strategy: strategies.alphabetical(),
      checks: [lowerNumberCheck(current.filter(admits), lookup), ...checks],
    };
  if (strategy === 'digest') return { ...rules, strategy: strategies.digest(repository, signal) };
  if (order) return { ...rules, strategy: strategies.lastListed() };

  const qualifies = async (rival: TagCandidate) =>
    !('why' in ((await checkSignature?.(rival, () => [])) ?? {}));
  return {
    ...rules,
    strategy: strategies.newestBuild(repository, buildPlatformsOf(followed), signal, pushedAt),
    checks: [...checks, buildTimeCheck(followed, lookup, { qualifies, onUndated })],
  };
}

async function listingOf(
  { strategy, constraint }: FollowedImage,
  { repository, order, since, onListed, current, signal }: TagLookup,
): Promise<TagListing> {
  if (strategy === 'digest') return { tags: [constraint] };
  const list = await recentTags(repository, since, signal);
  onListed?.(list);
  const { tags } = list;
  const oldestFirst = (list: readonly string[]) => (order === 'latest-first' ? list.toReversed() : list);
  return {
    tags: oldestFirst(tags),
    inUse: { tags: oldestFirst([...new Set(current)]), digestOf: (tag) => repository.digestOf(tag, signal) },
  };
}
