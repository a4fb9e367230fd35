import { LRUCache } from 'lru-cache';
import { Failure, messageOf } from '../base/failure.ts';
import { truncateMiddle } from '../base/text.ts';
import { withBudget } from './budget.ts';
import { freeNames, mayGive, unknownFunctions } from './cel/analyze.ts';
import { constants, evaluate, unknownVariable } from './cel/evaluate.ts';
import { isFunction } from './cel/functions.ts';
import { type Node, parseCel } from './cel/parser.ts';
import { CelError, fromJson } from './cel/values.ts';

const MAX_SOURCE_LENGTH = 16 * 1024;
const CORRECT_IT = 'Correct it; docs/templates.md lists the functions';
const programs = new LRUCache<string, Program>({ max: 256, memoMethod: compile });

/** Each key is a variable. Each value is JSON, or a Map of what `evaluate` gave. */
export type CelVariables = Readonly<Record<string, unknown>>;

/** Evaluation throws a Failure with reason `CELEvaluationFailed`; other data may succeed. */
export interface CelExpression {
  evaluate(variables: CelVariables): unknown;
  evaluateBoolean(variables: CelVariables): boolean;
  evaluateString(variables: CelVariables): string;
}

export interface CelOptions {
  /** The type of the variables' whole numbers. Flux has ints in objects, and doubles in a webhook. Default: int. */
  numbers?: 'int' | 'double';
  /** An expression that can't give this type is invalid. */
  gives?: keyof typeof resultFixes;
}

const resultFixes = { bool: 'End it with a comparison', string: 'Convert it with string()' };

/**
 * Throws a terminal Failure for bad syntax. With `declared`, it also does for any other variable, and for an
 * unknown function. Without, those fail only if they are reached, as in Flux's health checks.
 */
export function compileCel(
  source: string,
  declared?: readonly string[],
  { numbers = 'int', gives }: CelOptions = {},
): CelExpression {
  const program = programs.memo(source);
  const unknown = declared && program.names.find((name) => !declared.includes(name) && !constants.has(name));
  if (unknown)
    throw invalid(source, `there is no variable ${unknown}`, `Start from ${declared.join(' or ')}`);
  const [missing] = declared ? unknownFunctions(program.root) : [];
  if (missing) throw invalid(source, `there is no function ${missing} with these arguments`, CORRECT_IT);
  if (gives && !mayGive(program.root, gives))
    throw invalid(source, `the result is not a ${gives}`, resultFixes[gives]);
  const resultFor = (variables: CelVariables) => run(program, variables, numbers);
  return {
    evaluate: resultFor,
    evaluateBoolean(variables) {
      const result = resultFor(variables);
      if (typeof result === 'boolean') return result;
      throw failed(source, 'the result is not a bool', resultFixes.bool);
    },
    evaluateString(variables) {
      const result = resultFor(variables);
      if (typeof result === 'string') return result;
      throw failed(source, 'the result is not a string', resultFixes.string);
    },
  };
}

interface Program {
  source: string;
  root: Node;
  names: string[];
}

function compile(source: string): Program {
  if (source.length > MAX_SOURCE_LENGTH)
    throw invalid(source, `it is longer than ${MAX_SOURCE_LENGTH / 1024} KiB`, 'Shorten it');
  try {
    const root = withBudget(() => parseCel(source, isFunction));
    return { source, root, names: withBudget(() => freeNames(root)) };
  } catch (error) {
    const fix = error instanceof CelError ? error.fix : undefined;
    throw invalid(source, problemOf(error), fix ?? CORRECT_IT);
  }
}

function run({ source, root, names }: Program, given: CelVariables, numbers: 'int' | 'double'): unknown {
  try {
    const present = names.filter((name) => Object.hasOwn(given, name));
    const variables = new Map(present.map((name) => [name, fromJson(given[name], numbers)]));
    const scope = (name: string) => {
      const value = (variables.has(name) ? variables : constants).get(name);
      if (value === undefined) throw unknownVariable(name, Object.keys(given));
      return value;
    };
    return withBudget(() => evaluate(root, scope));
  } catch (error) {
    const fix = error instanceof Failure || error instanceof CelError ? error.fix : undefined;
    throw failed(
      source,
      problemOf(error),
      fix ?? 'Check the expression against the types in the object',
      error,
    );
  }
}

function problemOf(error: unknown): string {
  return truncateMiddle(messageOf(error), 300);
}

function invalid(source: string, problem: string, fix: string): Failure {
  const message = `CEL expression ${excerpt(source)} is invalid: ${problem}`;
  return new Failure('InvalidCELExpression', message, { fix, terminal: true });
}

function failed(source: string, problem: string, fix: string, cause?: unknown): Failure {
  const message = `CEL expression ${excerpt(source)} failed: ${problem}`;
  return new Failure('CELEvaluationFailed', message, { fix, cause });
}

function excerpt(source: string): string {
  return JSON.stringify(truncateMiddle(source.trim().replace(/\s+/g, ' '), 120));
}
