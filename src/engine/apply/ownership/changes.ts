import { abortable } from '../../../base/concurrency.ts';

/** Testing takes at most one part in this many of the time, however many wait and however much changes. */
const TIME_SHARE = 8;
/** A test that was slow only because the process was held up must not delay the next for long. */
const MAX_PAUSE_MS = 500;

/** Tells those who wait on shared state when it may have changed. Changes that come together are one. */
export class Changes {
  /** Rises with each change. */
  version = 0;
  readonly #watchers = new Set<() => void>();
  #planned = false;
  #nextAt = 0;

  notify(): void {
    this.version += 1;
    if (this.#planned || this.#watchers.size === 0) return;
    this.#planned = true;
    setTimeout(() => this.#test(), Math.max(this.#nextAt - performance.now(), 0)).unref();
  }

  /** Calls `then` once, after a change that makes `test` true. Returns the function that cancels it. */
  when(test: () => boolean, then: () => void): () => void {
    const watcher = () => {
      if (!test()) return;
      this.#watchers.delete(watcher);
      then();
    };
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  async until(test: () => boolean, signal: AbortSignal): Promise<void> {
    if (test()) return;
    let cancel = () => {};
    const passed = new Promise<void>((resolve) => {
      cancel = this.when(test, resolve);
    });
    await abortable(passed, signal).finally(cancel);
  }

  #test(): void {
    this.#planned = false;
    const startedAt = performance.now();
    for (const watcher of [...this.#watchers]) watcher();
    this.#nextAt = startedAt + Math.min((performance.now() - startedAt) * TIME_SHARE, MAX_PAUSE_MS);
  }
}
