import { Failure } from '../../base/failure.ts';
import { characterMatcher } from '../../dialects/glob-token.ts';

const MAX_BRACE_EXPANSIONS = 256;

type GlobPredicate = (text: string) => boolean;

/** A predicate matches one item; 'any' matches any number of items. */
type GlobStep = GlobPredicate | 'any';

const TOKEN = /\[[!^]?(?:\\.|[^\]\\]){1,200}\]|\\?./gsu;

export function hasWildcards(pattern: string): boolean {
  return /[*?[\]]/.test(pattern);
}

/** Matches one name against `*`, `?`, `[a-z]`, `[^a-z]` and `\` escapes. As in Go, `[!a]` negates nothing. */
export function nameMatcher(pattern: string): GlobPredicate {
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  const ending = pattern.slice(1);
  if (/^\*[^*?[\\]*$/.test(pattern)) return (name) => name.endsWith(ending);
  const steps = Array.from(pattern.matchAll(TOKEN), ([token]) => stepOf(token));
  return (name) => matchesSteps(steps, [...name]);
}

/** Matches a path against a pattern, both split at their slashes. `**` matches any number of names, and `[!a]` negates. */
export function pathMatcher(pattern: readonly string[]): (path: readonly string[]) => boolean {
  const steps = pattern.map((part) =>
    part === '**' ? 'any' : nameMatcher(part.replace(/(?<!\\)\[!/g, '[^')),
  );
  return (path) => matchesSteps(steps, path);
}

function stepOf(token: string): GlobStep {
  return token === '*' ? 'any' : characterMatcher(token);
}

/** Only the latest wildcard is ever retried, so no pattern takes exponential time, as a regex could. */
function matchesSteps(steps: readonly GlobStep[], items: readonly string[]): boolean {
  let [step, item] = [0, 0];
  let retry: { step: number; item: number } | undefined;
  while (item < items.length) {
    const current = steps[step];
    if (current === 'any') retry = { step: ++step, item };
    else if (current?.(items[item] ?? '')) [step, item] = [step + 1, item + 1];
    else if (retry) [step, item] = [retry.step, ++retry.item];
    else return false;
  }
  while (steps[step] === 'any') step++;
  return step === steps.length;
}

/** Expands `{a,b}` into one pattern for each choice. */
export function expandBraces(pattern: string): string[] {
  const pending = [pattern];
  const expanded: string[] = [];
  // The loop also visits the patterns that it appends.
  for (const text of pending) {
    const group = /(?<!\\)\{([^{}]*)\}/.exec(text);
    if (!group) expanded.push(text);
    else
      for (const choice of (group[1] ?? '').split(','))
        pending.push(text.slice(0, group.index) + choice + text.slice(group.index + group[0].length));
    // `pending` also holds partly expanded patterns, which are fewer than the final ones.
    if (expanded.length > MAX_BRACE_EXPANSIONS || pending.length > 2 * MAX_BRACE_EXPANSIONS) {
      const message = `a pattern offers more than ${MAX_BRACE_EXPANSIONS} choices in braces`;
      throw new Failure('LimitExceeded', message, { fix: 'Use wildcards instead', terminal: true });
    }
  }
  return expanded;
}
