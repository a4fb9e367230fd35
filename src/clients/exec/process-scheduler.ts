/** Decides when a child process may start, given the container's memory and CPUs. */
import { abortable } from '../../base/concurrency.ts';

/** A namespace with nothing running may start a process in a full pool, up to this multiple of its size. */
const MAX_POOL_OVERCOMMIT = 2;
/** A namespace may hold this multiple of the memory that stays free, so other namespaces have room. */
const MAX_HELD_PER_FREE = 2;
/** The fraction of memory that long-waiting pools may not use, so that the other pools can run. */
const NON_WAITING_MEMORY_FRACTION = 1 / 4;
/** An idle process is charged its current memory times this, to allow for growth. */
const IDLE_MARGIN = 1.25;
export const USAGE_SAMPLE_INTERVAL_MS = 500;

export interface ProcessPool {
  /** How many processes may run at once, even with memory to spare. */
  size: number;
  /** Whether its processes may wait for minutes, on a server or a rollout. */
  longWaiting: boolean;
  /** How many processes may run at once even when no memory is left. Default: one. */
  minSize?: number;
}

export interface ProcessRequest {
  pool: ProcessPool;
  namespace?: string | undefined;
  /** The memory that the process is expected to need while it is busy. */
  reservedBytes: number;
  /** The memory that its files take for as long as it runs, busy or not. */
  fileBytes?: number | undefined;
  signal: AbortSignal;
  /** Wraps the wait in the queue, if the process can't start at once. */
  whileQueued?: ((wait: () => Promise<void>) => Promise<void>) | undefined;
  /** The process's current usage. Undefined before it starts, or if it can't be measured. */
  usage(): ProcessUsage | undefined;
}

export interface ProcessUsage {
  bytes: number;
  cpuTicks: number;
}

interface ScheduledProcess {
  request: ProcessRequest;
  chargedBytes: number;
  cpuTicks?: number | undefined;
  admit(): void;
}

/** One namespace's running and queued processes in one pool. */
interface NamespaceQueue {
  pool: ProcessPool;
  namespace: string;
  running: Set<ScheduledProcess>;
  queued: Set<ScheduledProcess>;
}

/**
 * A busy process is charged the larger of its reservation and its real memory; an idle one, its real memory.
 * Namespaces are served round-robin. An empty pool always admits one, so a process can wait on another pool.
 */
export class ProcessScheduler {
  readonly #availableBytes: () => number;
  /** In round-robin order: the queue that was just served moves to the end. */
  readonly #queues = new Set<NamespaceQueue>();
  #sampledAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;

  /** `availableBytes` returns the memory that all child processes may use together. */
  constructor(availableBytes: () => number) {
    this.#availableBytes = availableBytes;
  }

  async run<T>(request: ProcessRequest, task: () => Promise<T>): Promise<T> {
    const { signal, whileQueued = (wait) => wait() } = request;
    signal.throwIfAborted();
    const queue = this.#queueFor(request);
    const entry: ScheduledProcess = { request, chargedBytes: request.reservedBytes, admit() {} };
    const admitted = new Promise<void>((resolve) => {
      entry.admit = resolve;
    });
    queue.queued.add(entry);
    try {
      this.#dispatch();
      if (queue.queued.has(entry)) await whileQueued(() => abortable(admitted, signal));
      return await task();
    } finally {
      queue.queued.delete(entry);
      queue.running.delete(entry);
      if (queue.queued.size + queue.running.size === 0) this.#queues.delete(queue);
      this.#dispatch();
    }
  }

  #queueFor({ pool, namespace = '' }: ProcessRequest): NamespaceQueue {
    const known = [...this.#queues].find((queue) => queue.pool === pool && queue.namespace === namespace);
    const queue = known ?? { pool, namespace, running: new Set(), queued: new Set() };
    this.#queues.add(queue);
    return queue;
  }

  #dispatch(): void {
    const isQueued = () => [...this.#queues].some(({ queued }) => queued.size > 0);
    clearTimeout(this.#timer);
    if (!isQueued()) return;
    if (performance.now() - this.#sampledAt >= USAGE_SAMPLE_INTERVAL_MS) this.#sample();
    const availableBytes = this.#availableBytes();
    let load = this.#load();
    // A queue that is moved to the end is visited again.
    for (const queue of this.#queues) {
      const [next] = queue.queued;
      if (!next || !mayStart(next, queue, load, availableBytes)) continue;
      queue.queued.delete(next);
      queue.running.add(next);
      this.#queues.delete(queue);
      this.#queues.add(queue);
      load = this.#load();
      next.admit();
    }
    // Poll, because no event reports that a process has gone idle, which lowers its charge.
    if (isQueued()) this.#timer = setTimeout(() => this.#dispatch(), USAGE_SAMPLE_INTERVAL_MS);
  }

  #load(): Load {
    const load: Load = { bytes: 0, waitingBytes: 0, running: new Map() };
    for (const queue of this.#queues) {
      const bytes = bytesOf(queue);
      load.bytes += bytes;
      if (queue.pool.longWaiting) load.waitingBytes += bytes;
      load.running.set(queue.pool, (load.running.get(queue.pool) ?? 0) + queue.running.size);
    }
    return load;
  }

  #sample(): void {
    this.#sampledAt = performance.now();
    for (const entry of [...this.#queues].flatMap(({ running }) => [...running])) {
      const usage = entry.request.usage();
      if (!usage) continue;
      const isIdle = usage.cpuTicks === entry.cpuTicks;
      entry.cpuTicks = usage.cpuTicks;
      entry.chargedBytes = isIdle
        ? usage.bytes * IDLE_MARGIN
        : Math.max(usage.bytes, entry.request.reservedBytes);
    }
  }
}

interface Load {
  bytes: number;
  /** The part of `bytes` that is charged to long-waiting pools. */
  waitingBytes: number;
  running: Map<ProcessPool, number>;
}

function chargeOf({ chargedBytes, request }: ScheduledProcess): number {
  return chargedBytes + (request.fileBytes ?? 0);
}

function bytesOf({ running }: NamespaceQueue): number {
  let bytes = 0;
  for (const entry of running) bytes += chargeOf(entry);
  return bytes;
}

function mayStart(
  next: ScheduledProcess,
  queue: NamespaceQueue,
  load: Load,
  availableBytes: number,
): boolean {
  const { pool } = queue;
  const running = load.running.get(pool) ?? 0;
  if (running < (pool.minSize ?? 1)) return true;
  if (running >= pool.size * (queue.running.size === 0 ? MAX_POOL_OVERCOMMIT : 1)) return false;
  const forWaiting = pool.longWaiting
    ? availableBytes * (1 - NON_WAITING_MEMORY_FRACTION) - load.waitingBytes
    : availableBytes;
  const leftBytes = Math.min(availableBytes - load.bytes, forWaiting) - chargeOf(next);
  return bytesOf(queue) <= leftBytes * MAX_HELD_PER_FREE;
}
