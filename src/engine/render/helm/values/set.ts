/** Helm's `--set`, which is how a `targetPath` is read. No error repeats the value. */
import { Failure } from '../../../../base/failure.ts';
import { isRecord, valueAt } from '../../../../base/json.ts';
import { setOwnProperty, type Values } from './merge.ts';

const MAX_INDEX = 65_536;
const MAX_DEPTH = 30;
/** An index pads its list with nulls, so a short text could exhaust memory. */
const MAX_PADDED_ENTRIES = 1_000_000;

/** What one text has added to the values. */
interface Assigned {
  scalars: unknown[];
  /** The number of keys and list entries, at most. */
  entries: number;
}

/** Changes `values` in place. As in Flux, quoted text is a string, and `literal` text is not parsed. */
export function setValueAtPath(values: Values, path: string, text: string, literal = false): Assigned {
  const quoted = /^["']/.test(text) && text.at(0) === text.at(-1);
  const value = literal ? text.replace(/[\\,[\]{}]/g, '\\$&') : quoted ? withoutQuotes(text) : text;
  return new AssignmentParser(`${path}=${value}`, literal || quoted ? (plain) => plain : typed).assignTo(
    values,
  );
}

function withoutQuotes(text: string): string {
  return /[^"'](?:.*[^"'])?/s.exec(text)?.[0] ?? '';
}

function invalid(problem: string): Failure {
  return new Failure('ValuesError', problem, {
    fix: 'Check targetPath, and set literal: true for a value that holds commas, braces or backslashes',
  });
}

function typed(text: string): unknown {
  if (/^null$/i.test(text)) return null;
  if (/^(?:true|false)$/iu.test(text)) return /^t/i.test(text);
  if (!/^(?:0|[1-9]\d{0,18}|[-+]0*\d{1,19})$/.test(text)) return text;
  const number = BigInt(text);
  return BigInt.asIntN(64, number) === number ? number : text;
}

/**
 * Helm assigns while it reads, and the end of the text stops it without an error wherever no key is half read. What it
 * has not yet put into a list by then is lost. The methods that assign return false once that has happened.
 */
class AssignmentParser {
  readonly #text: string;
  readonly #convert: (text: string) => unknown;
  /** Listing a map's keys for each of many assignments to it would take minutes. */
  readonly #withKeys = new Set<Values>();
  readonly #copies = new Set<unknown[]>();
  readonly #scalars: unknown[] = [];
  #steps = 0;
  #at = 0;
  #padded = 0;

  constructor(text: string, convert: (text: string) => unknown) {
    this.#text = text;
    this.#convert = convert;
  }

  assignTo(values: Values): Assigned {
    while (this.#intoMap(values, 0));
    return { scalars: this.#scalars, entries: this.#steps + this.#padded };
  }

  get #done(): boolean {
    return this.#at >= this.#text.length;
  }

  #intoMap(map: Values, depth: number): boolean {
    checkDepth(depth);
    const { text: key, stop } = this.#until('=[,.');
    if (stop === ',' || (!stop && key)) throw invalid('the text after a comma is not key=value');
    if (!stop) return false;
    const set = (value: unknown) => key && setOwnProperty(map, key, value);
    const existing = valueAt(map, key);
    if (stop === '=') {
      const hasValue = !this.#done;
      set(this.#value());
      return hasValue;
    }
    if (stop === '[') {
      const index = this.#index();
      if (index === undefined) return false;
      const list = this.#toHold(listToIndex(existing), index);
      set(list);
      return this.#intoList(list, index, depth + 1);
    }
    const inner = existing === undefined ? {} : existing;
    if (!isRecord(inner)) throw invalid('the path has a key into something that is not a map');
    const goesOn = this.#intoMap(inner, depth + 1);
    if (this.#withKeys.has(inner) || Object.keys(inner).length > 0) {
      this.#withKeys.add(inner);
      set(inner);
    } else if (goesOn) throw invalid('a key is empty');
    return goesOn;
  }

  #intoList(list: unknown[], index: number, depth: number): boolean {
    checkDepth(depth);
    const { text, stop } = this.#until('[.=');
    if (text) throw invalid('an index is followed by text');
    if (!stop) return false;
    if (stop === '=') return this.#put(list, index, this.#value());
    const existing = list[index];
    if (stop === '[') {
      const next = this.#index();
      if (next === undefined) return false;
      const inner = this.#toHold(listToIndex(existing ?? []), next);
      return this.#intoList(inner, next, depth + 1) && this.#put(list, index, inner);
    }
    const inner = isRecord(existing) ? existing : {};
    if (index < list.length) list[index] = inner;
    return this.#intoMap(inner, depth + 1) && this.#put(list, index, inner);
  }

  /** A list that grows is a new one in Go, so `spec.values`, which may share it, keeps the old one. */
  #toHold(list: unknown[], index: number): unknown[] {
    if (index < list.length || this.#copies.has(list)) return list;
    const copy = [...list];
    this.#copies.add(copy);
    return copy;
  }

  #put(list: unknown[], index: number, value: unknown): true {
    if (index > MAX_INDEX) throw badIndex();
    this.#padded += Math.max(index - list.length, 0);
    if (this.#padded > MAX_PADDED_ENTRIES)
      throw invalid(`its indexes skip more than ${MAX_PADDED_ENTRIES} list entries`);
    while (list.length < index) list.push(null);
    list[index] = value;
    return true;
  }

  #value(): unknown {
    if (this.#text[this.#at] !== '{') return this.#scalar(this.#until(',').text);
    this.#at += 1;
    const items: unknown[] = [];
    for (let stop: string | undefined; stop !== '}'; ) {
      const item = this.#until(',}');
      if (!item.stop) throw invalid('a list starts with { and does not end with }');
      items.push(this.#scalar(item.text));
      stop = item.stop;
    }
    if (this.#text[this.#at] === ',') this.#at += 1;
    return items;
  }

  #scalar(text: string): unknown {
    const value = this.#convert(text);
    this.#scalars.push(value);
    return value;
  }

  /** Undefined if the text ends first. */
  #index(): number | undefined {
    const { text, stop } = this.#until(']');
    if (!stop) return undefined;
    if (/^(?:\+?\d+|-0+)$/.test(text)) return Math.abs(Number(text));
    throw badIndex();
  }

  #until(stops: string): { text: string; stop?: string } {
    let text = '';
    this.#steps += 1;
    while (!this.#done) {
      const character = this.#text.charAt(this.#at++);
      if (stops.includes(character)) return { text, stop: character };
      text += character === '\\' ? this.#text.charAt(this.#at++) : character;
    }
    return { text };
  }
}

function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw invalid(`a path nests deeper than ${MAX_DEPTH} levels`);
}

function badIndex(): Failure {
  return invalid(`an index is not a number up to ${MAX_INDEX}`);
}

function listToIndex(value: unknown = []): unknown[] {
  if (Array.isArray(value)) return value;
  throw invalid('the path has an index into something that is not a list');
}
