import { isUtf8 } from 'node:buffer';
import { chargeSteps, LimitExceeded } from '../budget.ts';
import { parseNanoseconds } from '../duration.ts';
import { sprintf } from '../template/printf.ts';
import { formatSeconds, formatTimestamp, parseTimestamp, SECOND, secondsOf } from './times.ts';
import {
  CelError,
  DURATION,
  inRange,
  type Overloads,
  Quantity,
  quoted,
  TIMESTAMP,
  TypeValue,
  typeOf,
  type Value,
} from './values.ts';

const CONVERSION_STEPS = 20;
const MAX_CONVERTED_LENGTH = 100;
const DOUBLE = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;

/** Makes a conversion from a string out of a parser that gives undefined for a wrong one. */
function parsing(type: string, parse: (text: string) => Value | undefined) {
  return (text: string): Value => {
    chargeSteps(CONVERSION_STEPS);
    if (text.length > MAX_CONVERTED_LENGTH)
      throw new LimitExceeded(`${MAX_CONVERTED_LENGTH} characters for a number, a time or a duration`);
    const value = parse(text);
    if (value === undefined) throw new CelError(`"${quoted(text)}" is no ${type}`);
    return value;
  };
}

function parseDouble(text: string): number | undefined {
  if (/^[-+]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return Number.NaN;
  return DOUBLE.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

function parseBool(text: string): boolean | undefined {
  if (/^(?:1|t|T|true|True|TRUE)$/.test(text)) return true;
  return /^(?:0|f|F|false|False|FALSE)$/.test(text) ? false : undefined;
}

function truncate(value: number): bigint {
  if (!Number.isFinite(value)) throw new CelError(`${value} has no whole part`);
  return BigInt(Math.trunc(value));
}

function decodeText(bytes: Uint8Array): string {
  if (!isUtf8(bytes)) throw new CelError('the bytes are not UTF-8');
  return Buffer.from(bytes).toString();
}

const uint = (value: bigint) => new Quantity('uint', value);
const same = (value: Value) => value;

export const conversions: Overloads = {
  ...Object.fromEntries(
    'dyn bool int uint double string bytes timestamp duration'
      .split(' ')
      .map((type) => [`${type}(${type}): ${type}`, same]),
  ),
  'type(dyn): type': (value: Value) => new TypeValue(typeOf(value)),
  'bool(string): bool': parsing('bool', parseBool),
  'int(uint): int': ({ value }: Quantity) => inRange('int', value),
  'int(double): int': (value: number) => inRange('int', truncate(value)),
  'int(string): int': parsing('int', (text) =>
    /^[-+]?\d+$/.test(text) ? inRange('int', BigInt(text)) : undefined,
  ),
  'int(timestamp): int': secondsOf,
  'int(duration): int': ({ value }: Quantity) => value,
  'uint(int): uint': uint,
  'uint(double): uint': (value: number) => uint(value < 0 ? -1n : truncate(value)),
  'uint(string): uint': parsing('uint', (text) => (/^\d+$/.test(text) ? uint(BigInt(text)) : undefined)),
  'double(int): double': (value: bigint) => Number(value),
  'double(uint): double': ({ value }: Quantity) => Number(value),
  'double(string): double': parsing('double', parseDouble),
  'string(bool): string': (value: boolean) => String(value),
  'string(int): string': (value: bigint) => String(value),
  'string(uint): string': ({ value }: Quantity) => String(value),
  'string(double): string': (value: number) => sprintf('%g', [value]),
  'string(bytes): string': decodeText,
  'string(timestamp): string': (time: Quantity) => formatTimestamp(time, time.zone),
  'string(duration): string': formatSeconds,
  'bytes(string): bytes': (text: string) => Buffer.from(text),
  'timestamp(int): timestamp': (seconds: bigint) => new Quantity(TIMESTAMP, seconds * SECOND),
  'timestamp(string): timestamp': parsing('time in RFC 3339', parseTimestamp),
  'duration(string): duration': parsing('duration', (text) => new Quantity(DURATION, parseNanoseconds(text))),
  'base64.encode(bytes): string': (bytes: Uint8Array) => Buffer.from(bytes).toString('base64'),
  'base64.decode(string): bytes': (text: string) => {
    const digits = text.replace(/[\r\n]/g, '');
    if (!/^[A-Za-z\d+/]*={0,2}$/.test(digits) || digits.length % 4 === 1)
      throw new CelError('the text is not base64');
    return Buffer.from(digits, 'base64');
  },
};
