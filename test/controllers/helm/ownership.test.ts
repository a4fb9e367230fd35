import {
  configMap,
  deployment,
  expect,
  gitRepository,
  kustomization,
  manifest,
  ref,
} from '../../support/index.ts';
import { helmTest, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();
const adopt = { annotations: { 'fairlead.dev/adopt': 'true' } };

test('a second HelmRelease of one release is refused and uninstalls nothing, unless it adopts it', async ({
  cluster,
  charts,
  helm,
}) => {
  const elsewhere = await cluster.addNamespace('elsewhere');
  await publish(cluster, charts, web('1.0.0', settings()));
  const of = (name: string, spec = {}) =>
    releaseOf(name, { releaseName: 'web', values: { data: { by: name } }, ...spec });
  const [first, second, third] = [of('first'), of('second'), of('third', { storageNamespace: elsewhere })];
  const object = ref('ConfigMap', 'web');
  await cluster.apply(first);
  await cluster.untilReady(first);
  const { uid } = (await cluster.get(object)).metadata;

  await cluster.apply(second, third);
  for (const late of [second, third])
    expect(await cluster.untilFailed(late, 'ReleaseConflict')).toMatch(
      `belongs to HelmRelease/${cluster.namespace}/first`,
    );
  await cluster.delete(second);
  await cluster.untilGone(second);
  expect(await helm.history('web')).toEqual(['1 deployed']);

  await helm('install', 'web', await helm.file(web('0.1.0')), '-n', elsewhere);
  await helm('uninstall', 'web', '--keep-history', '-n', elsewhere);
  await cluster.patch(third, { metadata: adopt });
  await cluster.untilFailed(third, 'ReleaseConflict', /web.v1 is a record of another release/);
  expect(await helm.history('web')).toEqual(['1 deployed']);
  const stranger = ref('Secret', 'sh.helm.release.v1.web.v1', elsewhere);
  await cluster.patch(stranger, { metadata: { labels: { version: '0' } } });
  await cluster.reconcile(third);
  await cluster.untilFailed(third, 'ReleaseConflict', /web.v1 is a record of another release/);
  expect(await helm.history('web')).toEqual(['1 deployed']);
  await cluster.delete(stranger);
  await cluster.requestReconcile(third);
  await cluster.untilReady(third);
  expect(await cluster.untilFailed(first, 'ReleaseConflict')).toMatch('/third');
  await cluster.delete(first);
  await cluster.untilGone(first);
  expect(await cluster.get(object)).toMatchObject({ metadata: { uid }, data: { by: 'third' } });
  expect(await helm.history('web', elsewhere)).toEqual(['1 superseded', '2 deployed']);
  expect(await cluster.names('Secret')).toEqual([]);
});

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

test("a HelmRelease that never deployed leaves another's release, and an upgrade leaves what a Kustomization declares", async ({
  cluster,
  charts,
  git,
  helm,
}) => {
  const chart = web(
    '1.0.0',
    settings(),
    '{{ if .Values.broken }}{{ fail "no" }}{{ end }}',
    configMap('moved'),
  );
  await publish(cluster, charts, chart, web('2.0.0', settings()));
  await helm('install', 'web', await helm.file(chart));
  const hopeless = releaseOf('hopeless', {
    releaseName: 'web',
    of: { version: '1.0.0' },
    values: { broken: true },
  });
  await cluster.apply(hopeless);
  await cluster.untilFailed(hopeless, 'UpgradeFailed');
  await cluster.delete(hopeless);
  await cluster.untilGone(hopeless);
  expect(await cluster.names('ConfigMap')).toEqual(['moved', 'web']);

  await git.push({ 'moved.yaml': configMap('moved') });
  await cluster.apply(gitRepository('heir', git.url), kustomization('heir'));
  await cluster.untilReady(kustomization('heir'));
  await cluster.apply(releaseOf('web'));
  await cluster.untilReady(releaseOf('web'), { revision: '2.0.0' });
  expect(await cluster.names('ConfigMap')).toEqual(['moved', 'web']);
});
