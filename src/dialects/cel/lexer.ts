import { CelError, Quantity, type Value } from './values.ts';

export interface Token {
  kind: 'literal' | 'name' | 'sign' | 'end';
  text: string;
  value?: Value;
  /** The offset in the source. */
  at: number;
}

const ESCAPED = String.raw`'''(?:\\[^]|[^\\])*?'''|"""(?:\\[^]|[^\\])*?"""|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"`;
const RAW = String.raw`'''[^]*?'''|"""[^]*?"""|'[^'\n]*'|"[^"\n]*"`;

const TOKEN = new RegExp(
  [
    String.raw`(?<space>\s+|//.*)`,
    `(?<text>[bB]?(?:[rR](?:${RAW})|${ESCAPED}))`,
    String.raw`(?<double>\d*\.\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)`,
    String.raw`(?<integer>(?:0[xX][\da-fA-F]+|\d+)[uU]?)`,
    String.raw`(?<name>[a-zA-Z_]\w*)`,
    String.raw`[=!<>]=|&&|\|\||[-+*/%!<>?:.,()[\]{}]`,
  ].join('|'),
  'y',
);

const constants = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; ) {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(source);
    if (!match) throw new CelError(`${source.charAt(at)} at position ${at + 1} starts nothing that is valid`);
    const { 0: text, groups = {} } = match;
    const value = literalValue(text, groups);
    const kind = value !== undefined ? 'literal' : groups.name && text !== 'in' ? 'name' : 'sign';
    if (!groups.space) tokens.push({ kind, text, value, at });
    at += text.length;
  }
  return tokens;
}

function literalValue(text: string, groups: Record<string, string | undefined>): Value | undefined {
  if (groups.text) return textValue(text);
  if (groups.double) return Number(text);
  if (!groups.integer) return constants.get(text);
  return /u$/i.test(text) ? new Quantity('uint', BigInt(text.slice(0, -1))) : BigInt(text);
}

const ESCAPE = /(\\(?:[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|.))/s;
const controls: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function textValue(literal: string): string | Uint8Array {
  const [, isBytes, isRaw, , body = ''] = /^(b?)(r?)('''|"""|'|")(.*)\3$/is.exec(literal) ?? [];
  // The split puts the escapes at the odd places.
  const parts = (isRaw ? [body] : body.split(ESCAPE)).map((part, index) =>
    index % 2 ? unescaped(part) : part,
  );
  if (isBytes)
    return Buffer.concat(
      parts.map((part) => (typeof part === 'number' ? Buffer.of(part) : Buffer.from(part))),
    );
  return parts.map((part) => (typeof part === 'number' ? String.fromCodePoint(part) : part)).join('');
}

/** A number is a code point in a string, and a byte in bytes. */
function unescaped(sequence: string): string | number {
  const sign = sequence.charAt(1);
  if (sequence.length > 2)
    return /\d/.test(sign) ? Number.parseInt(sequence.slice(1), 8) : Number.parseInt(sequence.slice(2), 16);
  const character = '\\\'"`?'.includes(sign) ? sign : controls[sign];
  if (character) return character;
  throw new CelError(
    `${sequence} is no escape`,
    String.raw`Write \\ for a backslash, or r'…' for a raw string`,
  );
}
