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
import { app, inventoryNames, K, service, source } from './support.ts';

const test = labTest();

const shop = app('shop');

const marked = (name: string, behaviour: string, value: string, data = { size: '1' }) =>
  configMap(name, data, { annotations: { [`${K}/${behaviour}`]: value } });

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

test('what kubectl applied before is taken over in place, and loses the fields that Git lacks', async ({
  cluster,
  git,
}) => {
  const lastApplied = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  const [before] = await cluster.applyAs(
    'kubectl',
    configMap('cart', { size: '1', stray: 'x' }, { annotations: lastApplied }),
  );
  await cluster.applyAs('operator', configMap('cart', { theirs: 'y' }));
  await git.push({ 'shop/cart.yaml': configMap('cart', { size: '2' }) });
  await cluster.apply(source(git.url), app('shop'));
  await cluster.untilReady(app('shop'));

  const { metadata, data } = await cluster.get(configMap('cart'));
  expect(data).toEqual({ size: '2', theirs: 'y' });
  expect(metadata.uid).toBe(before?.metadata.uid);
  expect(metadata.annotations).toBeUndefined();
  expect(metadata.managedFields?.map(({ manager }) => manager).sort()).toEqual([
    'kustomize-controller',
    'operator',
  ]);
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

test('the ssa, prune, force and reconcile annotations and deletionPolicy decide what is written and deleted', async ({
  cluster,
  git,
}) => {
  await cluster.applyAs('kubectl', configMap('merged', { theirs: 'x' }), configMap('seeded', { size: '0' }));
  await git.push({
    'shop/a.yaml': [
      marked('merged', 'ssa', 'merge'),
      marked('seeded', 'ssa', 'IfNotPresent'),
      marked('ignored', 'ssa', 'Ignore'),
    ],
    'shop/b.yaml': [marked('kept', 'prune', 'Disabled'), configMap('paused', { size: '1' })],
    'shop/c.yaml': { ...marked('frozen', 'force', 'enabled'), immutable: true },
  });
  await cluster.apply(source(git.url), shop);
  expect(inventoryNames(await cluster.untilReady(shop))).toContain('ignored');
  await cluster.patch(configMap('paused'), {
    data: { size: '9' },
    metadata: { annotations: { [`${K}/reconcile`]: 'disabled' } },
  });
  await cluster.reconcile(shop);
  const revision = await git.push({
    'shop/b.yaml': null,
    'shop/c.yaml': { ...marked('frozen', 'force', 'enabled', { size: '2' }), immutable: true },
  });
  await cluster.untilReady(shop, { revision });

  await cluster.apply(app('shop', { deletionPolicy: 'Orphan' }));
  await cluster.delete(shop);
  await cluster.untilGone(shop);
  const data = (await cluster.list('ConfigMap')).map((live) => [live.metadata.name, live.data]);
  const { 'kube-root-ca.crt': _, ...left } = Object.fromEntries(data);
  expect(left).toEqual({
    merged: { size: '1', theirs: 'x' },
    seeded: { size: '0' },
    kept: { size: '1' },
    paused: { size: '9' },
    frozen: { size: '2' },
  });
});
