import { chargeForValue, chargeSteps, checkTextLength, LimitExceeded, withDepthLimit } from '../budget.ts';
import { formatFloat, withPointAndZeros } from './floats.ts';
import { goQuote, hex } from './literals.ts';
import { isNil, Struct, sortedEntries, templateError, typeName, type Value } from './values.ts';

interface FormatSpec {
  verb: string;
  flags: string;
  width?: number;
  precision?: number;
  /** `%+v`, where the plus asks for field names and not for a sign. */
  named?: boolean;
  /** `%#v`. */
  goSyntax?: boolean;
}

const MAX_WIDTH = 1000;
const PRINTABLE = /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u;
const PLAIN: FormatSpec = { verb: 'v', flags: '' };
const DIRECTIVE = /%([-+# 0]*)(\*|[1-9]\d*)?(?:\.(\*|\d*))?(?:\[(\d+)\])?(.|$)/gsu;
const BASES: Record<string, { radix: number; prefix: string }> = {
  v: { radix: 10, prefix: '' },
  d: { radix: 10, prefix: '' },
  b: { radix: 2, prefix: '0b' },
  o: { radix: 8, prefix: '0' },
  O: { radix: 8, prefix: '0o' },
  x: { radix: 16, prefix: '0x' },
  X: { radix: 16, prefix: '0X' },
};

/** A value as `%v` prints it. */
export function formatGoValue(value: Value): string {
  return typeof value === 'string' ? value : format(value, PLAIN);
}

/** Go's `fmt.Sprint`, which puts a space between two operands if neither is a string. */
export function sprint(args: Value[]): string {
  const spaced = (index: number) =>
    index > 0 && [args[index - 1], args[index]].every((arg) => typeof arg !== 'string');
  return args.map((arg, index) => (spaced(index) ? ' ' : '') + formatGoValue(arg)).join('');
}

/** Go's `fmt.Sprintf`, which reports a misused verb inside its output. */
export function sprintf(template: string, args: Value[]): string {
  let next = 0;
  let reordered = false;
  const size = (written: string | undefined) =>
    written === undefined ? undefined : checkedSize(written === '*' ? args[next++] : BigInt(written));
  const directive = (_: string, flags: string, ...parts: Array<string | undefined>) => {
    const [width, precision, position, verb] = [size(parts[0]), size(parts[1]), parts[2], parts[3]];
    chargeSteps(1);
    if (!verb) return '%!(NOVERB)';
    if (verb === '%') return '%';
    reordered ||= position !== undefined;
    if (position && !(Number(position) - 1 in args)) return `%!${verb}(BADINDEX)`;
    if (position) next = Number(position) - 1;
    if (next >= args.length) return `%!${verb}(MISSING)`;
    const given = new Set(width !== undefined && width < 0 ? `${flags}-` : flags);
    const named = verb === 'v' && given.delete('+');
    return formatOperand(args[next++], {
      verb,
      named,
      flags: [...given].join(''),
      width: width && Math.abs(width),
      precision: precision !== undefined && precision < 0 ? undefined : precision,
    });
  };
  const text = template.replace(DIRECTIVE, directive);
  const extra = reordered ? [] : args.slice(next);
  return extra.length > 0 ? `${text}%!(EXTRA ${extra.map((arg) => typed(arg, PLAIN)).join(', ')})` : text;
}

function checkedSize(size: Value): number {
  if (typeof size !== 'bigint') throw templateError('a * in the format needs an int');
  if (size > MAX_WIDTH || size < -MAX_WIDTH) throw new LimitExceeded(`${MAX_WIDTH} on a width or precision`);
  chargeSteps(Math.abs(Number(size)));
  return Number(size);
}

function formatOperand(value: Value, spec: FormatSpec): string {
  if (spec.verb === 'T')
    return isNil(value) ? pad('<nil>', spec) : format(typeName(value), { ...spec, verb: 's' });
  if (spec.verb === 'v' && spec.flags.includes('#') && !isNil(value))
    return format(value, { ...spec, flags: spec.flags.replace('#', ''), goSyntax: true });
  return isNil(value) && spec.verb !== 'v' ? `%!${spec.verb}(<nil>)` : format(value, spec);
}

function typed(value: Value, spec: FormatSpec): string {
  return isNil(value) ? '<nil>' : `${typeName(value)}=${format(value, { ...spec, verb: 'v' })}`;
}

function format(value: Value, spec: FormatSpec): string {
  const text = withDepthLimit(() => formatAs(value, spec) ?? `%!${spec.verb}(${typed(value, spec)})`);
  checkTextLength(text.length);
  chargeForValue(text);
  return text;
}

/** Undefined if the verb doesn't apply to the value's type. */
function formatAs(value: Value, spec: FormatSpec): string | undefined {
  if (isNil(value)) return pad('<nil>', spec);
  if (typeof value === 'string') return formatString(value, spec.goSyntax ? { ...spec, verb: 'q' } : spec);
  if (typeof value === 'bigint') return formatInteger(value, spec);
  if (typeof value === 'number') return formatReal(value, spec);
  if (typeof value === 'boolean') return 'tv'.includes(spec.verb) ? pad(String(value), spec) : undefined;
  if (spec.goSyntax) return compositeLiteral(value, spec);
  const inner = (item: Value) => (isNil(item) ? '<nil>' : format(item, spec));
  if (value instanceof Struct) return formatStruct(value, spec, inner);
  if (Array.isArray(value)) return `[${value.map(inner).join(' ')}]`;
  const entries = sortedEntries(value).map(([key, item]) => `${inner(key)}:${inner(item)}`);
  return `map[${entries.join(' ')}]`;
}

function compositeLiteral(value: Value & object, spec: FormatSpec): string {
  const inner = (item: Value) => (isNil(item) ? 'interface {}(nil)' : format(item, spec));
  const literal = (items: string[]) => `${typeName(value).replace(/^\*/, '&')}{${items.join(', ')}}`;
  if (Array.isArray(value)) return literal(value.map(inner));
  if (value instanceof Struct)
    return literal([...value.fields].map(([name, item]) => `${name}:${inner(item)}`));
  return literal(sortedEntries(value).map(([key, item]) => `${inner(key)}:${inner(item)}`));
}

function formatStruct(value: Struct, spec: FormatSpec, inner: (item: Value) => string): string {
  const fields = () => [...value.fields].map(([name, item]) => (spec.named ? `${name}:` : '') + inner(item));
  return (value.text === undefined ? undefined : formatString(value.text, spec)) ?? `{${fields().join(' ')}}`;
}

function formatString(value: string, spec: FormatSpec): string | undefined {
  const { verb, flags, precision } = spec;
  chargeForValue(value);
  if (verb === 'x' || verb === 'X') {
    const [prefix, gap] = [flags.includes('#') ? '0x' : '', flags.includes(' ') ? ' ' : ''];
    const bytes = [...Buffer.from(value).subarray(0, precision)];
    const text = bytes.map((byte, index) => (gap || index === 0 ? prefix : '') + hex(byte, 2)).join(gap);
    return pad(verb === 'X' ? text.toUpperCase() : text, spec);
  }
  const text = precision === undefined ? value : [...value].slice(0, precision).join('');
  if (verb === 's' || verb === 'v') return pad(text, spec);
  if (verb !== 'q') return undefined;
  if (flags.includes('#') && !/[`\p{Cc}]/u.test(text.replaceAll('\t', ''))) return pad(`\`${text}\``, spec);
  return pad(goQuote(text, { asciiOnly: flags.includes('+') }), spec);
}

function formatInteger(value: bigint, spec: FormatSpec): string | undefined {
  const { verb, flags, precision } = spec;
  const character = () =>
    value >= 0n && value <= 0x10ffffn ? String.fromCodePoint(Number(value)) : '\uFFFD';
  if (verb === 'c') return pad(character(), spec);
  if (verb === 'q') return pad(goQuote(character(), { mark: "'", asciiOnly: flags.includes('+') }), spec);
  const unfilled = { ...spec, flags: flags.replaceAll('0', '') };
  if (verb === 'U') {
    const code = `U+${hex(BigInt.asUintN(64, value), Math.max(precision ?? 0, 4)).toUpperCase()}`;
    const shown =
      flags.includes('#') && character().codePointAt(0) === Number(value) && PRINTABLE.test(character());
    return pad(shown ? `${code} '${character()}'` : code, unfilled);
  }
  const base = BASES[verb];
  if (!base) return undefined;
  if (precision === 0 && value === 0n) return pad('', unfilled);
  const sign = signOf(value < 0n, spec);
  const length = precision ?? (fillsWithZeros(spec) ? (spec.width ?? 0) - sign.length : 0);
  const digits = (value < 0n ? -value : value).toString(base.radix).padStart(length, '0');
  const prefixed = verb === 'O' || (flags.includes('#') && !(verb === 'o' && digits.startsWith('0')));
  return pad(sign + (prefixed ? base.prefix : '') + (verb === 'X' ? digits.toUpperCase() : digits), unfilled);
}

function formatReal(value: number, spec: FormatSpec): string | undefined {
  const { verb, flags, precision, width = 0 } = spec;
  if (!'veEfFgG'.includes(verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), spec);
  if (!Number.isFinite(value)) {
    const text = Number.isNaN(value) ? `${sign}NaN` : `${sign || '+'}Inf`;
    return pad(text, { ...spec, flags: flags.replaceAll('0', '') });
  }
  const plain = formatFloat(Math.abs(value), verb.toLowerCase(), precision);
  const text = flags.includes('#')
    ? withPointAndZeros(plain, 'gG'.includes(verb) ? (precision ?? 6) : 0)
    : plain;
  const digits = 'EG'.includes(verb) ? text.toUpperCase() : text;
  return pad(sign + (fillsWithZeros(spec) ? digits.padStart(width - sign.length, '0') : digits), spec);
}

function signOf(negative: boolean, { flags }: FormatSpec): string {
  if (negative) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function fillsWithZeros({ flags }: FormatSpec): boolean {
  return flags.includes('0') && !flags.includes('-');
}

function pad(text: string, spec: FormatSpec): string {
  if (!spec.width) return text;
  const padding = (fillsWithZeros(spec) ? '0' : ' ').repeat(Math.max(spec.width - [...text].length, 0));
  return spec.flags.includes('-') ? text + padding : padding + text;
}
