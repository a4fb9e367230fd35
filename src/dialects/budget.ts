import { Failure } from '../base/failure.ts';

/**
 * Limits a user's template or expression by counting steps, so the result doesn't depend on machine load.
 * Evaluation is synchronous, so one module-level budget covers every function that it calls.
 */

const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 200;
const MAX_TEXT_LENGTH = 2 ** 20;
const CHARACTERS_PER_STEP = 16;
const ITEMS_PER_STEP = 4;
/** V8 searches in linear time only for a text of up to this length. */
const MAX_LINEAR_SEARCH = 250;

interface Budget {
  steps: number;
  depth: number;
  chargedKeys: Set<string>;
  exhausted?: LimitExceeded;
}

const newBudget = (): Budget => ({ steps: 0, depth: 0, chargedKeys: new Set() });

let current = newBudget();

export class LimitExceeded extends Failure {
  constructor(limit: string) {
    super('LimitExceeded', `it passes the limit of ${limit}`, {
      fix: 'Look for a loop or a recursion that runs away; see docs/limits.md',
      terminal: true,
    });
  }
}

export function withBudget<T>(evaluate: () => T): T {
  const outer = current;
  current = newBudget();
  try {
    const result = evaluate();
    // CEL's `||` can swallow the error that said the budget was spent.
    chargeSteps(0);
    return result;
  } finally {
    current = outer;
  }
}

/** What the current evaluation has used. */
export function stepsSpent(): number {
  return current.steps;
}

export function chargeSteps(steps: number): void {
  current.steps += steps;
  if (current.steps <= MAX_STEPS) return;
  // CEL continues a loop after an error, and creating a new error each time would be slow.
  current.exhausted ??= new LimitExceeded(`${MAX_STEPS} steps`);
  throw current.exhausted;
}

/** Charges for cacheable work once per evaluation, so the cost doesn't depend on what is cached. */
export function chargeOnce(key: string, steps: number): void {
  chargeSteps(current.chargedKeys.has(key) ? 0 : steps);
  current.chargedKeys.add(key);
}

/** Charges for one pass over a value, not counting nested values. */
export function chargeForValue(value: unknown): void {
  if (typeof value === 'string' || value instanceof Uint8Array)
    chargeSteps(value.length / CHARACTERS_PER_STEP);
  else if (Array.isArray(value)) chargeSteps(value.length / ITEMS_PER_STEP);
  else if (value instanceof Map) chargeSteps(value.size / ITEMS_PER_STEP);
}

/** The `Meter` for a regular expression. */
export function chargeForSearch(steps: number): void {
  chargeSteps(1 + steps / CHARACTERS_PER_STEP);
}

/** Returns `text`, after charging for the worst case of a search for `part` in it. */
export function searchable(text: string, part: string): string {
  if (part.length > MAX_LINEAR_SEARCH && part.length < text.length)
    chargeForSearch(((text.length - part.length) * part.length) / CHARACTERS_PER_STEP);
  return text;
}

/** Call this before building a string that can be much longer than its inputs. */
export function checkTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) throw new LimitExceeded(`${MAX_TEXT_LENGTH / 2 ** 20} MiB of text`);
}

/** Runs one level of a recursion, and enforces the depth limit. */
export function withDepthLimit<T>(step: () => T): T {
  chargeSteps(1);
  if (current.depth >= MAX_DEPTH) throw new LimitExceeded(`${MAX_DEPTH} levels of nesting`);
  current.depth += 1;
  try {
    return step();
  } finally {
    current.depth -= 1;
  }
}
