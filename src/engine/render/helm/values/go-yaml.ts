/** YAML exactly as go-yaml 2 writes it with sorted keys, because Flux's digest of values is of that text. */
import { isRecord, stringifyJson } from '../../../../base/json.ts';
import { formatGoFloat } from '../../../../dialects/numbers.ts';
import { readsAsText } from '../../../../dialects/yaml-schema.ts';
import { compareBytes } from '../go-json.ts';

const WIDTH = 80;
const MAX_SIMPLE_KEY_BYTES = 128;
const UNPRINTABLE = /[^\n\x20-\x7e\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const INDICATOR = /^(?:---|\.\.\.|[#,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #/;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
/** The last two are line breaks in YAML 1.1. Its others can't be printed. */
const BREAK = /[\n\u2028\u2029]/;
const ESCAPES = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029'].map((raw, index) => [raw, '0abtnvfre"\\N_LP'[index]]),
);

type KeyOrder = (a: string, b: string) => number;

export function goYaml(values: Record<string, unknown>, compareKeys: KeyOrder = compareBytes): string {
  return block(values, 0, compareKeys);
}

/** A map or list that isn't empty. Its first line has no indentation, since it may follow a dash. */
function block(collection: object, indent: number, order: KeyOrder): string {
  const lines = Array.isArray(collection)
    ? collection.map((item) => `- ${afterIndicator(item, indent, order)}`)
    : Object.entries(collection)
        .sort(([a], [b]) => order(a, b))
        .map(([key, value]) => entry(key, value, indent, order));
  return lines.join(' '.repeat(indent));
}

function entry(key: string, value: unknown, indent: number, order: KeyOrder): string {
  const margin = ' '.repeat(indent);
  if (Buffer.byteLength(key) > MAX_SIMPLE_KEY_BYTES || BREAK.test(key) || /[\r\x85]/.test(key))
    return `? ${afterIndicator(key, indent, order)}${margin}: ${afterIndicator(value, indent, order)}`;
  const name = flowText(key, 0, Number.NEGATIVE_INFINITY);
  if (!isBlock(value)) return `${name}: ${scalar(value, indent + 2, indent + [...name].length + 2)}`;
  return Array.isArray(value)
    ? `${name}:\n${margin}${block(value, indent, order)}`
    : `${name}:\n${margin}  ${block(value, indent + 2, order)}`;
}

function afterIndicator(value: unknown, indent: number, order: KeyOrder): string {
  return isBlock(value) ? block(value, indent + 2, order) : scalar(value, indent + 2, indent + 2);
}

function isBlock(value: unknown): value is object {
  return (Array.isArray(value) || isRecord(value)) && Object.keys(value).length > 0;
}

function scalar(value: unknown, indent: number, column: number): string {
  if (typeof value === 'number') return `${numberText(value)}\n`;
  if (typeof value !== 'string') return `${stringifyJson(value)}\n`;
  const fitsBlock =
    value.includes('\n') && !UNPRINTABLE.test(value) && !/ (?:[\n\u2028\u2029]|$)/.test(value);
  return fitsBlock ? literal(value, indent) : `${flowText(value, indent, column)}\n`;
}

function numberText(value: number): string {
  if (Number.isInteger(value) && value >= -(2 ** 63) && value < 2 ** 64) return BigInt(value).toString();
  return formatGoFloat(value);
}

function literal(text: string, indent: number): string {
  const endsLine = BREAK.test(text.slice(-1));
  const chomping = endsLine ? (BREAK.test(text.at(-2) ?? '\n') ? '+' : '') : '-';
  const body = text.replace(/[^\n\u2028\u2029]+/g, `${' '.repeat(indent)}$&`);
  return `|${/^[ \n\u2028\u2029]/.test(text) ? '2' : ''}${chomping}\n${body}${endsLine ? '' : '\n'}`;
}

function flowText(text: string, indent: number, column: number): string {
  // Where go-yaml looks for a byte order mark, it looks at the first character instead of the current one.
  if (text.startsWith('\ufeff')) return `"${[...text].map(escaped).join('')}"`;
  if (needsDoubleQuotes(text)) {
    const characters = [...text].map((one) =>
      /["\\]/.test(one) || BREAK.test(one) || UNPRINTABLE.test(one) ? escaped(one) : one,
    );
    return `"${fold(characters, indent, column + 1, true)}"`;
  }
  if (!INDICATOR.test(text) && !BREAK.test(text) && !/^ | $/.test(text))
    return fold([...text], indent, column, false);
  const characters = [...text].map((one) => one.replace("'", "''"));
  return `'${fold(characters, indent, column + 1, false)}'`;
}

function needsDoubleQuotes(text: string): boolean {
  return (
    /\n| [\u2028\u2029]|[\u2028\u2029] /.test(text) ||
    UNPRINTABLE.test(text) ||
    BASE_60.test(text) ||
    !readsAsText(text)
  );
}

function escaped(character: string): string {
  if (ESCAPES.has(character)) return `\\${ESCAPES.get(character)}`;
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

/** Breaks the line at the first space past the width. Only double quotes can break before a second space. */
function fold(characters: readonly string[], indent: number, start: number, doubleQuoted: boolean): string {
  let column = start;
  return characters
    .map((character, index) => {
      const [before = ' ', after] = [characters[index - 1], characters[index + 1]];
      if (BREAK.test(character)) {
        column = indent;
        return after === undefined || BREAK.test(after) ? character : character + ' '.repeat(indent);
      }
      const breaks = character === ' ' && column > WIDTH && before !== ' ' && after !== undefined;
      if (!breaks || (after === ' ' && !doubleQuoted)) {
        column += character.length;
        return character;
      }
      const margin = ' '.repeat(indent) + (after === ' ' ? '\\' : '');
      column = margin.length;
      return `\n${margin}`;
    })
    .join('');
}
