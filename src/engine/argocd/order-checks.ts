/** Checks for the cases in which a strategy's order isn't the order in which the images were made. */
import { Failure } from '../../base/failure.ts';
import type { Platform } from '../../clients/oci/manifest.ts';
import { parseVersion } from '../../dialects/semver.ts';
import { fetchImageBuild } from '../images/select/image-builds.ts';
import type { TagCandidate, TagCheck } from '../images/select/tag-selector.ts';
import type { FollowedImage } from './followed-image.ts';
import type { TagLookup } from './tag-lookup.ts';

/** Without a setting, a build for another architecture must not count as the newest. */
const ownPlatform: Platform = { os: 'linux', architecture: process.arch === 'x64' ? 'amd64' : process.arch };

export function buildPlatformsOf({ platforms }: FollowedImage): readonly Platform[] {
  return platforms.length > 0 ? platforms : [ownPlatform];
}

/** One short commit hash in 27 has only digits, and semver reads it as a very high version. */
export function isBareNumber(tag: string): boolean {
  return /^\d{6,}(?:-|$)/.test(tag);
}

/** A counter of five digits may go on to six. */
function isShortVersion(tag: string): boolean {
  return !/^\d{5,}(?:-|$)/.test(tag) && parseVersion(tag) !== undefined;
}

/** For `semver`. A version in use counts also if it is now left out, as it is for a rollback. */
export function bareNumberCheck(current: readonly string[], admits: FollowedImage['admits']): TagCheck {
  const followsNumbers = current.some((tag) => isBareNumber(tag) && admits(tag));
  const version = followsNumbers ? undefined : current.find(isShortVersion);
  let hasOtherVersion: boolean | undefined;
  return async ({ tag }, below) => {
    if (!version || !isBareNumber(tag)) return undefined;
    hasOtherVersion ??= below().some((other) => isShortVersion(other.tag));
    if (!hasOtherVersion) return undefined;
    return { why: `looks like a commit or a date, not like ${version}, which is in use` };
  };
}

/** Positive if `a` has the higher numbers. Undefined unless the tags differ in nothing but numbers. */
export function compareNumbersIn(a: string, b: string): number | undefined {
  if (a.replace(/\d+/g, '#') !== b.replace(/\d+/g, '#')) return undefined;
  const [left = [], right = []] = [a, b].map((tag) => tag.match(/\d+/g)?.map(BigInt));
  return left.map((number, index) => Number(number - (right[index] ?? 0n))).find(Boolean) ?? 0;
}

/** For `alphabetical`, which puts `build-9` after `build-10`. */
export function lowerNumberCheck(inUse: readonly string[], { repository, signal }: TagLookup): TagCheck {
  const exists = new Map<string, boolean>();
  return async ({ tag }, below) => {
    for (const used of inUse.filter((one) => (compareNumbersIn(one, tag) ?? 0) > 0)) {
      if (!exists.has(used)) {
        const higher = below().find((other) => other.tag === used);
        exists.set(used, !!higher && (!higher.unlisted || !!(await repository.digestOf(used, signal))));
      }
      if (exists.get(used)) return { why: `has a lower number than ${used}, which is in use` };
    }
    return undefined;
  };
}

interface BuildTimeHooks {
  /** Whether a tag that ties with the candidate could be chosen in its place. */
  qualifies(rival: TagCandidate): Promise<boolean>;
  onUndated(tag: string): void;
}

/**
 * For `newest-build`. Throws unless the build times show that the candidate is the newest image, and newer than the one
 * in use. The builds that it reads are cached by the ranking.
 */
export function buildTimeCheck(
  followed: FollowedImage,
  { repository, current, signal }: TagLookup,
  { qualifies, onUndated }: BuildTimeHooks,
): TagCheck {
  const buildOf = (tag: string, platforms = buildPlatformsOf(followed)) =>
    fetchImageBuild(repository, tag, platforms, signal);
  const refuse = (problem: string, fix: string) =>
    new Failure('BuildOrderUnknown', `${problem}, so the newest image of ${followed.image.name} is unknown`, {
      fix,
      terminal: true,
    });

  return async ({ tag, key: created }, below) => {
    const others = below();
    const id = (await buildOf(tag))?.id;
    for (const rival of others.filter(({ key }) => key === created)) {
      if ((await buildOf(rival.tag))?.id === id || !(await qualifies(rival))) continue;
      const fix = 'or use the strategy semver, alphabetical or digest';
      throw created
        ? refuse(
            `${tag} and ${rival.tag} are different images with the same build time`,
            `Push a later build, leave one out with allow-tags or ignore-tags, ${fix}`,
          )
        : refuse(
            `${tag} and ${rival.tag} have no build time, or a reproducible build's fixed date`,
            `Give the builds the time of their commit, as with SOURCE_DATE_EPOCH, ${fix}`,
          );
    }
    const undated = created ? others.filter(({ key }) => !key).map((other) => other.tag) : [];
    undated.forEach(onUndated);

    for (const used of current.filter(followed.admits)) {
      if (undated.includes(used)) {
        throw refuse(
          `${used}, which is in use, has no build time to compare with that of ${tag}`,
          `If ${tag} is newer, add ${used} to ignore-tags. Otherwise use the strategy semver, alphabetical or digest`,
        );
      }
      // No one asked for Fairlead's own platform, which can change with the node that it runs on.
      const isRanked = followed.platforms.length > 0 || (await buildOf(used));
      const foreign = isRanked ? undefined : await buildOf(used, []);
      if (foreign && (!foreign.created || foreign.created >= Number(created))) {
        throw refuse(
          `${used}, which is in use, has no image for Fairlead's own platform, linux/${ownPlatform.architecture}`,
          'Set platforms to those that the Application runs on',
        );
      }
    }
    return undefined;
  };
}
