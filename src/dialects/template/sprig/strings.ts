import { chargeSteps, checkTextLength, searchable } from '../../budget.ts';
import { goQuote } from '../literals.ts';
import { formatGoValue } from '../printf.ts';
import { any, type Functions, fixed, int, string, variadic } from '../signature.ts';
import { isNil, stringList, TemplateStringMap, templateError, type Value } from '../values.ts';

const trimAll = fixed([string, string], (cutset, text) => {
  const cut = new Set(cutset);
  const characters = [...text];
  const kept = (character: string) => !cut.has(character);
  return characters.slice(characters.findIndex(kept), characters.findLastIndex(kept) + 1).join('');
});

const spaceSeparated = (write: (text: string) => string) =>
  variadic([], any, (args) => join(toStrings(args).map(write), ' '));

export const strings: Functions = {
  hello: fixed([], () => 'Hello!'),
  toString: fixed([any], formatGoValue),
  trim: fixed([string], (text) => text.trim()),
  trimAll,
  trimall: trimAll,
  trimPrefix: fixed([string, string], (prefix, text) =>
    text.slice(text.startsWith(prefix) ? prefix.length : 0),
  ),
  trimSuffix: fixed([string, string], (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  nospace: fixed([string], (text) => text.replace(/\s/g, '')),
  contains: fixed([string, string], (part, text) => searchable(text, part).includes(part)),
  hasPrefix: fixed([string, string], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fixed([string, string], (suffix, text) => text.endsWith(suffix)),
  trunc: fixed([int, string], (length, text) =>
    onBytes(text, (bytes) => (length < 0 ? bytes.slice(length) : bytes.slice(0, length))),
  ),
  substr: fixed([int, int, string], (start, end, text) =>
    onBytes(text, (bytes) => substring(bytes, start, end)),
  ),
  abbrev: fixed([int, string], (width, text) => onBytes(text, (bytes) => abbreviate(bytes, 0, width))),
  abbrevboth: fixed([int, int, string], (offset, width, text) =>
    onBytes(text, (bytes) => abbreviate(bytes, offset, width)),
  ),
  repeat: fixed([int, string], repeat),
  replace: fixed([string, string, string], (from, to, text) =>
    join(from ? searchable(text, from).split(from) : ['', ...text, ''], to),
  ),
  indent: fixed([int, string], indent),
  nindent: fixed([int, string], (width, text) => `\n${indent(width, text)}`),
  wrap: fixed([int, string], (width, text) => wrap(text, width, '\n', false)),
  wrapWith: fixed([int, string, string], (width, separator, text) =>
    wrap(text, width, separator || '\n', true),
  ),
  plural: fixed([string, string, int], (one, many, amount) => (amount === 1 ? one : many)),
  cat: spaceSeparated((text) => text),
  quote: spaceSeparated((text) => goQuote(text)),
  squote: spaceSeparated((text) => `'${text}'`),
  toStrings: fixed([any], toStrings),
  join: fixed([string, any], (separator, items) => join(toStrings(items), separator)),
  splitList: fixed([string, string], (separator, text) => stringList(split(text, separator, -1))),
  split: fixed([string, string], (separator, text) => numbered(split(text, separator, -1))),
  splitn: fixed([string, int, string], (separator, limit, text) => numbered(split(text, separator, limit))),
};

export function toStrings(value: Value): string[] {
  return stringList(
    (Array.isArray(value) ? value : [value]).filter((item) => !isNil(item)).map(formatGoValue),
  );
}

function join(parts: string[], separator: string): string {
  checkTextLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

function repeat(times: number, text: string): string {
  if (times < 0) throw templateError('the count is negative');
  checkTextLength(times * text.length);
  return text.repeat(times);
}

function indent(width: number, text: string): string {
  const margin = repeat(width, ' ');
  return margin + join(text.split('\n'), `\n${margin}`);
}

/** Go counts and cuts strings by the byte. */
function onBytes(text: string, edit: (bytes: string) => string): string {
  return Buffer.from(edit(Buffer.from(text).toString('latin1')), 'latin1').toString();
}

function substring(text: string, start: number, end: number): string {
  const stop = start >= 0 && (end < 0 || end > text.length) ? text.length : end;
  if (Math.max(start, 0) > stop || stop > text.length)
    throw templateError(`bounds ${start} and ${end} are out of range`);
  return text.slice(Math.max(start, 0), stop);
}

function abbreviate(text: string, offset: number, width: number): string {
  if (width < (offset > 0 ? 7 : 4) || text.length <= width) return text;
  const room = width - '...'.length;
  const start = Math.min(offset, text.length - room);
  return start <= 4 ? `${text.slice(0, room)}...` : `...${abbreviate(text.slice(start), 0, room)}`;
}

function wrap(text: string, width: number, separator: string, breaksWords: boolean): string {
  const limit = Math.max(width, 1);
  const lines: string[] = [];
  let start = 0;
  while (text.length - start > limit) {
    if (text[start] === ' ') {
      start += 1;
      continue;
    }
    const lastSpace = text.slice(start, start + limit + 1).lastIndexOf(' ');
    const wordEnd = () => (breaksWords ? start + limit : text.indexOf(' ', start));
    const end = lastSpace >= 0 ? start + lastSpace : wordEnd();
    if (end < 0) break;
    lines.push(text.slice(start, end));
    start = text[end] === ' ' ? end + 1 : end;
  }
  return join([...lines, text.slice(start)], separator);
}

function split(text: string, separator: string, limit: number): string[] {
  if (limit === 0) return [];
  const parts = separator ? searchable(text, separator).split(separator) : [...text];
  if (limit < 0 || parts.length <= limit) return parts;
  return [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function numbered(parts: string[]): TemplateStringMap {
  chargeSteps(parts.length);
  return new TemplateStringMap(Object.fromEntries(parts.map((part, index) => [`_${index}`, part])));
}
