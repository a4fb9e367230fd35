const FIRST_HOLD_MS = 5000;

export interface FightRules {
  /** How often one value may be written before having to write it again is a fight. */
  freeWrites: number;
  /** The longest that a write is held back: the object's interval. */
  longestHoldMs: number;
  /** A value that stayed this long has stuck, and its count starts again. */
  calmMs: number;
}

export interface Standing {
  /** How often we have already written this value. From 1 on, success is not news. */
  writes: number;
  /** Something keeps undoing it: report `Reverted`. */
  fighting: boolean;
  /** Don't write it again before this much more time has passed. */
  holdMs: number;
}

/** Notices when we keep having to write the same value to the same place. Keep one in an object's memory. */
export class Fights {
  readonly #places = new Map<string, { value: string; writes: number; lastAt: number; calmAt: number }>();
  readonly #now: () => number;

  constructor(now: () => number = Date.now) {
    this.#now = now;
  }

  /** Ask on finding that `place` doesn't hold `value`. */
  standing(place: string, value: string, rules: FightRules): Standing {
    const record = this.#places.get(place);
    if (record?.value !== value || this.#now() >= record.calmAt)
      return { writes: 0, fighting: false, holdMs: 0 };
    return {
      writes: record.writes,
      fighting: record.writes >= rules.freeWrites,
      holdMs: Math.max(record.lastAt + holdAfter(record.writes, rules) - this.#now(), 0),
    };
  }

  wrote(place: string, value: string, rules: FightRules): void {
    const now = this.#now();
    const writes = this.standing(place, value, rules).writes + 1;
    for (const [other, record] of this.#places) if (now >= record.calmAt) this.#places.delete(other);
    // Our own holding back is not the other side's calm.
    this.#places.set(place, {
      value,
      writes,
      lastAt: now,
      calmAt: now + holdAfter(writes, rules) + rules.calmMs,
    });
  }
}

function holdAfter(writes: number, { freeWrites, longestHoldMs }: FightRules): number {
  return writes < freeWrites ? 0 : Math.min(FIRST_HOLD_MS * 2 ** (writes - freeWrites), longestHoldMs);
}
