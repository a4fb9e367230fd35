import { Failure } from '../../base/failure.ts';

const MOST_CHOICES = 256;

type Test = (text: string) => boolean;

/** A step takes one item that passes its test; 'any' takes as many as it needs to. */
type Step = Test | 'any';

const TOKEN = /\[[!^]?(?:\\.|[^\]\\]){1,200}\]|\\?./gsu;
const CLASS_ITEM = /\\?(.)(?:-\\?(.))?/gsu;

export function hasWildcards(pattern: string): boolean {
  return /[*?[\]]/.test(pattern);
}

/** Matches one name against `*`, `?`, `[a-z]` and `\` escapes. */
export function nameMatcher(pattern: string): Test {
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  const ending = pattern.slice(1);
  if (/^\*[^*?[\\]*$/.test(pattern)) return (name) => name.endsWith(ending);
  const steps = Array.from(pattern.matchAll(TOKEN), ([token]) => stepOf(token));
  return (name) => follows(steps, [...name]);
}

/** Matches a path against a pattern, both split at their slashes. `**` stands for any number of names. */
export function pathMatcher(pattern: readonly string[]): (path: readonly string[]) => boolean {
  const steps = pattern.map((part) => (part === '**' ? 'any' : nameMatcher(part)));
  return (path) => follows(steps, path);
}

function stepOf(token: string): Step {
  if (token === '*') return 'any';
  if (token === '?') return () => true;
  if (token.length < 3 || !token.startsWith('[')) {
    const literal = token.replace(/^\\(?=.)/s, '');
    return (character) => character === literal;
  }
  const negated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(CLASS_ITEM)];
  return (character) =>
    ranges.some(([, low = '', high = low]) => character >= low && character <= high) !== negated;
}

/** Only the latest wildcard is ever retried, so no pattern takes exponential time, as a regex could. */
function follows(steps: readonly Step[], items: readonly string[]): boolean {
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

/** The patterns that one with `{a,b}` choices stands for. */
export function expandBraces(pattern: string): string[] {
  const pending = [pattern];
  const expanded: string[] = [];
  // The list grows as it is read.
  for (const text of pending) {
    const group = /(?<!\\)\{([^{}]*)\}/.exec(text);
    if (!group) expanded.push(text);
    else
      for (const choice of (group[1] ?? '').split(','))
        pending.push(text.slice(0, group.index) + choice + text.slice(group.index + group[0].length));
    // The list also holds each pattern on the way to a choice, and there are fewer of those than choices.
    if (expanded.length > MOST_CHOICES || pending.length > 2 * MOST_CHOICES) {
      throw new Failure('LimitExceeded', `a pattern offers more than ${MOST_CHOICES} choices in braces`, {
        fix: 'Use wildcards instead',
        terminal: true,
      });
    }
  }
  return expanded;
}
