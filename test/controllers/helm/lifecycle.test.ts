import { configMap, deployment, expect, job, manifest, ref, secret } from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

test('a release is stored in one namespace, installed in another, upgraded and removed', async ({
  cluster,
  charts,
  helm,
}) => {
  const team = await cluster.addNamespace('team');
  const place = configMap('place', { namespace: '{{ .Release.Namespace }}' });
  const migrate = job('migrate', 'app:1', {}, hook('pre-install'));
  await publish(
    cluster,
    charts,
    web('1.0.0', place, migrate, settings(), deployment('web'), secret('own', { a: 'b' })),
  );
  const app = releaseOf('web', {
    targetNamespace: team,
    releaseName: 'web',
    values: { data: { a: '1', b: '2' } },
  });
  await cluster.apply(app);
  const { status } = await cluster.untilReady(app);

  expect((await cluster.get(ref('ConfigMap', 'place', team))).data).toEqual({ namespace: team });
  expect((await cluster.get(ref('Job', 'migrate', team))).status).toMatchObject({ succeeded: 1 });
  expect(await cluster.names('Secret')).toEqual(['sh.helm.release.v1.web.v1']);
  expect(await cluster.names('Secret', team)).toEqual(['own']);
  expect(JSON.parse(await helm('get', 'values', 'web', '-o', 'json'))).toEqual({ data: { a: '1', b: '2' } });
  expect(status).toMatchObject({
    storageNamespace: cluster.namespace,
    history: [{ name: 'web', namespace: team, version: 1, status: 'deployed', action: 'install' }],
    inventory: { entries: expect.arrayContaining([{ id: `${team}_web_apps_Deployment`, v: 'v1' }]) },
  });
  const { metadata } = await cluster.get(ref('ConfigMap', 'web', team));
  expect(metadata.managedFields?.map(({ manager }) => manager)).toEqual(['helm-controller']);
  expect(metadata.labels).toMatchObject({ 'helm.toolkit.fluxcd.io/name': 'web' });

  await cluster.patch(app, { spec: { values: { data: { b: null } } } });
  await cluster.untilReady(app);
  expect((await cluster.get(ref('ConfigMap', 'web', team))).data).toEqual({ a: '1' });
  await publish(cluster, charts, web('1.1.0', settings(), deployment('web')));
  await cluster.untilReady(app, { revision: '1.1.0' });
  expect(await cluster.names('ConfigMap', team)).toEqual(['web']);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 superseded', '3 deployed']);

  await cluster.delete(app);
  await cluster.untilGone(app);
  expect([...(await cluster.names('ConfigMap', team)), ...(await cluster.names('Secret'))]).toEqual([]);
  await cluster.untilGone(manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', `${cluster.namespace}-web`));
});

test('values follow their ConfigMap, and only preserveValues keeps those that it drops', async ({
  cluster,
  charts,
  helm,
}) => {
  await publish(cluster, charts, {
    name: 'web',
    version: '1.0.0',
    files: { 'values.yaml': { data: { own: 'x' } }, 'templates/a.yaml': settings() },
  });
  const from = (text: string) => configMap('values', { 'values.yaml': text });
  const app = releaseOf('web', { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] });
  const dataAfter = async (version: number, text: string) => {
    await cluster.apply(from(text));
    await cluster.until(app, ({ status }) =>
      JSON.stringify(status?.history ?? []).includes(`"version":${version}`),
    );
    await cluster.untilReady(app);
    return (await cluster.get(ref('ConfigMap', 'web'))).data;
  };
  await cluster.apply(app);
  expect(await dataAfter(1, 'data: {own: null, a: "1"}\nlong: 12345678901234567890')).toEqual({ a: '1' });
  expect(await dataAfter(2, '')).toEqual({ own: 'x' });
  await cluster.patch(app, { spec: { upgrade: { preserveValues: true } } });
  await dataAfter(3, 'data: {a: "1"}');
  expect(await dataAfter(4, 'data: {b: "2"}')).toEqual({ own: 'x', a: '1', b: '2' });
  await cluster.reconcile(app);
  expect(await helm.history('web')).toHaveLength(4);
});

test('a change of targetNamespace uninstalls the old release, except for objects with the keep policy', async ({
  cluster,
  charts,
  helm,
}) => {
  const [first, second] = [await cluster.addNamespace('first'), await cluster.addNamespace('second')];
  const kept = configMap('kept', {}, { annotations: { 'helm.sh/resource-policy': 'keep' } });
  await publish(cluster, charts, web('1.0.0', settings(), kept, configMap('shared')));
  const app = releaseOf('web', { targetNamespace: first });
  await cluster.apply(app);
  await cluster.untilReady(app);
  await cluster.patch(app, { spec: { targetNamespace: second } });
  await cluster.untilReady(app);
  expect(await helm('list', '-q', '-o', 'json')).toBe(`["${second}-web"]\n`);
  expect(await cluster.names('ConfigMap', first)).toEqual(['kept']);
});

test('a chart of HelmReleases installs a tree that is uninstalled with its root', async ({
  cluster,
  charts,
}) => {
  const [east, west] = [await cluster.addNamespace('east'), await cluster.addNamespace('west')];
  const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace };
  const child = (namespace: string, spec = {}) =>
    releaseOf('leaf', { of: { sourceRef }, ...spec }, { namespace });
  const tree = {
    ...web('1.0.0', child(east), child(west, { dependsOn: [{ name: 'leaf', namespace: east }] })),
    name: 'tree',
  };
  await publish(cluster, charts, web('1.0.0', settings()), tree);
  const root = releaseOf('root', { of: { chart: 'tree' } });
  await cluster.apply(root);
  await cluster.untilReady(root);
  await cluster.untilReady(child(west));
  expect([...(await cluster.names('ConfigMap', east)), ...(await cluster.names('ConfigMap', west))]).toEqual([
    'leaf',
    'leaf',
  ]);

  await cluster.delete(root);
  await cluster.untilGone(root);
  for (const namespace of [east, west]) {
    await cluster.untilGone(child(namespace));
    expect(await cluster.names('ConfigMap', namespace)).toEqual([]);
  }
});

test('a chart may not replace the HelmRelease that installs it', async ({ cluster, charts }) => {
  await publish(cluster, charts, { ...web('1.0.0', releaseOf('snake')), name: 'snake' });
  const snake = releaseOf('snake', { of: { chart: 'snake' } });
  await cluster.apply(snake);
  expect(await cluster.untilFailed(snake, 'ReleaseConflict')).toMatch('would replace HelmRelease');
});
