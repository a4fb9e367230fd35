import { pluralize } from '../../base/text.ts';
import { chargeForValue, chargeSteps } from '../budget.ts';
import { type Dict, isNil, templateError, typeName, type Value } from './values.ts';

export interface TemplateFunction {
  call(args: Value[]): Value;
  /** The first argument for which this is true is the result. Later arguments are not evaluated. */
  shortCircuitsOn?(argument: Value): boolean;
}

export type Functions = Record<string, TemplateFunction>;

/** Checks an argument's type, and gives it in the form that the function wants. */
export type Parameter<T> = (argument: Value) => T;

function wrongType(expected: string, argument: Value): never {
  throw templateError(`expected ${expected}, but got ${isNil(argument) ? 'no value' : typeName(argument)}`);
}

export const any: Parameter<Value> = (argument) => argument ?? null;
export const string: Parameter<string> = (argument) =>
  typeof argument === 'string' ? argument : wrongType('string', argument);
export const bool: Parameter<boolean> = (argument) =>
  typeof argument === 'boolean' ? argument : wrongType('bool', argument);
export const int: Parameter<number> = (argument) =>
  typeof argument === 'bigint' || Number.isInteger(argument) ? Number(argument) : wrongType('int', argument);
export const list: Parameter<Value[]> = (argument) =>
  Array.isArray(argument) ? argument : wrongType('a list', argument);
export const dict: Parameter<Dict> = (argument) =>
  argument instanceof Map ? argument : isNil(argument) ? new Map() : wrongType('a map', argument);

type Parameters<Args extends unknown[]> = { [Index in keyof Args]: Parameter<Args[Index]> };

export function fixed<Args extends unknown[]>(
  parameters: [...Parameters<Args>],
  body: (...args: Args) => Value,
): TemplateFunction {
  return {
    call(args) {
      if (args.length !== parameters.length) throw wrongCount(pluralize(parameters.length, 'argument'), args);
      return body(...checked<Args>(parameters, args));
    },
  };
}

/** `body` gets the variadic arguments first, as one list, and then the fixed ones. */
export function variadic<Args extends unknown[], Rest>(
  parameters: [...Parameters<Args>],
  rest: Parameter<Rest>,
  body: (rest: Rest[], ...args: Args) => Value,
): TemplateFunction {
  return {
    call(args) {
      if (args.length < parameters.length)
        throw wrongCount(`at least ${pluralize(parameters.length, 'argument')}`, args);
      const leading = checked<Args>(parameters, args);
      return body(args.slice(parameters.length).map(rest), ...leading);
    },
  };
}

function checked<Args extends unknown[]>(parameters: Array<Parameter<unknown>>, args: Value[]): Args {
  chargeSteps(1);
  args.forEach(chargeForValue);
  return parameters.map((parameter, index) => parameter(args[index])) as Args;
}

function wrongCount(expected: string, args: Value[]): Error {
  return templateError(`expected ${expected}, but got ${args.length}`);
}
