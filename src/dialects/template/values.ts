import { Failure } from '../../base/failure.ts';
import { chargeForValue, chargeSteps, withDepthLimit } from '../budget.ts';

/** A Go value: bigint is int, number is float64, null is nil, and undefined is a template's "no value". */
export type Value = undefined | null | boolean | string | bigint | number | Value[] | Dict | Struct;
export type Dict = Map<Value, Value>;

/** What callers pass in. A whole number becomes an int, and a plain object a map with string keys. */
export type TemplateData =
  | Value
  | readonly TemplateData[]
  | ReadonlyMap<TemplateData, TemplateData>
  | { readonly [key: string]: TemplateData };

export interface StructOptions {
  /** What the Go type's `String()` returns. */
  text?: string;
  /** Methods that take no arguments. */
  methods?: Record<string, () => TemplateData>;
  /** Methods that take arguments. */
  functions?: Record<string, { call(args: Value[]): Value }>;
  /** The fields that are embedded structs, whose own fields can be named directly. */
  embedded?: readonly string[];
  /** The error for a name that is no member, where there is a better one than Go's. */
  missing?: Record<string, Failure>;
}

/** A Go struct: fields keep their order, an unknown field is an error, and it can be the key of a Map. */
export class Struct {
  readonly type: string;
  readonly fields: ReadonlyMap<string, Value>;
  readonly text: string | undefined;
  readonly functions: ReadonlyMap<string, { call(args: Value[]): Value }>;
  readonly #members = new Map<string, () => Value>();
  readonly #missing: StructOptions['missing'];

  constructor(type: string, fields: Record<string, TemplateData>, options: StructOptions = {}) {
    const { text, methods = {}, functions = {}, embedded = [] } = options;
    this.type = type;
    this.fields = new Map(Object.entries(fields).map(([name, data]) => [name, toValue(data)]));
    this.text = text;
    this.functions = new Map(Object.entries(functions));
    this.#missing = options.missing;
    for (const inner of embedded.map((name) => this.fields.get(name)))
      for (const [name, member] of inner instanceof Struct ? inner.#members : [])
        this.#members.set(name, member);
    for (const [name, value] of this.fields) this.#members.set(name, () => value);
    for (const [name, method] of Object.entries(methods)) this.#members.set(name, once(method));
    if (text !== undefined) this.#members.set('String', () => text);
  }

  member(name: string): Value {
    const member = this.#members.get(name);
    if (member) return member();
    if (this.#missing && Object.hasOwn(this.#missing, name)) throw this.#missing[name];
    const known = [...this.#members.keys(), ...this.functions.keys()].map((key) => `.${key}`).join(', ');
    throw templateError(`can't evaluate field ${name} in type ${this.type}`, `Use one of ${known}`);
  }
}

/** Memoized, since a method may process all the data, and a loop may call it any number of times. */
function once(method: () => TemplateData): () => Value {
  let result: Value;
  return () => {
    result ??= toValue(method());
    return result;
  };
}

/** Go's `map[string]string`, for which `index` gives an empty string when the key is missing. */
export class TemplateStringMap extends Map<Value, Value> {
  constructor(entries: Record<string, string> = {}) {
    super(Object.entries(entries));
  }
}

const goTypes = new WeakMap<object, string>();

/** Names the Go type of a list or map, for `typeOf`, `%T` and `%#v`. By default it holds `interface {}`. */
export function withGoType<T extends object>(type: string, collection: T): T {
  goTypes.set(collection, type);
  return collection;
}

export const stringList = (items: string[]) => withGoType('[]string', items);

export function toValue(data: TemplateData): Value {
  if (typeof data === 'number') return Number.isSafeInteger(data) ? BigInt(data) : data;
  if (typeof data !== 'object' || data === null) return data;
  if (data instanceof Struct || data instanceof TemplateStringMap) return data;
  const type = goTypes.get(data);
  const collection = Array.isArray(data) ? data.map(toValue) : toDict(data);
  return type ? withGoType(type, collection) : collection;
}

function toDict(data: object): Dict {
  const entries: Array<[TemplateData, TemplateData]> = data instanceof Map ? [...data] : Object.entries(data);
  return new Map(entries.map(([key, item]) => [toValue(key), toValue(item)]));
}

export function templateError(problem: string, fix = 'Correct the template; see docs/templates.md'): Failure {
  return new Failure('InvalidTemplate', problem, { fix, terminal: true });
}

export function isNil(value: Value): value is null | undefined {
  return value === null || value === undefined;
}

export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  return Number.isNaN(value) || Boolean(value);
}

export function typeName(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (value instanceof Struct) return value.type;
  if (value instanceof TemplateStringMap) return 'map[string]string';
  if (value instanceof Map) return goTypes.get(value) ?? 'map[string]interface {}';
  if (Array.isArray(value)) return goTypes.get(value) ?? '[]interface {}';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'bigint' ? 'int' : 'float64';
}

/** Go's order for keys: numbers by size, strings by their bytes, structs field by field. */
export function compareKeys(a: Value, b: Value): number {
  chargeSteps(0.25);
  if (a instanceof Struct && b instanceof Struct) {
    for (const [name, field] of a.fields) {
      const order = compareKeys(field, b.fields.get(name));
      if (order !== 0) return order;
    }
    return 0;
  }
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (isNil(a) || isNil(b)) return 0;
  return Number(a > b) - Number(a < b);
}

function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  chargeForValue(a.slice(0, at));
  return Math.sign((a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1));
}

export function sortedEntries(map: Dict): Array<[Value, Value]> {
  chargeForValue(map);
  return [...map].sort(([a], [b]) => compareKeys(a, b));
}

/** Struct keys are equal when their fields are. */
export function lookUp(map: Dict, key: Value): Value {
  if (map.has(key) || !(key instanceof Struct)) return map.get(key);
  return [...map].find(([candidate]) => deepEqual(candidate, key))?.[1];
}

export function deepEqual(a: Value, b: Value): boolean {
  return withDepthLimit(() => {
    chargeForValue(a);
    if (Array.isArray(a) && Array.isArray(b))
      return a.length === b.length && a.every((item, index) => deepEqual(item, b[index]));
    if (a instanceof Map && b instanceof Map)
      return a.size === b.size && [...a].every(([key, item]) => sameEntry(item, lookUp(b, key)));
    if (a instanceof Struct && b instanceof Struct)
      return a.type === b.type && deepEqual([...a.fields.values()], [...b.fields.values()]);
    return (a ?? null) === (b ?? null);
  });
}

function sameEntry(item: Value, other: Value): boolean {
  return other !== undefined && deepEqual(item, other);
}
