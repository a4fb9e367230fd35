import { count } from '../../base/text.ts';
import { spend, spendOn } from '../budget.ts';
import { type Dict, fault, isNil, typeName, type Value } from './values.ts';

export interface TemplateFunction {
  call(args: Value[]): Value;
  /** An argument for which this holds is the result, and those after it are not evaluated. */
  decidedBy?(argument: Value): boolean;
}

export type Functions = Record<string, TemplateFunction>;

/** Checks an argument's type, and gives it in the form that the function wants. */
export type Parameter<T> = (argument: Value) => T;

function wrongType(expected: string, argument: Value): never {
  throw fault(`expected ${expected}, but got ${isNil(argument) ? 'no value' : typeName(argument)}`);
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
      if (args.length !== parameters.length) throw wrongCount(count(parameters.length, 'argument'), args);
      return body(...checked<Args>(parameters, args));
    },
  };
}

/** The body gets the arguments after the fixed ones as one list, first. */
export function variadic<Args extends unknown[], Rest>(
  parameters: [...Parameters<Args>],
  rest: Parameter<Rest>,
  body: (rest: Rest[], ...args: Args) => Value,
): TemplateFunction {
  return {
    call(args) {
      if (args.length < parameters.length)
        throw wrongCount(`at least ${count(parameters.length, 'argument')}`, args);
      const leading = checked<Args>(parameters, args);
      return body(args.slice(parameters.length).map(rest), ...leading);
    },
  };
}

function checked<Args extends unknown[]>(parameters: Array<Parameter<unknown>>, args: Value[]): Args {
  spend(1);
  args.forEach(spendOn);
  return parameters.map((parameter, index) => parameter(args[index])) as Args;
}

function wrongCount(expected: string, args: Value[]): Error {
  return fault(`expected ${expected}, but got ${args.length}`);
}
