import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe as group } from 'vitest';
import { describeError } from '../../../dist/base/failure.js';
import { runProgram, useLauncher } from '../../../dist/clients/exec/run.js';
import { expect, test } from '../../support/index.ts';

const { signal } = new AbortController();

async function isRunning(pid) {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  return stat !== '' && !/\) Z /.test(stat);
}

const pidIn = async (file) => (await readFile(file, 'utf8').catch(() => '')).trim();

const parentPid = async () => Number((await runProgram('sh', ['-c', 'echo $PPID'], { signal })).stdout);

// In this order, since a process that has a launcher keeps it.
group.each([
  ['started by this process', false],
  ['started by the launcher', true],
])('%s', (_, isLaunched) => {
  beforeAll(() => void (isLaunched && useLauncher()));

  test('arguments stay text, and nothing of our environment is passed on', async () => {
    expect(`${(await runProgram('echo', ['$HOME; id', '`id`'], { signal })).stdout}`).toBe(
      '$HOME; id `id`\n',
    );
    const names = `${(await runProgram('env', [], { signal, env: { GIVEN: '1' } })).stdout}`.match(/^\w+/gm);
    expect(names.sort()).toEqual(['GIVEN', 'HOME', 'LC_ALL', 'PATH']);
  });

  test('a failure carries what the program said', async () => {
    await expect(runProgram('sh', ['-c', 'echo why >&2; exit 3'], { signal })).rejects.toMatchObject({
      code: 3,
      message: 'why',
    });
  });

  test('a missing program says how to get it', async () => {
    expect(await runProgram('no-such-tool', [], { signal }).catch(describeError)).toMatch(
      /no-such-tool was not found. Install/,
    );
  });

  test('a deadline and too much output each end the program', async () => {
    await expect(runProgram('sleep', ['600'], { signal, timeoutMs: 50 })).rejects.toMatchObject({
      reason: 'Timeout',
    });
    await expect(runProgram('yes', [], { signal, maxOutputBytes: 1024 })).rejects.toMatchObject({
      reason: 'LimitExceeded',
    });
  });

  test.runIf(process.platform === 'linux')(
    'an abort ends what the program started, too',
    async ({ folder }) => {
      const stop = new AbortController();
      const running = runProgram('sh', ['-c', 'sleep 600 & echo $! > pid; wait'], {
        signal: stop.signal,
        cwd: folder,
      });
      await expect.poll(() => pidIn(join(folder, 'pid'))).not.toBe('');
      stop.abort(new Error('stopped'));
      await expect(running).rejects.toThrow('stopped');
      const pid = await pidIn(join(folder, 'pid'));
      await expect.poll(() => isRunning(pid)).toBe(false);
    },
  );

  test.runIf(process.platform === 'linux')('a program has a memory limit', async () => {
    const { stdout } = await runProgram('sh', ['-c', 'ulimit -d'], {
      signal,
      maxMemoryBytes: 64 * 1024 * 1024,
    });
    expect(`${stdout}`).toBe('65536\n');
  });

  test.runIf(process.platform === 'linux')('a program dies when we are killed', async ({ folder }) => {
    const runner = new URL('../../../dist/clients/exec/run.js', import.meta.url);
    const script = `import { runProgram, useLauncher } from '${runner}'; ${isLaunched ? 'useLauncher();' : ''} runProgram('sh', ['-c', 'echo $$ > pid; exec sleep 600'], new AbortController())`;
    const parent = spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: folder });
    await expect.poll(() => pidIn(join(folder, 'pid'))).not.toBe('');
    const pid = await pidIn(join(folder, 'pid'));
    expect(await isRunning(pid)).toBe(true);
    parent.kill('SIGKILL');
    await once(parent, 'exit');
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test('output is whole, and holds no more memory than its length', async () => {
    for (const stdin of ['short', 'long '.repeat(100_000)]) {
      const { stdout } = await runProgram('cat', [], { signal, stdin });
      expect([`${stdout}`, stdout.buffer.byteLength]).toEqual([stdin, stdin.length]);
    }
  });

  test('a program that cannot be started fails alone', async ({ folder }) => {
    await expect(runProgram('true', [], { signal, cwd: join(folder, 'missing') })).rejects.toMatchObject({
      code: 'ENOENT',
    });
    await expect(runProgram('echo', ['x'.repeat(4 * 1024 * 1024)], { signal })).rejects.toMatchObject({
      code: 'E2BIG',
    });
    expect((await runProgram('true', [], { signal })).code).toBe(0);
  });

  test('a program that ignores SIGTERM is killed', async ({ folder }) => {
    const stop = new AbortController();
    const running = runProgram('sh', ['-c', 'trap "" TERM; echo $$ > pid; sleep 600'], {
      signal: stop.signal,
      cwd: folder,
    });
    await expect.poll(() => pidIn(join(folder, 'pid'))).not.toBe('');
    stop.abort(new Error('stopped'));
    await expect(running).rejects.toThrow('stopped');
  });

  test('its parent is the launcher, once there is one', async () => {
    expect((await parentPid()) === process.pid).toBe(!isLaunched);
  });
});

test.runIf(process.platform === 'linux')(
  'a lost launcher fails and ends what it ran, and another takes its place',
  async ({ folder }) => {
    useLauncher();
    const lost = await parentPid();
    expect(lost).not.toBe(process.pid);
    const running = runProgram('sh', ['-c', 'echo $$ > pid; exec sleep 600'], { signal, cwd: folder });
    await expect.poll(() => pidIn(join(folder, 'pid'))).not.toBe('');
    process.kill(lost, 'SIGKILL');
    await expect(running).rejects.toThrow("the process that starts Fairlead's programs was lost (SIGKILL)");
    const pid = await pidIn(join(folder, 'pid'));
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect([lost, process.pid]).not.toContain(await parentPid());
  },
);
