import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  imageOf,
  manifest,
  runCommand,
  secret,
  test,
  toYaml,
} from '../../support/index.ts';
import { app, configMapRights, inventoried, K, source } from './support.ts';

test('a broken commit or a missing folder deletes nothing, and the next good commit prunes', async ({
  cluster,
  git,
}) => {
  const shop = app('shop');
  await git.push({ 'shop/cart.yaml': configMap('cart'), 'shop/promo.yaml': configMap('promo') });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);

  await git.push({ 'shop/cart.yaml': 'kind: [oops', 'shop/promo.yaml': null });
  expect(await cluster.untilFailed(shop, 'BuildFailed')).toMatch('cart.yaml');
  await git.push({ 'shop/cart.yaml': null, 'README.md': 'Moved' });
  await cluster.untilFailed(shop, undefined, /spec\.path/);
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'promo']);

  const fixed = await git.push({ 'shop/cart.yaml': configMap('cart') });
  expect(inventoried(await cluster.untilReady(shop, { revision: fixed }))).toEqual(['cart']);
  expect(await cluster.names('ConfigMap')).toEqual(['cart']);
  await cluster.untilEvent(shop, `ConfigMap/${cluster.namespace}/promo deleted`);

  await cluster.delete(shop);
  await cluster.untilGone(shop);
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

test("objects get their namespace, image and variables, under Flux's labels, manager and status", async ({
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

  await cluster.apply(secret('vars', { region: 'south' }));
  const login = secret('login', { plan: 'gold-south' }, { namespace: targetNamespace });
  await cluster.until(login, ({ data }) => JSON.stringify(data) === JSON.stringify(login.data));
});

test('an object that cannot be deleted stays in the inventory until it is gone', async ({ cluster, git }) => {
  const shop = app('shop', { serviceAccountName: 'deployer' });
  await git.push({ 'shop/cart.yaml': configMap('cart'), 'shop/promo.yaml': configMap('promo') });
  await cluster.apply(...configMapRights('deployer', ['get', 'create', 'patch']), source(git.url), shop);
  await cluster.untilReady(shop);

  const revision = await git.push({ 'shop/promo.yaml': null });
  expect(await cluster.untilFailed(shop, 'PruneFailed')).toMatch(
    /promo.*serviceaccount:.*:deployer.*cannot delete/,
  );
  expect(inventoried(await cluster.reconcile(shop))).toEqual(['cart', 'promo']);

  await cluster.apply(...configMapRights('deployer', ['get', 'create', 'patch', 'delete']));
  await cluster.requestReconcile(shop);
  expect(inventoried(await cluster.untilReady(shop, { revision }))).toEqual(['cart']);
  expect(await cluster.names('ConfigMap')).toEqual(['cart']);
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

test('an encrypted Secret is applied once its key arrives', async ({ cluster, git, folder }) => {
  const identity = await runCommand('age-keygen', []);
  const login = secret('login', { password: 'correct horse' }, { namespace: cluster.namespace });
  const file = join(folder, 'login.yaml');
  await writeFile(file, toYaml(login));
  const recipient = /age1\w+/.exec(identity)?.[0] ?? '';
  await git.push({
    'shop/login.yaml': await runCommand('sops', [
      'encrypt',
      '--age',
      recipient,
      '--encrypted-regex',
      '^data$',
      file,
    ]),
  });
  await cluster.apply(
    source(git.url),
    app('shop', { decryption: { provider: 'sops', secretRef: { name: 'keys' } } }),
  );
  await cluster.untilFailed(app('shop'), 'SecretNotFound');

  await cluster.apply(secret('keys', { 'team.agekey': identity }));
  await cluster.untilReady(app('shop'));
  expect((await cluster.get(login)).data).toEqual(login.data);
});
