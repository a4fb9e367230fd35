import { chargeForValue, chargeSteps } from '../../budget.ts';
import { readFloat, readInteger } from '../literals.ts';
import { formatGoValue } from '../printf.ts';
import { any, type Functions, fixed, int, string, variadic } from '../signature.ts';
import { compareKeys, templateError, type Value, withGoType } from '../values.ts';

/** Sprig converts any value to a number, using 0 for what it can't parse. */
export function toInteger(value: Value): bigint {
  if (typeof value === 'string') return readInteger(value.replace(/\.0+$/, '')) ?? 0n;
  if (typeof value === 'number') {
    if (Math.abs(value) < 2 ** 63) return BigInt(Math.trunc(value));
    throw templateError(`${formatGoValue(value)} does not fit in an int`);
  }
  return typeof value === 'bigint' || typeof value === 'boolean' ? BigInt(value) : 0n;
}

function toFloat(value: Value): number {
  if (typeof value === 'string') return readFloat(value) ?? 0;
  return typeof value === 'object' || value === undefined ? 0 : Number(value);
}

const int64 = (value: bigint) => BigInt.asIntN(64, value);
const extreme = (end: 0 | -1) =>
  variadic([toInteger], toInteger, (others, first) => [first, ...others].sort(compareKeys).at(end));

/** `digits` times ten to the `power`. Sprig's float arithmetic is decimal, so 0.1 and 0.2 make 0.3. */
interface SprigDecimal {
  digits: bigint;
  power: number;
}

type DecimalOperation = (a: SprigDecimal, b: SprigDecimal) => SprigDecimal;

const QUOTIENT_PLACES = 16;

const add: DecimalOperation = (a, b) => {
  const power = Math.min(a.power, b.power);
  return { digits: digitsAt(a, power) + digitsAt(b, power), power };
};
const subtract: DecimalOperation = (a, b) => add(a, { ...b, digits: -b.digits });
const multiply: DecimalOperation = (a, b) => ({ digits: a.digits * b.digits, power: a.power + b.power });
const divide: DecimalOperation = (a, b) => {
  const power = Math.min(a.power, b.power);
  const tenths = digitsAt(a, power - QUOTIENT_PLACES - 1) / divisor(digitsAt(b, power));
  return { digits: (tenths + (tenths < 0n ? -5n : 5n)) / 10n, power: -QUOTIENT_PLACES };
};

export const numbers: Functions = {
  int: fixed([any], toInteger),
  int64: fixed([any], toInteger),
  float64: fixed([any], toFloat),
  atoi: fixed([string], (text) =>
    /^[-+]?\d+$/.test(text) ? toInteger(text.replace(/^([-+]?)0+(?=\d)/, '$1')) : 0n,
  ),
  toDecimal: fixed([any], (value) => readInteger(formatGoValue(value).replace(/^[-+]?/, '$&0o')) ?? 0n),
  add: variadic([], toInteger, (terms) => int64(terms.reduce((a, b) => a + b, 0n))),
  add1: fixed([toInteger], (value) => int64(value + 1n)),
  sub: fixed([toInteger, toInteger], (a, b) => int64(a - b)),
  mul: variadic([toInteger], toInteger, (factors, first) => factors.reduce((a, b) => int64(a * b), first)),
  div: fixed([toInteger, toInteger], (a, b) => int64(a / divisor(b))),
  mod: fixed([toInteger, toInteger], (a, b) => a % divisor(b)),
  max: extreme(-1),
  biggest: extreme(-1),
  min: extreme(0),
  addf: variadic([], toFloat, (terms) => calculate(add, 0, terms)),
  add1f: fixed([toFloat], (value) => calculate(add, value, [1])),
  subf: variadic([toFloat], toFloat, (terms, first) => calculate(subtract, first, terms)),
  mulf: variadic([toFloat], toFloat, (factors, first) => calculate(multiply, first, factors)),
  divf: variadic([toFloat], toFloat, (divisors, first) => calculate(divide, first, divisors)),
  maxf: variadic([toFloat], toFloat, (others, first) => Math.max(first, ...others)),
  minf: variadic([toFloat], toFloat, (others, first) => Math.min(first, ...others)),
  floor: fixed([toFloat], (value) => Math.floor(value)),
  ceil: fixed([toFloat], (value) => Math.ceil(value)),
  round: variadic([toFloat, int], toFloat, ([threshold = 0.5], value, places) => {
    const shifted = value * 10 ** places;
    return (shifted % 1 >= threshold ? Math.ceil(shifted) : Math.floor(shifted)) / 10 ** places;
  }),
  until: fixed([int], (stop) => steps(0, stop, stop < 0 ? -1 : 1)),
  untilStep: fixed([int, int, int], steps),
  seq: variadic([], int, sequence),
};

function divisor(value: bigint): bigint {
  if (value === 0n) throw templateError('division by zero');
  return value;
}

function digitsAt(value: SprigDecimal, power: number): bigint {
  chargeSteps(value.power - power);
  return value.digits * 10n ** BigInt(value.power - power);
}

function calculate(operation: DecimalOperation, first: number, others: number[]): number {
  const result = others.map(toDecimal).reduce((a, b) => {
    chargeForValue(a.digits.toString(16));
    return operation(a, b);
  }, toDecimal(first));
  return Number(`${result.digits}e${result.power}`);
}

function toDecimal(value: number): SprigDecimal {
  if (!Number.isFinite(value)) throw templateError(`${formatGoValue(value)} is not a finite number`);
  const [mantissa = '', exponent] = value.toExponential().split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), power: Number(exponent) - fraction.length };
}

function steps(start: number, stop: number, step: number): bigint[] {
  const length = step === 0 ? 0 : Math.max(Math.ceil((stop - start) / step), 0);
  chargeSteps(length);
  return withGoType(
    '[]int',
    Array.from({ length }, (_, index) => BigInt(start) + BigInt(index) * BigInt(step)),
  );
}

function sequence(bounds: number[]): string {
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return '';
  const [start = 1, step] = bounds.slice(0, -1);
  const direction = end < start ? -1 : 1;
  return steps(start, end + direction, step ?? direction).join(' ');
}
