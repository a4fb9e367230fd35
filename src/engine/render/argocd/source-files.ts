import { fingerprint } from '../../../base/digest.ts';
import { confinePath } from '../../../base/paths.ts';
import type { ArgoSource } from '../../argocd/application.ts';
import { MemoryTree, memoryFile } from '../../artifacts/memory-tree.ts';
import type { RemoteTree } from '../kustomize/remote-address.ts';

/** The files of an Application's source: its whole repository, or its chart with Chart.yaml at the root. */
export interface SourceFiles {
  /** It follows symlinks that stay inside the repository. */
  tree: RemoteTree;
  /** Equal ids mean equal files, whoever read them. */
  id: string;
  /** The commit, the chart's version or the artifact's digest. */
  revision?: string;
}

/** Throws a Failure if the source can't be read. */
export type SourceReader = (source: ArgoSource) => Promise<SourceFiles>;

/** The files as they would be after `edits`, which are by path from the root. */
export function withFiles(files: SourceFiles, edits: ReadonlyMap<string, Buffer>): SourceFiles {
  if (edits.size === 0) return files;
  const { tree } = files;
  const edited = new MemoryTree();
  for (const [path, content] of edits) edited.addFile(path, memoryFile(content));
  const realPath = (path: string) => (tree.realPath ? tree.realPath(path) : path);
  const editAt = (path: string) => edited.entry(realPath(path) ?? path);
  return {
    revision: files.revision,
    id: fingerprint([files.id, Object.fromEntries([...edited.files].map(([path, f]) => [path, f.digest]))]),
    tree: {
      realPath,
      entry(path) {
        const edit = editAt(path);
        if (edit?.type !== 'directory') return edit ?? tree.entry(path);
        const under = tree.entry(path);
        const names = [...edit.children, ...(under?.type === 'directory' ? under.children : [])];
        return { type: 'directory', children: [...new Set(names)].sort() };
      },
      read: (path) => (editAt(path) ? edited.read(realPath(path) ?? path) : tree.read(path)),
    },
  };
}

/** The folder that Argo CD renders, from the root of the source's files. */
export function folderOf({ chart, path = '' }: Pick<ArgoSource, 'chart' | 'path'>): string {
  return chart ? '' : confinePath(path);
}
