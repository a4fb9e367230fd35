/** YAML exactly as go-yaml 2 writes it with sorted keys, because Flux's digest of values is of that text. */
import { isRecord } from '../../../../base/json.ts';
import { parseYaml } from '../../../../dialects/yaml.ts';
import { compareBytes } from '../go-json.ts';

const WIDTH = 80;
const MAX_SIMPLE_KEY_BYTES = 128;
const UNPRINTABLE = /[^\n\x20-\x7e\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const INDICATOR = /^(?:---|\.\.\.|[#,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #/;
const NULL = /^(?:|~|null|Null|NULL)$/;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const TIME =
  /^\d{4}-(?:0?[1-9]|1[0-2])-(?:0?[1-9]|[12]\d|3[01])(?:[Tt]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:\.\d+)?)?$/;
const ESCAPES = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029'].map((raw, index) => [raw, '0abtnvfre"\\NLP'[index]]),
);

export function goYaml(values: Record<string, unknown>): string {
  return block(values, 0);
}

/** A map or list that isn't empty. Its first line has no indentation, since it may follow a dash. */
function block(collection: object, indent: number): string {
  const lines = Array.isArray(collection)
    ? collection.map((item) => `- ${afterIndicator(item, indent)}`)
    : Object.entries(collection)
        .sort(([a], [b]) => compareBytes(a, b))
        .map(([key, value]) => entry(key, value, indent));
  return lines.join(' '.repeat(indent));
}

function entry(key: string, value: unknown, indent: number): string {
  const margin = ' '.repeat(indent);
  if (Buffer.byteLength(key) > MAX_SIMPLE_KEY_BYTES || key.includes('\n'))
    return `? ${afterIndicator(key, indent)}${margin}: ${afterIndicator(value, indent)}`;
  const name = flowText(key, 0, Number.NEGATIVE_INFINITY);
  if (!isBlock(value)) return `${name}: ${scalar(value, indent + 2, indent + [...name].length + 2)}`;
  return Array.isArray(value)
    ? `${name}:\n${margin}${block(value, indent)}`
    : `${name}:\n${margin}  ${block(value, indent + 2)}`;
}

function afterIndicator(value: unknown, indent: number): string {
  return isBlock(value) ? block(value, indent + 2) : scalar(value, indent + 2, indent + 2);
}

function isBlock(value: unknown): value is object {
  return (Array.isArray(value) || isRecord(value)) && Object.keys(value).length > 0;
}

function scalar(value: unknown, indent: number, column: number): string {
  if (typeof value === 'number') return `${numberText(value)}\n`;
  if (typeof value !== 'string') return `${JSON.stringify(value)}\n`;
  const fitsBlock = value.includes('\n') && !UNPRINTABLE.test(value) && !/ (?:\n|$)/.test(value);
  return fitsBlock ? literal(value, indent) : `${flowText(value, indent, column)}\n`;
}

function numberText(value: number): string {
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 63) return BigInt(value).toString();
  const magnitude = Math.abs(value);
  if (magnitude >= 1e-4 && magnitude < 1e6) return String(value);
  return value.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

function literal(text: string, indent: number): string {
  const chomping = /(?:^|\n)\n$/.test(text) ? '+' : text.endsWith('\n') ? '' : '-';
  const lines = text.replace(/\n$/, '').split('\n');
  const body = lines.map((line) => (line ? `${' '.repeat(indent)}${line}\n` : '\n')).join('');
  return `|${/^[ \n]/.test(text) ? '2' : ''}${chomping}\n${body}`;
}

function flowText(text: string, indent: number, column: number): string {
  if (text.includes('\n') || UNPRINTABLE.test(text) || readsAsOtherType(text))
    return `"${fold([...text].map(escaped), indent, column + 1, true)}"`;
  if (!INDICATOR.test(text) && !/^ | $/.test(text)) return fold([...text], indent, column, false);
  const characters = [...text].map((one) => one.replace("'", "''"));
  return `'${fold(characters, indent, column + 1, false)}'`;
}

function readsAsOtherType(text: string): boolean {
  if (NULL.test(text) || BASE_60.test(text) || TIME.test(text)) return true;
  return (
    /^(?!---|\.\.\.)[-+.\w]+$/.test(text) && ['number', 'bigint', 'boolean'].includes(typeof parseYaml(text))
  );
}

function escaped(character: string): string {
  if (ESCAPES.has(character)) return `\\${ESCAPES.get(character)}`;
  if (!UNPRINTABLE.test(character)) return character;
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
