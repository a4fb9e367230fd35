import { timerMs } from '../base/concurrency.ts';

/** A change goes ahead of routine work, which is whatever a timer brings. */
export type Priority = 'change' | 'routine';

export interface Turn {
  priority: Priority;
  /** Aborts when a change queues another run of this key, or the queue stops. */
  superseded: AbortSignal;
  /** Lends the worker to others while `wait` runs. The key stays ours. */
  idle<T>(wait: () => Promise<T>): Promise<T>;
}

interface Run {
  namespace: string;
  priority: Priority;
  supersede: AbortController;
  /** What arrived during the run. */
  again?: Priority;
  /** How many waits it is in. A run that waits holds no worker. */
  waits: number;
  done: Promise<void>;
}

/** Under a steady stream of changes, one routine run still starts this often. */
const ROUTINE_PATIENCE_MS = 5000;
/** Timers may fire a little early. */
const TIMER_SLACK_MS = 100;
/** The ceiling on workers, as a multiple of `concurrency`, when busy namespaces hold all the usual ones. */
const OVERDRAFT = 4;
/** The longest that others are held back for hurried runs, and the least time between two such holds. */
const HEAD_START_MS = 400;
const HEAD_START_EVERY_MS = 2000;

/** Keys by namespace. The namespace that was just served goes to the back. */
class Lane {
  readonly #namespaces = new Map<string, Set<string>>();
  size = 0;

  has(key: string): boolean {
    return this.#namespaces.get(namespaceOf(key))?.has(key) ?? false;
  }

  add(key: string): void {
    if (this.has(key)) return;
    const namespace = namespaceOf(key);
    this.#namespaces.set(namespace, (this.#namespaces.get(namespace) ?? new Set()).add(key));
    this.size += 1;
  }

  delete(key: string): void {
    const keys = this.#namespaces.get(namespaceOf(key));
    if (!keys?.delete(key)) return;
    this.size -= 1;
    if (keys.size === 0) this.#namespaces.delete(namespaceOf(key));
  }

  take(admits: (namespace: string) => boolean = () => true): string | undefined {
    for (const [namespace, keys] of this.#namespaces) {
      const [key] = keys;
      if (key === undefined || !admits(namespace)) continue;
      this.#namespaces.delete(namespace);
      this.#namespaces.set(namespace, keys);
      this.delete(key);
      return key;
    }
    return undefined;
  }
}

/** Runs `namespace/name` keys: one run per key at a time, and exactly one more for whatever arrived meanwhile. */
export class WorkQueue {
  onRunEnd: (() => void) | undefined;
  readonly #concurrency: number;
  readonly #work: (key: string, turn: Turn) => Promise<void>;
  readonly #lanes = { change: new Lane(), routine: new Lane() };
  readonly #runs = new Map<string, Run>();
  readonly #working = new Set<Run>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #state: 'held' | 'open' | 'stopped' = 'held';
  #dispatchPlanned = false;
  #lastRoutineAt = performance.now();
  #patience: NodeJS.Timeout | undefined;
  readonly #hurried = new Set<string>();
  #headStartAt = -Infinity;

  /** `work` must not reject. */
  constructor(concurrency: number, work: (key: string, turn: Turn) => Promise<void>) {
    this.#concurrency = concurrency;
    this.#work = work;
  }

  get depth(): number {
    return this.#lanes.change.size + this.#lanes.routine.size;
  }

  /** Whether a change to the key waits or is being worked on. */
  hasChange(key: string): boolean {
    const run = this.#runs.get(key);
    return this.#lanes.change.has(key) || run?.priority === 'change' || run?.again === 'change';
  }

