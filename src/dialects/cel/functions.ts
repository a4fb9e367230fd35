import { groupBy } from '../../base/collections.ts';
import { conversions } from './conversions.ts';
import { operators } from './operators.ts';
import { strings } from './strings.ts';
import { times } from './times.ts';
import {
  CelError,
  DURATION,
  equals,
  FIRST_TIMESTAMP,
  noOverload,
  Optional,
  type Overloads,
  Quantity,
  TIMESTAMP,
  typeOf,
  type Value,
} from './values.ts';

const includes = (items: Value[], wanted: Value) => items.some((item) => equals(item, wanted));
const includesAll = (items: Value[], wanted: Value[]) => wanted.every((item) => includes(items, item));

function sizeOf(value: string | Uint8Array | Value[] | Map<Value, Value>): bigint {
  return BigInt(
    value instanceof Map ? value.size : typeof value === 'string' ? [...value].length : value.length,
  );
}

function isZero(value: Value): boolean {
  if (value instanceof Quantity) return value.value === (value.type === TIMESTAMP ? FIRST_TIMESTAMP : 0n);
  const hasSize = value instanceof Map || value instanceof Uint8Array || Array.isArray(value);
  return hasSize ? sizeOf(value) === 0n : !value;
}

function unwrap(optionals: Value[]): Value[] {
  return optionals.flatMap((item) => {
    if (!(item instanceof Optional)) throw noOverload('unwrap', [item]);
    return item.value === undefined ? [] : [item.value];
  });
}

const collections: Overloads = {
  ...Object.fromEntries(
    ['string', 'bytes', 'list', 'map'].flatMap((type) => [
      [`size(${type}): int`, sizeOf],
      [`.size(${type}): int`, sizeOf],
    ]),
  ),
  'in(dyn, list): bool': (wanted: Value, items: Value[]) => includes(items, wanted),
  'sets.contains(list, list): bool': includesAll,
  'sets.equivalent(list, list): bool': (a: Value[], b: Value[]) => includesAll(a, b) && includesAll(b, a),
  'sets.intersects(list, list): bool': (a: Value[], b: Value[]) => b.some((item) => includes(a, item)),
  '.first(list): optional_type': (items: Value[]) => new Optional(items[0]),
  '.last(list): optional_type': (items: Value[]) => new Optional(items.at(-1)),
  'optional.none(): optional_type': () => new Optional(),
  'optional.of(dyn): optional_type': (value: Value) => new Optional(value),
  'optional.ofNonZeroValue(dyn): optional_type': (value: Value) =>
    new Optional(isZero(value) ? undefined : value),
  'optional.unwrap(list): list': unwrap,
  '.unwrapOpt(list): list': unwrap,
  '.hasValue(optional_type): bool': ({ value }: Optional) => value !== undefined,
  '.value(optional_type): dyn': ({ value }: Optional) => {
    if (value === undefined)
      throw new CelError('the optional has no value', 'Use orValue(…), or test hasValue()');
    return value;
  },
};

/** The evaluator runs these itself, since they may skip an operand. */
const lazy = [
  '||(dyn, dyn): bool',
  '&&(dyn, dyn): bool',
  '?:(dyn, dyn, dyn): dyn',
  '.or(dyn, dyn): optional_type',
  '.orValue(dyn, dyn): dyn',
];

const longNames: Record<string, string> = { timestamp: TIMESTAMP, duration: DURATION };
const all = { ...operators, ...collections, ...conversions, ...strings, ...times };

const overloads = groupBy(
  [...Object.keys(all), ...lazy].map((signature) => {
    const [, name = '', parameters = '', result = ''] = /^(.+)\((.*)\): (\w+)$/.exec(signature) ?? [];
    const types = parameters
      .split(', ')
      .filter(Boolean)
      .map((type) => longNames[type] ?? type);
    return { name, types, result, run: all[signature] as ((...args: Value[]) => Value) | undefined };
  }),
  ({ name }) => name,
);

export function isFunction(name: string): boolean {
  return overloads.has(name);
}

/** The types that a call may give. Empty if there is no such function with this many arguments. */
export function resultTypes(name: string, count: number): string[] {
  return (overloads.get(name) ?? [])
    .filter(({ types }) => types.length === count)
    .map(({ result }) => result);
}

export function callFunction(name: string, args: Value[]): Value {
  const given = args.map(typeOf);
  const fits = (types: string[]) =>
    types.length === given.length && types.every((type, index) => type === 'dyn' || type === given[index]);
  const run = overloads.get(name)?.find(({ types }) => fits(types))?.run;
  if (!isFunction(name)) throw new CelError(`there is no function ${name.replace(/^\./, '')}`);
  if (!run) throw noOverload(name.replace(/^\./, ''), args);
  return run(...args);
}
