import { shortList } from '../../base/text.ts';
import { chargeForValue, chargeSteps, LimitExceeded } from '../budget.ts';
import { callFunction } from './functions.ts';
import type { MacroName, Node } from './parser.ts';
import {
  asKey,
  CelError,
  DURATION,
  noOverload,
  Optional,
  quoted,
  TIMESTAMP,
  TypeValue,
  typeOf,
  type Value,
} from './values.ts';

/** The approximate cost of creating an error. It is charged because a loop may continue after one. */
const ERROR_STEPS = 25;

export type Scope = (name: string) => Value;

const typeNames = 'bool int uint double string bytes list map null_type optional_type type'.split(' ');

/** The names that need no variable. */
export const constants = new Map<string, Value>([
  ...typeNames.map((name) => [name, new TypeValue(name)] as const),
  [
    'google',
    new Map([
      [
        'protobuf',
        new Map([
          ['Timestamp', new TypeValue(TIMESTAMP)],
          ['Duration', new TypeValue(DURATION)],
        ]),
      ],
    ]),
  ],
]);

export function unknownVariable(name: string, present: readonly string[]): CelError {
  const fix = `Check the name; present now are ${shortList(present, 8) || 'none'}`;
  return new CelError(`Unknown variable: ${name}`, fix);
}

export function evaluate(node: Node, scope: Scope): Value {
  chargeSteps(1);
  switch (node.type) {
    case 'literal':
      return node.value;
    case 'name':
      return scope(node.name);
    case 'select':
      return select(evaluate(node.target, scope), evaluate(node.key, scope), node.isOptional);
    case 'has':
      return contentOf(select(evaluate(node.target, scope), evaluate(node.key, scope), true)) !== undefined;
    case 'list':
      return node.items.flatMap((item) => presentValues(item, scope));
    case 'map':
      return new Map(
        node.items.flatMap((item) =>
          presentValues(item, scope).map((value) => [asKey(evaluate(item.key, scope)), value] as const),
        ),
      );
    case 'call':
      return call(node.name, node.args, scope);
    case 'macro': {
      const { variable, body, condition } = node;
      const on = (part: Node, item: Value) =>
        evaluate(part, (name) => (name === variable ? item : scope(name)));
      const keeps = (item: Value) => !condition || asBool(on(condition, item));
      return macros[node.name](evaluate(node.target, scope), (item) => on(body, item), keeps);
    }
  }
}

/** After one optional step, the rest of a chain is optional too. */
function select(target: Value, key: Value, isOptional: boolean): Value {
  if (target instanceof Optional)
    return target.value === undefined ? target : select(target.value, key, true);
  const index = asKey(key);
  const isItem = Array.isArray(target) && typeof index === 'bigint';
  const found = target instanceof Map ? target.get(index) : isItem ? target[Number(index)] : undefined;
  if (isOptional) return new Optional(found);
  if (found !== undefined) return found;
  throw new CelError(
    isItem ? `index out of range: ${index}` : `No such key: ${quoted(key)}`,
    'Guard a field that may be absent with has(a.b) or a.?b.orValue(…)',
  );
}

function presentValues({ value, isOptional }: { value: Node; isOptional: boolean }, scope: Scope): Value[] {
  const result = evaluate(value, scope);
  const content = isOptional ? contentOf(result) : result;
  return content === undefined ? [] : [content];
}

function call(name: string, args: readonly Node[], scope: Scope): Value {
  const run = (node: Node) => evaluate(node, scope);
  const [first, second, third] = args;
  if (name === '||' || name === '&&') return decide(name === '||', args, run);
  if (first && second && third && name === '?:') return run(asBool(run(first)) ? second : third);
  if (first && second && (name === '.or' || name === '.orValue')) {
    const optional = run(first);
    if (!(optional instanceof Optional)) return optional;
    if (optional.value === undefined) return run(second);
    return name === '.or' ? optional : optional.value;
  }
  const operands = args.map(run);
  const result = callFunction(name, operands);
  for (const value of [...operands, result]) chargeForValue(value);
  return result;
}

/** One operand that equals `decisive` decides, even if others fail. */
function decide<T>(decisive: boolean, operands: readonly T[], run: (operand: T) => Value): boolean {
  let failure: unknown;
  for (const operand of operands) {
    try {
      if (asBool(run(operand)) === decisive) return decisive;
    } catch (error) {
      if (error instanceof LimitExceeded) throw error;
      chargeSteps(ERROR_STEPS);
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

type Macro = (target: Value, body: (item: Value) => Value, keeps: (item: Value) => boolean) => Value;

const macros: Record<MacroName, Macro> = {
  all: (target, body) => decide(false, itemsOf(target), body),
  exists: (target, body) => decide(true, itemsOf(target), body),
  exists_one: (target, body) => itemsOf(target).filter((item) => asBool(body(item))).length === 1,
  filter: (target, body) => itemsOf(target).filter((item) => asBool(body(item))),
  map: (target, body, keeps) => itemsOf(target).filter(keeps).map(body),
  optMap: (target, body) => whenPresent(target, (content) => new Optional(body(content))),
  optFlatMap: (target, body) => whenPresent(target, body),
};

function whenPresent(optional: Value, change: (content: Value) => Value): Value {
  const content = contentOf(optional);
  return content === undefined ? optional : change(content);
}

function itemsOf(value: Value): Value[] {
  chargeForValue(value);
  if (value instanceof Map) return [...value.keys()];
  if (Array.isArray(value)) return value;
  throw noOverload('a loop', [value]);
}

function contentOf(value: Value): Value | undefined {
  if (value instanceof Optional) return value.value;
  throw new CelError(`expected an optional, and got a ${typeOf(value)}`);
}

function asBool(value: Value): boolean {
  if (typeof value === 'boolean') return value;
  throw new CelError(`expected a bool, and got a ${typeOf(value)}`);
}
