import { Failure } from '../base/failure.ts';

/**
 * Bounds a user's template or expression by counting its work, so the verdict doesn't depend on the load of
 * the machine. Evaluation is synchronous, so one running budget serves every function that it calls.
 */

const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 200;
const MAX_TEXT_LENGTH = 2 ** 20;
const CHARACTERS_PER_STEP = 16;
const ITEMS_PER_STEP = 4;

interface Account {
  steps: number;
  depth: number;
  paidFor: Set<string>;
  exhausted?: LimitExceeded;
}

const emptyAccount = (): Account => ({ steps: 0, depth: 0, paidFor: new Set() });

let running = emptyAccount();

export class LimitExceeded extends Failure {
  constructor(limit: string) {
    super('LimitExceeded', `it passes the limit of ${limit}`, {
      fix: 'Look for a loop or a recursion that runs away; see docs/limits.md',
      terminal: true,
    });
  }
}

export function withBudget<T>(evaluate: () => T): T {
  const outer = running;
  running = emptyAccount();
  try {
    const result = evaluate();
    // CEL's `||` can swallow the error that said the budget was spent.
    spend(0);
    return result;
  } finally {
    running = outer;
  }
}

export function spend(steps: number): void {
  running.steps += steps;
  if (running.steps <= MAX_STEPS) return;
  // CEL goes on after an error in a loop, and making a new one each time would be slow.
  running.exhausted ??= new LimitExceeded(`${MAX_STEPS} steps`);
  throw running.exhausted;
}

/** Pays for work whose result is cached, alike whether or not the cache held it. */
export function spendOnce(key: string, steps: number): void {
  spend(running.paidFor.has(key) ? 0 : steps);
  running.paidFor.add(key);
}

/** Pays for one pass over a value, without what it contains. */
export function spendOn(value: unknown): void {
  if (typeof value === 'string' || value instanceof Uint8Array) spend(value.length / CHARACTERS_PER_STEP);
  else if (Array.isArray(value)) spend(value.length / ITEMS_PER_STEP);
  else if (value instanceof Map) spend(value.size / ITEMS_PER_STEP);
}

/** The `Meter` for a regular expression. */
export function spendOnSearch(steps: number): void {
  spend(1 + steps / CHARACTERS_PER_STEP);
}

/** Call it before building a text that can be much longer than its ingredients. */
export function allowText(length: number): void {
  if (length > MAX_TEXT_LENGTH) throw new LimitExceeded(`${MAX_TEXT_LENGTH / 2 ** 20} MiB of text`);
}

/** One level of a recursion. */
export function nested<T>(step: () => T): T {
  spend(1);
  if (running.depth >= MAX_DEPTH) throw new LimitExceeded(`${MAX_DEPTH} levels of nesting`);
  running.depth += 1;
  try {
    return step();
  } finally {
    running.depth -= 1;
  }
}
