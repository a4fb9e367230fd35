import { configMap, deployment, expect, job, manifest, ref, secret } from '../support/index.ts';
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
