import { deployment, expect, manifest, ref } from '../../support/index.ts';
import { helmTest, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

test.for([
  ['on the server', []],
  ['on the client', ['--server-side=false']],
] as const)(
  'a release that helm applied %s is taken over as it is, and later drops its fields',
  async ([, flags], { cluster, charts, helm }) => {
    const chart = web('1.0.0', settings());
    await publish(cluster, charts, chart);
    await helm('install', 'web', await helm.file(chart), '--set-string=data.a=1,data.b=2', ...flags);
    const app = releaseOf('web', {
      values: { data: { a: '1', b: '2' } },
      upgrade: { serverSideApply: 'enabled' },
    });
    await cluster.apply(app);
    await cluster.untilReady(app);
    expect(await cluster.names('Secret')).toEqual(['sh.helm.release.v1.web.v1']);
    expect((await cluster.get(ref('ConfigMap', 'web'))).metadata.labels).toMatchObject({
      'helm.toolkit.fluxcd.io/name': 'web',
    });

    await cluster.patch(app, { spec: { values: { data: { b: null } } } });
    await cluster.untilReady(app);
    expect((await cluster.get(ref('ConfigMap', 'web'))).data).toEqual({ a: '1' });
  },
);

test('a release that was taken over runs its tests, though one has no name', async ({
  cluster,
  charts,
  helm,
}) => {
  const annotations = { 'helm.sh/hook': 'test', 'helm.sh/hook-delete-policy': 'hook-failed' };
  const metadata = { generateName: 'check-', annotations };
  const chart = web('1.0.0', settings(), { apiVersion: 'v1', kind: 'ConfigMap', metadata });
  await publish(cluster, charts, chart);
  await helm('install', 'web', await helm.file(chart), '--server-side=false');
  const app = releaseOf('web', { test: { enable: true } });
  await cluster.apply(app);
  await cluster.untilReady(app);
  expect(await cluster.names('ConfigMap')).toEqual([expect.stringMatching(/^check-/), 'web']);
});

test('hooks with no name run at an install and its tests, if hooks are not post-rendered', async ({
  cluster,
  charts,
}) => {
  const hook = (event: string) => {
    const annotations = { 'helm.sh/hook': event, 'helm.sh/hook-delete-policy': 'hook-failed' };
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: `${event}-`, annotations } };
  };
  await publish(cluster, charts, web('1.0.0', settings(), hook('pre-install'), hook('test')));
  const app = releaseOf('web', {
    postRenderStrategy: 'nohooks',
    install: { serverSideApply: false },
    test: { enable: true },
  });
  await cluster.apply(app);
  await cluster.untilReady(app);
  const names = await cluster.names('ConfigMap');
  expect(names.map((name) => name.replace(/-\w{5}$/, ''))).toEqual(['pre-install', 'test', 'web']);
});

test('a release as Flux leaves it is taken over with no write to its objects, and later drops its fields', async ({
  cluster,
  charts,
  helm,
}) => {
  const labels = {
    'helm.toolkit.fluxcd.io/name': 'web',
    'helm.toolkit.fluxcd.io/namespace': cluster.namespace,
  };
  const chart = (version: string, spec = {}) =>
    web(version, deployment('web', 'app:1', { replicas: 0, ...spec }, { labels }));
  const workload = ref('Deployment', 'web');
  await publish(cluster, charts, chart('1.0.0', { minReadySeconds: 7 }));
  await helm(
    'install',
    'web',
    await helm.file(chart('1.0.0', { minReadySeconds: 7 })),
    '--server-side=false',
    '--wait',
  );
  const { managedFields = [] } = (await cluster.get(workload)).metadata;
  const asFlux = managedFields.map((entry) =>
    entry.manager === 'helm' ? { ...entry, manager: 'helm-controller' } : entry,
  );
  const before = await cluster.patch(workload, { metadata: { managedFields: asFlux } });

  const app = releaseOf('web', {
    driftDetection: { mode: 'enabled' },
    upgrade: { serverSideApply: 'enabled' },
  });
  const spec = { chart: 'web', interval: '1h0m0s', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
  const generated = manifest(
    'source.toolkit.fluxcd.io/v1',
    'HelmChart',
    `${cluster.namespace}-web`,
    { spec },
    { labels },
  );
  await cluster.applyAs('helm-controller', generated);
  await cluster.apply(app);
  await cluster.untilReady(app);
  expect((await cluster.get(generated)).metadata.generation).toBe(1);
  expect((await cluster.get(workload)).metadata.resourceVersion).toBe(before.metadata.resourceVersion);
  expect(await helm.history('web')).toEqual(['1 deployed']);

  await publish(cluster, charts, chart('1.1.0'));
  await cluster.untilReady(app, { revision: '1.1.0' });
  expect((await cluster.get(workload)).spec).not.toHaveProperty('minReadySeconds');
});
