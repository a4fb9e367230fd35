import { pacer } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { Lru } from '../../../base/lru.ts';

const MIB = 1024 * 1024;
/** Files, and the values that are kept of them. */
const MOST_REMEMBERED = 400_000;
const LARGEST_FILE = 64 * MIB;
/** Files that are read together share a process, and are in memory together. */
const GROUP = { files: 2000, bytes: 32 * MIB };

interface Unread {
  path: string;
  digest: string;
  size: number;
}

/** What `derive` makes of each file, remembered by content, so that a run reads only the files that changed. */
export class FileCache<T extends object> {
  readonly #known: Lru<string, T | Failure>;
  readonly #derive: (bytes: Buffer) => Promise<T> | T;

  constructor(derive: (bytes: Buffer) => Promise<T> | T, valuesIn: (derived: T) => number) {
    this.#known = new Lru(MOST_REMEMBERED, (known) => 1 + (known instanceof Failure ? 0 : valuesIn(known)));
    this.#derive = derive;
  }

  /** In the order of `paths`, without those that aren't files. A Failure stands for a file that can't be used. */
  async all(tree: FileTree, paths: Iterable<string>, signal: AbortSignal): Promise<Map<string, T | Failure>> {
    const results = new Map<string, T | Failure>();
    const unread: Unread[] = [];
    const pace = pacer();
    for (const path of paths) {
      const entry = tree.entry(path);
      if (entry?.type !== 'file') continue;
      const known = this.#known.get(entry.digest);
      results.set(path, known ?? TOO_LARGE);
      if (!known && entry.size <= LARGEST_FILE) unread.push({ path, ...entry });
      await pace();
    }
    for (const group of grouped(unread)) {
      const read = await Promise.all(
        group.map(async (file) => ({ ...file, bytes: await tree.read(file.path) })),
      );
      for (const { path, digest, bytes } of read) {
        signal.throwIfAborted();
        results.set(path, this.#known.set(digest, await this.#derived(bytes)));
        await pace();
      }
    }
    return results;
  }

  async #derived(bytes: Buffer): Promise<T | Failure> {
    try {
      return await this.#derive(bytes);
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  }
}

const TOO_LARGE = new Failure(
  'LimitExceeded',
  `the file is larger than ${LARGEST_FILE / MIB} MiB, and was not read`,
  {
    fix: 'Narrow spec.update.path so that it leaves the file out',
  },
);

function* grouped(files: readonly Unread[]): Generator<Unread[]> {
  let group: Unread[] = [];
  let bytes = 0;
  for (const file of files) {
    group.push(file);
    bytes += file.size;
    if (group.length < GROUP.files && bytes < GROUP.bytes) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  yield group;
}
