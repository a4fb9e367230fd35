import { isRecord } from '../../base/json.ts';
import { truncateMiddle } from '../../base/text.ts';
import { chargeForValue, chargeSteps, withDepthLimit } from '../budget.ts';

export const TIMESTAMP = 'google.protobuf.Timestamp';
export const DURATION = 'google.protobuf.Duration';

/** A `uint`, or a timestamp or a duration in nanoseconds. An `int` is a plain bigint. */
export class Quantity {
  readonly type: 'uint' | typeof TIMESTAMP | typeof DURATION;
  readonly value: bigint;
  /** The offset that a timestamp was written with, which `string` writes again. */
  readonly zone: string | undefined;

  constructor(type: Quantity['type'], value: bigint, zone?: string) {
    this.zone = type === TIMESTAMP ? zone : undefined;
    this.type = type;
    this.value = inRange(type, value);
  }
}

export class Optional {
  /** Undefined for `optional.none()`. */
  readonly value: Value | undefined;

  constructor(value?: Value) {
    this.value = value;
  }
}

/** What `type(x)` gives. */
export class TypeValue {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

type Scalar = null | boolean | bigint | number | string | Uint8Array | Quantity | TypeValue;
export type Value = Scalar | Optional | Value[] | Map<Value, Value>;

/**
 * By signatures such as `.split(string, int): list`. A leading dot makes it a method of its first parameter,
 * and `dyn` takes any type.
 */
export type Overloads = Record<string, (...args: never[]) => Value>;

/** An error that `||`, `&&`, `all` and `exists` pass over when the other operands decide the result. */
export class CelError extends Error {
  readonly fix: string | undefined;

  constructor(message: string, fix?: string) {
    super(message);
    this.fix = fix;
  }
}

/** The start of the year 1, which is Go's zero time. */
export const FIRST_TIMESTAMP = -62_135_596_800n * 10n ** 9n;

const ranges = {
  int: [-(2n ** 63n), 2n ** 63n - 1n],
  uint: [0n, 2n ** 64n - 1n],
  [DURATION]: [-(2n ** 63n), 2n ** 63n - 1n],
  [TIMESTAMP]: [FIRST_TIMESTAMP, 253_402_300_800n * 10n ** 9n - 1n],
} as const;

export function inRange(type: keyof typeof ranges, value: bigint): bigint {
  const [min, max] = ranges[type];
  if (value < min || value > max) throw new CelError(`the ${type} is out of range`);
  return value;
}

const scalarTypes: Record<string, string> = {
  boolean: 'bool',
  bigint: 'int',
  number: 'double',
  string: 'string',
};

export function typeOf(value: Value): string {
  if (value === null) return 'null_type';
  if (value instanceof Quantity) return value.type;
  if (value instanceof Optional) return 'optional_type';
  if (value instanceof TypeValue) return 'type';
  if (value instanceof Uint8Array) return 'bytes';
  if (value instanceof Map) return 'map';
  return scalarTypes[typeof value] ?? 'list';
}

export function noOverload(name: string, operands: readonly Value[]): CelError {
  const types = operands.map(typeOf);
  const mixesNumbers = types.includes('int') && types.includes('double');
  return new CelError(
    `${name} doesn't take (${types.join(', ')})`,
    mixesNumbers ? 'Convert one of the numbers with int() or double(), or write 1.0 for 1' : undefined,
  );
}

export function quoted(value: Value): string {
  return typeof value === 'object' ? `a ${typeOf(value)}` : truncateMiddle(String(value), 80);
}

/** The value of an `int`, a `uint` or a `double`. JavaScript compares bigints with numbers exactly. */
export function numberIn(value: Value): bigint | number | undefined {
  if (value instanceof Quantity) return value.type === 'uint' ? value.value : undefined;
  return typeof value === 'bigint' || typeof value === 'number' ? value : undefined;
}

/** Whole numbers of all types are the same key, and the same index. */
export function asKey(value: Value): Value {
  const number = numberIn(value);
  return typeof number === 'bigint' || Number.isInteger(number) ? BigInt(number ?? 0) : value;
}

export function equals(a: Value | undefined, b: Value | undefined): boolean {
  chargeSteps(1);
  if (a === undefined || b === undefined) return a === b;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && withDepthLimit(() => a.every((item, index) => equals(item, b[index])));
  if (a instanceof Map && b instanceof Map)
    return a.size === b.size && withDepthLimit(() => [...a].every(([key, item]) => equals(item, b.get(key))));
  if (a instanceof Optional && b instanceof Optional) return withDepthLimit(() => equals(a.value, b.value));
  if (a instanceof TypeValue && b instanceof TypeValue) return a.name === b.name;
  return a === null ? b === null : compare(a, b) === 0;
}

/** Negative, zero or positive; NaN if either is NaN. Undefined if the two have no order. */
export function compare(a: Value, b: Value): number | undefined {
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x <= y ? 0 : Number.NaN;
  if (typeOf(a) !== typeOf(b)) return undefined;
  chargeForValue(a);
  chargeForValue(b);
  if (typeof a === 'string' && typeof b === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if (a instanceof Quantity && b instanceof Quantity) return Number(a.value - b.value);
  return typeof a === 'boolean' ? Number(a) - Number(b) : undefined;
}

/** `numbers` is the type of whole numbers. A Map is taken to hold CEL's values already. */
export function fromJson(json: unknown, numbers: 'int' | 'double'): Value {
  if (numbers === 'int' && Number.isSafeInteger(json)) return BigInt(Number(json));
  if (numbers === 'double' && typeof json === 'bigint') return Number(json);
  if (Array.isArray(json)) return json.map((item) => fromJson(item, numbers));
  if (!isRecord(json) || json instanceof Map) return (json ?? null) as Value;
  const entries = Object.entries(json).filter(([, item]) => item !== undefined);
  return new Map(entries.map(([key, item]) => [key, fromJson(item, numbers)]));
}
