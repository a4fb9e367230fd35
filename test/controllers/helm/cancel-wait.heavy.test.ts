import { configMap, deployment, expect, imageOf, job, ref } from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, web } from './support.ts';

const test = helmTest({ controller: false });
const args = ['--feature-gates=CancelHealthCheckOnNewRevision=true'];
const STUCK = 'app:pending';

test('new values, a new chart and a new spec each end the wait of the attempt before', async ({
  cluster,
  charts,
  helm,
  startController,
}) => {
  await startController({ args });
  const chart = (version: string) => web(version, deployment('web', `{{ .Values.app }}${version}:pending`));
  const untilDeploying = (image: string) =>
    cluster.until(ref('Deployment', 'web'), (one) => imageOf(one) === image);
  await publish(cluster, charts, chart('1.0.0'));
  const values = (app: string) => configMap('values', { 'values.yaml': `app: ${app}` });
  const release = releaseOf('web', {
    timeout: '1h',
    valuesFrom: [{ kind: 'ConfigMap', name: 'values' }],
    install: { serverSideApply: false, remediation: { retries: 1 } },
    upgrade: { remediation: { retries: 1 } },
  });
  await cluster.apply(values('a'), release);
  await untilDeploying('a1.0.0:pending');
  await cluster.apply(values('b'));
  await untilDeploying('b1.0.0:pending');
  await publish(cluster, charts, chart('1.1.0'));
  await untilDeploying('b1.1.0:pending');
  await cluster.patch(release, { spec: { upgrade: { disableWait: true } } });
  await cluster.untilReady(release);

  expect(await helm.history('web')).toEqual(['1 failed', '2 failed', '3 superseded', '4 deployed']);
  for (const change of ['values have', 'chart has', 'spec has'])
    expect(await cluster.untilEvent(release, new RegExp(`canceled: the ${change} changed`))).toMatchObject({
      type: 'Normal',
      reason: 'HealthCheckCanceled',
    });
  expect((await cluster.events(release)).filter(({ type }) => type === 'Warning')).toEqual([]);
});

test('a hook and a mere request to reconcile leave Helm to its timeout', async ({
  cluster,
  charts,
  helm,
  startController,
}) => {
  await startController({ args });
  await publish(
    cluster,
    charts,
    web('1.0.0', deployment('web', STUCK)),
    web('2.0.0', configMap('settings'), job('migrate', STUCK, {}, hook('post-install'))),
  );
  const requested = releaseOf('requested', { of: { version: '1.0.0' }, timeout: '8s' });
  const hooked = releaseOf('hooked', { of: { version: '2.0.0' }, timeout: '8s' });
  await cluster.apply(requested, hooked);
  await Promise.all([
    cluster.until(ref('Deployment', 'web')).then(() => cluster.requestReconcile(requested)),
    cluster.until(ref('Job', 'migrate')).then(() => cluster.patch(hooked, { spec: { values: { a: 1 } } })),
  ]);
  await cluster.untilEvent(requested, 'InstallFailed');
  expect((await cluster.untilEvent(hooked, 'InstallFailed')).message).toContain('post-install');
  expect(await helm.history('requested')).toEqual(['1 failed']);
});
