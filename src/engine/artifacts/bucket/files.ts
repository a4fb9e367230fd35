/** Turns the objects of a listing into files. Their keys are anyone's text. */
import { mapLimited } from '../../../base/concurrency.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { normalizePath } from '../../../base/paths.ts';
import { truncateMiddle } from '../../../base/text.ts';
import {
  type CallLimits,
  hasHttpStatus,
  type ListedObject,
  type ObjectStore,
} from '../../../clients/buckets/object-store.ts';
import {
  artifactTooLarge,
  MAX_ARTIFACT_BYTES,
  MAX_ENTRIES,
  type MemoryFile,
  memoryFile,
  parentOf,
} from '../memory-tree.ts';

const CONCURRENT_DOWNLOADS = 16;
/** An object may have grown since it was listed, and GCS unpacks one that is stored compressed. */
const MAX_GROWTH_BYTES = 8 * 1024 * 1024;
const LEAVE_OUT = 'Rename or delete that object, or leave it out with spec.ignore';

export interface DownloadedObject {
  etag: string;
  file: MemoryFile;
}

/** By key. */
export type Downloads = Map<string, DownloadedObject>;

export const quoteKey = (key: string) => JSON.stringify(truncateMiddle(key, 200));

/** By path, the objects that become files. As in Flux, a leading or doubled slash in a key is dropped. */
export function placeObjects(objects: Iterable<ListedObject>): Map<string, ListedObject> {
  const invalid = (message: string) => new Failure('InvalidPath', message, { fix: LEAVE_OUT });
  const placed = new Map<string, ListedObject>();
  const folders = new Set<string>();
  for (const object of objects) {
    const { key } = object;
    // No build can read these, and a folder that was uploaded whole has thousands.
    if (/(?:^|\/)\.git(?:\/|$)/i.test(key)) continue;
    // In a URL such a key would name another object, or another bucket.
    if (/(?:^|\/)\.\.?(?:\/|$)|\0/.test(key))
      throw invalid(`the key ${quoteKey(key)} has a part that is ".", ".." or NUL`);
    const path = normalizePath(key);
    const other = placed.get(path);
    if (other) throw invalid(`the keys ${quoteKey(other.key)} and ${quoteKey(key)} name the same file`);
    placed.set(path, object);
    for (let folder = parentOf(path); folder && !folders.has(folder); folder = parentOf(folder))
      folders.add(folder);
    if (folders.size > MAX_ENTRIES) throw artifactTooLarge(`${MAX_ENTRIES} files and folders`);
  }
  for (const [path, { key, size }] of placed) {
    if (!folders.has(path)) continue;
    if (size > 0) throw invalid(`the key ${quoteKey(key)} names both a file and a folder`);
    // Azure's hierarchical namespaces, and some tools, mark a folder with an empty object.
    placed.delete(path);
  }
  return placed;
}

/** Downloads each object that `earlier` lacks in the listed version. One that is gone by then is left out. */
export async function downloadObjects(
  store: ObjectStore,
  objects: readonly ListedObject[],
  earlier: Downloads,
  limits: CallLimits,
): Promise<Downloads> {
  let bytes = objects.reduce((sum, { size }) => sum + size, 0);
  const downloads: Downloads = new Map();
  await mapLimited(objects, CONCURRENT_DOWNLOADS, async (object) => {
    const { key, etag, size } = object;
    if (bytes > MAX_ARTIFACT_BYTES) throw artifactTooLarge();
    const known = earlier.get(key);
    try {
      const read = known?.etag === etag ? known : await download(store, object, limits);
      // The ETag is kept too, and the server chooses its length.
      bytes += read.file.size - size + read.etag.length;
      downloads.set(key, read);
    } catch (error) {
      if (!hasHttpStatus(error, 404))
        throw asFailure(error, 'BucketOperationFailed').wrap(`failed to get ${quoteKey(key)}`);
    }
  });
  return downloads;
}

async function download(
  store: ObjectStore,
  listed: ListedObject,
  limits: CallLimits,
): Promise<DownloadedObject> {
  const { etag, content } = await store.read(listed.key, {
    ...limits,
    maxBytes: listed.size + MAX_GROWTH_BYTES,
  });
  // A gateway's empty answer would be stored under the listed ETag, and prune what the file declares.
  if (!etag && content.length !== listed.size)
    throw new Failure(
      'InvalidResponse',
      `the answer has no ETag, and ${content.length} bytes in place of ${listed.size}`,
      {
        fix: 'Check any proxy in front of the server',
      },
    );
  return { etag: etag || listed.etag, file: memoryFile(content) };
}
