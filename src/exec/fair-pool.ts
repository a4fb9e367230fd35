/** The ceiling on tasks, as a multiple of the pool's size, when busy shares hold all the usual places. */
const OVERDRAFT = 2;

interface Share {
  running: number;
  waiting: Set<() => void>;
}

/** Bounds how many tasks run at once. Shares take turns, and one with nothing running needn't wait for the others. */
export class FairPool {
  readonly #size: number;
  /** The one that was just served goes to the back. */
  readonly #shares = new Map<string, Share>();
  #running = 0;

  constructor(size: number) {
    this.#size = size;
  }

  async run<T>(task: () => Promise<T>, signal: AbortSignal, name = ''): Promise<T> {
    signal.throwIfAborted();
    const share = this.#shares.get(name) ?? { running: 0, waiting: new Set() };
    this.#shares.set(name, share);
    await this.#admission(share, signal);
    try {
      return await task();
    } finally {
      share.running -= 1;
      this.#running -= 1;
      this.#dispatch();
    }
  }

  #admission(share: Share, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const admit = () => {
        signal.removeEventListener('abort', giveUp);
        resolve();
      };
      const giveUp = () => {
        share.waiting.delete(admit);
        reject(signal.reason);
      };
      signal.addEventListener('abort', giveUp, { once: true });
      share.waiting.add(admit);
      this.#dispatch();
    });
  }

  /** A share that is put back at the end is visited again. */
  #dispatch(): void {
    for (const [name, share] of this.#shares) {
      const [next] = share.waiting;
      if (!next && share.running === 0) this.#shares.delete(name);
      if (!next || this.#running >= this.#size * (share.running === 0 ? OVERDRAFT : 1)) continue;
      share.waiting.delete(next);
      share.running += 1;
      this.#running += 1;
      this.#shares.delete(name);
      this.#shares.set(name, share);
      next();
    }
  }
}
