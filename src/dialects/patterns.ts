import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { Failure, messageOf } from '../base/failure.ts';
import { truncateMiddle } from '../base/text.ts';
import { expandedRegexLength } from './regex.ts';

const MAX_PATTERN_LENGTH = 1024;
const MAX_ENTRIES = 1000;
const MAX_CACHED_PATTERNS = 2000;
/** A /regex/ may hold commas, so it is tried first. */
const LIST_ENTRY = /\s*(!?\s*\/(?:\\.|[^\\/])*\/\s*(?=,|$)|[^,]+)/g;

type NamePredicate = (name: string) => boolean;

/** Names, globs and /regexes/ that must match a whole name. `!pattern` excludes, in any position. */
export class Patterns {
  readonly #included: readonly NamePredicate[];
  readonly #excluded: readonly NamePredicate[];
  /** The matching names, if no including entry is a glob or a regex. */
  readonly exactNames: readonly string[] | undefined;
  readonly entries: readonly string[];

  constructor(entries: readonly string[]) {
    if (entries.length > MAX_ENTRIES) {
      throw new Failure('InvalidPattern', `the list has more than ${MAX_ENTRIES} names and patterns`, {
        fix: 'Use a glob such as team-*',
        terminal: true,
      });
    }
    const included = entries.filter((entry) => !entry.startsWith('!'));
    if (included.length === 0 && entries.length > 0) {
      throw invalid(
        entries.join(','),
        'only excludes, so it matches nothing',
        'Put "*" before the exclusions',
      );
    }
    const excluded = entries.filter((entry) => entry.startsWith('!'));
    this.entries = entries;
    this.#included = included.map(compile);
    this.#excluded = excluded.map((entry) => compile(entry.slice(1).trim()));
    this.exactNames = included.every(isExactName)
      ? [...new Set(included)].filter((name) => this.matches(name))
      : undefined;
  }

  /** Reads the comma-separated form of annotations and flags. */
  static parse(list: string): Patterns {
    return new Patterns([...list.matchAll(LIST_ENTRY)].map(([, entry = '']) => entry.trim()).filter(Boolean));
  }

  matches(name: string): boolean {
    return this.#included.some((test) => test(name)) && !this.#excluded.some((test) => test(name));
  }

  toString(): string {
    return this.entries.join(',');
  }
}

export function matchesPattern(pattern: string, name: string): boolean {
  return compile(pattern)(name);
}

export function isExactName(pattern: string): boolean {
  return !/^[/!]|[*?[]/.test(pattern);
}

const compiled = new LRUCache<string, RE2JS>({ max: MAX_CACHED_PATTERNS, memoMethod: regexOf });

function compile(pattern: string): NamePredicate {
  if (pattern === '' || (!pattern.startsWith('/') && /\s|^!/.test(pattern))) {
    throw invalid(
      pattern,
      'is not a name, a glob or a /regex/',
      'Put a comma between patterns, as in "shop, team-*"',
    );
  }
  if (isExactName(pattern)) return (name) => name === pattern;
  const regex = compiled.memo(pattern);
  return (name) => regex.matches(name);
}

function regexOf(pattern: string): RE2JS {
  const fix =
    'Write a name, a glob such as team-*, or an RE2 expression between slashes such as /team-[0-9]+/';
  if (pattern.length > MAX_PATTERN_LENGTH)
    throw invalid(pattern, `is over ${MAX_PATTERN_LENGTH} characters`, fix);
  const isRegex = pattern.startsWith('/');
  if (isRegex && expandedRegexLength(pattern) > MAX_PATTERN_LENGTH)
    throw invalid(
      pattern,
      `is over ${MAX_PATTERN_LENGTH} characters with its repeats written out`,
      'Use + or * for long repeats',
    );
  if (isRegex && (pattern.length < 3 || !pattern.endsWith('/')))
    throw invalid(pattern, 'has no closing slash', fix);
  try {
    return RE2JS.compile(isRegex ? pattern.slice(1, -1) : globToRegex(pattern));
  } catch (error) {
    throw invalid(pattern, `is malformed (${messageOf(error)})`, fix);
  }
}

function globToRegex(glob: string): string {
  return glob.replace(/\[[^\]]+\]|[^\w]/gu, (token) => {
    if (token === '*') return '.*';
    if (token === '?') return '.';
    // An unclosed bracket is left for the regex compiler to refuse.
    return token.startsWith('[') ? token.replace(/^\[!/, '[^') : RE2JS.quote(token);
  });
}

function invalid(pattern: string, problem: string, fix: string): Failure {
  const message = `the pattern ${JSON.stringify(truncateMiddle(pattern, 200))} ${problem}`;
  return new Failure('InvalidPattern', message, { fix, terminal: true });
}
