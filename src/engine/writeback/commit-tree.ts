import { posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createYielder } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import type { FileTree, TreeEntry } from '../../base/file-tree.ts';
import { confinePath } from '../../base/paths.ts';
import type { Clone, TreeItem } from '../../clients/git/clone.ts';
import { type FileChange, objectId } from '../../clients/git/commit.ts';

/** No file system holds a symlink with a longer target. */
const MAX_TARGET_BYTES = 4096;
const BYTES_PER_FILE = 256;

/** What a commit holds. It depends on the commit alone, so it can be cached. */
export interface CommitListing {
  items: ReadonlyMap<string, TreeItem>;
  /** The names in each folder, leaving out symlinks and submodules. */
  folders: ReadonlyMap<string, ReadonlySet<string>>;
  /** The target of each symlink, as written. */
  symlinks: ReadonlyMap<string, string>;
}

export async function listCommit(clone: Clone, commit: string): Promise<CommitListing> {
  const items = new Map<string, TreeItem>();
  const folders = new Map<string, Set<string>>([['', new Set()]]);
  const pace = createYielder();
  for (const item of await clone.listTree(commit)) {
    items.set(item.path, item);
    if (item.type === 'file') addToFolders(folders, item.path);
    await pace();
  }
  const links = [...items.values()].filter(
    ({ type, size }) => type === 'symlink' && size <= MAX_TARGET_BYTES,
  );
  const blobs = await clone.readObjects(links.map(({ id }) => id));
  // One string for each blob, since any number of symlinks can share one at no cost to the repository.
  const targets = new Map([...blobs].map(([id, blob]) => [id, blob.toString()]));
  return { items, folders, symlinks: new Map(links.map(({ path, id }) => [path, targets.get(id) ?? ''])) };
}

/** The memory that a listing takes, as a number of files. */
export function sizeOfListing({ items, symlinks }: CommitListing): number {
  const characters = [...symlinks.values()].reduce((sum, target) => sum + target.length, 0);
  return items.size + Math.ceil(characters / BYTES_PER_FILE);
}

function addToFolders(folders: Map<string, Set<string>>, path: string): void {
  const slash = path.lastIndexOf('/');
  const folder = path.slice(0, Math.max(slash, 0));
  const names = folders.get(folder);
  folders.set(folder, (names ?? new Set<string>()).add(path.slice(slash + 1)));
  if (!names && folder !== '') addToFolders(folders, folder);
}

/** A commit's files, read from the clone's objects, with the staged changes on top. */
export class CommitTree implements FileTree {
  readonly #clone: Clone;
  readonly #listing: CommitListing;
  readonly #staged = new Map<string, TreeItem & { content: Buffer }>();
  readonly #stagedFolders = new Map<string, Set<string>>();
  #reading: { ids: string[]; objects: Promise<Map<string, Buffer>> } | undefined;

  constructor(clone: Clone, listing: CommitListing) {
    this.#clone = clone;
    this.#listing = listing;
  }

  get symlinks(): CommitListing['symlinks'] {
    return this.#listing.symlinks;
  }

  entry(path: string): TreeEntry | undefined {
    const item = this.#item(path);
    if (item) return item.type === 'file' ? { type: 'file', digest: item.id, size: item.size } : undefined;
    const [listed, staged] = [this.#listing.folders.get(path), this.#stagedFolders.get(path)];
    if (!listed && !staged) return undefined;
    return { type: 'directory', children: [...new Set([...(listed ?? []), ...(staged ?? [])])].sort() };
  }

  /** Reads that start in the same event loop turn share one git process. */
  async read(path: string): Promise<Buffer> {
    const item = this.#item(path);
    if (item?.type !== 'file') throw invalidPath(path, 'is not a file in the repository');
    const staged = this.#staged.get(path);
    if (staged) return staged.content;
    this.#reading ??= { ids: [], objects: nextTurn().then(() => this.#readPending()) };
    this.#reading.ids.push(item.id);
    return (await this.#reading.objects).get(item.id) ?? Buffer.alloc(0);
  }

  #readPending(): Promise<Map<string, Buffer>> {
    const ids = this.#reading?.ids ?? [];
    this.#reading = undefined;
    return this.#clone.readObjects(ids);
  }

  /** The files that differ from this tree, with their modes kept. Throws for a path that can't be written. */
  changesFor(files: ReadonlyMap<string, Buffer>): FileChange[] {
    return [...files].flatMap(([path, content]) => {
      this.#checkWritable(path, files);
      const item = this.#item(path);
      return item?.id === objectId('blob', content) ? [] : [{ path, content, mode: item?.mode ?? '100644' }];
    });
  }

  stage(changes: readonly FileChange[]): void {
    for (const change of changes) {
      const { path, content } = change;
      this.#staged.set(path, {
        ...change,
        type: 'file',
        id: objectId('blob', content),
        size: content.length,
      });
      addToFolders(this.#stagedFolders, path);
    }
  }

  #item(path: string): TreeItem | undefined {
    return this.#staged.get(path) ?? this.#listing.items.get(path);
  }

  #checkWritable(path: string, alongside: ReadonlyMap<string, Buffer>): void {
    checkPlainPath(path);
    if (this.entry(path)?.type === 'directory') throw invalidPath(path, 'is a folder');
    const type = this.#item(path)?.type ?? 'file';
    if (type !== 'file') throw invalidPath(path, `is a ${type}`);
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      const obstacle = alongside.has(folder) ? 'file' : this.#item(folder)?.type;
      if (obstacle) throw invalidPath(path, `lies below ${folder}, which is a ${obstacle}`);
    }
  }
}

export function checkPlainPath(path: string): void {
  // A name that isn't UTF-8 was garbled when it was listed, and writing to it would make a second file.
  if (confinePath(path) !== path || path.includes('\uFFFD'))
    throw invalidPath(path, 'is not a plain UTF-8 path');
}

function invalidPath(path: string, why: string): Failure {
  return new Failure('InvalidPath', `${JSON.stringify(path)} ${why}`, {
    fix: 'Name a regular file by its own path; symlinks and submodules are not followed',
  });
}
