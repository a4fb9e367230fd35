import { groupBy } from '../base/collections.ts';
import { clampTimerMs } from '../base/concurrency.ts';

/** Changes run before routine work, which is any run that a timer triggers. */
export type Priority = 'change' | 'routine';

export interface WorkerHandle {
  priority: Priority;
  /** How long the key waited for this run. */
  queuedSeconds: number;
  /** Aborts when a change queues another run of this key, or the queue stops. */
  superseded: AbortSignal;
  /** Frees the worker for other keys while `wait` runs. No second run of this key starts meanwhile. */
  idle<T>(wait: () => Promise<T>): Promise<T>;
}

export interface QueueStats {
  concurrency: number;
  /** Runs that hold a worker. */
  workers: number;
  /** The keys that wait for a worker. */
  depth: Record<Priority, number>;
  /** The age of each run in progress, idle or not. */
  runningSeconds: number[];
  /** How often a key was added that wasn't waiting already. */
  adds: number;
  delayedAdds: number;
}

interface ActiveRun {
  namespace: string;
  startedAt: number;
  priority: Priority;
  supersede: AbortController;
  /** Set if the key was added again during the run. */
  rerun?: Priority;
  /** The number of `idle` calls in progress. An idle run holds no worker. */
  waits: number;
  done: Promise<void>;
}

/** Under a steady stream of changes, one routine run still starts this often. */
const MAX_ROUTINE_DELAY_MS = 5000;
/** Timers may fire a little early. */
const TIMER_SLACK_MS = 100;
/** The limit on workers, as a multiple of `concurrency`, when busy namespaces hold all the normal workers. */
const BURST_FACTOR = 4;
/** How long prioritized runs may block other runs from starting, and the minimum time between such blocks. */
const HEAD_START_MS = 400;
const MIN_HEAD_START_GAP_MS = 2000;

/** A set of keys, served round-robin by namespace. */
class FairQueue {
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
  readonly #work: (key: string, worker: WorkerHandle) => Promise<void>;
  readonly #pending = { change: new FairQueue(), routine: new FairQueue() };
  readonly #runs = new Map<string, ActiveRun>();
  readonly #working = new Set<ActiveRun>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** Since when each key has waited for a run, be it for a worker or for its own run to end. */
  readonly #queuedAt = new Map<string, number>();
  readonly #counts = { adds: 0, delayedAdds: 0 };
  #state: 'held' | 'open' | 'stopped' = 'held';
  #dispatchScheduled = false;
  #lastRoutineAt = performance.now();
  #routineTimer: NodeJS.Timeout | undefined;
  readonly #prioritized = new Set<string>();
  #headStartAt = -Infinity;

  /** `work` must not reject. */
  constructor(concurrency: number, work: (key: string, worker: WorkerHandle) => Promise<void>) {
    this.#concurrency = concurrency;
    this.#work = work;
  }

