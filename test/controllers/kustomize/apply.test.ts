import {
  conditionIn,
  configMap,
  deployment,
  expect,
  imageOf,
  labTest,
  manifest,
  secret,
} from '../../support/index.ts';
import { app, K, service, source } from './support.ts';

const test = labTest();

const shop = app('shop');

test("objects are applied with the spec's settings, under Flux's labels, field manager and status", async ({
  cluster,
  git,
}) => {
  const { namespace } = cluster;
  const targetNamespace = await cluster.addNamespace('live');
  const shop = app('shop', {
    targetNamespace,
    images: [{ name: 'app', newTag: '2.0.0' }],
    postBuild: { substitute: { tier: 'gold' }, substituteFrom: [{ kind: 'Secret', name: 'vars' }] },
  });
  const sha = await git.push({
    'shop/all.yaml': [
      deployment('web', 'app:1.0.0', { replicas: 0 }),
      manifest('v1', 'Secret', 'login', { stringData: { plan: '${tier}-${region}' } }),
    ],
  });
  await cluster.apply(source(git.url), secret('vars', { region: 'north' }), shop);
  const ready = await cluster.untilReady(shop);

  const revision = `main@sha1:${sha}`;
  expect(conditionIn(ready, 'Ready')).toMatchObject({
    reason: 'ReconciliationSucceeded',
    message: `Applied revision: ${revision}`,
  });
  expect(ready.status).toMatchObject({
    lastAppliedRevision: revision,
    lastAttemptedRevision: revision,
    inventory: {
      entries: [
        { id: `${targetNamespace}_login__Secret`, v: 'v1' },
        { id: `${targetNamespace}_web_apps_Deployment`, v: 'v1' },
      ],
    },
    history: [
      { lastReconciledStatus: 'ReconciliationSucceeded', totalReconciliations: 1, metadata: { revision } },
    ],
  });
  const web = await cluster.get(deployment('web', '', {}, { namespace: targetNamespace }));
  expect(imageOf(web)).toBe('app:2.0.0');
  expect(web.metadata.labels).toEqual({ [`${K}/name`]: 'shop', [`${K}/namespace`]: namespace });
  expect(web.metadata.managedFields).toContainEqual(
    expect.objectContaining({ manager: 'kustomize-controller', operation: 'Apply' }),
  );
  const created = await cluster.untilEvent(shop, `Deployment/${targetNamespace}/web created`);
  expect(created.metadata.annotations).toEqual({ [`${K}/revision`]: revision });
});

test('a first sync changes nothing that exists until the rest of its stage is known to be valid', async ({
  cluster,
  git,
}) => {
  await git.push({
    'shop/all.yaml': [configMap('cart', { by: 'git' }), service('web', { type: 'Sideways' })],
  });
  await cluster.apply(configMap('cart', { by: 'hand' }), source(git.url), shop);
  await cluster.untilFailed(shop, 'ReconciliationFailed', /Sideways/);
  expect((await cluster.get(configMap('cart'))).data).toEqual({ by: 'hand' });
});
