import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { mapLimited } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { ignoreRules, isSourceIgnoreFile } from './ignore.ts';
import { artifactTooLarge, joinPath, MAX_ARTIFACT_BYTES, MemoryTree, memoryFile } from './memory-tree.ts';

/** Reads a local folder as an artifact: without symlinks or what .sourceignore or `specIgnore` excludes. */
export async function readFolderAsArtifact(root: string, specIgnore?: string): Promise<FileTree> {
  try {
    return await readFolder(root, specIgnore);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure('InvalidPath', `cannot read ${root}: ${messageOf(error)}`, {
      fix: 'Name a folder that you may read',
      cause: error,
    });
  }
}

async function readFolder(root: string, specIgnore?: string): Promise<MemoryTree> {
  const { files, folders } = await listFolder(root);
  const ruleFiles = await mapLimited(files.filter(isSourceIgnoreFile), 8, async (path) => {
    return [path, await readFile(join(root, path))] as const;
  });
  const ignored = ignoreRules(new Map(ruleFiles), specIgnore);
  const snapshot = new MemoryTree();
  for (const path of folders) if (!ignored(path, true)) snapshot.addFolder(path);
  await mapLimited(files, 8, async (path) => {
    if (ignored(path)) return;
    if ((await stat(join(root, path))).size > MAX_ARTIFACT_BYTES) throw artifactTooLarge();
    snapshot.addFile(path, memoryFile(await readFile(join(root, path))));
  });
  return snapshot;
}

async function listFolder(root: string): Promise<{ files: string[]; folders: string[] }> {
  const files: string[] = [];
  const folders = [''];
  // The loop also visits the folders that it appends.
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      if (entry.name.toLowerCase() === '.git') continue;
      if (entry.isDirectory()) folders.push(joinPath(folder, entry.name));
      else if (entry.isFile()) files.push(joinPath(folder, entry.name));
    }
  }
  return { files, folders };
}
