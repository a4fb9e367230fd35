/** A script stands in for each program, since the real one would take minutes or gigabytes to get there. */
import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { cpuLimit } from '../../src/clients/exec/resources.ts';
import { processesStarted, runProgram } from '../../src/clients/exec/run.ts';
import { requireTool } from '../../src/clients/exec/tools.ts';
import { runKeyTool } from '../../src/clients/git/key-tool.ts';
import type { KubeClient } from '../../src/clients/kube/client.ts';
import { readLogins } from '../../src/controllers/argocd/read-logins.ts';
import type { Release } from '../../src/controllers/helm/release/release.ts';
import { runHelmAction } from '../../src/controllers/helm/release/run-action.ts';
import { credentialsFromHelper } from '../../src/engine/credentials/docker-helper.ts';
import { ProxyFilter } from '../../src/engine/render/helm/runner/proxy-filter.ts';
import { build, configMap } from '../engine/render/kustomize/support.ts';
import { advanceClockOnce, expectRefusal, HANGS, signal, standInProgram, times } from './support.ts';

const FLOODS = `exec '${requireTool('cat')}' /dev/zero`;

const builds = () => build({ 'a.yaml': configMap('a') });

test.for([
  ['kustomize', 120, builds, 'kustomize did not finish within 120s'],
  ['gpg', 20, () => runKeyTool('gpg', ['--import'], { signal }), 'more than 20s for the key'],
  [
    'docker-credential-slow',
    60,
    () => credentialsFromHelper('slow', 'registry.example.com', signal),
    'within 60s',
  ],
  ['login-script', 30, (name) => readLogins({ type: 'ext', name }, { signal }, 0), 'within 30s'],
])('%s is given %i seconds', async ([program, seconds, work, refusal]) => {
  const path = await standInProgram(program, HANGS);
  advanceClockOnce(seconds * 1000);
  await expectRefusal(() => work(path), refusal);
});

test('kustomize may print 128 MiB', async () => {
  await standInProgram('kustomize', FLOODS);
  await expectRefusal(builds, 'printed more than 128 MiB');
});

test.runIf(process.platform === 'linux')('kustomize has 2 GiB of memory', async () => {
  await standInProgram(
    'kustomize',
    '[ "$(ulimit -d)" = 2097152 ] && echo "fatal error: out of memory" >&2; exit 2',
  );
  await expectRefusal(builds, 'more than 2048 MiB of memory');
});

/** As much of a release as it takes to start a Helm that calls no API server. */
function uninstall(namespace: string, spec: object, signal: AbortSignal) {
  const release = {
    ctx: { self: { namespace }, signal, idle: (wait: () => Promise<void>) => wait() },
    state: { drift: { keepOnly() {} } },
    target: { kube: { signal, withSignal() {} } },
    place: { name: 'web', namespace },
    spec,
  };
  const filter = new ProxyFilter(release.target.kube as unknown as KubeClient);
  return runHelmAction(release as unknown as Release, { verb: 'uninstall', flags: [], filter });
}

test.for([
  [{}, 10 * 300 + 180],
  [{ timeout: '1h', uninstall: { timeout: '1m' } }, 10 * 60 + 180],
] as const)('one run of Helm with %j is given %i seconds', async ([spec, seconds]) => {
  await standInProgram('helm', HANGS);
  advanceClockOnce(seconds * 1000);
  await expectRefusal(() => uninstall('shop', spec, signal), `helm did not finish within ${seconds}s`);
});

/** Runs of a program that hangs until the test ends. */
async function hanging(program: string) {
  await standInProgram(program, HANGS);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const runs: Promise<unknown>[] = [];
  onTestFinished(async () => {
    stop.abort();
    await Promise.all(runs);
  });
  const before = processesStarted().get(program) ?? 0;
  return {
    ask: (amount: number, start: (signal: AbortSignal) => Promise<unknown>) =>
      runs.push(...times(amount, () => start(stop.signal).catch(() => {}))),
    running: () => (processesStarted().get(program) ?? 0) - before,
  };
}

test('runs of Helm that hold little are not held to a count', async () => {
  const { ask, running } = await hanging('helm');
  ask(70, (signal) => uninstall('shop', {}, signal));
  await expect.poll(running).toBe(70);
});

test('builds run one more at once than there are cores, and twice that for namespaces with none', async () => {
  const { ask, running } = await hanging('kustomize');
  const places = cpuLimit() + 1;
  const runningAfter = async (namespaces: string[]) => {
    for (const namespace of namespaces)
      ask(1, (signal) => runProgram('kustomize', [], { signal, namespace }));
    await nextTurn();
    return running();
  };
  expect(await runningAfter(times(places + 1, () => 'busy'))).toBe(places);
  expect(await runningAfter(times(places + 1, String))).toBe(2 * places);
});
