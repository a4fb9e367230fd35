import { keyOf, type ObjectRef } from '../base/objects.ts';
import type { WorkQueue } from './queue.ts';

/** The work queues of this process by kind, for a run that waits for an object of another controller. */
export class Queues {
  readonly #queues = new Map<string, WorkQueue>();
  readonly #listeners = new Set<(kind: string) => void>();

  register(kind: string, queue: WorkQueue): void {
    this.#queues.set(kind, queue);
    queue.onRunEnd = () => {
      for (const listener of this.#listeners) listener(kind);
    };
  }

  /** Queues a run as for a change. It does nothing where the kind is reconciled by another instance. */
  wake(ref: ObjectRef): void {
    this.#queues.get(ref.kind)?.add(keyOf(ref));
  }

  /** Whether a change has queued a run that has not ended. */
  isBusy(ref: ObjectRef): boolean {
    return this.#queues.get(ref.kind)?.hasChange(keyOf(ref)) ?? false;
  }

  onRunEnd(listener: (kind: string) => void): void {
    this.#listeners.add(listener);
  }
}
