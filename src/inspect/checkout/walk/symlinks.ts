import { readdir, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Symlinks } from '../../../engine/images/fields/symlinks.ts';

/** The symlinks of a working tree, outside the folders that `Checkout.yamlFiles` leaves out. */
export async function symlinksIn(root: string): Promise<Symlinks> {
  const symlinks = new Map<string, string>();
  const folders = [''];
  // The loop also visits the folders that it appends.
  for (const folder of folders) {
    const entries = await readdir(join(root, folder), { withFileTypes: true });
    if (folder && entries.some(({ name }) => name === '.git')) continue;
    for (const entry of entries.filter(({ name }) => !['.git', 'node_modules'].includes(name))) {
      const path = posix.join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isSymbolicLink()) symlinks.set(path, await readlink(join(root, path)));
    }
  }
  return symlinks;
}
