import { posix } from 'node:path';
import { chargeForSearch, chargeForValue, chargeSteps, checkTextLength } from '../../budget.ts';
import { formatDuration, parseDuration } from '../../duration.ts';
import { compileRegexWithinBudget, type Match, quoteRegex, type Regex } from '../../regex.ts';
import { any, type Functions, fixed, int, type Parameter, string } from '../signature.ts';
import { stringList } from '../values.ts';
import { withFallback } from './encodings.ts';
import { toInteger } from './numbers.ts';

const regex: Parameter<Regex> = (argument) => compileRegexWithinBudget(string(argument));
const mustRegexMatch = fixed([regex, string], (pattern, text) => pattern.test(text, chargeForSearch));

export const regexes: Functions = {
  mustRegexMatch,
  regexMatch: withFallback(mustRegexMatch, false),
  regexFind: fixed([regex, string], (pattern, text) => pattern.find(text, chargeForSearch)?.text ?? ''),
  regexFindAll: fixed([regex, string, int], (pattern, text, limit) =>
    stringList(firstMatches(pattern, text, limit).map((match) => match.text)),
  ),
  regexReplaceAll: fixed([regex, string, string], (pattern, text, template) => {
    const references = template.split('$').length - 1;
    return replaceAll(pattern, text, (match) => {
      chargeSteps(references);
      chargeForValue(template);
      checkTextLength(references * match.text.length);
      return match.expand(template);
    });
  }),
  regexReplaceAllLiteral: fixed([regex, string, string], (pattern, text, replacement) =>
    replaceAll(pattern, text, () => replacement),
  ),
  regexSplit: fixed([regex, string, int], (...args) => stringList(splitAt(...args))),
  regexQuoteMeta: fixed([string], quoteRegex),
};

function firstMatches(pattern: Regex, text: string, limit: number): Match[] {
  const matches: Match[] = [];
  for (const match of pattern.findAll(text, chargeForSearch)) {
    if (matches.length === limit) break;
    matches.push(match);
  }
  return matches;
}

function replaceAll(pattern: Regex, text: string, replace: (match: Match) => string): string {
  let result = '';
  let [copied, written] = [0, 0];
  for (const match of pattern.findAll(text, chargeForSearch)) {
    const replacement = replace(match);
    written += replacement.length;
    checkTextLength(written);
    result += text.slice(copied, match.start) + replacement;
    copied = match.end;
  }
  return result + text.slice(copied);
}

function splitAt(pattern: Regex, text: string, limit: number): string[] {
  if (limit === 0) return [];
  if (text === '') return pattern.source === '' ? [] : [''];
  const parts: string[] = [];
  let previous = { start: 0, end: 0 };
  for (const match of firstMatches(pattern, text, limit)) {
    if (parts.length === limit - 1) break;
    if (match.end > 0) parts.push(text.slice(previous.end, match.start));
    previous = match;
  }
  return previous.start === text.length ? parts : [...parts, text.slice(previous.end)];
}

const clean = (path: string) => posix.normalize(path).replace(/(?<=.)\/$/s, '');
const slashPaths = {
  base: fixed([string], (path) => posix.basename(path) || (path ? '/' : '.')),
  dir: fixed([string], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  clean: fixed([string], clean),
  ext: fixed([string], (path) => /\.[^./]*$/.exec(path)?.[0] ?? ''),
  isAbs: fixed([string], (path) => path.startsWith('/')),
};

export const paths: Functions = {
  ...slashPaths,
  osBase: slashPaths.base,
  osDir: slashPaths.dir,
  osClean: slashPaths.clean,
  osExt: slashPaths.ext,
  osIsAbs: slashPaths.isAbs,
};

const DAY = 86_400_000;
const ROUND_UNITS = { y: 365 * DAY, mo: 30 * DAY, d: DAY, h: 3_600_000, m: 60_000, s: 1000 };

const roundedDuration = fixed([any], (value) => {
  const ms = Math.abs(typeof value === 'string' ? parseDuration(value) : Number(toInteger(value)) / 1e6);
  const [unit, size] = Object.entries(ROUND_UNITS).find(([, candidate]) => ms > candidate) ?? [];
  return size ? `${Math.floor(ms / size)}${unit}` : '0s';
});

export const durations: Functions = {
  duration: fixed([toInteger], (seconds) => formatDuration(Number(seconds) * 1000)),
  durationRound: withFallback(roundedDuration, '0s'),
};
