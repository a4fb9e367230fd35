import { Failure } from '../../../base/failure.ts';
import { isExactName, matchesPattern } from '../../../dialects/patterns.ts';
import { parseDottedPath } from '../../yaml-edit/dotted-path.ts';
import type { YamlPath } from '../../yaml-edit/yaml-file.ts';
import type { PolicyName } from './policy-claims.ts';

/** Each entry is compared with each other, and one team's file must not use up a shared automation's time. */
const MAX_LENGTH = 16 * 1024;
const PART = String.raw`\/(?:\\.|[^\\/])*\/|[^:#,\s/]+`;
const ENTRY = new RegExp(String.raw`[\s,]*(!?)(${PART}):(${PART})(?:#([^,\s]+))?\s*(?:,|$)`, 'gy');

/** One entry of `image-policies`. `namespace` and `name` are patterns. */
export interface PolicyPattern extends PolicyName {
  exact: boolean;
  /** The path after `#`, within a HelmRelease's values. */
  valuesPath?: YamlPath;
}

export interface PolicySelection {
  selectors: PolicyPattern[];
  excludes(policy: PolicyName): boolean;
}

export function selectsPolicy(selector: PolicyName, policy: PolicyName): boolean {
  return matchesPattern(selector.namespace, policy.namespace) && matchesPattern(selector.name, policy.name);
}

/** Reads `shop:api, shop:web-*, !shop:web-old, shop:db#image.tag`. */
export function parsePolicySelection(text: string): PolicySelection {
  if (text.length > MAX_LENGTH)
    throw invalid(
      `is longer than ${MAX_LENGTH / 1024} KiB`,
      'Select the policies with a pattern, as in shop:web-*',
    );
  const matches = [...text.matchAll(ENTRY)];
  const rest = text.slice(matches.reduce((length, [whole]) => length + whole.length, 0));
  const entries = matches.map(([, not, namespace = '', name = '', path]) => {
    const exact = isExactName(namespace) && isExactName(name);
    if (path && (not || !exact))
      throw invalid(`gives the path #${path} to a pattern`, 'Name one policy before the #');
    // Compiled now, so that a bad pattern shows even while there is no policy to try it on.
    for (const pattern of [namespace, name]) matchesPattern(pattern, '');
    return {
      not,
      selector: { namespace, name, exact, valuesPath: path ? parseDottedPath(path) : undefined },
    };
  });
  const selectors = entries.filter(({ not }) => !not).map(({ selector }) => selector);
  if (/[^\s,]/.test(rest) || selectors.length === 0) {
    throw invalid('is not a list of policies', 'Write it like "shop:api, shop:web-*, shop:db#image.tag"');
  }
  return {
    selectors,
    excludes: (policy) => entries.some(({ not, selector }) => not && selectsPolicy(selector, policy)),
  };
}

function invalid(problem: string, fix: string): Failure {
  return new Failure('InvalidAnnotation', `the annotation image-policies ${problem}`, { fix });
}
