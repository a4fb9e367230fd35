import { isExactName } from '../../dialects/patterns.ts';

/** Bounds a search that runs on the event loop, over objects whose number and size tenants choose. */
export class StepBudget {
  #left: number;

  constructor(steps: number) {
    this.#left = steps;
  }

  /** Whether the search was cut short, so that its result may lack something. */
  get isExceeded(): boolean {
    return this.#left < 0;
  }

  /** False if the work that costs this much must be left out. */
  spend(steps: number): boolean {
    this.#left -= steps;
    return !this.isExceeded;
  }
}

/** The cost of comparing two names, where a step is looking up one path for one grantee. */
export const COMPARISON = 0.01;
/** The cost of compiling a glob or a /regex/. */
export const COMPILATION = 10;

/** The cost of using each of these patterns once. `steps` is for one that isn't a plain name. */
export function costOf(patterns: readonly string[], steps = 1): number {
  return patterns.reduce((sum, pattern) => sum + (isExactName(pattern) ? COMPARISON : steps), 0);
}
