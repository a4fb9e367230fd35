import { type FileTree, namesIn, type TreeEntry } from '../../../base/file-tree.ts';
import { joinPath } from '../../artifacts/memory-tree.ts';

/** Every lookup that a build made in its source, with its result, in order. */
export interface SourceReads {
  /** A file's digest, `directory` or `absent`, by path. */
  entries: ReadonlyMap<string, string>;
  /** The manifests and folders in each folder that had no kustomization file. */
  listings: ReadonlyMap<string, string>;
}

function summary(entry: TreeEntry | undefined): string {
  if (!entry) return 'absent';
  return entry.type === 'file' ? entry.digest : entry.type;
}

/** The children that a generated kustomization depends on. A README, for example, is not one. */
function manifestsAndFolders(tree: FileTree, folder: string): string[] {
  return namesIn(tree, folder).filter(
    (name) => /\.ya?ml$/.test(name) || tree.entry(joinPath(folder, name))?.type === 'directory',
  );
}

/** A FileTree that records every lookup. */
export class RecordingTree implements FileTree, SourceReads {
  readonly entries = new Map<string, string>();
  readonly listings = new Map<string, string>();
  readonly #tree: FileTree;

  constructor(tree: FileTree) {
    this.#tree = tree;
  }

  entry(path: string): TreeEntry | undefined {
    const entry = this.#tree.entry(path);
    this.entries.set(path, summary(entry));
    return entry;
  }

  read(path: string): Promise<Buffer> {
    return this.#tree.read(path);
  }

  manifestsAndFolders(folder: string): string[] {
    const names = manifestsAndFolders(this.#tree, folder);
    this.listings.set(folder, names.join('/'));
    return names;
  }
}

/**
 * Whether every lookup gives the same result in `tree`. Stops at the first difference, so a restricted
 * tree throws only for a path that a new build would also read.
 */
export function readsUnchanged({ entries, listings }: SourceReads, tree: FileTree): boolean {
  for (const [path, known] of entries) if (summary(tree.entry(path)) !== known) return false;
  for (const [path, known] of listings) if (manifestsAndFolders(tree, path).join('/') !== known) return false;
  return true;
}
