import { readdir, readFile } from 'node:fs/promises';
import { conditionIn, deployment, expect, imageOf, job, manifest, ref, secret } from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest({ args: ['--concurrent=2'] });

const workload = deployment('web', '{{ .Values.image }}');

test('an upgrade whose Pods fail stays rolled back until it is reset or corrected', async ({
  cluster,
  charts,
  helm,
}) => {
  await publish(cluster, charts, web('1.0.0', workload));
  const upgrade = { timeout: '1s', remediation: { remediateLastFailure: true } };
  const app = releaseOf('web', { values: { image: 'app:1' }, upgrade });
  await cluster.apply(app);
  await cluster.untilReady(app);

  await cluster.patch(app, { spec: { values: { image: 'app:broken' } } });
  const message = await cluster.untilFailed(app, 'RollbackSucceeded');
  expect(message).toMatch(/Helm upgrade failed .*Deployment\/.*\/web status: .*after 1 attempt/s);
  expect(conditionIn(await cluster.get(app), 'Stalled')?.reason).toBe('RetriesExceeded');
  expect(imageOf(await cluster.get(workload))).toBe('app:1');
  await cluster.untilEvent(app, /UpgradeFailed: .*timeout waiting for/);
  await cluster.reconcile(app);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 failed', '3 deployed']);

  await cluster.reconcile(app, 'resetAt');
  expect((await helm.history('web')).slice(3)).toEqual(['4 failed', '5 deployed']);
  await cluster.patch(app, { spec: { values: { image: 'app:1' }, upgrade: { timeout: '5m' } } });
  await cluster.untilReady(app);
  const { status } = await cluster.reconcile(app, 'forceAt');
  expect(status).toMatchObject({
    history: [
      { version: 6, action: 'upgrade' },
      { version: 5, status: 'superseded' },
    ],
  });
  expect(await helm.history('web')).toHaveLength(5);
});

test('a post-renderer that was rolled back for failing a test is tried again on a reset', async ({
  cluster,
  charts,
  helm,
}) => {
  const spec = { restartPolicy: 'Never', containers: [{ name: 'check', image: 'check:1' }] };
  await publish(
    cluster,
    charts,
    web('1.0.0', settings(), manifest('v1', 'Pod', 'check', { spec }, hook('test'))),
  );
  const app = releaseOf('web', {
    test: { enable: true },
    upgrade: { remediation: { remediateLastFailure: true } },
  });
  await cluster.apply(app);
  await cluster.untilReady(app);

  const postRenderers = [{ kustomize: { images: [{ name: 'check', newTag: 'broken' }] } }];
  await cluster.patch(app, { spec: { postRenderers } });
  await cluster.untilFailed(app, 'RollbackSucceeded');
  expect(conditionIn(await cluster.reconcile(app, 'resetAt'), 'Ready')?.reason).toBe('RollbackSucceeded');
  expect(await helm.history('web')).toHaveLength(5);
});

