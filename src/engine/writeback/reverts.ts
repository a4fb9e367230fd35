import { groupBy } from '../../base/collections.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { RevertBackoff, type RevertBackoffOptions, type RevertStatus } from '../../runtime/revert-backoff.ts';

const backoffMemory = defineMemory(() => new RevertBackoff());

export interface RevertRules<Change> extends RevertBackoffOptions {
  /** Names the place that a change writes to. */
  keyOf(change: Change): string;
  wantedOf(change: Change): string;
}

/** What a write-back asks about a change that is needed. */
export interface RevertCheck<Change> {
  /** Whether to leave it out. */
  holds(change: Change): boolean;
  statusOf(change: Change): Pick<RevertStatus, 'reverted'>;
}

/** Remembers one object's writes. A change that is needed again has been reverted, and backs off. */
export class RevertTracker<Change> implements RevertCheck<Change> {
  readonly #backoff: RevertBackoff;
  readonly #rules: RevertRules<Change>;

  constructor(ctx: Pick<RunContext, 'memory'>, rules: RevertRules<Change>) {
    this.#backoff = ctx.memory(backoffMemory);
    this.#rules = rules;
  }

  statusOf(change: Change): RevertStatus {
    return this.#backoff.statusOf(this.#rules.keyOf(change), this.#rules.wantedOf(change), this.#rules);
  }

  holds(change: Change): boolean {
    return this.statusOf(change).delayMs > 0;
  }

  /** Returns the changes that were written for the first time. */
  recordWrites<C extends Change>(changes: readonly C[]): C[] {
    const { keyOf, wantedOf } = this.#rules;
    const fresh = changes.filter((change) => this.statusOf(change).writes === 0);
    // Changes with one key, such as a marker that a file repeats, count as one write.
    for (const [key, [change]] of groupBy(changes, keyOf))
      this.#backoff.recordWrite(key, wantedOf(change), this.#rules);
    return fresh;
  }
}
