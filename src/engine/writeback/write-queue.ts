import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { fingerprint } from '../../base/digest.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { GitCache } from '../../clients/git/cache.ts';
import { remoteKey } from '../../clients/git/remote.ts';
import { type CommitListing, sizeOfListing } from './commit-tree.ts';
import { checkDestinations, followedBranch } from './destinations.ts';
import { type WriteJob, writeBatch } from './write-batch.ts';
import type { WriteRequest, WriteResult } from './write-request.ts';

const MAX_COMMITS_PER_PUSH = 250;
const MAX_LISTED_FILES = 100_000;

interface QueuedJob extends WriteJob {
  /** Equal for jobs that can share a push. */
  batchKey: string;
  onSettled?: () => void;
}

/** The one way to write to Git: a queue for each repository and branch, where waiting writes share a push. */
export class GitWriteQueue {
  /** Separate from the sources' clones and from each other, because a shallow fetch truncates history. */
  readonly #clones: Record<'shallow' | 'deep' | 'lookups', GitCache>;
  readonly #listings = new LRUCache<string, CommitListing>({
    maxSize: MAX_LISTED_FILES,
    sizeCalculation: (listing) => sizeOfListing(listing) + 100,
  });
  readonly #queues = new Map<string, Set<QueuedJob>>();

  constructor(folder: string, mirrors?: Mirrors) {
    this.#clones = {
      shallow: new GitCache(join(folder, 'shallow'), mirrors),
      deep: new GitCache(join(folder, 'deep'), mirrors),
      lookups: new GitCache(join(folder, 'lookups'), mirrors),
    };
  }

  async write<T>(request: WriteRequest<T>): Promise<WriteResult<T>> {
    checkDestinations(request);
    request.signal.throwIfAborted();
    // Each set of credentials has its own queue, since its proxy may hang. Racing pushes are safe.
    const key = `${remoteKey(request.remote)} ${request.branch}`;
    return new Promise((resolve, reject) => {
      const job = jobFor(request, { resolve: (written: WriteResult<T>) => resolve(written), reject });
      const queue = this.#queues.get(key);
      if (queue) queue.add(job);
      else void this.#drain(key, new Set([job]));
    });
  }

  async #drain(key: string, queue: Set<QueuedJob>): Promise<void> {
    this.#queues.set(key, queue);
    // A Set's iterator also visits what is added meanwhile, and skips what a batch has taken.
    for (const first of queue) {
      queue.delete(first);
      if (!first.settled) await this.#runBatch(first, queue);
    }
    this.#queues.delete(key);
  }

  async #runBatch(first: QueuedJob, queue: Set<QueuedJob>): Promise<void> {
    const batch: QueuedJob[] = [];
    const abandoned = new AbortController();
    const admit = (job: QueuedJob) => {
      queue.delete(job);
      batch.push(job);
      job.onSettled = () => {
        if (job.request.signal.aborted && batch.every(({ settled }) => settled)) abandoned.abort();
      };
      return job;
    };
    function* jobs() {
      yield* [...batch];
      for (const job of queue) {
        if (batch.length >= MAX_COMMITS_PER_PUSH) return;
        if (job.batchKey === first.batchKey) yield admit(job);
      }
    }

    const { request } = admit(first);
    const deep = needsHistory(request);
    const limits = { signal: abandoned.signal, timeoutMs: request.timeoutMs };
    const context = { cache: this.#clones.lookups, deep, limits, listings: this.#listings };
    try {
      await this.#clones[deep ? 'deep' : 'shallow'].withClone(request.remote, limits, (clone) =>
        writeBatch({ ...context, clone }, request, jobs),
      );
    } catch (error) {
      // Queued jobs fail too: each would otherwise wait for its own timeout on the same remote.
      for (const job of abandoned.signal.aborted ? batch : jobs()) job.reject(error);
    }
  }
}

function jobFor(request: WriteRequest, promise: Pick<WriteJob, 'resolve' | 'reject'>): QueuedJob {
  const { checkout, refspec, options, rebuild, signal } = request;
  const sharing = [checkout, options, needsHistory(request)];
  const settle = () => {
    signal.removeEventListener('abort', abort);
    job.settled = true;
    job.onSettled?.();
  };
  const abort = () => job.reject(signal.reason);
  const job: QueuedJob = {
    request,
    // A refspec's push would also deliver the commit of a writer that lost its right after the first push.
    batchKey: rebuild || refspec ? crypto.randomUUID() : fingerprint(sharing),
    settled: false,
    resolve(written) {
      settle();
      promise.resolve(written);
    },
    reject(error) {
      settle();
      promise.reject(error);
    },
  };
  signal.addEventListener('abort', abort);
  return job;
}

/** Whether the write needs a merge base, to check or replace commits that it didn't make. */
function needsHistory({ refspec, rebuild, rights, trackedRef, checkout, branch }: WriteRequest): boolean {
  if (refspec || rebuild) return true;
  const elsewhere = followedBranch(checkout) !== branch && fingerprint(checkout) !== fingerprint(trackedRef);
  return elsewhere && rights !== undefined && rights.paths !== 'all';
}
