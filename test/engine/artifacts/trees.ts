import { type FileTree, filesIn } from '../../../src/base/file-tree.ts';
import { fileOf, Snapshot } from '../../../src/engine/artifacts/snapshot.ts';

export function snapshotOf(files: Record<string, string | Buffer>): Snapshot {
  const snapshot = new Snapshot();
  for (const [path, content] of Object.entries(files)) snapshot.addFile(path, fileOf(Buffer.from(content)));
  return snapshot;
}

export async function textsIn(tree: FileTree): Promise<Record<string, string>> {
  const read = async (path: string) => [path, (await tree.read(path)).toString()];
  return Object.fromEntries(await Promise.all([...filesIn(tree)].map(read)));
}
