import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorCode } from './failure.ts';

/** Runs `task` in a private temporary directory, and removes the directory afterwards. */
export async function withTempDir<T>(purpose: string, task: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), `fairlead-${purpose}-pid${process.pid}-`));
  try {
    return await task(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/**
 * Removes the temporary directories of killed processes, which may hold keys. Call it before any
 * `withTempDir`: it also removes those with our own PID, since a restarted container reuses the PID.
 */
export async function removeStaleTempDirs(parent = tmpdir()): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    const pid = Number(/^fairlead-[a-z]+-pid(\d+)-\w{6}$/.exec(name)?.[1]);
    if (!pid || (pid !== process.pid && isRunning(pid))) continue;
    // Errors are ignored: the directory may belong to another user.
    await rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}
