import { type FileTree, filesIn } from '../../../src/base/file-tree.ts';
import { MemoryTree, memoryFile } from '../../../src/engine/artifacts/memory-tree.ts';

export function snapshotOf(files: Record<string, string | Buffer>): MemoryTree {
  const snapshot = new MemoryTree();
  for (const [path, content] of Object.entries(files))
    snapshot.addFile(path, memoryFile(Buffer.from(content)));
  return snapshot;
}

export async function textsIn(tree: FileTree): Promise<Record<string, string>> {
  const read = async (path: string) => [path, (await tree.read(path)).toString()];
  return Object.fromEntries(await Promise.all([...filesIn(tree)].map(read)));
}
