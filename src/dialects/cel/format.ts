import { compareText } from '../../base/text.ts';
import { chargeForValue, withDepthLimit } from '../budget.ts';
import { sprintf } from '../template/printf.ts';
import { formatSeconds, formatTimestamp } from './times.ts';
import {
  CelError,
  noOverload,
  numberIn,
  Optional,
  Quantity,
  TIMESTAMP,
  TypeValue,
  type Value,
} from './values.ts';

/** Undefined if the clause doesn't take this type. */
type Clause = (value: Value, precision: string) => string | undefined;

function inBase(base: number): Clause {
  return (value) => {
    const number = numberIn(value);
    return typeof number === 'bigint' ? number.toString(base) : undefined;
  };
}

function decimal(verb: string): Clause {
  return (value, precision) => {
    const number = numberIn(value);
    if (number === undefined) return undefined;
    return Number.isFinite(Number(number))
      ? sprintf(`%.${precision}${verb}`, [Number(number)])
      : String(number);
  };
}

const hex: Clause = (value, precision) =>
  typeof value === 'string' || value instanceof Uint8Array
    ? Buffer.from(value).toString('hex')
    : inBase(16)(value, precision);

const clauses: Record<string, Clause> = {
  s: asText,
  d: (value) => (numberIn(value) === undefined ? undefined : asText(value)),
  f: decimal('f'),
  e: decimal('e'),
  b: (value, precision) => (typeof value === 'boolean' ? String(Number(value)) : inBase(2)(value, precision)),
  o: inBase(8),
  x: hex,
  X: (value, precision) => hex(value, precision)?.toUpperCase(),
};

export function format(template: string, args: Value[]): string {
  const remaining = args.values();
  return template.replace(/%(?:\.(\d+))?(.?)/gs, (clause, precision: string | undefined, verb: string) => {
    if (clause === '%%') return '%';
    const { value } = remaining.next();
    if (!clauses[verb]) throw new CelError(`format has no clause ${clause}`);
    if (value === undefined) throw new CelError(`format has no argument for ${clause}`);
    const text = clauses[verb](value, precision ?? '6');
    if (text === undefined) throw noOverload(clause, [value]);
    chargeForValue(text);
    return text;
  });
}

function asText(value: Value): string {
  const text = withDepthLimit(() => write(value));
  chargeForValue(text);
  return text;
}

function write(value: Value): string {
  if (value instanceof Optional) throw noOverload('%s', [value]);
  if (value instanceof TypeValue) return value.name;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (value instanceof Quantity && value.type === 'uint') return String(value.value);
  if (value instanceof Quantity)
    return value.type === TIMESTAMP ? formatTimestamp(value) : formatSeconds(value);
  if (Array.isArray(value)) return `[${value.map(asText).join(', ')}]`;
  if (value instanceof Map) {
    const entries = [...value].map(([key, item]) => [asText(key), asText(item)] as const);
    return `{${entries
      .sort(([a], [b]) => compareText(a, b))
      .map((entry) => entry.join(': '))
      .join(', ')}}`;
  }
  // JavaScript writes a very large or very small number with an exponent.
  return typeof value === 'number' && String(value).includes('e')
    ? value.toLocaleString('en-US', { useGrouping: false, maximumSignificantDigits: 21 })
    : String(value);
}
