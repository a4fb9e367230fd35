import { join } from 'node:path';
import { fingerprint } from '../../base/digest.ts';
import { Lru } from '../../base/lru.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { GitCache } from '../../clients/git/cache.ts';
import { remoteKey } from '../../clients/git/remote.ts';
import type { Listing } from './commit-tree.ts';
import { checkDestinations, followedBranch } from './destinations.ts';
import { type Job, writeBatch } from './write-batch.ts';
import type { WriteRequest, Written } from './write-request.ts';

const MOST_COMMITS_PER_PUSH = 250;
const MOST_LISTED_FILES = 100_000;

interface Queued extends Job {
  /** Equal for jobs that can share a push. */
  batch: string;
  onSettled?: () => void;
}

/** The one way to write to Git: a queue for each repository and branch, where waiting writes share a push. */
export class GitWriteQueue {
  /** Apart from the sources' clones and from each other, because a shallow fetch cuts a clone's history. */
  readonly #clones: Record<'shallow' | 'deep' | 'lookups', GitCache>;
  readonly #listings = new Lru<string, Listing>(MOST_LISTED_FILES, ({ items }) => items.size + 100);
  readonly #queues = new Map<string, Set<Queued>>();

  constructor(folder: string, mirrors?: Mirrors) {
    this.#clones = {
      shallow: new GitCache(join(folder, 'shallow'), mirrors),
      deep: new GitCache(join(folder, 'deep'), mirrors),
      lookups: new GitCache(join(folder, 'lookups'), mirrors),
    };
  }

  async write<T>(request: WriteRequest<T>): Promise<Written<T>> {
    checkDestinations(request);
    request.signal.throwIfAborted();
    // Other credentials get a queue of their own: they may name a proxy that hangs, and a race is safe anyway.
    const key = `${remoteKey(request.remote)} ${request.branch}`;
    const { job, written } = jobFor(request);
    const queue = this.#queues.get(key);
    if (queue) queue.add(job);
    else void this.#drain(key, new Set([job]));
    return written;
  }

  async #drain(key: string, queue: Set<Queued>): Promise<void> {
    this.#queues.set(key, queue);
    // A Set's iterator also visits what is added meanwhile, and skips what a batch has taken.
    for (const first of queue) {
      queue.delete(first);
      if (!first.settled) await this.#serve(first, queue);
    }
    this.#queues.delete(key);
  }

  async #serve(first: Queued, queue: Set<Queued>): Promise<void> {
    const batch: Queued[] = [];
    const abandoned = new AbortController();
    const admit = (job: Queued) => {
      queue.delete(job);
      batch.push(job);
      job.onSettled = () => {
        if (job.request.signal.aborted && batch.every(({ settled }) => settled)) abandoned.abort();
      };
      return job;
    };
    function* newcomers() {
      for (const job of queue) {
        if (batch.length >= MOST_COMMITS_PER_PUSH) return;
        if (job.batch === first.batch) yield admit(job);
      }
    }
    function* jobs() {
      yield* [...batch];
      yield* newcomers();
    }

    const { request } = admit(first);
    const deep = needsHistory(request);
    const limits = { signal: abandoned.signal, timeoutMs: request.timeoutMs };
    try {
      await this.#clones[deep ? 'deep' : 'shallow'].use(request.remote, limits, (clone) =>
        writeBatch(
          { cache: this.#clones.lookups, clone, deep, limits, listings: this.#listings },
          request,
          jobs,
        ),
      );
    } catch (error) {
      // Those still waiting would meet the same remote, each for a timeout of its own.
      for (const job of abandoned.signal.aborted ? batch : jobs()) job.reject(error);
    }
  }
}

function jobFor<T>(request: WriteRequest<T>): { job: Queued; written: Promise<Written<T>> } {
  const { checkout, refspec, options, rebuild, signal } = request;
  const sharing = [checkout, refspec, options, needsHistory(request)];
  const settle = () => {
    signal.removeEventListener('abort', abort);
    job.settled = true;
    job.onSettled?.();
  };
  const abort = () => job.reject(signal.reason);
  const job: Queued = {
    request,
    batch: rebuild ? crypto.randomUUID() : fingerprint(sharing),
    settled: false,
    resolve: settle,
    reject: settle,
  };
  const written = new Promise<Written<T>>((resolve, reject) => {
    job.resolve = (value: Written<T>) => {
      settle();
      resolve(value);
    };
    job.reject = (error) => {
      settle();
      reject(error);
    };
  });
  signal.addEventListener('abort', abort);
  return { job, written };
}

/** Whether the write needs a merge base, to judge or to replace what it didn't commit itself. */
function needsHistory({ refspec, rebuild, rights, home, checkout, branch }: WriteRequest<unknown>): boolean {
  if (refspec || rebuild) return true;
  const elsewhere = followedBranch(checkout) !== branch && fingerprint(checkout) !== fingerprint(home);
  return elsewhere && rights !== undefined && rights.paths !== 'all';
}