  get stats(): QueueStats {
    return {
      ...this.#counts,
      concurrency: this.#concurrency,
      workers: this.#working.size,
      depth: { change: this.#pending.change.size, routine: this.#pending.routine.size },
      runningSeconds: [...this.#runs.values()].map(({ startedAt }) => (performance.now() - startedAt) / 1000),
    };
  }

  /** Whether a change to the key is queued or running. */
  hasChange(key: string): boolean {
    const run = this.#runs.get(key);
    return this.#pending.change.has(key) || run?.priority === 'change' || run?.rerun === 'change';
  }

  start(): void {
    if (this.#state === 'held') this.#state = 'open';
    this.#scheduleDispatch();
  }

  add(key: string, priority: Priority = 'change'): void {
    if (this.#state === 'stopped') return;
    this.#clearTimer(key);
    if (!this.#queuedAt.has(key)) {
      this.#queuedAt.set(key, performance.now());
      this.#counts.adds += 1;
    }
    const run = this.#runs.get(key);
    if (run) {
      if (run.rerun !== 'change') run.rerun = priority;
      if (priority === 'change') run.supersede.abort();
      return;
    }
    if (priority === 'change') this.#pending.routine.delete(key);
    if (!this.#pending.change.has(key)) this.#pending[priority].add(key);
    this.#scheduleDispatch();
  }

  /** Starts a queued or running change now, and starts no other runs for up to `HEAD_START_MS`. */
  prioritize(key: string): void {
    const isWaiting = this.#pending.change.has(key);
    if (this.#state !== 'open' || !(isWaiting || this.#runs.has(key))) return;
    if (performance.now() - this.#headStartAt >= MIN_HEAD_START_GAP_MS) {
      this.#headStartAt = performance.now();
      setTimeout(() => {
        this.#prioritized.clear();
        this.#scheduleDispatch();
      }, HEAD_START_MS).unref();
    } else if (this.#prioritized.size === 0) return;
    this.#prioritized.add(key);
    this.#pending.change.delete(key);
    if (isWaiting) this.#start(key, 'change');
  }

  /** Replaces the key's earlier timer. Any run of the key cancels it. */
  addAfter(key: string, delayMs: number): void {
    if (this.#state === 'stopped') return;
    this.#clearTimer(key);
    this.#counts.delayedAdds += 1;
    this.#timers.set(
      key,
      setTimeout(() => this.add(key, 'routine'), clampTimerMs(delayMs)),
    );
  }

  /** Starts no more runs, aborts waits, and resolves when the active runs are done. */
  async stop(): Promise<void> {
    this.#state = 'stopped';
    clearTimeout(this.#routineTimer);
    for (const key of [...this.#timers.keys()]) this.#clearTimer(key);
    for (const run of this.#runs.values()) run.supersede.abort();
    await Promise.all([...this.#runs.values()].map((run) => run.done));
  }

  #clearTimer(key: string): void {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
  }

  /** On the next turn of the event loop, so that events that came together make one run. */
  #scheduleDispatch(): void {
    if (this.#dispatchScheduled) return;
    this.#dispatchScheduled = true;
    setImmediate(() => {
      this.#dispatchScheduled = false;
      while (this.#state === 'open' && this.#startNext());
      this.#scheduleRoutineDispatch();
    });
  }

  /** Overdue routine work needs a timer, since no run may end and no key arrive to trigger a dispatch. */
  #scheduleRoutineDispatch(): void {
    clearTimeout(this.#routineTimer);
    const remainingMs = this.#routineDueInMs();
    if (this.#state === 'open' && this.#pending.routine.size > 0 && remainingMs > -TIMER_SLACK_MS)
      this.#routineTimer = setTimeout(
        () => this.#scheduleDispatch(),
        clampTimerMs(remainingMs + TIMER_SLACK_MS),
      );
  }

  #routineDueInMs(): number {
    return this.#lastRoutineAt + MAX_ROUTINE_DELAY_MS - performance.now();
  }

  #startNext(): boolean {
    if (this.#prioritized.size > 0) return false;
    const working = [...this.#working];
    // Idle runs resume without asking, so one namespace can have any number at work. That excess doesn't count.
    const byNamespace = groupBy(working, ({ namespace }) => namespace);
    const load = [...byNamespace.values()].reduce(
      (sum, runs) => sum + Math.min(runs.length, this.#concurrency),
      0,
    );
    if (load >= this.#concurrency * BURST_FACTOR) return false;
    const changes = working.filter((run) => run.priority === 'change');
    // Neither slow routine work nor another namespace's changes may hold up a namespace's first change.
    const change = this.#pending.change.take(
      (namespace) =>
        changes.length < this.#concurrency || !changes.some((run) => run.namespace === namespace),
    );
    if (change !== undefined) return this.#start(change, 'change');

    const isOverdue = this.#routineDueInMs() <= 0;
    // Half of the burst limit stays free for changes.
    const mayBurst = load < (this.#concurrency * BURST_FACTOR) / 2 && (changes.length === 0 || isOverdue);
    const routine = this.#pending.routine.take(
      (namespace) =>
        (isOverdue && changes.length === working.length) ||
        working.length < this.#concurrency ||
        (mayBurst && !byNamespace.has(namespace)),
    );
    if (routine === undefined) return false;
    this.#lastRoutineAt = performance.now();
    return this.#start(routine, 'routine');
  }

  #start(key: string, priority: Priority): true {
    const supersede = new AbortController();
    const startedAt = performance.now();
    const queuedSeconds = (startedAt - (this.#queuedAt.get(key) ?? startedAt)) / 1000;
    this.#queuedAt.delete(key);
    const worker: WorkerHandle = {
      priority,
      queuedSeconds,
      superseded: supersede.signal,
      idle: (wait) => this.#idle(key, run, wait),
    };
    const done = Promise.resolve()
      .then(() => this.#work(key, worker))
      .finally(() => {
        this.#runs.delete(key);
        this.#prioritized.delete(key);
        this.#working.delete(run);
        if (run.rerun) this.add(key, run.rerun);
        this.onRunEnd?.();
        this.#scheduleDispatch();
      });
    const run: ActiveRun = { namespace: namespaceOf(key), startedAt, priority, supersede, waits: 0, done };
    this.#runs.set(key, run);
    this.#working.add(run);
    return true;
  }

  async #idle<T>(key: string, run: ActiveRun, wait: () => Promise<T>): Promise<T> {
    run.waits += 1;
    this.#prioritized.delete(key);
    this.#working.delete(run);
    this.#scheduleDispatch();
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
