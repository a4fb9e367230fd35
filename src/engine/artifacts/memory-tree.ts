import { posix } from 'node:path';
import { createYielder } from '../../base/concurrency.ts';
import { sha256 } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { FileTree, TreeEntry } from '../../base/file-tree.ts';
import { confinePath } from '../../base/paths.ts';
import { truncateMiddle } from '../../base/text.ts';

export const MAX_ARTIFACT_BYTES = 256 * 1024 * 1024;
export const MAX_ENTRIES = 200_000;
export const MAX_PATH_LENGTH = 1024;
/** What an entry costs in memory beside its content. */
const ENTRY_BYTES = 400;

export interface MemoryFile {
  type: 'file';
  digest: string;
  size: number;
  content: Buffer;
  executable: boolean;
  /** The Git blob ID, so that the next commit's checkout can reuse an unchanged file. */
  gitId?: string;
}

export function memoryFile(content: Buffer, executable = false): MemoryFile {
  return { type: 'file', digest: sha256(content), size: content.length, content, executable };
}

export function artifactTooLarge(limit = `${MAX_ARTIFACT_BYTES / 1024 / 1024} MiB`): Failure {
  return new Failure('LimitExceeded', `the artifact would hold more than ${limit}`, {
    fix: 'Leave files out with spec.ignore or a .sourceignore file',
  });
}

/** Files in memory. Adding one checks that its path stays under the root, and enforces the size limits. */
export class MemoryTree implements FileTree {
  readonly #files = new Map<string, MemoryFile>();
  readonly #folders = new Map<string, { names: string[]; sorted: boolean }>([
    ['', { names: [], sorted: true }],
  ]);
  #bytes = 0;

  /** An estimate of the memory that it holds. */
  get weight(): number {
    return this.#bytes + ENTRY_BYTES * (this.#files.size + this.#folders.size);
  }

  get files(): ReadonlyMap<string, MemoryFile> {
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
  addFile(at: string, file: MemoryFile): void {
    const path = confinePath(at);
    if (this.#folders.has(path)) throw fileFolderConflict(path);
    const old = this.#files.get(path);
    if (!old) this.#link(path);
    this.#bytes += file.size - (old?.size ?? 0);
    if (this.#bytes > MAX_ARTIFACT_BYTES) throw artifactTooLarge();
    this.#files.set(path, file);
  }

  addFolder(at: string): void {
    if (this.#folders.has(at)) return;
    const path = confinePath(at);
    if (this.#files.has(path)) throw fileFolderConflict(path);
    if (this.#folders.has(path)) return;
    this.#link(path);
    this.#folders.set(path, { names: [], sorted: true });
  }

  #link(path: string): void {
    checkPathLength(path);
    const parent = parentOf(path);
    this.addFolder(parent);
    // The count includes the root folder but not the new entry, so the two cancel out.
    if (this.#files.size + this.#folders.size > MAX_ENTRIES)
      throw artifactTooLarge(`${MAX_ENTRIES} files and folders`);
    const folder = this.#folders.get(parent);
    if (!folder) return;
    folder.names.push(posix.basename(path));
    folder.sorted = false;
  }
}

export function checkPathLength(path: string): void {
  if (path.length <= MAX_PATH_LENGTH) return;
  const message = `the path ${truncateMiddle(path, 80)} is longer than ${MAX_PATH_LENGTH} characters`;
  throw new Failure('LimitExceeded', message, { fix: 'Shorten it' });
}

function fileFolderConflict(path: string): Failure {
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

/** Yields `path` and everything below it, each folder before its content. `skip` omits a whole subtree. */
export function* walkTree(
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
    if (!skip?.(child)) yield* walkTree(tree, child, skip);
  }
}

/** A file that is already in a MemoryTree is shared, not copied. */
export async function readMemoryFile(tree: FileTree, path: string): Promise<MemoryFile> {
  const entry = tree.entry(path);
  return isMemoryFile(entry) ? entry : memoryFile(await tree.read(path));
}

function isMemoryFile(entry: TreeEntry | undefined): entry is MemoryFile {
  return entry?.type === 'file' && 'content' in entry;
}

/** Copies a file or a folder, without the subtrees that `skip` matches. */
export async function copyTree(
  tree: FileTree,
  from: string,
  target: MemoryTree,
  to: string,
  skip?: (path: string) => boolean,
): Promise<void> {
  const pace = createYielder();
  for (const [path, { type }] of walkTree(tree, from, skip)) {
    await pace();
    const destination = joinPath(to, path.slice(from.length).replace(/^\//, ''));
    if (type === 'file') target.addFile(destination, await readMemoryFile(tree, path));
    else target.addFolder(destination);
  }
}