test('an install whose test fails is uninstalled and retried over its kept history until a filter excludes the test', async ({
  cluster,
  charts,
  helm,
}) => {
  const check = (name: string, image: string) =>
    manifest(
      'v1',
      'Pod',
      name,
      { spec: { restartPolicy: 'Never', containers: [{ name, image }] } },
      hook('test'),
    );
  await publish(
    cluster,
    charts,
    web('1.0.0', settings(), check('good', 'check:1'), check('sour', 'check:broken')),
  );
  const app = releaseOf('web', {
    test: { enable: true },
    install: { remediation: { retries: 1 } },
    uninstall: { keepHistory: true },
  });
  await cluster.apply(app);
  expect(await cluster.untilFailed(app, 'TestFailed', /after 2 attempts/)).toMatch(/Helm test failed .*sour/);
  await cluster.untilEvent(app, 'UninstallSucceeded: Helm uninstall remediation');

  await cluster.patch(app, { spec: { test: { filters: [{ name: 'sour', exclude: true }] } } });
  const ready = await cluster.untilReady(app);
  expect(conditionIn(ready, 'Ready')?.message).toMatch('1 test hook completed successfully');
  await cluster.delete(app);
  await cluster.untilGone(app);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 superseded', '3 uninstalled']);
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

test('a release recovers from kill -9 during an install or an upgrade without being uninstalled', async ({
  cluster,
  charts,
  controller,
  helm,
}) => {
  const held = job('migrate', '{{ .Values.image }}', {}, hook('pre-install,pre-upgrade'));
  const seed = job('seed', 'app:1', {}, hook('post-install'));
  await publish(cluster, charts, web('1.0.0', held, seed, settings()));
  const app = releaseOf('crash', { values: { image: 'app:pending' } });
  const crashIn = async (status: string) => {
    await cluster.until(held, (hookJob) => imageOf(hookJob) === 'app:pending');
    expect((await helm.history('crash')).at(-1)).toMatch(status);
    expect(await helmProcessesIn(cluster.namespace)).toHaveLength(1);
    await controller.daemon.stop();
    await expect.poll(() => helmProcessesIn(cluster.namespace)).toEqual([]);
    await cluster.patch(app, { spec: { values: { image: 'app:1' } } });
    await controller.daemon.start();
    await cluster.untilReady(app);
  };

  await cluster.apply(app);
  await crashIn('pending-install');
  expect((await cluster.get(seed)).status).toMatchObject({ succeeded: 1 });
  const { uid } = (await cluster.get(ref('ConfigMap', 'crash'))).metadata;
  await cluster.patch(app, { spec: { values: { image: 'app:pending' } } });
  await crashIn('pending-upgrade');
  expect(await helm.history('crash')).toEqual(['1 failed', '2 superseded', '3 failed', '4 deployed']);
  expect((await cluster.get(ref('ConfigMap', 'crash'))).metadata.uid).toBe(uid);
});

test('releases that wait for their Pods block neither other releases nor their own deletion', async ({
  cluster,
  charts,
}) => {
  const password = 'correct-horse-battery';
  const leak = '{{ if .Values.leak }}{{ fail .Values.db.password }}{{ end }}';
  await publish(
    cluster,
    charts,
    web('1.0.0', leak, deployment('{{ .Release.Name }}', '{{ .Values.image }}')),
  );
  const valuesFrom = [{ kind: 'Secret', name: 'db' }];
  const slow = ['a', 'b', 'c'].map((name) =>
    releaseOf(name, { valuesFrom, values: { image: 'app:pending' } }),
  );
  await cluster.apply(secret('db', { 'values.yaml': `db: {password: ${password}}` }), ...slow);
  for (const { metadata } of slow) await cluster.until(ref('Deployment', metadata.name));
  const commands = await helmProcessesIn(cluster.namespace);
  expect(commands).toHaveLength(3);
  expect(commands.join()).not.toMatch(/horse|app:pending|helm:/);

  const leaky = releaseOf('leaky', { valuesFrom, values: { leak: true } });
  await cluster.apply(leaky);
  expect(await cluster.untilFailed(leaky, 'InstallFailed')).toMatch(/execution error .*\*\*\*/);

  await cluster.delete(leaky, ...slow);
  for (const app of slow) await cluster.untilGone(app);
  expect(await cluster.names('Deployment')).toEqual([]);
});

test('a value from a Secret that a template error repeats reaches no status, event or log', async ({
  cluster,
  charts,
  controller,
}) => {
  const password = 'correct-horse-battery';
  const leak = '{{ if .Values.leak }}{{ fail .Values.db.password }}{{ end }}';
  await publish(
    cluster,
    charts,
    web('1.0.0', leak, deployment('{{ .Release.Name }}', '{{ .Values.image }}')),
  );
  const valuesFrom = [{ kind: 'Secret', name: 'db' }];
  await cluster.apply(secret('db', { 'values.yaml': `db: {password: ${password}}` }));

  const leaky = releaseOf('leaky', { valuesFrom, values: { leak: true } });
  await cluster.apply(leaky);
  expect(await cluster.untilFailed(leaky, 'InstallFailed')).toMatch(/execution error .*\*\*\*/);
  await cluster.untilEvent(leaky, 'InstallFailed');
  expect(
    JSON.stringify([await cluster.events(leaky), await cluster.get(leaky), controller.daemon.log()]),
  ).not.toContain('horse');
});

test('RetryOnFailure retries an invalid manifest at its own interval, with no uninstall or rollback', async ({
  cluster,
  charts,
}) => {
  await publish(cluster, charts, web('1.0.0', deployment('web', 'app:1', { replicaz: 2 })));
  const retrying = { strategy: { name: 'RetryOnFailure', retryInterval: '100ms' } };
  const app = releaseOf('web', { install: retrying, upgrade: retrying });
  await cluster.apply(app);
  await cluster.untilEvent(app, /InstallFailed: .*replicaz/s);
  // The usual backoff would take minutes to get this far.
  await cluster.until(app, ({ status }) => Number(status?.failures) >= 9);
  await publish(cluster, charts, web('1.0.1', settings()));
  await cluster.untilReady(app, { revision: '1.0.1' });
  expect((await cluster.events(app)).map(({ reason }) => reason).join()).not.toMatch(/Uninstall|Rollback/);
});

async function helmProcessesIn(namespace: string): Promise<string[]> {
  const ids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const commands = await Promise.all(
    ids.map((id) => readFile(`/proc/${id}/cmdline`, 'utf8').catch(() => '')),
  );
  return commands.filter((line) => /^\S*helm\0/.test(line) && line.includes(`--namespace=${namespace}\0`));
}
