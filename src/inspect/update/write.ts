import { randomUUID } from 'node:crypto';
import { chmod, lstat, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure, messageOf } from '../../base/failure.ts';

export interface FileEdit {
  file: string;
  before: Buffer;
  after: Buffer;
}

/** Scans take a while, so nothing is written unless every file is still as it was read. Each is replaced whole. */
export async function writeEdits(root: string, edits: readonly FileEdit[]): Promise<void> {
  for (const { file, before } of edits) {
    if ((await readFile(join(root, file)).catch(() => undefined))?.equals(before)) continue;
    throw new Failure(
      'UpdateFailed',
      `${file} changed while the registries were scanned, so nothing was written`,
      {
        fix: 'Run the command again',
      },
    );
  }
  for (const { file, after } of edits) {
    const path = join(root, file);
    const temporary = join(path, '..', `.fairlead-${randomUUID()}`);
    try {
      await writeFile(temporary, after, { flag: 'wx', mode: 0o600 });
      await chmod(temporary, (await lstat(path)).mode);
      await rename(temporary, path);
    } catch (error) {
      await rm(temporary, { force: true });
      throw new Failure('UpdateFailed', `cannot write ${file}: ${messageOf(error)}`, {
        fix: 'Check that its folder is writable, or add --dry-run',
        cause: error,
      });
    }
  }
}
