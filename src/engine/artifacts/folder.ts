import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { mapLimited } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { ignoreRules, isRuleFile } from './ignore.ts';
import { fileOf, joinPath, MOST_BYTES, Snapshot, tooLarge } from './snapshot.ts';

/** A checkout as its artifact would be: no symlinks, and nothing that .sourceignore or `specIgnore` leaves out. */
export async function folderTree(root: string, specIgnore?: string): Promise<FileTree> {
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

async function readFolder(root: string, specIgnore?: string): Promise<Snapshot> {
  const { files, folders } = await listFolder(root);
  const ruleFiles = await mapLimited(files.filter(isRuleFile), 8, async (path) => {
    return [path, await readFile(join(root, path))] as const;
  });
  const ignored = ignoreRules(new Map(ruleFiles), specIgnore);
  const snapshot = new Snapshot();
  for (const path of folders) if (!ignored(path, true)) snapshot.addFolder(path);
  await mapLimited(files, 8, async (path) => {
    if (ignored(path)) return;
    if ((await stat(join(root, path))).size > MOST_BYTES) throw tooLarge();
    snapshot.addFile(path, fileOf(await readFile(join(root, path))));
  });
  return snapshot;
}

async function listFolder(root: string): Promise<{ files: string[]; folders: string[] }> {
  const files: string[] = [];
  const folders = [''];
  // The list grows as it is read.
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      if (entry.name.toLowerCase() === '.git') continue;
      if (entry.isDirectory()) folders.push(joinPath(folder, entry.name));
      else if (entry.isFile()) files.push(joinPath(folder, entry.name));
    }
  }
  return { files, folders };
}
