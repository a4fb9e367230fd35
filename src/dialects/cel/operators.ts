import {
  asKey,
  CelError,
  compare,
  DURATION,
  equals,
  inRange,
  noOverload,
  type Overloads,
  Quantity,
  TIMESTAMP,
  type Value,
} from './values.ts';

function divisor(value: bigint): bigint {
  if (value === 0n) throw new CelError('division by zero');
  return value;
}

const integerArithmetic: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / divisor(b),
  '%': (a, b) => a % divisor(b),
};

const orderings: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const sum = (type: Quantity['type'], sign: bigint) => (a: Quantity, b: Quantity) =>
  new Quantity(type, a.value + sign * b.value, a.zone ?? b.zone);

export const operators: Overloads = {
  '!(bool): bool': (a: boolean) => !a,
  '-(int): int': (a: bigint) => inRange('int', -a),
  '-(double): double': (a: number) => -a,
  '-(duration): duration': ({ value }: Quantity) => new Quantity(DURATION, -value),
  '==(dyn, dyn): bool': equals,
  '!=(dyn, dyn): bool': (a: Value, b: Value) => !equals(a, b),
  'in(dyn, map): bool': (key: Value, map: Map<Value, Value>) => map.has(asKey(key)),
  '+(double, double): double': (a: number, b: number) => a + b,
  '-(double, double): double': (a: number, b: number) => a - b,
  '*(double, double): double': (a: number, b: number) => a * b,
  '/(double, double): double': (a: number, b: number) => a / b,
  '+(string, string): string': (a: string, b: string) => a + b,
  '+(bytes, bytes): bytes': (a: Uint8Array, b: Uint8Array) => Buffer.concat([a, b]),
  '+(list, list): list': (a: Value[], b: Value[]) => [...a, ...b],
  '+(timestamp, duration): timestamp': sum(TIMESTAMP, 1n),
  '+(duration, timestamp): timestamp': sum(TIMESTAMP, 1n),
  '-(timestamp, duration): timestamp': sum(TIMESTAMP, -1n),
  '-(timestamp, timestamp): duration': sum(DURATION, -1n),
  '+(duration, duration): duration': sum(DURATION, 1n),
  '-(duration, duration): duration': sum(DURATION, -1n),
};

for (const [sign, compute] of Object.entries(integerArithmetic)) {
  operators[`${sign}(int, int): int`] = (a: bigint, b: bigint) => inRange('int', compute(a, b));
  operators[`${sign}(uint, uint): uint`] = (a: Quantity, b: Quantity) =>
    new Quantity('uint', compute(a.value, b.value));
}

for (const [sign, holds] of Object.entries(orderings)) {
  operators[`${sign}(dyn, dyn): bool`] = (a: Value, b: Value) => {
    const order = compare(a, b);
    if (order === undefined || Number.isNaN(order)) throw noOverload(sign, [a, b]);
    return holds(order);
  };
}
