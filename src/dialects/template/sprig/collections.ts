import { chargeForValue, chargeSteps, withDepthLimit } from '../../budget.ts';
import { formatGoValue } from '../printf.ts';
import { any, bool, dict, type Functions, fixed, int, list, string, variadic } from '../signature.ts';
import {
  compareKeys,
  type Dict,
  deepEqual,
  isNil,
  isTrue,
  Struct,
  sortedEntries,
  stringList,
  templateError,
  typeName,
  type Value,
} from '../values.ts';
import { toInteger } from './numbers.ts';
import { toStrings } from './strings.ts';

const append = fixed([list, any], (items, item) => [...items, item]);
const makeList = variadic([], any, (items) => items);

export const lists: Functions = {
  list: makeList,
  tuple: makeList,
  append,
  push: append,
  prepend: fixed([list, any], (items, item) => [item, ...items]),
  concat: variadic([], list, (parts) => parts.flat()),
  first: fixed([list], (items) => items[0]),
  last: fixed([list], (items) => items.at(-1)),
  rest: fixed([list], (items) => items.slice(1)),
  initial: fixed([list], (items) => items.slice(0, -1)),
  reverse: fixed([list], (items) => items.toReversed()),
  compact: fixed([list], (items) => items.filter(isTrue)),
  uniq: fixed([list], unique),
  without: variadic([list], any, (unwanted, items) => items.filter((item) => !contains(unwanted, item))),
  has: fixed([any, any], (item, items) => !isNil(items) && contains(list(items), item)),
  slice: variadic([list], any, slice),
  chunk: fixed([int, list], chunk),
  sortAlpha: fixed([any], (items) => toStrings(items ?? formatGoValue(items)).sort(compareKeys)),
};

export const dicts: Functions = {
  dict: variadic([], any, (args) => {
    const pairs = chunk(2, args);
    return new Map(pairs.map(([key, item = '']) => [formatGoValue(key), item]));
  }),
  get: fixed([dict, string], (map, key) => (map.has(key) ? map.get(key) : '')),
  set: fixed([dict, string, any], (map, key, item) => map.set(key, item)),
  unset: fixed([dict, string], (map, key) => {
    map.delete(key);
    return map;
  }),
  hasKey: fixed([dict, string], (map, key) => map.has(key)),
  keys: variadic([], dict, (maps) =>
    stringList(maps.flatMap(sortedEntries).map(([key]) => formatGoValue(key))),
  ),
  values: fixed([dict], (map) => sortedEntries(map).map(([, item]) => item)),
  pluck: variadic([string], dict, (maps, key) =>
    maps.filter((map) => map.has(key)).map((map) => map.get(key)),
  ),
  pick: variadic([dict], string, (keys, map) => filterKeys(map, keys, true)),
  omit: variadic([dict], string, (keys, map) => filterKeys(map, keys, false)),
  dig: variadic([], any, dig),
  merge: variadic([dict], dict, (sources, target) => sources.reduce(merger(false), target)),
  mergeOverwrite: variadic([dict], dict, (sources, target) => sources.reduce(merger(true), target)),
  deepCopy: fixed([any], (value) => {
    if (isNil(value)) throw templateError('there is no value to copy');
    return deepCopy(value);
  }),
};

export const logic: Functions = {
  default: variadic([any], any, ([given], fallback) => (isTrue(given) ? given : fallback)),
  empty: fixed([any], (value) => !isTrue(value)),
  coalesce: variadic([], any, (values) => values.find(isTrue)),
  all: variadic([], any, (values) => values.every(isTrue)),
  any: variadic([], any, (values) => values.some(isTrue)),
  ternary: fixed([any, any, bool], (yes, no, condition) => (condition ? yes : no)),
  fail: fixed([string], (message) => {
    throw templateError(message);
  }),
  deepEqual: fixed([any, any], deepEqual),
  typeOf: fixed([any], typeName),
  typeIs: fixed([string, any], (type, value) => type === typeName(value)),
  typeIsLike: fixed([string, any], (type, value) => [type, `*${type}`].includes(typeName(value))),
  kindOf: fixed([any], kindOf),
  kindIs: fixed([string, any], (kind, value) => kind === kindOf(value)),
};

function contains(items: Value[], wanted: Value): boolean {
  return items.some((item) => deepEqual(item, wanted));
}

function unique(items: Value[]): Value[] {
  const composites: Value[] = [];
  return [...new Set(items)].filter((item) => {
    if (typeof item !== 'object') return true;
    return !contains(composites, item) && composites.push(item) > 0;
  });
}

function slice(bounds: Value[], items: Value[]): Value {
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.map((bound) => Number(toInteger(bound)));
  if (start < 0 || start > end || end > items.length)
    throw templateError(`bounds ${start} and ${end} are out of range`);
  return items.slice(start, end);
}

function chunk(size: number, items: Value[]): Value[][] {
  if (size < 1) throw templateError('the size must be at least 1');
  const length = Math.ceil(items.length / size);
  chargeSteps(length);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}

function filterKeys(map: Dict, keys: string[], keepsNamed: boolean): Dict {
  const named = new Set<Value>(keys);
  return new Map([...map].filter(([key]) => named.has(key) === keepsNamed));
}

function dig(args: Value[]): Value {
  if (args.length < 3) throw templateError('expected keys, a default and a map');
  let current = args.at(-1);
  for (const key of args.slice(0, -2).map(string)) {
    if (!dict(current).has(key)) return args.at(-2);
    current = dict(current).get(key);
  }
  return current;
}

function merger(overwrites: boolean): (target: Dict, source: Dict) => Dict {
  const merge = (target: Dict, source: Dict): Dict => {
    chargeForValue(source);
    for (const [key, item] of source) {
      const present = target.get(key);
      if (present instanceof Map && item instanceof Map) withDepthLimit(() => merge(present, item));
      else if (overwrites || (!isTrue(present) && !isNil(item))) target.set(key, item);
    }
    return target;
  };
  return merge;
}

function deepCopy(value: Value): Value {
  return withDepthLimit(() => {
    if (Array.isArray(value)) return value.map(deepCopy);
    return value instanceof Map ? new Map([...value].map(([key, item]) => [key, deepCopy(item)])) : value;
  });
}

function kindOf(value: Value): string {
  if (isNil(value)) return 'invalid';
  if (Array.isArray(value)) return 'slice';
  if (value instanceof Map) return 'map';
  return value instanceof Struct ? 'struct' : typeName(value);
}
