import { LRUCache } from 'lru-cache';
import { RE2JS, RE2JSSyntaxException } from 're2js';
import { Failure, messageOf } from '../base/failure.ts';
import { truncateMiddle } from '../base/text.ts';
import { chargeOnce } from './budget.ts';

const MAX_PATTERN_LENGTH = 4096;
const MAX_EXPANDED_LENGTH = 10_000;
const STEPS_PER_PATTERN = 5000;
const STEPS_PER_CHARACTER = 200;
const REFERENCE = /\$(?:\$|\{([\p{L}\p{Nd}_]+)\}|([\p{L}\p{Nd}_]+))/gu;

const patterns = new LRUCache<string, Regex | Failure>({ max: 256, memoMethod: compile });

export interface Match {
  text: string;
  start: number;
  end: number;
  /** Go's `Expand`: `$1`, `$name` and `${name}` are groups, an unknown one is empty, and `$$` is a dollar. */
  expand(template: string): string;
}

/** Called before a search with its worst-case number of steps. It throws to prevent the search. */
export type Meter = (steps: number) => void;

/** A regular expression with Go's syntax and results. It is unanchored, and a search takes linear time. */
export class Regex {
  readonly #compiled: RE2JS;

  constructor(compiled: RE2JS) {
    this.#compiled = compiled;
  }

  get source(): string {
    return this.#compiled.pattern();
  }

  test(text: string, meter?: Meter): boolean {
    meter?.(this.#compiled.programSize() * text.length);
    return this.#compiled.test(text);
  }

  /** The leftmost match. */
  find(text: string, meter?: Meter): Match | undefined {
    return this.#findFrom(text, 0, meter);
  }

  /** As in Go, an empty match that touches the match before it doesn't count. */
  *findAll(text: string, meter?: Meter): Generator<Match> {
    let previousEnd = -1;
    for (let from = 0; from <= text.length; ) {
      const match = this.#findFrom(text, from, meter);
      if (!match) return;
      if (match.end !== previousEnd) yield match;
      previousEnd = match.end;
      const width = (text.codePointAt(from) ?? 0) > 0xffff ? 2 : 1;
      from = match.end > from ? match.end : from + width;
    }
  }

  #findFrom(text: string, from: number, meter: Meter | undefined): Match | undefined {
    meter?.(this.#compiled.programSize() * (text.length - from + 1));
    const matcher = this.#compiled.matcher(text);
    if (!matcher.find(from)) return undefined;
    const group = (name: string) => {
      const named = this.#compiled.namedGroups();
      const byName = Object.hasOwn(named, name) ? named[name] : undefined;
      const index = /^(?:0|[1-9]\d{0,8})$/.test(name) ? Number(name) : byName;
      return index === undefined || index > matcher.groupCount() ? '' : (matcher.group(index) ?? '');
    };
    return {
      text: matcher.group() ?? '',
      start: matcher.start(),
      end: matcher.end(),
      expand: (template) =>
        template.replace(REFERENCE, (whole, braced?: string, bare?: string) =>
          whole === '$$' ? '$' : group(braced ?? bare ?? ''),
        ),
    };
  }
}

/** Returns a Failure instead of throwing, so it is cached too: a long pattern can take a second to fail. */
function compile(pattern: string): Regex | Failure {
  if (expandedRegexLength(pattern) > MAX_EXPANDED_LENGTH) {
    const problem = `its repeats expand to more than ${MAX_EXPANDED_LENGTH} characters`;
    return invalidRegex(pattern, problem, 'Use smaller repeat counts');
  }
  try {
    return new Regex(RE2JS.compile(pattern));
  } catch (error) {
    const problem = error instanceof RE2JSSyntaxException ? error.getDescription() : messageOf(error);
    return invalidRegex(pattern, problem, 'Use RE2 syntax, which has no look-around and no back-references');
  }
}

function invalidRegex(pattern: string, problem: string, fix: string): Failure {
  const message = `${JSON.stringify(truncateMiddle(pattern, 80))} is not a usable regular expression: ${problem}`;
  return new Failure('InvalidRegex', message, { fix, terminal: true });
}

const PATTERN_TOKEN =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*(?:\]|\\?$)|\{(?:\d*,)?(\d+),?\}|./gs;

/** The length of a pattern with each `{n}` written out. Compiling first and measuring after would take seconds. */
export function expandedRegexLength(pattern: string): number {
  const groupStarts: number[] = [];
  let [length, last] = [0, 0];
  for (const [token, times] of pattern.matchAll(PATTERN_TOKEN)) {
    if (token === '(') groupStarts.push(length);
    const added = times ? last * Math.max(Number(times) - 1, 0) : token.startsWith('\\Q') ? token.length : 1;
    length += added;
    if (length > MAX_EXPANDED_LENGTH) break;
    last = token === ')' ? length - (groupStarts.pop() ?? 0) : added;
  }
  return length;
}

export function compileRegex(pattern: string): Regex {
  if (pattern.length > MAX_PATTERN_LENGTH)
    throw invalidRegex(pattern, `it is longer than ${MAX_PATTERN_LENGTH} characters`, 'Shorten it');
  const outcome = patterns.memo(pattern);
  if (outcome instanceof Failure) throw outcome;
  return outcome;
}

/** Charges the budget for compiling, which is slow: a template or expression can make patterns in a loop. */
export function compileRegexWithinBudget(pattern: string): Regex {
  chargeOnce(pattern, STEPS_PER_PATTERN + STEPS_PER_CHARACTER * Math.min(pattern.length, MAX_PATTERN_LENGTH));
  return compileRegex(pattern);
}

/** A pattern that matches exactly `text`. */
export const quoteRegex = RE2JS.quote;
