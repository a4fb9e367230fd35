import { asFailure, Failure } from '../../base/failure.ts';
import { joinImage } from '../../clients/oci/name.ts';
import { type RunContext, Superseded } from '../../runtime/context.ts';
import { type FightRules, Fights } from '../../runtime/fights.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { inArgoTerms } from './advice.ts';
import type { FollowedImage } from './followed-image.ts';
import { type Change, placeOf } from './placement.ts';
import { textOf } from './slots.ts';

/** A parent may restore its value only when it next syncs, which can be hours later. */
const CALM_MS = 24 * 3600_000;

const fights = defineMemory(() => new Fights());

/** What one run of an Application did, and what went wrong. One image's problem never stops another. */
export class Tally {
  readonly problems: Failure[] = [];
  /** Confirmed writes that are news, so not those that only undo a revert. */
  readonly updates: Change[] = [];
  /** Images that Argo CD doesn't see running. It is no fault: the Application may be new, or scaled to zero. */
  readonly skipped: string[] = [];
  /** When a write that is held back may be tried again. */
  heldMs: number | undefined;
  readonly #fights: Fights;
  readonly #rules: FightRules;

  constructor(ctx: RunContext, intervalMs: number) {
    this.#fights = ctx.memory(fights);
    this.#rules = { freeWrites: 1, longestHoldMs: intervalMs, calmMs: CALM_MS };
  }

  /** Runs a step, and notes its failure under the name of its image, if it has one. */
  async attempt<T>(subject: string | undefined, step: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      if (error instanceof Superseded) throw error;
      const failure = inArgoTerms(asFailure(error, 'UpdateFailed'));
      this.problems.push(subject ? failure.within(subject) : failure);
      return undefined;
    }
  }

  /** Whether we have made this very change before. */
  wasUndone(change: Change): boolean {
    return this.#standing(change).fighting;
  }

  isHeld(change: Change): boolean {
    return this.#standing(change).holdMs > 0;
  }

  reverted(change: Change, culprit: string, fix: string): void {
    const message = `${placeOf(change)} was set to ${textOf(change.version)}, and ${culprit} changed it back`;
    this.problems.push(
      new Failure('Reverted', message, { fix, terminal: true }).within(nameOf(change.followed)),
    );
    const { holdMs } = this.#standing(change);
    if (holdMs > 0) this.heldMs = Math.min(this.heldMs ?? holdMs, holdMs);
  }

  wrote(change: Change): void {
    if (!this.wasUndone(change)) this.updates.push(change);
    this.#fights.wrote(placeOf(change), textOf(change.version), this.#rules);
  }

  #standing(change: Change) {
    return this.#fights.standing(placeOf(change), textOf(change.version), this.#rules);
  }
}

export function nameOf({ alias, image }: Pick<FollowedImage, 'alias' | 'image'>): string {
  return alias || image.name;
}

export function summaryOf(change: Change): string {
  const { followed, version, before } = change;
  const was = textOf(before) ? ` (was ${textOf(before)})` : '';
  return `${placeOf(change)} to ${joinImage({ name: followed.image.name, ...version })}${was}`;
}
