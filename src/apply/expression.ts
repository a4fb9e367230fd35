import { createContext, Script } from 'node:vm';
import { Environment } from '@marcbachmann/cel-js';
import { Failure, messageOf } from '../base/failure.ts';
import { isRecord, valueAt } from '../base/json.ts';
import { Lru } from '../base/lru.ts';
import { shorten } from '../base/text.ts';
import { compileRegex } from '../dialects/regex.ts';

const LONGEST_EVALUATION_MS = 250;
const MOST_NODES = 1000;

const includesAll = (all: unknown[], part: unknown[]) => part.every((item) => all.includes(item));

const cel = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  limits: { maxAstNodes: MOST_NODES },
})
  .registerFunction('string.matchesAsInGo(string): bool', (text: string, pattern: string) =>
    compileRegex(pattern).test(text),
  )
  .registerFunction('string.replace(string, string): string', (text: string, from: string, to: string) =>
    text.split(from).join(to),
  )
  .registerFunction('setsContains(list, list): bool', includesAll)
  .registerFunction(
    'setsEquivalent(list, list): bool',
    (a: unknown[], b: unknown[]) => includesAll(a, b) && includesAll(b, a),
  )
  .registerFunction('setsIntersects(list, list): bool', (a: unknown[], b: unknown[]) =>
    a.some((item) => b.includes(item)),
  );

/** The library's `matches` reads JavaScript's patterns, and it has no dotted function names. */
const respellings: Record<string, string> = {
  '.matches(': '.matchesAsInGo(',
  'sets.contains(': 'setsContains(',
  'sets.equivalent(': 'setsEquivalent(',
  'sets.intersects(': 'setsIntersects(',
};
const STRING_OR_CALL = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\.matches\(|(?<![\w.])sets\.\w+\(/gs;

/** Only a script can be given a time limit. It is no sandbox, and no user's text is run as JavaScript. */
const timed = { script: new Script('task()'), context: createContext({}) };

/** Throws a Failure if it can't be evaluated for these variables, as when a field is missing. */
export type Predicate = (variables: Record<string, unknown>) => boolean;

const compiled = new Lru<string, Predicate>(500);

/** Compiles a CEL expression that gives a boolean. `field` names it in errors. */
export function compilePredicate(source: string, field: string): Predicate {
  return compiled.obtain(`${field} ${source}`, () => {
    const fault = (problem: string, terminal: boolean) =>
      new Failure('InvalidCELExpression', `${field} ${problem}`, { fix: 'Correct the expression', terminal });
    let evaluate: ReturnType<Environment['parse']>;
    try {
      evaluate = cel.parse(source.replace(STRING_OR_CALL, (token) => respellings[token] ?? token));
      const { error, type = 'dyn' } = evaluate.check();
      if (error) throw error;
      if (type !== 'bool' && type !== 'dyn') throw new Error(`it gives a ${type}, not a boolean`);
    } catch (error) {
      throw fault(`is not valid CEL: ${firstLine(error)}`, true);
    }
    return (variables) => {
      const values = withIntegers(variables) as Record<string, unknown>;
      let result: unknown;
      try {
        timed.context.task = () => evaluate(values);
        result = timed.script.runInContext(timed.context, { timeout: LONGEST_EVALUATION_MS });
      } catch (error) {
        const isSlow = valueAt(error, 'code') === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
        throw fault(
          isSlow ? `takes more than ${LONGEST_EVALUATION_MS} ms` : `can't be evaluated: ${firstLine(error)}`,
          false,
        );
      } finally {
        timed.context.task = undefined;
      }
      if (typeof result !== 'boolean') throw fault('does not give a boolean', false);
      return result;
    };
  });
}

function firstLine(error: unknown): string {
  return shorten(messageOf(error).split('\n')[0] ?? '', 200);
}

/** To CEL a JavaScript number is a double, and Kubernetes' whole numbers are ints. */
function withIntegers(value: unknown): unknown {
  if (Number.isInteger(value)) return BigInt(Number(value));
  if (Array.isArray(value)) return value.map(withIntegers);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
  return Object.fromEntries(entries.map(([key, entry]) => [key, withIntegers(entry)]));
}
