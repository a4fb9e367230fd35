import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import { cpuLimit, processUsage } from '../../../src/clients/exec/resources.ts';

test.each([
  [{ 'cpu.max': '50000 100000\n' }, 1],
  [{ 'cpu.max': 'max 100000\n' }, availableParallelism()],
  [{ 'cpu/cpu.cfs_quota_us': '100000\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 1],
  [{ 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' }, availableParallelism()],
  [{}, availableParallelism()],
])('a cgroup with %j has %i processors', (files, expected) =>
  withTempDir('cgroup', async (folder) => {
    for (const [name, text] of Object.entries(files)) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), text);
    }
    expect(cpuLimit(folder)).toBe(expected);
  }),
);

test.runIf(process.platform === 'linux')('the use of a process is read from the kernel', () => {
  const held = Buffer.alloc(64 * 2 ** 20, 1);
  expect(processUsage(process.pid)?.bytes).toBeGreaterThan(held.length);
  expect(processUsage(process.pid)?.cpuTicks).toBeGreaterThan(0);
});
