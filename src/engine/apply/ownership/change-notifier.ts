import { abortable } from '../../../base/concurrency.ts';

/** Running the watchers' tests takes at most 1/TIME_SHARE of the time, whatever the load. */
const TIME_SHARE = 8;
/** A test that was slow only because the process stalled must not delay the next test for long. */
const MAX_PAUSE_MS = 500;

/** Notifies waiters that shared state may have changed. Changes that arrive together are coalesced. */
export class ChangeNotifier {
  /** Rises with each change. */
  version = 0;
  readonly #watchers = new Set<() => void>();
  #scheduled = false;
  #nextAt = 0;

  notify(): void {
    this.version += 1;
    if (this.#scheduled || this.#watchers.size === 0) return;
    this.#scheduled = true;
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
    this.#scheduled = false;
    const startedAt = performance.now();
    for (const watcher of [...this.#watchers]) watcher();
    this.#nextAt = startedAt + Math.min((performance.now() - startedAt) * TIME_SHARE, MAX_PAUSE_MS);
  }
}
