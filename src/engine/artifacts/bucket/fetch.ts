import { setMaxListeners } from 'node:events';
import { withDeadline } from '../../../base/concurrency.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import {
  type CallLimits,
  hasHttpStatus,
  type ObjectStore,
  type StoredObject,
} from '../../../clients/buckets/object-store.ts';
import { beforeAnyFile, inStep } from '../failure-reason.ts';
import { MemoryTree, memoryFile } from '../memory-tree.ts';
import { type Downloads, downloadObjects, placeObjects, quoteKey } from './files.ts';
import { type BucketFilter, type BucketListing, bucketRevision, IGNORE_FILE, listBucket } from './listing.ts';

const MAX_ROUNDS = 5;
const REASON = 'BucketOperationFailed';

export interface BucketFiles {
  revision: string;
  /** The number of objects in the revision. */
  count: number;
  tree: MemoryTree;
  downloads: Downloads;
}

/** Reads one bucket. As in Flux, `limits.timeoutMs` is for a whole listing, and again for all downloads. */
export class BucketFetch {
  readonly #store: ObjectStore;
  readonly #spec: BucketFilter & { bucketName: string };
  readonly #limits: CallLimits;

  constructor(store: ObjectStore, spec: BucketFilter & { bucketName: string }, limits: CallLimits) {
    this.#store = store;
    this.#spec = spec;
    this.#limits = limits;
  }

  list(ignoreFile?: StoredObject): Promise<BucketListing> {
    const { bucketName } = this.#spec;
    const list = (limits: CallLimits) =>
      listBucket(this.#store, this.#spec, ignoreFile, limits).catch((error: unknown) => {
        const failure = asFailure(error, REASON);
        throw hasHttpStatus(error, 404) ? failure.wrap(`bucket '${bucketName}' not found`) : failure;
      });
    return beforeAnyFile(this.#step(`indexation of objects from bucket '${bucketName}' failed`, list));
  }

  revisionOf({ objects }: BucketListing, previousRevision?: string): Promise<string> {
    return bucketRevision(objects.values(), previousRevision);
  }

  /**
   * The files of a state that the bucket really had. A listing has several pages and downloads take time, so an
   * object that is renamed meanwhile can be missed under both names, and would then be pruned. Files therefore
   * count only if the listings before and after their downloads are the same.
   */
  async files(first: BucketListing, earlier: Downloads, previousRevision?: string): Promise<BucketFiles> {
    const opening = `fetch from bucket '${this.#spec.bucketName}' failed`;
    let [listing, downloads] = [first, earlier];
    let problem = '';
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const before = listing;
      const placed = await this.#step(opening, async (limits) => {
        const byPath = placeObjects(before.objects.values());
        downloads = await downloadObjects(this.#store, [...byPath.values()], downloads, limits);
        return byPath;
      });
      listing = await this.list(before.ignoreFile);
      const changed = changedKey(before, listing);
      const missing = [...placed.values()].find(({ key }) => !downloads.has(key))?.key;
      problem = changed
        ? `${quoteKey(changed)} changed`
        : missing
          ? `${quoteKey(missing)} was listed but not found`
          : '';
      if (problem) continue;
      const tree = new MemoryTree();
      if (listing.ignoreFile) tree.addFile(IGNORE_FILE, memoryFile(listing.ignoreFile.content));
      for (const [path, { key }] of placed) {
        const file = downloads.get(key)?.file;
        if (file) tree.addFile(path, file);
      }
      // As in Flux, the ETag of a download counts. So what a stale cache has served is fetched again in the next run.
      const etags = [...listing.objects.values()].map(({ key, etag }) => ({
        key,
        etag: downloads.get(key)?.etag ?? etag,
      }));
      return {
        revision: await bucketRevision(etags, previousRevision),
        count: etags.length,
        tree,
        downloads,
      };
    }
    throw new Failure(REASON, `${opening}: in the last of ${MAX_ROUNDS} attempts, ${problem}`, {
      fix: 'Wait for the upload to end, or leave out what keeps changing with spec.prefix or spec.ignore',
    });
  }

  #step<T>(opening: string, action: (limits: CallLimits) => Promise<T>): Promise<T> {
    const { signal: parent, timeoutMs } = this.#limits;
    const timedOut = () =>
      new Failure('Timeout', `it took more than ${timeoutMs / 1000}s (context deadline exceeded)`, {
        code: 'TimedOut',
        fix: 'Check that the server is reachable from here, raise spec.timeout, or set spec.prefix',
      });
    return inStep({ reason: REASON, opening }, () =>
      withDeadline(parent, timeoutMs, timedOut, (signal) => {
        setMaxListeners(0, signal);
        return action({ signal, timeoutMs });
      }),
    );
  }
}

function changedKey(
  { objects: before }: BucketListing,
  { objects: after }: BucketListing,
): string | undefined {
  return [...before.keys(), ...after.keys()].find((key) => before.get(key)?.etag !== after.get(key)?.etag);
}
