/** Helm's `--set`, which is how a `targetPath` is read. No error repeats the value. */
import { Failure, unsupported } from '../../../../base/failure.ts';
import { isRecord, valueAt } from '../../../../base/json.ts';
import { setOwnProperty, type Values } from './merge.ts';

const MAX_INDEX = 65_536;
const MAX_DEPTH = 30;
/** An index pads its list with nulls, so a short text could exhaust memory. */
const MAX_PADDED_ENTRIES = 1_000_000;
/** From this value up, Helm prints a number from a values file in the form 1e+06. */
const MIN_EXPONENT_FORM = 1_000_000n;

type ValuePathSegment = string | number;

/** Changes `values` in place. As in Flux, quoted text is a string, and `literal` text is not parsed. */
export function setValueAtPath(values: Values, path: string, text: string, literal = false): void {
  const quoted = /^(["']).*\1$/s.test(text);
  const value = literal
    ? text.replace(/[\\,{]/g, '\\$&')
    : quoted
      ? text.replace(/^["']+|["']+$/g, '')
      : text;
  const reader = new AssignmentParser(`${path}=${value}`, literal || quoted ? (plain) => plain : typed);
  const filled = { entries: 0 };
  while (!reader.done) assign(values, reader.path(), reader.value(), filled);
}

function invalid(problem: string): Failure {
  return new Failure('ValuesError', problem, {
    fix: 'Check targetPath, and set literal: true for a value that holds commas, braces or backslashes',
  });
}

function typed(text: string): unknown {
  if (/^(?:true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  if (!/^(?:0|[1-9]\d{0,18}|[-+]\d{1,19})$/.test(text)) return text;
  const number = BigInt(text.replace('+', ''));
  if (number >= 2n ** 63n || number < -(2n ** 63n)) return text;
  if (number < MIN_EXPONENT_FORM && number > -MIN_EXPONENT_FORM) return Number(number);
  throw unsupported(
    'a whole number of seven or more digits at a targetPath',
    'Set literal: true to pass it as text; as a number, templates would print it like 1e+06',
  );
}

class AssignmentParser {
  readonly #text: string;
  readonly #convert: (text: string) => unknown;
  #at = 0;

  constructor(text: string, convert: (text: string) => unknown) {
    this.#text = text;
    this.#convert = convert;
  }

  get done(): boolean {
    return this.#at >= this.#text.length;
  }

  path(): ValuePathSegment[] {
    const steps: ValuePathSegment[] = [];
    const descend = (step: ValuePathSegment) => {
      if (steps.length > MAX_DEPTH) throw invalid(`a path nests deeper than ${MAX_DEPTH} levels`);
      steps.push(step);
    };
    for (let stop: string | undefined = '.'; stop !== '='; ) {
      const part: { text: string; stop?: string } = this.#until('=[,.');
      if (!part.text) throw invalid('a key is empty');
      descend(part.text);
      for (stop = part.stop; stop === '['; stop = this.#text[this.#at++]) descend(this.#index());
      if (stop !== '=' && stop !== '.') throw invalid('the text after a comma is not key=value');
    }
    return steps;
  }

  value(): unknown {
    if (this.#text[this.#at] !== '{') return this.#convert(this.#until(',').text);
    this.#at += 1;
    const items: unknown[] = [];
    for (let stop: string | undefined; stop !== '}'; ) {
      const item = this.#until(',}');
      if (!item.stop) throw invalid('a list starts with { and does not end with }');
      items.push(this.#convert(item.text));
      stop = item.stop;
    }
    if (this.#text[this.#at] === ',') this.#at += 1;
    return items;
  }

  #index(): number {
    const { text } = this.#until(']');
    if (/^\d+$/.test(text) && Number(text) <= MAX_INDEX) return Number(text);
    throw invalid(`an index is not a number up to ${MAX_INDEX}`);
  }

  #until(stops: string): { text: string; stop?: string } {
    let text = '';
    while (!this.done) {
      const character = this.#text.charAt(this.#at++);
      if (stops.includes(character)) return { text, stop: character };
      text += character === '\\' ? this.#text.charAt(this.#at++) : character;
    }
    return { text };
  }
}

function assign(
  container: unknown,
  [step, ...rest]: readonly ValuePathSegment[],
  value: unknown,
  filled: { entries: number },
): unknown {
  if (step === undefined) return value;
  if (typeof step === 'number') {
    const list = container ?? [];
    if (!Array.isArray(list)) throw invalid('the path has an index into something that is not a list');
    filled.entries += Math.max(step - list.length, 0);
    if (filled.entries > MAX_PADDED_ENTRIES)
      throw invalid(`its indexes skip more than ${MAX_PADDED_ENTRIES} list entries`);
    while (list.length <= step) list.push(null);
    list[step] = assign(list[step], rest, value, filled);
    return list;
  }
  const map = container ?? {};
  if (!isRecord(map)) throw invalid('the path has a key into something that is not a map');
  const inner = assign(valueAt(map, step), rest, value, filled);
  return setOwnProperty(map, step, inner);
}
