/** Go's literals. Each reader gives undefined for a malformed one. */
import { parseHexFloat } from '../hex-float.ts';
import { parseGoFloat, parseGoInteger } from '../numbers.ts';

const ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};
const PIECE = /\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)|[^\\]+/gs;
const BYTE_ESCAPE = /^\\(?:x..|[0-3]..)$/;

export function readString(literal: string): string | undefined {
  const inner = literal.slice(1, -1);
  if (literal.startsWith('`')) return inner.replaceAll('\r', '');
  const pieces = (inner.match(PIECE) ?? []).map((piece) => bytesOf(piece, literal.charAt(0)));
  return pieces.every((piece) => piece !== undefined) ? Buffer.concat(pieces).toString() : undefined;
}

function bytesOf(piece: string, mark: string): Buffer | undefined {
  if (!piece.startsWith('\\')) return Buffer.from(piece);
  if (piece.length === 2) {
    const character = piece.endsWith(mark) ? mark : ESCAPES[piece.charAt(1)];
    return character === undefined ? undefined : Buffer.from(character);
  }
  const code = escapedCode(piece);
  if (BYTE_ESCAPE.test(piece)) return Buffer.of(code);
  return code > 0x10ffff ? undefined : Buffer.from(String.fromCodePoint(code));
}

function escapedCode(piece: string): number {
  return /^\\\d/.test(piece) ? Number.parseInt(piece.slice(1), 8) : Number.parseInt(piece.slice(2), 16);
}

export function readCharacter(literal: string): bigint | undefined {
  const inner = literal.slice(1, -1);
  if (BYTE_ESCAPE.test(inner)) return BigInt(escapedCode(inner));
  const [character, ...more] = readString(literal) ?? '';
  return character === undefined || more.length > 0 ? undefined : BigInt(character.codePointAt(0) ?? 0);
}

/** A 64-bit integer, in the base that its prefix names. */
export function readInteger(literal: string): bigint | undefined {
  const value = parseGoInteger(literal.replace(/(?<=[\da-fxo])_(?=[\da-f])/gi, ''));
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : undefined;
}

export function readFloat(literal: string): number | undefined {
  return parseHexFloat(literal) ?? parseGoFloat(literal.replace(/(?<=\d)_(?=\d)/g, ''));
}

export function readNumber(literal: string): bigint | number | undefined {
  return readInteger(literal) ?? (/[.ep]/i.test(literal) ? readFloat(literal) : undefined);
}

const ESCAPED = new Map(Object.entries(ESCAPES).map(([letter, character]) => [character, `\\${letter}`]));

/** Go's `strconv.Quote`. */
export function goQuote(text: string, { mark = '"', asciiOnly = false } = {}): string {
  const special = asciiOnly ? /[^ -~]|["'\\]/gu : /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]|["'\\]/gu;
  const escaped = text.replace(special, (character) => {
    if (character === '"' || character === "'") return character === mark ? `\\${mark}` : character;
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x80) return ESCAPED.get(character) ?? `\\x${hex(code, 2)}`;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return mark + escaped + mark;
}

export function hex(code: number | bigint, width: number): string {
  return code.toString(16).padStart(width, '0');
}
