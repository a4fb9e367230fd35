import { createYielder, mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { compareText } from '../../../base/text.ts';
import { isTag } from '../../../clients/oci/name.ts';
import type { TagReading, TagRejection, TagStrategy } from './strategies.ts';

const MAX_CONCURRENT_LOOKUPS = 16;

export interface TagRules {
  /** The text to rank a tag by, which is the tag or a part of it, or why the tag is left out. */
  filter(tag: string): string | TagRejection;
  strategy: TagStrategy;
  /** A test that takes requests. It runs only on the candidates that the caller reaches. */
  check?(candidate: TagCandidate): Promise<TagRejection | undefined>;
}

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
  /** Set if the strategy follows a digest. */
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

type OnRejected = (tag: string, why: string) => void;

/** The tags that qualify, best first. The rest are sorted and checked only if the caller asks for them. */
export async function* rankedTags(
  rules: TagRules,
  listing: TagListing,
  onRejected?: OnRejected,
): AsyncGenerator<TagCandidate, undefined> {
  const all: TagCandidate[] = [];
  const best = await readTags(rules, listing, onRejected, all);
  function* inOrder() {
    if (best) yield best;
    yield* all.filter((other) => other !== best).sort((a, b) => compareCandidates(rules.strategy, b, a));
  }

  const pace = createYielder();
  for (const candidate of inOrder()) {
    const isGone = candidate.unlisted && !(await listing.inUse?.digestOf(candidate.tag));
    const rejection = isGone ? { why: 'is no longer in the registry' } : await rules.check?.(candidate);
    if (rejection) onRejected?.(candidate.tag, rejection.why);
    else yield candidate;
    await pace();
  }
}

/** Undefined if no tag qualifies. */
export async function bestTag(rules: TagRules, listing: TagListing): Promise<TagCandidate | undefined> {
  // Keeping thousands of runners-up takes time, so it is done only if the best tag may still be turned down.
  if (!rules.check && unlistedTags(listing).length === 0) return readTags(rules, listing);
  return (await rankedTags(rules, listing).next()).value;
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
function compareCandidates(strategy: TagStrategy, a: TagCandidate, b: TagCandidate): number {
  const { breakTie = compareText } = strategy;
  return strategy.compare(a.key, b.key) || breakTie(a.value, b.value) || compareText(b.tag, a.tag);
}

function unlistedTags({ tags, inUse }: TagListing): string[] {
  return [...new Set(inUse?.tags)].filter((tag) => isTag(tag) && !tags.includes(tag));
}

/** Puts each tag through the filter and the strategy. Returns the best candidate, and adds each to `all`. */
async function readTags(
  { filter, strategy }: TagRules,
  listing: TagListing,
  onRejected?: OnRejected,
  all?: TagCandidate[],
): Promise<TagCandidate | undefined> {
  let best: TagCandidate | undefined;
  const record = (tag: string, value: string, position: number, reading: TagReading<unknown>) => {
    const unlisted = position >= listing.tags.length;
    if ('key' in reading) {
      const candidate = { tag, digest: reading.digest, unlisted, value, key: reading.key };
      if (!best || compareCandidates(strategy, candidate, best) > 0) best = candidate;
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
