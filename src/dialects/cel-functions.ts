import { isDeepStrictEqual } from 'node:util';
import { Environment, Optional } from '@marcbachmann/cel-js';
import { isRecord } from '../base/json.ts';
import {
  chargeForSearch,
  chargeForValue,
  chargeSteps,
  checkTextLength,
  LimitExceeded,
  withDepthLimit,
} from './budget.ts';
import { compileRegexWithinBudget } from './regex.ts';
import { goQuote } from './template/literals.ts';

/** The approximate cost of creating an error. It is charged because a CEL loop continues after one. */
const ERROR_STEPS = 25;
const CONVERSION_STEPS = 200;
const MAX_CONVERTED_LENGTH = 100;

interface Metered {
  operand: unknown;
}

/** What Flux's CEL has and cel-js lacks: parts of the strings, sets, encoders and optional extensions. */
const FUNCTIONS: Record<string, (...args: never[]) => unknown> = {
  'own_has(dyn, string): bool': has,
  'own_matches(string, string): bool': (text: string, pattern: string) =>
    compileRegexWithinBudget(pattern).test(text, chargeForSearch),
  'own_short(dyn): dyn': checkConversionLength,
  'own_join(list): string': (parts: unknown[]) => join(parts, ''),
  'own_join(list, string): string': join,
  'string.charAt(int): string': charAt,
  'string.reverse(): string': (text: string) => [...text].reverse().join(''),
  'string.replace(string, string): string': (text: string, from: string, to: string) =>
    replace(text, from, to, -1n),
  'string.replace(string, string, int): string': replace,
  'string.format(list): string': format,
  'strings_quote(string): string': (text: string) => goQuote(text),
  'list.first(): optional<dyn>': (items: unknown[]) => Optional.of(items[0]),
  'list.last(): optional<dyn>': (items: unknown[]) => Optional.of(items.at(-1)),
  'sets_contains(list, list): bool': containsAll,
  'sets_equivalent(list, list): bool': (a: unknown[], b: unknown[]) => containsAll(a, b) && containsAll(b, a),
  'sets_intersects(list, list): bool': (a: unknown[], b: unknown[]) =>
    b.some((item) => containsAll(a, [item])),
  'base64_encode(bytes): string': (bytes: Uint8Array) => Buffer.from(bytes).toString('base64'),
  'base64_decode(string): bytes': (text: string) => {
    if (!/^[A-Za-z\d+/]*={0,2}$/.test(text)) throw new Error('the text is not base64');
    return new Uint8Array(Buffer.from(text, 'base64'));
  },
  'string(google.protobuf.Timestamp): string': (time: Date) => time.toISOString().replace(/\.?0*Z$/, 'Z'),
  'int(google.protobuf.Timestamp): int': (time: Date) => BigInt(Math.floor(time.getTime() / 1000)),
};

export function createCelEnvironment(): Environment {
  const environment = new Environment({
    unlistedVariablesAreDyn: true,
    enableOptionalTypes: true,
    homogeneousAggregateLiterals: false,
    // Leaves room for the calls that rewriting adds. `withDepthLimit` limits the depth that the user wrote.
    limits: { maxDepth: 700 },
  });
  for (const [signature, handler] of Object.entries(FUNCTIONS))
    environment.registerFunction(signature, handler);
  environment.registerOperator('optional<dyn> == optional<dyn>', equalOptionals);
  return environment.registerFunction('metered(ast): dyn', ({ args }: { args: unknown[] }) => ({
    operand: args[0],
    async: false,
    typeCheck,
    evaluate,
  }));
}

function typeCheck(
  checker: { check(node: unknown, context: unknown): unknown; getType(name: string): unknown },
  { operand }: Metered,
  context: unknown,
): unknown {
  checker.check(operand, context);
  return checker.getType('dyn');
}

function evaluate(
  evaluator: { run(node: unknown, context: unknown): unknown },
  { operand }: Metered,
  context: unknown,
): unknown {
  chargeSteps(1);
  try {
    const value = evaluator.run(operand, context);
    chargeDeep(value);
    return value;
  } catch (error) {
    chargeSteps(ERROR_STEPS);
    throw error;
  }
}

/** Charges for a whole value, since a comparison may visit all of it. Shared parts count once per use. */
function chargeDeep(value: unknown): void {
  chargeForValue(value);
  const parts = partsOf(value);
  if (!parts) return;
  withDepthLimit(() => {
    for (const part of parts) chargeDeep(part);
  });
}

function partsOf(value: unknown): Iterable<unknown> | undefined {
  if (Array.isArray(value) || value instanceof Map) return value.values();
  return isRecord(value) && !(value instanceof Uint8Array) ? Object.values(value) : undefined;
}

function has(owner: unknown, field: string): boolean {
  if (owner instanceof Optional) return owner.hasValue() && has(owner.value(), field);
  return owner instanceof Map ? owner.has(field) : isRecord(owner) && Object.hasOwn(owner, field);
}

function equalOptionals(a: Optional, b: Optional): boolean {
  return a.hasValue() && b.hasValue()
    ? isDeepStrictEqual(a.value(), b.value())
    : a.hasValue() === b.hasValue();
}

function checkConversionLength(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  chargeSteps(CONVERSION_STEPS);
  if (value.length <= MAX_CONVERTED_LENGTH) return value;
  throw new LimitExceeded(`${MAX_CONVERTED_LENGTH} characters for a number, a time or a duration`);
}

function join(parts: unknown[], separator: string): string {
  if (parts.some((part) => typeof part !== 'string')) throw new Error('join needs a list of strings');
  checkTextLength(parts.length * separator.length);
  return parts.join(separator);
}

function charAt(text: string, index: bigint): string {
  const characters = [...text];
  if (index < 0 || index > characters.length) throw new Error(`index out of range: ${index}`);
  return characters[Number(index)] ?? '';
}

function replace(text: string, from: string, to: string, limit: bigint): string {
  const parts = from ? text.split(from) : ['', ...text, ''];
  const replaced = parts.splice(0, limit < 0 ? parts.length : Number(limit) + 1);
  return [join(replaced, to), ...parts].join(from);
}

function format(template: string, args: unknown[]): string {
  const remaining = args.values();
  return template.replace(/%(?:\.\d+)?.?/g, (clause) => {
    if (clause === '%%') return '%';
    const { value } = remaining.next();
    const types = { '%s': ['string', 'bigint', 'number', 'boolean'], '%d': ['bigint'] }[clause];
    if (types?.includes(typeof value)) return String(value);
    throw new Error(`format can't fill ${clause}; it supports %s with a scalar and %d with an int`);
  });
}

function containsAll(items: unknown[], wanted: unknown[]): boolean {
  return wanted.every((item) => {
    chargeSteps(items.length);
    chargeDeep(items);
    return items.some((candidate) => isDeepStrictEqual(candidate, item));
  });
}
