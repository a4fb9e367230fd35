import type { ImagePolicy } from '../../../api/image-policy.ts';
import { Failure, inField } from '../../../base/failure.ts';
import { pluralize } from '../../../base/text.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import { parseTagVersion } from '../../../dialects/semver.ts';
import { strategies, type TagStrategy } from './strategies.ts';
import { bestTag, explainTags, type TagCandidate, type TagListing, type TagRules } from './tag-selector.ts';

export type PolicySpec = Pick<ImagePolicy['spec'], 'policy' | 'filterTags'>;

const INVALID_POLICY = 'InvalidPolicy';
const RANGE = ['spec', 'policy', 'semver', 'range'];

/** Throws `InvalidPolicy` for a spec that could never choose. */
export function compilePolicy({ policy, filterTags }: PolicySpec): TagRules {
  return {
    filter: inField(['spec', 'filterTags', 'pattern'], () => filterOf(filterTags), INVALID_POLICY),
    strategy: strategyOf(policy),
  };
}

/** The best tag, or a Failure that says why there is none. */
export async function chooseTag(spec: PolicySpec, listing: TagListing): Promise<TagCandidate> {
  const rules = compilePolicy(spec);
  const best = await bestTag(rules, listing);
  if (best) return best;
  const { tags } = listing;
  const verdicts = await explainTags(rules, { tags: tags.slice(0, 3) });
  const detail = tags.length > 0 ? ` (${verdicts.map(({ tag, why }) => `${tag} ${why}`).join('; ')})` : '';
  // Flux's words for each case.
  const subject = tags.some((tag) => typeof rules.filter(tag) === 'string')
    ? 'unable to determine latest version from provided list'
    : 'version list argument cannot be empty';
  throw new Failure(
    'Failure',
    `${subject}: the policy accepts no tag of the ${pluralize(tags.length, 'tag')} found${detail}`,
    { fix: 'Push a tag that it accepts, or change spec.policy or spec.filterTags' },
  );
}

function filterOf({ pattern = '', extract }: PolicySpec['filterTags'] = {}): TagRules['filter'] {
  if (!pattern && !extract) return (tag) => tag;
  const regex = compileRegex(pattern);
  const mismatch = { why: 'does not match filterTags.pattern' };
  if (extract) return (tag) => regex.find(tag)?.expand(extract) ?? mismatch;
  return (tag) => (regex.test(tag) ? tag : mismatch);
}

function strategyOf({ semver, alphabetical, numerical }: PolicySpec['policy']): TagStrategy {
  if (semver) return inField(RANGE, () => strategies.semver(semver.range, parseTagVersion), INVALID_POLICY);
  if (alphabetical) return inOrder(alphabetical.order, strategies.alphabetical());
  if (numerical) return inOrder(numerical.order, strategies.numerical());
  throw new Failure(INVALID_POLICY, 'spec.policy is empty', {
    fix: 'Set one of semver, numerical and alphabetical',
    terminal: true,
  });
}

function inOrder<Key>(order: 'asc' | 'desc', strategy: TagStrategy<Key>): TagStrategy<Key> {
  return order === 'asc' ? strategy : { ...strategy, compare: (a, b) => strategy.compare(b, a) };
}
