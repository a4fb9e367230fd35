import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';

/** Lets a bounded number of tasks run at once, first come first served. */
export class Semaphore {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  async run<T>(task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    await this.#acquire(signal);
    try {
      return await task();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free += 1;
    }
  }

  #acquire(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (this.#free > 0) {
      this.#free -= 1;
      return Promise.resolve();
    }
    return new Promise((resolve, reject) => {
      const admit = () => {
        this.#waiting.delete(admit);
        signal?.removeEventListener('abort', onAbort);
        resolve();
      };
      const onAbort = () => {
        this.#waiting.delete(admit);
        reject(signal?.reason);
      };
      this.#waiting.add(admit);
      signal?.addEventListener('abort', onAbort, { once: true });
    });
  }
}

/** One task at a time for each key. */
export class KeyedMutex {
  readonly #locks = new Map<string, { semaphore: Semaphore; users: number }>();

  isLocked(key: string): boolean {
    return this.#locks.has(key);
  }

  async run<T>(key: string, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const lock = this.#locks.get(key) ?? { semaphore: new Semaphore(1), users: 0 };
    this.#locks.set(key, lock);
    lock.users += 1;
    try {
      return await lock.semaphore.run(task, signal);
    } finally {
      lock.users -= 1;
      if (lock.users === 0) this.#locks.delete(key);
    }
  }
}

/** Maps in order with bounded parallelism. After a failure it starts nothing new, but lets running tasks end. */
export async function mapLimited<T, R>(
  items: readonly T[],
  limit: number,
  task: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const results = new Array<R>(items.length);
  const errors: unknown[] = [];
  const pending = items.entries();
  const work = async () => {
    for (const [index, item] of pending) {
      if (errors.length > 0) return;
      try {
        results[index] = await task(item, index);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, work));
  if (errors.length > 0) throw errors[0];
  return results;
}

/** Settles as `promise` does, or rejects once `signal` aborts. The underlying work is not cancelled. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/**
 * Runs `task` with a signal that aborts when `parent` does, or after `timeoutMs` with the error that
 * `timedOut` makes. On Node 20 `AbortSignal.any` leaks on a long-lived parent and lets a timeout be collected.
 */
export async function withDeadline<T>(
  parent: AbortSignal | undefined,
  timeoutMs: number,
  timedOut: () => Error,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  const controller = new AbortController();
  const onParentAbort = () => controller.abort(parent?.reason);
  parent?.addEventListener('abort', onParentAbort, { once: true });
  const timer = setTimeout(() => controller.abort(timedOut()), clampTimerMs(timeoutMs));
  try {
    return await task(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener('abort', onParentAbort);
  }
}

/** Runs `task` with a signal that aborts when `parent` does, when the task calls `abort`, or when it ends. */
export async function withAbort<T>(
  parent: AbortSignal,
  task: (signal: AbortSignal, abort: (why: Error) => void) => Promise<T>,
): Promise<T> {
  parent.throwIfAborted();
  const controller = new AbortController();
  const onParentAbort = () => controller.abort(parent.reason);
  parent.addEventListener('abort', onParentAbort, { once: true });
  try {
    return await task(controller.signal, (why) => controller.abort(why));
  } finally {
    parent.removeEventListener('abort', onParentAbort);
    controller.abort();
  }
}

/** Node fires a timer at once if its delay overflows 32 bits, as `interval: 1000h` would. */
export function clampTimerMs(ms: number): number {
  return Math.min(Math.max(ms, 0), 2 ** 31 - 1);
}

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return delay(clampTimerMs(ms), undefined, { signal });
}

/** Exponential backoff with jitter, for the `attempt`th retry counted from 0. */
export function backoffMs(attempt: number, initialMs: number, maxMs: number): number {
  return Math.min(initialMs * 2 ** attempt, maxMs) * (0.75 + Math.random() / 4);
}

/** Await the returned function inside a long computation: it yields to the event loop every 10 ms. */
export function createYielder(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < 10) return undefined;
    return nextTurn().then(() => {
      since = performance.now();
    });
  };
}
