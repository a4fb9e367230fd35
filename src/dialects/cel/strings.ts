import { chargeForSearch, chargeSteps, checkTextLength, searchable } from '../budget.ts';
import { compileRegexWithinBudget } from '../regex.ts';
import { format } from './format.ts';
import { CelError, type Overloads, type Value } from './values.ts';

// Positions count code points, where JavaScript's count UTF-16 units.

function charactersOf(text: string): string[] {
  chargeSteps(text.length / 4);
  return [...text];
}

function substring(text: string, start: bigint, end?: bigint): string {
  const characters = charactersOf(text);
  const stop = end ?? BigInt(characters.length);
  if (start < 0 || start > stop || stop > characters.length)
    throw new CelError(`index out of range: ${start < 0 || start > stop ? start : stop}`);
  return characters.slice(Number(start), Number(stop)).join('');
}

function find(
  text: string,
  wanted: string,
  from: bigint | undefined,
  method: 'indexOf' | 'lastIndexOf',
): bigint {
  if (from !== undefined && from < 0) throw new CelError(`index out of range: ${from}`);
  if (from !== undefined && !wanted) return from;
  const before = from === undefined ? undefined : charactersOf(text).slice(0, Number(from)).join('');
  if (before === text) return -1n;
  // V8's backward search can take the product of the two lengths, even for a short text.
  if (method === 'lastIndexOf') chargeForSearch((text.length * wanted.length) / 16);
  const found = searchable(text, wanted)[method](wanted, before?.length);
  return BigInt(found < 0 ? -1 : charactersOf(text.slice(0, found)).length);
}

const indexOf = (text: string, wanted: string, from?: bigint) => find(text, wanted, from, 'indexOf');
const lastIndexOf = (text: string, wanted: string, from?: bigint) => find(text, wanted, from, 'lastIndexOf');

function split(text: string, separator: string, limit = -1n): string[] {
  const parts = separator ? searchable(text, separator).split(separator) : charactersOf(text);
  if (limit < 0 || parts.length <= limit) return parts;
  const kept = Number(limit) - 1;
  return kept < 0 ? [] : [...parts.slice(0, kept), parts.slice(kept).join(separator)];
}

function join(parts: Value[], separator = ''): string {
  let length = parts.length * separator.length;
  for (const part of parts) {
    if (typeof part !== 'string') throw new CelError('join needs a list of strings');
    length += part.length;
  }
  checkTextLength(length);
  return parts.join(separator);
}

function replace(text: string, from: string, to: string, limit = -1n): string {
  const parts = from ? searchable(text, from).split(from) : ['', ...charactersOf(text), ''];
  const replaced = parts.splice(0, limit < 0 ? parts.length : Number(limit) + 1);
  return [join(replaced, to), ...parts].join(from);
}

function trim(text: string): string {
  const characters = charactersOf(text);
  const isContent = (character: string) => !/\p{White_Space}/u.test(character);
  return characters.slice(characters.findIndex(isContent), characters.findLastIndex(isContent) + 1).join('');
}

function quote(text: string): string {
  const signs = '\x07\b\f\n\r\t\v\\"';
  const escaped = (character: string) => 'abfnrtv\\"'[signs.indexOf(character)];
  return `"${charactersOf(text)
    .map((one) => (escaped(one) ? `\\${escaped(one)}` : one))
    .join('')}"`;
}

const matches = (text: string, pattern: string) =>
  compileRegexWithinBudget(pattern).test(text, chargeForSearch);

export const strings: Overloads = {
  '.contains(string, string): bool': (text: string, part: string) => searchable(text, part).includes(part),
  '.startsWith(string, string): bool': (text: string, part: string) => text.startsWith(part),
  '.endsWith(string, string): bool': (text: string, part: string) => text.endsWith(part),
  'matches(string, string): bool': matches,
  '.matches(string, string): bool': matches,
  '.charAt(string, int): string': (text: string, index: bigint) =>
    charactersOf(substring(text, index))[0] ?? '',
  '.indexOf(string, string): int': indexOf,
  '.indexOf(string, string, int): int': indexOf,
  '.lastIndexOf(string, string): int': lastIndexOf,
  '.lastIndexOf(string, string, int): int': lastIndexOf,
  '.lowerAscii(string): string': (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
  '.upperAscii(string): string': (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
  '.replace(string, string, string): string': replace,
  '.replace(string, string, string, int): string': replace,
  '.reverse(string): string': (text: string) => charactersOf(text).reverse().join(''),
  '.split(string, string): list': split,
  '.split(string, string, int): list': split,
  '.substring(string, int): string': substring,
  '.substring(string, int, int): string': substring,
  '.trim(string): string': trim,
  '.join(list): string': join,
  '.join(list, string): string': join,
  '.format(string, list): string': format,
  'strings.quote(string): string': quote,
};
