import { RE2JS, RE2JSSyntaxException } from 're2js';
import { Failure, messageOf } from '../base/failure.ts';
import { Lru } from '../base/lru.ts';
import { shorten } from '../base/text.ts';

const MAX_PATTERN_LENGTH = 4096;
const MAX_EXPANDED_LENGTH = 10_000;
const patterns = new Lru<string, Regex>(256);
const REFERENCE = /\$(?:\$|\{([\p{L}\p{Nd}_]+)\}|([\p{L}\p{Nd}_]+))/gu;

export interface Match {
  text: string;
  start: number;
  end: number;
  /** Go's `Expand`: `$1`, `$name` and `${name}` are groups, an unknown one is empty, and `$$` is a dollar. */
  expand(template: string): string;
}

/** Told the most steps that a search can take, before it runs. It throws to stop the search. */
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

  /** The number of instructions that it compiled to. */
  get size(): number {
    return this.#compiled.programSize();
  }

  test(text: string, meter?: Meter): boolean {
    meter?.(this.size * text.length);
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

  /** Replaces each match with a template as `expand` reads it, or with what a function makes of it. */
  replaceAll(text: string, replacement: string | ((match: Match) => string), meter?: Meter): string {
    let result = '';
    let copied = 0;
    for (const match of this.findAll(text, meter)) {
      result += text.slice(copied, match.start);
      result += typeof replacement === 'string' ? match.expand(replacement) : replacement(match);
      copied = match.end;
    }
    return result + text.slice(copied);
  }

  #findFrom(text: string, from: number, meter: Meter | undefined): Match | undefined {
    meter?.(this.size * (text.length - from + 1));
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

function compile(pattern: string): Regex {
  const refuse = (problem: string, fix: string) =>
    new Failure(
      'InvalidRegex',
      `${JSON.stringify(shorten(pattern, 80))} is not a usable regular expression: ${problem}`,
      { fix, terminal: true },
    );
  if (pattern.length > MAX_PATTERN_LENGTH)
    throw refuse(`it is longer than ${MAX_PATTERN_LENGTH} characters`, 'Shorten it');
  if (expandedLength(pattern) > MAX_EXPANDED_LENGTH)
    throw refuse(
      `its repeats expand to more than ${MAX_EXPANDED_LENGTH} characters`,
      'Use smaller repeat counts',
    );
  try {
    return new Regex(RE2JS.compile(pattern));
  } catch (error) {
    const problem = error instanceof RE2JSSyntaxException ? error.getDescription() : messageOf(error);
    throw refuse(problem, 'Use RE2 syntax, which has no look-around and no back-references');
  }
}

const PATTERN_TOKEN =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*(?:\]|\\?$)|\{(?:\d*,)?(\d+),?\}|./gs;

/** The length of a pattern with each `{n}` written out. Compiling first and measuring after would take seconds. */
function expandedLength(pattern: string): number {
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

/** `meter` is charged alike whether or not the pattern was cached, so a verdict doesn't depend on the cache. */
export function compileRegex(pattern: string, meter?: Meter): Regex {
  meter?.(pattern.length);
  const regex = patterns.obtain(pattern, () => compile(pattern));
  meter?.(regex.size);
  return regex;
}

/** A pattern that matches exactly `text`. */
export function quoteRegex(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}
