/** Says which better tags lost, and whether the choice is a step back. */
import { createYielder } from '../../base/concurrency.ts';
import { compareText, shortList } from '../../base/text.ts';
import { compareVersions, parseVersion } from '../../dialects/semver.ts';
import { fetchImageBuild } from '../images/select/image-builds.ts';
import { GONE } from '../images/select/strategies.ts';
import type { TagCandidate } from '../images/select/tag-selector.ts';
import type { FollowedImage } from './followed-image.ts';
import { compareNumbersIn, isBareNumber } from './order-checks.ts';
import { UNSIGNED } from './signature-check.ts';
import type { ChoiceExplanation, PassedOverTag, TagLookup } from './tag-lookup.ts';

const MAX_PASSED_OVER = 5;
const MAX_CLOCK_SKEW_MS = 24 * 3600_000;
export const UNDATED = 'has no build time, so it may be newer';

/** What the selector has reported. */
export interface Selection {
  best: TagCandidate | undefined;
  /** Oldest first, where the order is known. */
  tags: readonly string[];
  /** The tags that a check turned down, best first. */
  reached: PassedOverTag[];
  /** Why the filter or the strategy left out each of the others. */
  rejected: Map<string, string>;
}

/** Positive if `a` would rank above `b` with no filter and no constraint. Undefined if only requests could tell. */
type TagOrder = (a: string, b: string) => number | undefined;

export async function explainChoice(
  followed: FollowedImage,
  lookup: TagLookup,
  selection: Selection,
): Promise<ChoiceExplanation> {
  const { best, reached } = selection;
  const order = orderOf(followed, lookup, selection);
  const passedOver = [...reached, ...(await betterTags(selection, order))].slice(0, MAX_PASSED_OVER);
  if (!best) return { passedOver, warnings: [] };

  const warnings: ChoiceExplanation['warnings'] = [];
  const { name } = followed.image;
  for (const why of [UNSIGNED, UNDATED]) {
    const tags = reached.filter((one) => one.why === why).map(({ tag }) => tag);
    const message = `Passed over ${name}:${shortList(tags, 3)}: ${tags.length > 1 ? 'each' : 'it'} ${why}`;
    if (tags.length > 0) warnings.push({ reason: 'TagPassedOver', message });
  }
  const isDated = followed.strategy === 'newest-build' && !lookup.order;
  if (isDated && Number(best.key) > Date.now() + MAX_CLOCK_SKEW_MS) {
    const day = new Date(Number(best.key)).toISOString().split('T')[0];
    const message = `${name}:${best.tag} says that it was built on ${day}, so no build before then replaces it. Add it to ignore-tags`;
    warnings.push({ reason: 'FutureBuildTime', message });
  }
  const rollback = await describeRollback(best, followed, lookup, selection, order);
  if (rollback) warnings.push({ reason: 'RollingBack', message: rollback });
  return { passedOver, warnings };
}

function orderOf({ strategy }: FollowedImage, { order }: TagLookup, { tags }: Selection): TagOrder {
  if (strategy === 'alphabetical') return compareText;
  if (strategy === 'semver') {
    return (a, b) => {
      const left = isBareNumber(a) === isBareNumber(b) ? parseVersion(a) : undefined;
      const right = left && parseVersion(b);
      return left && right && compareVersions(left, right);
    };
  }
  const positions = new Map(order ? tags.map((tag, position) => [tag, position]) : []);
  return (a, b) => {
    const [left, right] = [positions.get(a), positions.get(b)];
    return left === undefined || right === undefined ? undefined : left - right;
  };
}

/** With no winner, any tag that has a rank counts as better. */
async function betterTags({ best, rejected }: Selection, order: TagOrder): Promise<PassedOverTag[]> {
  const top: PassedOverTag[] = [];
  const pace = createYielder();
  for (const [tag, why] of [...rejected].reverse()) {
    const toBeat = top[MAX_PASSED_OVER - 1]?.tag ?? best?.tag;
    if (toBeat === undefined ? order(tag, tag) === 0 : (order(tag, toBeat) ?? 0) > 0) {
      top.push({ tag, why });
      top.sort((a, b) => order(b.tag, a.tag) ?? 0).splice(MAX_PASSED_OVER);
    }
    const pause = pace();
    if (pause) await pause;
  }
  return top;
}

/** A tag in use that still qualifies ranks below the best, so there is a rollback only if none does. */
async function describeRollback(
  best: TagCandidate,
  followed: FollowedImage,
  { current, order: listOrder, repository, signal }: TagLookup,
  { tags, reached, rejected }: Selection,
  order: TagOrder,
): Promise<string | undefined> {
  const whyNot = (tag: string) =>
    rejected.get(tag) ??
    reached.find((one) => one.tag === tag)?.why ??
    (tags.includes(tag) ? undefined : GONE.why);
  if (current.includes(best.tag) || !current.every(whyNot)) return undefined;
  const compareWithBest = async (tag: string) => {
    if (followed.strategy === 'alphabetical')
      return compareNumbersIn(tag, best.tag) ?? (followed.admits(tag) ? order(tag, best.tag) : undefined);
    if (followed.strategy !== 'newest-build' || listOrder) return order(tag, best.tag);
    const created = (await fetchImageBuild(repository, tag, [], signal))?.created;
    return created ? created - Number(best.key) : undefined;
  };
  for (const tag of new Set(current)) {
    const difference = await compareWithBest(tag);
    if (difference === undefined ? !followed.admits(tag) : difference <= 0) continue;
    const relation = difference ? 'is older' : 'may be older';
    return `${followed.image.name}:${tag} is in use, but ${whyNot(tag)}. ${best.tag} was chosen, which ${relation}`;
  }
  return undefined;
}
