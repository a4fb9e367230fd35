import { hex } from './literals.ts';
import { formatGoValue, sprint, sprintf } from './printf.ts';
import { any, type Functions, fixed, int, string, variadic } from './signature.ts';
import {
  compareKeys,
  deepEqual,
  isNil,
  isTrue,
  lookUp,
  TemplateStringMap,
  templateError,
  typeName,
  type Value,
} from './values.ts';

const HTML_ESCAPES: Record<string, string> = {
  '\0': '\uFFFD',
  '"': '&#34;',
  "'": '&#39;',
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
};

const lastArgument = variadic([any], any, (others, first) => (others.length > 0 ? others.at(-1) : first));

/** The functions of text/template itself. Sprig replaces `slice`. */
export const builtins: Functions = {
  and: { ...lastArgument, shortCircuitsOn: (argument) => !isTrue(argument) },
  or: { ...lastArgument, shortCircuitsOn: isTrue },
  not: fixed([any], (value) => !isTrue(value)),
  len: fixed([any], (value) => BigInt(lengthOf(value))),
  index: variadic([any], any, (keys, collection) => keys.reduce<Value>(itemOf, collection)),
  eq: variadic([any, any], any, (others, a, b) => [b, ...others].some((other) => equal(a, other))),
  ne: fixed([any, any], (a, b) => !equal(a, b)),
  lt: fixed([any, any], (a, b) => order(a, b) < 0),
  le: fixed([any, any], (a, b) => order(a, b) <= 0),
  gt: fixed([any, any], (a, b) => order(a, b) > 0),
  ge: fixed([any, any], (a, b) => order(a, b) >= 0),
  print: variadic([], any, sprint),
  println: variadic([], any, (args) => `${args.map(formatGoValue).join(' ')}\n`),
  printf: variadic([string], any, (args, format) => sprintf(format, args)),
  html: escaper(/["'&<>\0]/g, (character) => HTML_ESCAPES[character] ?? character),
  js: escaper(/[\\'"<>&=]|[^\p{L}\p{M}\p{N}\p{P}\p{S} \x7f]/gu, (character) =>
    `\\'"`.includes(character)
      ? `\\${character}`
      : `\\u${hex(character.codePointAt(0) ?? 0, 4).toUpperCase()}`,
  ),
  urlquery: escaper(/[^\w.~-]/gu, (character) =>
    character === ' ' ? '+' : Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  ),
};

function escaper(special: RegExp, escaped: (character: string) => string) {
  return variadic([], any, (args) =>
    sprint(args.map((arg) => arg ?? '<no value>')).replace(special, escaped),
  );
}

function lengthOf(value: Value): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (Array.isArray(value)) return value.length;
  if (value instanceof Map) return value.size;
  throw templateError(`type ${typeName(value)} has no length`);
}

function itemOf(collection: Value, key: Value): Value {
  if (collection instanceof Map)
    return lookUp(collection, key) ?? (collection instanceof TemplateStringMap ? '' : null);
  if (typeof collection !== 'string' && !Array.isArray(collection))
    throw templateError(`can't index item of type ${typeName(collection)}`);
  const index = int(key);
  if (index < 0 || index >= lengthOf(collection)) throw templateError(`index out of range: ${index}`);
  return typeof collection === 'string'
    ? BigInt(Buffer.from(collection).readUInt8(index))
    : collection[index];
}

function equal(a: Value, b: Value): boolean {
  if (isNil(a) || isNil(b)) return a === b;
  if (typeof a !== typeof b) throw incomparable(a, b);
  if ([a, b].some((value) => Array.isArray(value) || value instanceof Map)) throw incomparable(a, b);
  return deepEqual(a, b);
}

function order(a: Value, b: Value): number {
  if (typeof a !== typeof b || !['string', 'bigint', 'number'].includes(typeof a)) throw incomparable(a, b);
  return compareKeys(a, b);
}

function incomparable(a: Value, b: Value): Error {
  return templateError(`can't compare ${typeName(a)} with ${typeName(b)}`);
}
