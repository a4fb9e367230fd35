/** Which objects of a bucket make its artifact, and the revision that Flux gives them. */
import { createYielder } from '../../../base/concurrency.ts';
import { Failure, unlessRejected } from '../../../base/failure.ts';
import {
  type CallLimits,
  hasHttpStatus,
  incompleteListing,
  type ListedObject,
  type ObjectStore,
  type StoredObject,
} from '../../../clients/buckets/object-store.ts';
import { computeDigest } from '../digest.ts';
import { ignoreMatcher } from '../ignore.ts';
import { artifactTooLarge, checkPathLength, MAX_ENTRIES } from '../memory-tree.ts';

export const IGNORE_FILE = '.sourceignore';
const MAX_PAGES = 10_000;
const MAX_LISTING_MIB = 32;

export interface BucketFilter {
  prefix?: string | undefined;
  ignore?: string | undefined;
}

export interface BucketListing {
  /** By key. */
  objects: ReadonlyMap<string, ListedObject>;
  /** The bucket's own `.sourceignore`. It is in the artifact, and not in the revision. */
  ignoreFile: StoredObject | undefined;
}

/** Resolves only with a listing that the server has ended. `known` is the `.sourceignore` that was last read. */
export async function listBucket(
  store: ObjectStore,
  { prefix = '', ignore }: BucketFilter,
  known: StoredObject | undefined,
  limits: CallLimits,
): Promise<BucketListing> {
  const ignoreFile = await unlessRejected(store.read(IGNORE_FILE, limits, known), (error) =>
    hasHttpStatus(error, 404),
  );
  const ruleFiles = new Map(ignoreFile ? [[IGNORE_FILE, ignoreFile.content]] : []);
  const isIgnored = ignoreMatcher(ruleFiles, ignore, { withBuiltIn: false });
  const objects = new Map<string, ListedObject>();
  const pace = createYielder();
  let length = 0;
  for (let [token, pages]: [string | undefined, number] = [undefined, 1]; pages <= MAX_PAGES; pages++) {
    const page = await store.list(prefix, token, limits);
    for (const object of page.objects) {
      await pace();
      limits.signal.throwIfAborted();
      const { key, etag } = object;
      checkPathLength(key);
      if (key.endsWith('/') || key === IGNORE_FILE || isIgnored(key)) continue;
      objects.set(key, object);
      length += key.length + etag.length;
      if (length > MAX_LISTING_MIB * 1024 * 1024)
        throw listingTooLong(`${MAX_LISTING_MIB} MiB of keys and ETags`);
      if (objects.size > MAX_ENTRIES) throw artifactTooLarge(`${MAX_ENTRIES} files and folders`);
    }
    if (page.next === undefined) return { objects, ignoreFile };
    if (page.next === token) throw incompleteListing();
    token = page.next;
  }
  throw listingTooLong(`${MAX_PAGES} pages`);
}

function listingTooLong(limit: string): Failure {
  return new Failure('LimitExceeded', `the listing has more than ${limit}`, {
    fix: 'Narrow it with spec.prefix',
  });
}

/**
 * The digest of a line for each key and its ETag, in the order of the keys' bytes. If `previous` is that digest
 * by any algorithm, as Flux's `--artifact-digest-algo` may have chosen, it stays.
 */
export async function bucketRevision(objects: Iterable<Pick<ListedObject, 'key' | 'etag'>>, previous = '') {
  const lines = Array.from(
    objects,
    ({ key, etag }) => [Buffer.from(key), Buffer.from(` ${etag}\n`)] as const,
  );
  const text = Buffer.concat(lines.sort(([a], [b]) => a.compare(b)).flat());
  const [algorithm] = previous.split(':');
  return (await computeDigest(text, algorithm)) === previous ? previous : ((await computeDigest(text)) ?? '');
}
