import { inScope, type PathScope } from './paths.ts';

export type TreeEntry =
  | { type: 'file' /** Equal digests mean equal content. */; digest: string; size: number }
  | { type: 'directory' /** Sorted names. */; children: readonly string[] };

/** A read-only set of files with no symlinks. Paths are as `confinePath` returns them; '' is the root. */
export interface FileTree {
  entry(path: string): TreeEntry | undefined;
  read(path: string): Promise<Buffer>;
}

/** A view that throws for any path outside `scope`, even a missing one, so a denial can't look like absence. */
export function restrictTree(tree: FileTree, scope: PathScope, refuse: (path: string) => Error): FileTree {
  if (scope === 'all') return tree;
  const allowed = (path: string) => {
    if (!inScope(path, scope)) throw refuse(path);
    return path;
  };
  return {
    entry: (path) => tree.entry(allowed(path)),
    read: async (path) => tree.read(allowed(path)),
  };
}

/** Empty if `folder` is not a folder. */
export function namesIn(tree: FileTree, folder: string): readonly string[] {
  const entry = tree.entry(folder);
  return entry?.type === 'directory' ? entry.children : [];
}

/** The paths of all files at or below `path`, in order. */
export function* filesIn(tree: FileTree, path = ''): Generator<string> {
  const entry = tree.entry(path);
  if (entry?.type === 'file') yield path;
  if (entry?.type !== 'directory') return;
  for (const child of entry.children) yield* filesIn(tree, path ? `${path}/${child}` : child);
}
