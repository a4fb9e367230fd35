import { constants, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { mapLimited } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { ignoreMatcher, isSourceIgnoreFile, keptFiles } from './ignore.ts';
import { artifactTooLarge, joinPath, MAX_ARTIFACT_BYTES, MemoryTree, memoryFile } from './memory-tree.ts';

export interface ReadOptions {
  /** Rules that come after those of .sourceignore files. */
  ignore?: string | undefined;
  /** False leaves out submodules, and other clones or worktrees in the folder. Default: true. */
  recurseSubmodules?: boolean;
}

/** Reads a local folder as the artifact of its commit would hold it: no symlinks, empty folders or ignored files. */
export async function readFolderAsArtifact(root: string, options: ReadOptions = {}): Promise<FileTree> {
  try {
    return await readFolder(root, options);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure('InvalidPath', `cannot read ${root}: ${messageOf(error)}`, {
      fix: 'Name a folder that you may read',
      cause: error,
    });
  }
}

async function readFolder(root: string, { ignore, recurseSubmodules = true }: ReadOptions) {
  const items = await listFolder(root, recurseSubmodules);
  const rules = items.filter(({ type, path }) => type === 'file' && isSourceIgnoreFile(path));
  const readRules = async ({ path }: { path: string }) => [path, await readFile(join(root, path))] as const;
  const ruleFiles = new Map(await mapLimited(rules, 8, readRules));
  const tree = new MemoryTree();
  const files = await keptFiles(items, ignoreMatcher(ruleFiles, ignore), tree);
  await mapLimited(files, 8, async ({ path }) => {
    const { size, mode } = await stat(join(root, path));
    if (size > MAX_ARTIFACT_BYTES) throw artifactTooLarge();
    // Git looks only at the owner's bit.
    tree.addFile(path, memoryFile(await readFile(join(root, path)), (mode & constants.S_IXUSR) !== 0));
  });
  return tree;
}

async function listFolder(root: string, recurseSubmodules: boolean) {
  const items: { path: string; type: 'file' | 'other' }[] = [];
  const folders = [''];
  // The loop also visits the folders that it appends.
  for (const folder of folders) {
    const entries = await readdir(join(root, folder), { withFileTypes: true });
    const own = entries.filter(({ name }) => name.toLowerCase() !== '.git');
    if (folder && own.length < entries.length && !recurseSubmodules) continue;
    for (const entry of own) {
      const path = joinPath(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else items.push({ path, type: entry.isFile() ? 'file' : 'other' });
    }
  }
  return items;
}
