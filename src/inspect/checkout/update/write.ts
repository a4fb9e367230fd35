import { randomUUID } from 'node:crypto';
import { chown, lstat, mkdir, open, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure, messageOf } from '../../../base/failure.ts';
import { pluralize } from '../../../base/text.ts';

export interface FileEdit {
  file: string;
  /** Undefined for a new file. */
  before: Buffer | undefined;
  after: Buffer;
}

/** Whether the path leads through a symlink, into Git's own folder, or into a submodule or a nested clone. */
export async function isOutsideRepository(root: string, file: string): Promise<boolean> {
  const statOf = (path: string) => lstat(path).catch(() => undefined);
  let path = root;
  for (const name of file.split('/')) {
    path = join(path, name);
    if (/^\.(?:\.|git)$/i.test(name) || (await statOf(path))?.isSymbolicLink()) return true;
    if (await statOf(join(path, '.git'))) return true;
  }
  return false;
}

/**
 * Writes all temporary files before renaming any, so a full disk changes nothing. Also changes nothing
 * if any file was modified during the scans.
 */
export async function writeEdits(root: string, edits: readonly FileEdit[]): Promise<void> {
  const writes = edits.map((edit) => {
    const path = join(root, edit.file);
    return { ...edit, path, temporary: join(path, '..', `.fairlead-${randomUUID()}`) };
  });
  try {
    for (const { file, path, temporary, before, after } of writes)
      await (before ? writeWithSamePermissions(path, temporary, after) : writeNew(temporary, after)).catch(
        cannotWrite(file, 0),
      );
    for (const { file, path, before } of writes) {
      const isAsRead = before
        ? (await readFile(path).catch(() => undefined))?.equals(before)
        : !(await lstat(path).catch(() => undefined));
      if (isAsRead) continue;
      const message = `${file} changed while the registries were scanned, so nothing was written`;
      throw new Failure('UpdateFailed', message, { fix: 'Run the command again' });
    }
    for (const [done, { file, path, temporary }] of writes.entries())
      await rename(temporary, path).catch(cannotWrite(file, done));
  } catch (error) {
    await Promise.allSettled(writes.map(({ temporary }) => rm(temporary, { force: true })));
    throw error;
  }
}

async function writeWithSamePermissions(original: string, path: string, content: Buffer): Promise<void> {
  const { mode, uid, gid } = await lstat(original);
  const file = await open(path, 'wx', 0o600);
  try {
    await file.writeFile(content);
    // Keeps the file's owner when run as root, as in a container. For other users this may fail.
    await file.chown(uid, gid).catch(() => {});
    await file.chmod(mode);
    // A power cut could otherwise leave the new name on an empty file.
    await file.sync();
  } finally {
    await file.close();
  }
}

/** It gets its folder's owner, for the same reason. */
async function writeNew(path: string, content: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const { uid, gid } = await stat(dirname(path));
  await writeFile(path, content, { flag: 'wx', flush: true });
  await chown(path, uid, gid).catch(() => {});
}

function cannotWrite(file: string, done: number) {
  const outcome = done === 0 ? 'nothing was written' : `only ${pluralize(done, 'file')} changed`;
  return (error: unknown): never => {
    throw new Failure('UpdateFailed', `cannot write ${file}, so ${outcome}: ${messageOf(error)}`, {
      fix: 'Check that its folder is writable, or add --dry-run',
      cause: error,
    });
  };
}
