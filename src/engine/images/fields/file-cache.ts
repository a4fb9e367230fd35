import { LRUCache } from 'lru-cache';
import { createYielder } from '../../../base/concurrency.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import type { FileTree, TreeEntry } from '../../../base/file-tree.ts';

const MIB = 1024 * 1024;
/** Counts each cached file, plus each value derived from it. */
const MAX_CACHED_VALUES = 400_000;
const MAX_FILE_BYTES = 64 * MIB;
/** Files that are read together share a process, and are in memory together. */
const BATCH_LIMIT = { files: 2000, bytes: 32 * MIB };

type UnreadFile = Extract<TreeEntry, { type: 'file' }> & { path: string };

/** Caches the result of `derive` by file content, so that a run reads only the files that changed. */
export class FileCache<T extends object> {
  readonly #cache: LRUCache<string, T | Failure>;
  readonly #derive: (bytes: Buffer) => Promise<T> | T;

  constructor(derive: (bytes: Buffer) => Promise<T> | T, valuesIn: (derived: T) => number) {
    this.#cache = new LRUCache({
      maxSize: MAX_CACHED_VALUES,
      sizeCalculation: (known) => 1 + (known instanceof Failure ? 0 : valuesIn(known)),
    });
    this.#derive = derive;
  }

  /** In the order of `paths`, skipping those that aren't files. An unusable file maps to a Failure. */
  async getAll(
    tree: FileTree,
    paths: Iterable<string>,
    signal: AbortSignal,
  ): Promise<Map<string, T | Failure>> {
    const results = new Map<string, T | Failure>();
    const unread: UnreadFile[] = [];
    const pace = createYielder();
    for (const path of paths) {
      const entry = tree.entry(path);
      if (entry?.type !== 'file') continue;
      const known = this.#cache.get(entry.digest);
      results.set(path, known ?? TOO_LARGE);
      if (!known && entry.size <= MAX_FILE_BYTES) unread.push({ path, ...entry });
      await pace();
    }
    for (const group of grouped(unread)) {
      const read = await Promise.all(
        group.map(async (file) => ({ ...file, bytes: await tree.read(file.path) })),
      );
      for (const { path, digest, bytes } of read) {
        signal.throwIfAborted();
        const derived = await orFailure(() => this.#derive(bytes));
        this.#cache.set(digest, derived);
        results.set(path, derived);
        await pace();
      }
    }
    return results;
  }
}

const TOO_LARGE = new Failure(
  'LimitExceeded',
  `the file is larger than ${MAX_FILE_BYTES / MIB} MiB, and was not read`,
  {
    fix: 'Narrow spec.update.path so that it leaves the file out',
  },
);

function* grouped(files: readonly UnreadFile[]): Generator<UnreadFile[]> {
  let group: UnreadFile[] = [];
  let bytes = 0;
  for (const file of files) {
    group.push(file);
    bytes += file.size;
    if (group.length < BATCH_LIMIT.files && bytes < BATCH_LIMIT.bytes) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  yield group;
}
