import { EvaluationError, ParseError, TypeError as TypeCheckError } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { Failure, messageOf } from '../base/failure.ts';
import { isRecord } from '../base/json.ts';
import { shortList, truncateMiddle } from '../base/text.ts';
import { withBudget } from './budget.ts';
import { createCelEnvironment } from './cel-functions.ts';
import { rewriteCel } from './cel-rewrite.ts';

const MAX_SOURCE_LENGTH = 16 * 1024;
const programs = new LRUCache<string, Program>({ max: 256, memoMethod: compile });

/** Each key is a variable; each value is JSON, where whole numbers and bigints are CEL ints. */
export type CelVariables = Readonly<Record<string, unknown>>;

/** Evaluation throws a Failure with reason `CELEvaluationFailed`; other data may succeed. */
export interface CelExpression {
  evaluateBoolean(variables: CelVariables): boolean;
  evaluateString(variables: CelVariables): string;
}

const environment = createCelEnvironment();

/** Throws a terminal Failure for bad syntax, an unknown function, or a variable that is not among `declared`. */
export function compileCel(source: string, declared?: readonly string[]): CelExpression {
  const program = programs.memo(source);
  const unknown = declared && program.variables.find((name) => !declared.includes(name));
  if (unknown)
    throw invalid(source, `there is no variable ${unknown}`, `Start from ${declared.join(' or ')}`);
  return {
    evaluateBoolean(variables) {
      const result = evaluate(program, variables);
      if (typeof result === 'boolean') return result;
      throw failed(source, 'the result is not a bool', 'End it with a comparison');
    },
    evaluateString(variables) {
      const result = evaluate(program, variables);
      if (typeof result === 'string') return result;
      throw failed(source, 'the result is not a string', 'Convert it with string()');
    },
  };
}

interface Program {
  source: string;
  variables: string[];
  run(context: Map<string, unknown>): unknown;
}

function compile(source: string): Program {
  if (source.length > MAX_SOURCE_LENGTH)
    throw invalid(source, `it is longer than ${MAX_SOURCE_LENGTH / 1024} KiB`, 'Shorten it');
  try {
    const rewritten = withBudget(() => rewriteCel(environment.parse(source).ast));
    const run = environment.parse(rewritten.source);
    const { error } = run.check();
    if (error) throw error;
    const variables = [...rewritten.variables].filter((name) => !environment.hasVariable(name));
    return { source, run, variables };
  } catch (error) {
    throw invalid(source, problemOf(error), 'Correct it; docs/templates.md lists the functions');
  }
}

function evaluate({ source, variables, run }: Program, given: CelVariables): unknown {
  try {
    const present = variables.filter((name) => Object.hasOwn(given, name));
    const context = new Map(present.map((name) => [name, toCel(given[name])]));
    return withBudget(() => run(context));
  } catch (error) {
    throw failed(source, problemOf(error), fixFor(error, given), error);
  }
}

/** Objects become Maps because cel-js takes a key named `constructor` for the object's class. */
function toCel(json: unknown): unknown {
  if (Number.isSafeInteger(json)) return BigInt(Number(json));
  if (Array.isArray(json)) return json.map(toCel);
  if (!isRecord(json)) return json;
  const entries = Object.entries(json).filter(([, item]) => item !== undefined);
  return new Map(entries.map(([key, item]) => [key, toCel(item)]));
}

function problemOf(error: unknown): string {
  const fromLibrary =
    error instanceof ParseError || error instanceof TypeCheckError || error instanceof EvaluationError;
  const problem = fromLibrary ? error.summary : messageOf(error);
  return truncateMiddle(problem.replace(/(?<=')own_/, ''), 300);
}

function fixFor(error: unknown, given: CelVariables): string | undefined {
  if (error instanceof Failure) return error.fix;
  const code = error instanceof EvaluationError ? error.code : undefined;
  if (code === 'no_such_key') return 'Guard a field that may be absent with has(a.b) or a.?b.orValue(…)';
  if (code === 'unknown_variable')
    return `Check the name; present now are ${shortList(Object.keys(given), 8) || 'none'}`;
  return 'Check the expression against the types in the object';
}

function invalid(source: string, problem: string, fix: string): Failure {
  const message = `CEL expression ${excerpt(source)} is invalid: ${problem}`;
  return new Failure('InvalidCELExpression', message, { fix, terminal: true });
}

function failed(source: string, problem: string, fix: string | undefined, cause?: unknown): Failure {
  const message = `CEL expression ${excerpt(source)} failed: ${problem}`;
  return new Failure('CELEvaluationFailed', message, { fix, cause });
}

function excerpt(source: string): string {
  return JSON.stringify(truncateMiddle(source.trim().replace(/\s+/g, ' '), 120));
}
