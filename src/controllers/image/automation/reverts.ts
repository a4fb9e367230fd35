import { groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { some } from '../../../base/text.ts';
import type { Author } from '../../../clients/git/commit.ts';
import type { Change } from '../../../engine/images/fields/claims.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { type FightRules, Fights, type Standing } from '../../../runtime/fights.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import type { Repository } from './repository.ts';

const CALM_MS = 10 * 60_000;
const fightsSlot = defineMemory(() => new Fights());

/** Keeps count of the values that an automation has to write again and again. */
export class Reverts {
  readonly #fights: Fights;
  readonly #rules: FightRules;
  readonly #keyOf: (change: Change) => string;

  constructor(ctx: RunContext, { remote, branch }: Repository['target'], intervalMs: number) {
    // Not the path: the other side may remove a list entry that we then add again at another position.
    this.#keyOf = ({ file, object, setter }) => JSON.stringify([remote.url, branch, file, object, setter]);
    this.#fights = ctx.memory(fightsSlot);
    // One revert may be a slip, such as a bad merge, and is simply put right.
    this.#rules = { freeWrites: 2, longestHoldMs: intervalMs, calmMs: intervalMs + CALM_MS };
  }

  standing(change: Change): Standing {
    return this.#fights.standing(this.#keyOf(change), change.wanted, this.#rules);
  }

  wrote(changes: readonly Change[]): void {
    // A file may hold one setter many times, and that is still one write.
    for (const [change] of groupBy(changes, this.#keyOf).values())
      this.#fights.wrote(this.#keyOf(change), change.wanted, this.#rules);
  }

  failure(fought: readonly Change[], author: Required<Author> | undefined): Failure {
    const who = author ? `${author.name} <${author.email}>` : 'another author';
    const what = some(fought.map(({ file, line, wanted }) => `${wanted} at ${file}:${line}`));
    return new Failure('Reverted', `${who} keeps undoing ${what}, so it is written less and less often`, {
      fix: 'Keep one writer for that value: stop the other, or change the policy or remove the marker',
      retryAfterMs: fought.reduce((least, change) => Math.min(least, this.standing(change).holdMs), Infinity),
    });
  }
}
