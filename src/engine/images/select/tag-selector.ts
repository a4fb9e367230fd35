import { createYielder, mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { compareText } from '../../../base/text.ts';
import { isTag } from '../../../clients/oci/name.ts';
import { GONE, type TagReading, type TagRejection, type TagStrategy } from './strategies.ts';

const MAX_CONCURRENT_LOOKUPS = 16;

export interface TagRules {
  /** The text to rank a tag by, which is the tag or a part of it, or why the tag is left out. */
  filter(tag: string): string | TagRejection;
  strategy: TagStrategy;
  /** They run in this order, and only on the candidates that the caller reaches. */
  checks?: readonly TagCheck[];
  /** Of tags that rank the same, these win, the first most of all. */
  preferred?: readonly string[];
}

/**
 * A test that may take requests. One that holds for a single image only returns its digest, which the candidate then
 * has. `below` gives the candidates that rank lower, best first and unchecked.
 */
export type TagCheck = (
  candidate: TagCandidate,
  below: () => readonly TagCandidate[],
) => Promise<TagRejection | { digest: string } | undefined>;

export interface TagListing {
  tags: readonly string[];
  /**
   * Registries and their caches sometimes list too few tags, and that must not roll a workload back. So a
   * tag in use counts as the last of the list, until the registry has no digest for it.
   */
  inUse?: { tags: readonly string[]; digestOf(tag: string): Promise<string | undefined> };
}

export interface TagCandidate {
  tag: string;
  /** Set if the strategy follows a digest, or a check holds only for it. */
  digest: string | undefined;
  /** The tag is in use, and the list lacks it. */
  unlisted: boolean;
  /** What the filter and the strategy made of the tag. */
  value: string;
  key: unknown;
}

export interface TagVerdict {
  tag: string;
  chosen: boolean;
  /** Completes a sentence that starts with the tag. */
  why: string;
}

/** `wasReached`: the tag would have won, had it passed the checks. */
type OnRejected = (tag: string, why: string, wasReached?: boolean) => void;

/** The tags that qualify, best first. The rest are sorted and checked only if the caller asks for them. */
export async function* rankedTags(
  rules: TagRules,
  listing: TagListing,
  onRejected?: OnRejected,
): AsyncGenerator<TagCandidate, undefined> {
  const all: TagCandidate[] = [];
  const best = await readTags(rules, listing, onRejected, all);
  let sorted: TagCandidate[] | undefined;
  const runnersUp = () => {
    sorted ??= all.filter((other) => other !== best).sort((a, b) => compareCandidates(rules, b, a));
    return sorted;
  };

  const pace = createYielder();
  for (let place = 0, candidate = best; candidate; candidate = runnersUp()[place++]) {
    const isGone = candidate.unlisted && !(await listing.inUse?.digestOf(candidate.tag));
    const checked = isGone ? GONE : await runChecks(rules, candidate, () => runnersUp().slice(place));
    if ('why' in checked) onRejected?.(candidate.tag, checked.why, true);
    else yield checked;
    await pace();
  }
}

async function runChecks(
  { checks = [] }: TagRules,
  candidate: TagCandidate,
  below: () => readonly TagCandidate[],
): Promise<TagCandidate | TagRejection> {
  let checked = candidate;
  for (const check of checks) {
    const result = await check(checked, below);
    if (result && 'why' in result) return result;
    checked = { ...checked, ...result };
  }
  return checked;
}

/** Undefined if no tag qualifies. */
export async function bestTag(
  rules: TagRules,
  listing: TagListing,
  onRejected?: OnRejected,
): Promise<TagCandidate | undefined> {
  // Keeping thousands of runners-up takes time, so it is done only if the best tag may still be turned down.
  if (!rules.checks?.length && unlistedTags(listing).length === 0)
    return readTags(rules, listing, onRejected);
  return (await rankedTags(rules, listing, onRejected).next()).value;
}

/** Why each tag won or lost: those that qualify first, the best on top. */
export async function explainTags(rules: TagRules, listing: TagListing): Promise<TagVerdict[]> {
  const [ranked, rejected]: [TagVerdict[], TagVerdict[]] = [[], []];
  const onRejected: OnRejected = (tag, why) => rejected.push({ tag, chosen: false, why });
  let best: TagCandidate | undefined;
  for await (const candidate of rankedTags(rules, listing, onRejected)) {
    best ??= candidate;
    const chosen = candidate === best;
    const place = rules.strategy.compare(candidate.key, best.key) === 0 ? 'ties with' : 'ranks below';
    ranked.push({ tag: candidate.tag, chosen, why: chosen ? 'ranks highest' : `${place} ${best.tag}` });
  }
  return [...ranked, ...rejected];
}

/** Ties break as in Flux: `v1.0.0` beats `1.0.0`, `1.1` beats `1.10`, and of tags with one extract the lowest wins. */
function compareCandidates({ strategy, preferred = [] }: TagRules, a: TagCandidate, b: TagCandidate): number {
  const { breakTie = compareText } = strategy;
  const preference = ({ tag }: TagCandidate) =>
    preferred.includes(tag) ? preferred.length - preferred.indexOf(tag) : 0;
  return (
    strategy.compare(a.key, b.key) ||
    preference(a) - preference(b) ||
    breakTie(a.value, b.value) ||
    compareText(b.tag, a.tag)
  );
}

function unlistedTags({ tags, inUse }: TagListing): string[] {
  return [...new Set(inUse?.tags)].filter((tag) => isTag(tag) && !tags.includes(tag));
}

/** Puts each tag through the filter and the strategy. Returns the best candidate, and adds each to `all`. */
async function readTags(
  rules: TagRules,
  listing: TagListing,
  onRejected?: OnRejected,
  all?: TagCandidate[],
): Promise<TagCandidate | undefined> {
  const { filter, strategy } = rules;
  let best: TagCandidate | undefined;
  const record = (tag: string, value: string, position: number, reading: TagReading<unknown>) => {
    const unlisted = position >= listing.tags.length;
    if ('key' in reading) {
      const candidate = { tag, digest: reading.digest, unlisted, value, key: reading.key };
      if (!best || compareCandidates(rules, candidate, best) > 0) best = candidate;
      all?.push(candidate);
      return;
    }
    const { why, fatal } = reading;
    // An unlisted tag is never fatal, since earlier rules may have chosen it.
    if (fatal && !unlisted) {
      const subject = value === tag ? `the tag ${tag}` : `${JSON.stringify(value)}, from the tag ${tag},`;
      throw new Failure('Failure', `${fatal.subject}: ${subject} ${why}`, { fix: fatal.fix });
    }
    onRejected?.(tag, value === tag ? why : `gives ${JSON.stringify(value)}, which ${why}`);
  };

  const lookups: Array<() => Promise<void>> = [];
  const pace = createYielder();
  for (const [position, tag] of listing.tags.concat(unlistedTags(listing)).entries()) {
    const value = filter(tag);
    if (typeof value === 'string') {
      const reading = strategy.read(value, position);
      if (typeof reading !== 'function') record(tag, value, position, reading);
      else lookups.push(async () => record(tag, value, position, await reading()));
    } else onRejected?.(tag, value.why);
    // Awaiting at every tag would cost more than reading it.
    const pause = pace();
    if (pause) await pause;
  }
  await mapLimited(lookups, MAX_CONCURRENT_LOOKUPS, (lookUp) => lookUp());
  return best;
}
