/** A script stands in for each program, since the real one would take minutes or gigabytes to get there. */
import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { onTestFinished, test, vi } from 'vitest';
import { loginsFrom } from '../../src/argocd/credential-source.ts';
import { askHelper } from '../../src/credentials/docker-helper.ts';
import { requireTool } from '../../src/exec/tools.ts';
import { runWithKey } from '../../src/git/key-tool.ts';
import { temporaryFolder } from '../git/backend.ts';
import { build, configMap } from '../render/support.ts';
import { expectRefusal, signal } from './support.ts';

const HANGS = `exec '${requireTool('sleep')}' 600`;
const FLOODS = `exec '${requireTool('cat')}' /dev/zero`;

async function standIn(program: string, script: string): Promise<string> {
  const folder = await temporaryFolder();
  await writeFile(join(folder, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(folder, program);
}

/** Moves the clock on by `ms` once, as soon as a deadline is set. */
function letPass(ms: number): void {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const clock = setInterval(() => {
    if (vi.getTimerCount() === 0) return;
    clearInterval(clock);
    vi.advanceTimersByTime(ms);
  }, 10);
  onTestFinished(() => {
    clearInterval(clock);
    vi.useRealTimers();
  });
}

const builds = () => build({ 'a.yaml': configMap('a') });

test.for([
  ['kustomize', 120, builds, 'kustomize did not finish within 120s'],
  ['gpg', 20, () => runWithKey('gpg', ['--import'], { signal }), 'more than 20s for the key'],
  ['docker-credential-slow', 60, () => askHelper('slow', 'registry.example.com', signal), 'within 60s'],
  ['login-script', 30, (name) => loginsFrom({ type: 'ext', name }, { signal }, 0), 'within 30s'],
])('%s is given %i seconds', async ([program, seconds, work, refusal]) => {
  const path = await standIn(program, HANGS);
  letPass(seconds * 1000);
  await expectRefusal(() => work(path), refusal);
});

test('kustomize may print 128 MiB', async () => {
  await standIn('kustomize', FLOODS);
  await expectRefusal(builds, 'printed more than 128 MiB');
});

test.runIf(process.platform === 'linux')('kustomize has 2 GiB of memory', async () => {
  await standIn('kustomize', '[ "$(ulimit -d)" = 2097152 ] && echo "fatal error: out of memory" >&2; exit 2');
  await expectRefusal(builds, 'more than 2048 MiB of memory');
});