  start(): void {
    if (this.#state === 'held') this.#state = 'open';
    this.#planDispatch();
  }

  add(key: string, priority: Priority = 'change'): void {
    if (this.#state === 'stopped') return;
    this.#clearTimer(key);
    const run = this.#runs.get(key);
    if (run) {
      if (run.again !== 'change') run.again = priority;
      if (priority === 'change') run.supersede.abort();
      return;
    }
    if (priority === 'change') this.#lanes.routine.delete(key);
    if (!this.#lanes.change.has(key)) this.#lanes[priority].add(key);
    this.#planDispatch();
  }

  /** Gives a change that is waiting or running a head start: it starts now, and for a moment nothing else does. */
  hurry(key: string): void {
    const isWaiting = this.#lanes.change.has(key);
    if (this.#state !== 'open' || !(isWaiting || this.#runs.has(key))) return;
    if (performance.now() - this.#headStartAt >= HEAD_START_EVERY_MS) {
      this.#headStartAt = performance.now();
      setTimeout(() => {
        this.#hurried.clear();
        this.#planDispatch();
      }, HEAD_START_MS).unref();
    } else if (this.#hurried.size === 0) return;
    this.#hurried.add(key);
    this.#lanes.change.delete(key);
    if (isWaiting) this.#start(key, 'change');
  }

  /** Replaces the key's earlier timer. Any run of the key cancels it. */
  addAfter(key: string, delayMs: number): void {
    if (this.#state === 'stopped') return;
    this.#clearTimer(key);
    this.#timers.set(
      key,
      setTimeout(() => this.add(key, 'routine'), timerMs(delayMs)),
    );
  }

  /** Starts nothing more, ends waits, and resolves when the runs under way are done. */
  async stop(): Promise<void> {
    this.#state = 'stopped';
    clearTimeout(this.#patience);
    for (const key of [...this.#timers.keys()]) this.#clearTimer(key);
    for (const run of this.#runs.values()) run.supersede.abort();
    await Promise.all([...this.#runs.values()].map((run) => run.done));
  }

  #clearTimer(key: string): void {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
  }

  /** On the next turn of the event loop, so that events that came together make one run. */
  #planDispatch(): void {
    if (this.#dispatchPlanned) return;
    this.#dispatchPlanned = true;
    setImmediate(() => {
      this.#dispatchPlanned = false;
      while (this.#state === 'open' && this.#startNext());
      this.#planForRoutine();
    });
  }

  /** Patience runs out with time alone, when no run may end and no key arrive to prompt a dispatch. */
  #planForRoutine(): void {
    clearTimeout(this.#patience);
    const remainingMs = this.#patienceLeftMs();
    if (this.#state === 'open' && this.#lanes.routine.size > 0 && remainingMs > -TIMER_SLACK_MS)
      this.#patience = setTimeout(() => this.#planDispatch(), timerMs(remainingMs + TIMER_SLACK_MS));
  }

  #patienceLeftMs(): number {
    return this.#lastRoutineAt + ROUTINE_PATIENCE_MS - performance.now();
  }

  #startNext(): boolean {
    if (this.#hurried.size > 0) return false;
    const working = [...this.#working];
    if (working.length >= this.#concurrency * OVERDRAFT) return false;
    const changes = working.filter((run) => run.priority === 'change');
    // Neither slow routine work nor another namespace's changes may hold up a namespace's first change.
    const change = this.#lanes.change.take(
      (namespace) =>
        changes.length < this.#concurrency || !changes.some((run) => run.namespace === namespace),
    );
    if (change !== undefined) return this.#start(change, 'change');

    const starved = changes.length === working.length && this.#patienceLeftMs() <= 0;
    const routine = this.#lanes.routine.take(
      (namespace) =>
        starved ||
        working.length < this.#concurrency ||
        // Half of the overdraft stays free for changes.
        (working.length < (this.#concurrency * OVERDRAFT) / 2 &&
          changes.length === 0 &&
          !working.some((run) => run.namespace === namespace)),
    );
    if (routine === undefined) return false;
    this.#lastRoutineAt = performance.now();
    return this.#start(routine, 'routine');
  }

  #start(key: string, priority: Priority): true {
    const supersede = new AbortController();
    const turn: Turn = { priority, superseded: supersede.signal, idle: (wait) => this.#idle(key, run, wait) };
    const done = Promise.resolve()
      .then(() => this.#work(key, turn))
      .finally(() => {
        this.#runs.delete(key);
        this.#hurried.delete(key);
        this.#working.delete(run);
        if (run.again) this.add(key, run.again);
        this.onRunEnd?.();
        this.#planDispatch();
      });
    const run: Run = { namespace: namespaceOf(key), priority, supersede, waits: 0, done };
    this.#runs.set(key, run);
    this.#working.add(run);
    return true;
  }

  async #idle<T>(key: string, run: Run, wait: () => Promise<T>): Promise<T> {
    run.waits += 1;
    this.#hurried.delete(key);
    this.#working.delete(run);
    this.#planDispatch();
    try {
      return await wait();
    } finally {
      run.waits -= 1;
      if (run.waits === 0 && this.#runs.get(key) === run) this.#working.add(run);
    }
  }
}

function namespaceOf(key: string): string {
  return key.slice(0, Math.max(key.indexOf('/'), 0));
}
