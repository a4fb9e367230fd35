import { spawnSync } from 'node:child_process';
import { mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { removeStaleTempDirs, withTempDir } from '../../src/base/temp-dir.ts';

test('only the temporary folders of processes that have ended are removed', async () => {
  await withTempDir('keys', async (parent) => {
    const leftBy = (pid: number) => basename(parent).replace(`pid${process.pid}`, `pid${pid}`);
    const kept = ['fairlead-a1b2c3', leftBy(process.ppid)];
    for (const name of [...kept, leftBy(spawnSync('true').pid), leftBy(process.pid)])
      await mkdir(join(parent, name, 'inside'), { recursive: true });

    await removeStaleTempDirs(parent);
    expect((await readdir(parent)).sort()).toEqual(kept);
  });
});
