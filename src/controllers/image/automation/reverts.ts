import { groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { shortList } from '../../../base/text.ts';
import type { Author } from '../../../clients/git/commit.ts';
import type { PolicyChange } from '../../../engine/images/fields/policy-claims.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import {
  RevertBackoff,
  type RevertBackoffOptions,
  type RevertStatus,
} from '../../../runtime/revert-backoff.ts';
import type { AutomationRepository } from './git-repository.ts';

const BACKOFF_RESET_MS = 10 * 60_000;
const backoffMemory = defineMemory(() => new RevertBackoff());

/** Backs off from rewriting values that keep being reverted. */
export class AutomationReverts {
  readonly #backoff: RevertBackoff;
  readonly #rules: RevertBackoffOptions;
  readonly #keyOf: (change: PolicyChange) => string;

  constructor(ctx: RunContext, { remote, branch }: AutomationRepository['target'], intervalMs: number) {
    // The YAML path isn't in the key: a removed list entry may be added again at another index.
    this.#keyOf = ({ file, object, setter }) => JSON.stringify([remote.url, branch, file, object, setter]);
    this.#backoff = ctx.memory(backoffMemory);
    // One revert may be an accident, such as a bad merge, so it is corrected without backoff.
    this.#rules = { freeWrites: 2, maxDelayMs: intervalMs, resetAfterMs: intervalMs + BACKOFF_RESET_MS };
  }

  backoffState(change: PolicyChange): RevertStatus {
    return this.#backoff.statusOf(this.#keyOf(change), change.wanted, this.#rules);
  }

  recordWrites(changes: readonly PolicyChange[]): void {
    // A file may hold one setter many times, and that is still one write.
    for (const [change] of groupBy(changes, this.#keyOf).values())
      this.#backoff.recordWrite(this.#keyOf(change), change.wanted, this.#rules);
  }

  failure(reverted: readonly PolicyChange[], author: Required<Author> | undefined): Failure {
    const who = author ? `${author.name} <${author.email}>` : 'another author';
    const what = shortList(reverted.map(({ file, line, wanted }) => `${wanted} at ${file}:${line}`));
    return new Failure('Reverted', `${who} keeps undoing ${what}, so it is written less and less often`, {
      fix: 'Keep one writer for that value: stop the other, or change the policy or remove the marker',
      retryAfterMs: reverted.reduce(
        (least, change) => Math.min(least, this.backoffState(change).delayMs),
        Infinity,
      ),
    });
  }
}
