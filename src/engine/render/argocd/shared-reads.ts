import { LRUCache } from 'lru-cache';
import { KeyedMutex } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';

/** How long a server that didn't answer is not waited for again. */
const TIMEOUT_MEMORY_MS = 60_000;

interface SharedReadsOptions<T> {
  ttlMs: number;
  maxSize: number;
  /** Default: 1. */
  sizeOf?(value: T): number;
}

/** Lets many Applications that need the same thing at once share one request, and its failure too. */
export class SharedReads<T> {
  readonly #results: LRUCache<string, { value: T; startedAt: number }>;
  readonly #failures = new LRUCache<string, { failure: Failure; endedAt: number }>({
    max: 1024,
    ttl: TIMEOUT_MEMORY_MS,
  });
  readonly #locks = new KeyedMutex();

  constructor({ ttlMs, maxSize, sizeOf = () => 1 }: SharedReadsOptions<T>) {
    this.#results = new LRUCache({
      ttl: ttlMs,
      ttlAutopurge: true,
      maxSize,
      sizeCalculation: ({ value }) => Math.max(sizeOf(value), 1),
    });
  }

  /** A result whose request began at `since` or later, by `performance.now()`. `key` must hold the credentials. */
  get(key: string, { since = 0, signal }: { since?: number; signal: AbortSignal }, read: () => Promise<T>) {
    const askedAt = performance.now();
    const obtain = async () => {
      const known = this.#results.get(key);
      if (known && known.startedAt >= since) return known.value;
      const failed = this.#failures.get(key);
      if (failed && (failed.endedAt > askedAt || failed.failure.code === 'TimedOut')) throw failed.failure;
      const startedAt = performance.now();
      try {
        const value = await read();
        this.#results.set(key, { value, startedAt });
        return value;
      } catch (failure) {
        if (failure instanceof Failure && !signal.aborted)
          this.#failures.set(key, { failure, endedAt: performance.now() });
        throw failure;
      }
    };
    return this.#locks.run(key, obtain, signal);
  }

  forget(key: string): void {
    this.#results.delete(key);
  }
}
