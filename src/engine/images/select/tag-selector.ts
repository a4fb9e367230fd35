import type { ImagePolicy } from '../../../api/image-policy.ts';
import { createYielder } from '../../../base/concurrency.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { pluralize, shortList } from '../../../base/text.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import { compareVersions, parseRange, parseTagVersion, type SemVer } from '../../../dialects/semver.ts';
import { compareDecimals, type ExactDecimal, parseDecimal } from './decimal.ts';

export type PolicySpec = Pick<ImagePolicy['spec'], 'policy' | 'filterTags'>;

/** A tag that the policy could choose, with the text that it is ranked by. */
interface TagCandidate<Key> {
  tag: string;
  value: string;
  key: Key;
}

interface Ranking<Key> {
  /** The key to rank by, or why this value has none. */
  read(value: string, tag: string): { key: Key } | { why: string };
  /** Positive if `a` is the better. */
  compare(a: Key, b: Key): number;
}

export interface TagVerdict {
  tag: string;
  chosen: boolean;
  /** Completes a sentence that starts with the tag. */
  why: string;
}

/** A compiled policy. Its results don't depend on the order of the tags. */
export interface TagSelector {
  /** Undefined if no tag qualifies. */
  best(tags: readonly string[]): Promise<string | undefined>;
  /** Why each tag won or lost: those that qualify first, the best on top. */
  explain(tags: readonly string[]): Promise<TagVerdict[]>;
}

/** Throws `InvalidPolicy` for a spec that could never choose. */
export function compilePolicy({ policy, filterTags }: PolicySpec): TagSelector {
  const filter = inField('spec.filterTags.pattern', () => filterFor(filterTags));
  const { semver, alphabetical, numerical } = policy;
  if (semver)
    return tagSelector(
      filter,
      inField('spec.policy.semver.range', () => bySemver(semver.range)),
    );
  if (alphabetical) return tagSelector(filter, inOrder(alphabetical.order, byBytes));
  if (numerical) return tagSelector(filter, inOrder(numerical.order, byNumber));
  throw new Failure('InvalidPolicy', 'spec.policy is empty', {
    fix: 'Set one of semver, numerical and alphabetical',
    terminal: true,
  });
}

/** The best tag, or a Failure that says why there is none. */
export async function chooseTag(spec: PolicySpec, tags: readonly string[]): Promise<string> {
  const policy = compilePolicy(spec);
  const best = await policy.best(tags);
  if (best !== undefined) return best;
  const examples = (await policy.explain(tags.slice(0, 3))).map(({ tag, why }) => `${tag} ${why}`);
  const detail = examples.length > 0 ? ` (${shortList(examples, 3, '; ')})` : '';
  throw new Failure(
    'Failure',
    `the policy accepts no tag of the ${pluralize(tags.length, 'tag')} found${detail}`,
    {
      fix: 'Push a tag that it accepts, or change spec.policy or spec.filterTags',
    },
  );
}

function inField<T>(field: string, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    throw asFailure(error, 'InvalidPolicy').wrap(field, 'InvalidPolicy');
  }
}

/** The text to rank a tag by, if it passes. */
type Filter = (tag: string) => string | undefined;

function filterFor({ pattern = '', extract }: PolicySpec['filterTags'] = {}): Filter {
  if (!pattern && !extract) return (tag) => tag;
  const regex = compileRegex(pattern);
  return extract ? (tag) => regex.find(tag)?.expand(extract) : (tag) => (regex.test(tag) ? tag : undefined);
}

function bySemver(text: string): Ranking<SemVer> {
  const range = parseRange(text);
  return {
    compare: compareVersions,
    read(value) {
      const key = parseTagVersion(value);
      if (!key) return { why: 'is not a semantic version' };
      if (range.matches(key)) return { key };
      const asRelease = key.prerelease !== '' && range.matches({ ...key, prerelease: '' });
      return { why: asRelease ? `is a prerelease, which ${text} leaves out` : `is outside ${text}` };
    },
  };
}

/** Tags are ASCII, so JavaScript's order is that of the bytes. */
const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);

const byBytes: Ranking<string> = { read: (key) => ({ key }), compare: compareText };

const byNumber: Ranking<ExactDecimal> = {
  compare: compareDecimals,
  read(value, tag) {
    const key = parseDecimal(value);
    if (key) return { key };
    // As in Flux. A filter that lets other tags through is more likely wrong than the tags are.
    const subject = value === tag ? `the tag ${tag}` : `${JSON.stringify(value)}, from the tag ${tag},`;
    throw new Failure('Failure', `${subject} is not a number`, {
      fix: 'Set spec.filterTags so that only numbers reach a numerical policy',
    });
  },
};

function inOrder<Key>(order: 'asc' | 'desc', ranking: Ranking<Key>): Ranking<Key> {
  return order === 'asc' ? ranking : { ...ranking, compare: (a, b) => ranking.compare(b, a) };
}

function tagSelector<Key>(filter: Filter, ranking: Ranking<Key>): TagSelector {
  const evaluate = (tag: string): TagCandidate<Key> | { why: string } => {
    const value = filter(tag);
    if (value === undefined) return { why: 'does not match filterTags.pattern' };
    const reading = ranking.read(value, tag);
    if ('key' in reading) return { tag, value, key: reading.key };
    return value === tag ? reading : { why: `gives ${JSON.stringify(value)}, which ${reading.why}` };
  };
  // Ties break as in Flux: `v1.0.0` beats `1.0.0`, and among tags with the same extract the lowest wins.
  const compare = (a: TagCandidate<Key>, b: TagCandidate<Key>) =>
    ranking.compare(a.key, b.key) || compareText(a.value, b.value) || compareText(b.tag, a.tag);

  return {
    async best(tags) {
      const pace = createYielder();
      let best: TagCandidate<Key> | undefined;
      for (const tag of tags) {
        const entry = evaluate(tag);
        if ('key' in entry && (!best || compare(entry, best) > 0)) best = entry;
        await pace();
      }
      return best?.tag;
    },

    async explain(tags) {
      const pace = createYielder();
      const [candidates, rejected]: [TagCandidate<Key>[], TagVerdict[]] = [[], []];
      for (const tag of tags) {
        const entry = evaluate(tag);
        if ('key' in entry) candidates.push(entry);
        else rejected.push({ tag, chosen: false, why: entry.why });
        await pace();
      }
      const [best, ...others] = candidates.sort((a, b) => compare(b, a));
      if (!best) return rejected;
      const outranked = others.map(({ tag, key }) => {
        const why =
          ranking.compare(key, best.key) === 0 ? `ties with ${best.tag}` : `ranks below ${best.tag}`;
        return { tag, chosen: false, why };
      });
      return [{ tag: best.tag, chosen: true, why: 'ranks highest' }, ...outranked, ...rejected];
    },
  };
}
