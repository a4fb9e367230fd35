import { posix } from 'node:path';
import { pacer } from '../../base/concurrency.ts';
import { sha256 } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { FileTree, TreeEntry } from '../../base/file-tree.ts';
import { confine } from '../../base/paths.ts';
import { shorten } from '../../base/text.ts';

export const MOST_BYTES = 256 * 1024 * 1024;
const MOST_ENTRIES = 200_000;
const LONGEST_PATH = 1024;
/** What an entry costs in memory beside its content. */
const ENTRY_BYTES = 400;

export interface SnapshotFile {
  type: 'file';
  digest: string;
  size: number;
  content: Buffer;
  executable: boolean;
  /** The blob that it came from, so that the next commit needn't read it again. */
  gitId?: string;
}

export function fileOf(content: Buffer, executable = false): SnapshotFile {
  return { type: 'file', digest: sha256(content), size: content.length, content, executable };
}

export function tooLarge(limit = `${MOST_BYTES / 1024 / 1024} MiB`): Failure {
  return new Failure('LimitExceeded', `the artifact would hold more than ${limit}`, {
    fix: 'Leave files out with spec.ignore or a .sourceignore file',
  });
}

/** Files in memory. Every path is confined, and the size bounded, as it is added. */
export class Snapshot implements FileTree {
  readonly #files = new Map<string, SnapshotFile>();
  readonly #folders = new Map<string, { names: string[]; sorted: boolean }>([
    ['', { names: [], sorted: true }],
  ]);
  #bytes = 0;

  /** An estimate of the memory that it holds. */
  get weight(): number {
    return this.#bytes + ENTRY_BYTES * (this.#files.size + this.#folders.size);
  }

  get files(): ReadonlyMap<string, SnapshotFile> {
    return this.#files;
  }

  entry(path: string): TreeEntry | undefined {
    const folder = this.#folders.get(path);
    if (!folder) return this.#files.get(path);
    if (!folder.sorted) folder.names.sort();
    folder.sorted = true;
    return { type: 'directory', children: folder.names };
  }

  async read(path: string): Promise<Buffer> {
    const file = this.#files.get(path);
    if (file) return file.content;
    throw new Failure('InvalidPath', `${JSON.stringify(path)} is not a file of the source`, {
      fix: 'Check the path, and that no ignore rule leaves it out',
    });
  }

  /** Replaces a file that is already there. */
  addFile(at: string, file: SnapshotFile): void {
    const path = confine(at);
    if (this.#folders.has(path)) throw clash(path);
    const old = this.#files.get(path);
    if (!old) this.#link(path);
    this.#bytes += file.size - (old?.size ?? 0);
    if (this.#bytes > MOST_BYTES) throw tooLarge();
    this.#files.set(path, file);
  }

  addFolder(at: string): void {
    if (this.#folders.has(at)) return;
    const path = confine(at);
    if (this.#files.has(path)) throw clash(path);
    if (this.#folders.has(path)) return;
    this.#link(path);
    this.#folders.set(path, { names: [], sorted: true });
  }

  #link(path: string): void {
    requireShortPath(path);
    const parent = parentOf(path);
    this.addFolder(parent);
    // The root is among the folders, and stands in for the entry to come.
    if (this.#files.size + this.#folders.size > MOST_ENTRIES)
      throw tooLarge(`${MOST_ENTRIES} files and folders`);
    const folder = this.#folders.get(parent);
    if (!folder) return;
    folder.names.push(posix.basename(path));
    folder.sorted = false;
  }
}

export function requireShortPath(path: string): void {
  if (path.length <= LONGEST_PATH) return;
  throw new Failure(
    'LimitExceeded',
    `the path ${shorten(path, 80)} is longer than ${LONGEST_PATH} characters`,
    {
      fix: 'Shorten it',
    },
  );
}

function clash(path: string): Failure {
  return new Failure('InvalidPath', `${JSON.stringify(path)} would be both a file and a folder`, {
    fix: 'Give one of them another name',
  });
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function joinPath(folder: string, path: string): string {
  return folder && path ? `${folder}/${path}` : folder || path;
}

/** `path` and all that lies below it, each folder before its content. `skip` leaves a path out with all below it. */
export function* walk(
  tree: FileTree,
  path = '',
  skip?: (path: string) => boolean,
): Generator<[string, TreeEntry]> {
  const entry = tree.entry(path);
  if (!entry) return;
  yield [path, entry];
  if (entry.type === 'file') return;
  for (const name of entry.children) {
    const child = joinPath(path, name);
    if (!skip?.(child)) yield* walk(tree, child, skip);
  }
}

/** A file of any tree, fit to add to a snapshot. One that comes from a snapshot is shared, not copied. */
export async function fileAt(tree: FileTree, path: string): Promise<SnapshotFile> {
  const entry = tree.entry(path);
  return isSnapshotFile(entry) ? entry : fileOf(await tree.read(path));
}

function isSnapshotFile(entry: TreeEntry | undefined): entry is SnapshotFile {
  return entry?.type === 'file' && 'content' in entry;
}

/** Copies a file, or a folder with all that `skip` leaves of it. */
export async function copyTree(
  tree: FileTree,
  from: string,
  target: Snapshot,
  to: string,
  skip?: (path: string) => boolean,
): Promise<void> {
  const pace = pacer();
  for (const [path, { type }] of walk(tree, from, skip)) {
    await pace();
    const place = joinPath(to, path.slice(from.length).replace(/^\//, ''));
    if (type === 'file') target.addFile(place, await fileAt(tree, path));
    else target.addFolder(place);
  }
}
