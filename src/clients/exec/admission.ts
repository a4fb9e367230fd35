/** Decides when a program may start, from the memory and the processors that the container has. */
import { abortable } from '../../base/concurrency.ts';

/** The ceiling on programs, as a multiple of a pool's size, when busy namespaces hold all the usual places. */
const OVERDRAFT = 2;
/** A namespace may hold this many times what it leaves free in a pool, so there is room for the next one. */
const MAX_HELD_PER_FREE = 2;
/** The part of the memory that programs which wait leave to those that work. */
const KEPT_FOR_WORK = 1 / 4;
/** What a program that waits may still grow by. */
const IDLE_MARGIN = 1.25;
export const SAMPLE_MS = 500;

export interface Pool {
  /** How many may run at once, whatever the memory. */
  size: number;
  /** Its programs may wait for minutes, on a server or a rollout. */
  waits: boolean;
  /** How many may run at once though no memory is left. Default: one. */
  minSize?: number;
}

export interface Request {
  pool: Pool;
  namespace?: string | undefined;
  /** What it is expected to need while it works. */
  reservedBytes: number;
  signal: AbortSignal;
  /** Wraps the wait for admission, if there is one. */
  whileQueued?: ((wait: () => Promise<void>) => Promise<void>) | undefined;
  /** What it has used, once it runs. Undefined where that can't be told. */
  usage(): Usage | undefined;
}

export interface Usage {
  bytes: number;
  cpuTicks: number;
}

interface Entry {
  request: Request;
  chargedBytes: number;
  cpuTicks?: number | undefined;
  admit(): void;
}

/** One namespace's programs in one pool. */
interface Share {
  pool: Pool;
  namespace: string;
  running: Set<Entry>;
  queued: Set<Entry>;
}

/**
 * A program is charged its reservation while it works, and what it really holds while it waits or if that is more.
 * Shares take turns. A pool with nothing running always admits one, so a program may wait for one in another pool.
 */
export class Admission {
  readonly #roomBytes: () => number;
  /** The one that was just served goes to the back. */
  readonly #shares = new Set<Share>();
  #sampledAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;

  /** `roomBytes` gives what all programs may hold together. */
  constructor(roomBytes: () => number) {
    this.#roomBytes = roomBytes;
  }

  async run<T>(request: Request, task: () => Promise<T>): Promise<T> {
    const { signal, whileQueued = (wait) => wait() } = request;
    signal.throwIfAborted();
    const share = this.#shareOf(request);
    const entry: Entry = { request, chargedBytes: request.reservedBytes, admit() {} };
    const admitted = new Promise<void>((resolve) => {
      entry.admit = resolve;
    });
    share.queued.add(entry);
    try {
      this.#dispatch();
      if (share.queued.has(entry)) await whileQueued(() => abortable(admitted, signal));
      return await task();
    } finally {
      share.queued.delete(entry);
      share.running.delete(entry);
      if (share.queued.size + share.running.size === 0) this.#shares.delete(share);
      this.#dispatch();
    }
  }

  #shareOf({ pool, namespace = '' }: Request): Share {
    const known = [...this.#shares].find((share) => share.pool === pool && share.namespace === namespace);
    const share = known ?? { pool, namespace, running: new Set(), queued: new Set() };
    this.#shares.add(share);
    return share;
  }

  #dispatch(): void {
    const isQueued = () => [...this.#shares].some(({ queued }) => queued.size > 0);
    clearTimeout(this.#timer);
    if (!isQueued()) return;
    if (performance.now() - this.#sampledAt >= SAMPLE_MS) this.#sample();
    const roomBytes = this.#roomBytes();
    let load = this.#load();
    // A share that is put back at the end is visited again.
    for (const share of this.#shares) {
      const [next] = share.queued;
      if (!next || !mayStart(next, share, load, roomBytes)) continue;
      share.queued.delete(next);
      share.running.add(next);
      this.#shares.delete(share);
      this.#shares.add(share);
      load = this.#load();
      next.admit();
    }
    // Nothing tells us when a program begins to wait, which makes room.
    if (isQueued()) this.#timer = setTimeout(() => this.#dispatch(), SAMPLE_MS);
  }

  #load(): Load {
    const load: Load = { bytes: 0, waitingBytes: 0, running: new Map() };
    for (const share of this.#shares) {
      const bytes = bytesOf(share);
      load.bytes += bytes;
      if (share.pool.waits) load.waitingBytes += bytes;
      load.running.set(share.pool, (load.running.get(share.pool) ?? 0) + share.running.size);
    }
    return load;
  }

  #sample(): void {
    this.#sampledAt = performance.now();
    for (const entry of [...this.#shares].flatMap(({ running }) => [...running])) {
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
  /** Of the pools that wait. */
  waitingBytes: number;
  running: Map<Pool, number>;
}

function bytesOf({ running }: Share): number {
  let bytes = 0;
  for (const { chargedBytes } of running) bytes += chargedBytes;
  return bytes;
}

function mayStart({ chargedBytes }: Entry, share: Share, load: Load, roomBytes: number): boolean {
  const { pool } = share;
  const running = load.running.get(pool) ?? 0;
  if (running < (pool.minSize ?? 1)) return true;
  if (running >= pool.size * (share.running.size === 0 ? OVERDRAFT : 1)) return false;
  const forWaiting = pool.waits ? roomBytes * (1 - KEPT_FOR_WORK) - load.waitingBytes : roomBytes;
  const leftBytes = Math.min(roomBytes - load.bytes, forWaiting) - chargedBytes;
  return bytesOf(share) <= leftBytes * MAX_HELD_PER_FREE;
}
