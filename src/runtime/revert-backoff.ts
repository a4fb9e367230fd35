const INITIAL_DELAY_MS = 5000;

export interface RevertBackoffOptions {
  /** How many times one value may be written before backoff starts. */
  freeWrites: number;
  /** The object's interval. */
  maxDelayMs: number;
  /** If a value is not reverted for this long, its write count resets. */
  resetAfterMs: number;
}

export interface RevertStatus {
  /** How many times this value was written before. From 1 on, a success needs no event. */
  writes: number;
  /** Something keeps undoing the write: report `Reverted`. */
  reverted: boolean;
  /** The time left until the next write is allowed. */
  delayMs: number;
}

/** Backs off when the same value must be written to the same key repeatedly. Keep it in `ctx.memory`. */
export class RevertBackoff {
  readonly #records = new Map<string, { value: string; writes: number; lastAt: number; resetAt: number }>();
  readonly #now: () => number;

  constructor(now: () => number = Date.now) {
    this.#now = now;
  }

  /** Call when `key` is found not to have `value`. */
  statusOf(key: string, value: string, options: RevertBackoffOptions): RevertStatus {
    const record = this.#records.get(key);
    if (record?.value !== value || this.#now() >= record.resetAt)
      return { writes: 0, reverted: false, delayMs: 0 };
    return {
      writes: record.writes,
      reverted: record.writes >= options.freeWrites,
      delayMs: Math.max(record.lastAt + delayAfter(record.writes, options) - this.#now(), 0),
    };
  }

  recordWrite(key: string, value: string, options: RevertBackoffOptions): void {
    const now = this.#now();
    const writes = this.statusOf(key, value, options).writes + 1;
    for (const [other, record] of this.#records) if (now >= record.resetAt) this.#records.delete(other);
    // The reset period starts after the delay, since nothing can be reverted while we aren't writing.
    this.#records.set(key, {
      value,
      writes,
      lastAt: now,
      resetAt: now + delayAfter(writes, options) + options.resetAfterMs,
    });
  }
}

function delayAfter(writes: number, { freeWrites, maxDelayMs }: RevertBackoffOptions): number {
  return writes < freeWrites ? 0 : Math.min(INITIAL_DELAY_MS * 2 ** (writes - freeWrites), maxDelayMs);
}
