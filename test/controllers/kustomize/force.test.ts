import { listAt, valueAt } from '../../../src/base/json.ts';
import {
  configMap,
  expect,
  job,
  type LiveObject,
  labTest,
  manifest,
  roleBinding,
} from '../../support/index.ts';
import { app, claim, K, liveUidOf, service, source, uidOf } from './support.ts';

const test = labTest();

const forcedShop = app('shop', { force: true });
const marked = (annotations: Record<string, string>) => ({
  annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [`${K}/${key}`, value])),
});

const shop = app('shop');

test('force recreates a PersistentVolumeClaim only with force: enabled, and never with prune: disabled', async ({
  cluster,
  git,
}) => {
  const push = (storageClassName: string, marks = {}) =>
    git.push({ 'shop/claim.yaml': claim('data', { storageClassName }, marked(marks)) });
  await push('slow');
  await cluster.apply(source(git.url), forcedShop);
  await cluster.untilReady(forcedShop);
  const uid = await liveUidOf(cluster, claim('data'));

  await push('fast');
  await cluster.untilFailed(forcedShop, 'ReconciliationFailed', /destroy the data .*force: enabled/);
  await push('fast', { force: 'enabled', prune: 'disabled' });
  await cluster.untilFailed(forcedShop, 'ReconciliationFailed', /marked not to be pruned/);
  expect(await liveUidOf(cluster, claim('data'))).toBe(uid);

  await cluster.untilReady(forcedShop, { revision: await push('fast', { force: 'enabled' }) });
  expect((await cluster.get(claim('data'))).spec).toMatchObject({ storageClassName: 'fast' });
});

test('force recreates no CRD or other object that has prune: disabled', async ({ cluster, git }) => {
  const group = `${cluster.namespace}.example.com`;
  const versions = [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } },
  ];
  const crd = (scope: string, marks = {}) => {
    const spec = { group, scope, names: { kind: 'Gear', plural: 'gears' }, versions };
    return manifest(
      'apiextensions.k8s.io/v1',
      'CustomResourceDefinition',
      `gears.${group}`,
      { spec },
      marked(marks),
    );
  };
  const frozen = (size: string, marks = {}) =>
    manifest('v1', 'ConfigMap', 'frozen', { immutable: true, data: { size } }, marked(marks));
  const stays = { prune: 'disabled' };
  await git.push({ 'shop/all.yaml': [crd('Namespaced', stays), frozen('1', stays)] });
  await cluster.apply(source(git.url), forcedShop);
  await cluster.untilReady(forcedShop);
  const uids = () => Promise.all([crd(''), frozen('')].map((object) => liveUidOf(cluster, object)));
  const before = await uids();

  await git.push({ 'shop/all.yaml': [crd('Cluster', stays), frozen('1', stays)] });
  await cluster.untilFailed(forcedShop, 'ReconciliationFailed', /gears.* marked not to be pruned/);
  // The live object's mark counts, though the same commit takes it off.
  await git.push({ 'shop/all.yaml': [crd('Namespaced', stays), frozen('2')] });
  await cluster.untilFailed(forcedShop, 'ReconciliationFailed', /frozen.* marked not to be pruned/);
  expect(await uids()).toEqual(before);
  await cluster.delete(crd(''));
});

test('force recreates for an immutable field, and never for an invalid object', async ({ cluster, git }) => {
  const [web, migrate] = [service('web'), job('migrate')];
  await git.push({ 'shop/web.yaml': web, 'shop/migrate.yaml': migrate });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  const [webUid, jobUid] = [await uidOf(cluster, web), await uidOf(cluster, migrate)];

  const revision = await git.push({
    'shop/migrate.yaml': job('migrate', 'app:2.0.0'),
    'shop/cart.yaml': configMap('cart'),
  });
  expect(await cluster.untilFailed(shop, 'ReconciliationFailed')).toMatch(/immutable.*spec\.force/);
  expect(await cluster.names('ConfigMap')).toEqual([]);
  await cluster.apply(app('shop', { force: true }));
  await cluster.untilReady(shop, { revision });
  expect(await uidOf(cluster, migrate)).not.toBe(jobUid);

  await git.push({ 'shop/web.yaml': service('web', { type: 'Sideways' }) });
  await cluster.untilFailed(shop, 'ReconciliationFailed', /Sideways/);
  await git.push({ 'shop/web.yaml': service('web', { clusterIP: 'None', ports: [{ port: 99999 }] }) });
  await cluster.untilFailed(shop, 'ReconciliationFailed', /99999/);
  expect(await uidOf(cluster, web)).toBe(webUid);
});

test('force deletes no Service whose replacement would pass a dry run but then be refused', async ({
  cluster,
  git,
}) => {
  const [other] = await cluster.apply(service('other', { type: 'NodePort' }));
  const portOf = (live?: LiveObject) => valueAt(listAt(live, 'spec', 'ports')[0], 'nodePort');
  const web = service('web', { type: 'NodePort' });
  const forced = app('shop', { force: true });
  await git.push({ 'shop/web.yaml': web });
  await cluster.apply(source(git.url), forced);
  await cluster.untilReady(forced);
  const before = await cluster.get(web);
  // Kubernetes hands out the lowest addresses last.
  const moved = (nodePort: unknown, spec = {}) =>
    service('web', { type: 'NodePort', clusterIP: '127.1.0.77', ports: [{ port: 80, nodePort }], ...spec });

  for (const [successor, cause] of [
    [moved(portOf(before), { clusterIP: other?.spec?.clusterIP }), /another Service has the address/],
    [moved(portOf(before), { clusterIP: '10.9.9.9' }), /10\.9\.9\.9/],
    [moved(portOf(before), { sessionAffinity: 'Sticky' }), /Sticky/],
    [moved(portOf(other)), /already allocated/],
    [moved(81), /node port 81/],
  ] as const) {
    await git.push({ 'shop/web.yaml': successor });
    await cluster.untilFailed(forced, 'ReconciliationFailed', cause);
    expect((await cluster.find(web))?.metadata.uid).toBe(before.metadata.uid);
  }
  await cluster.untilReady(forced, { revision: await git.push({ 'shop/web.yaml': moved(portOf(before)) }) });
  const after = await cluster.get(web);
  expect([after.spec?.clusterIP, portOf(after)]).toEqual(['127.1.0.77', portOf(before)]);
  await cluster.delete(forced, service('other'));
  await cluster.untilGone(web);
});

test('force does not recreate the RoleBinding that it acts under', async ({ cluster, git }) => {
  const binding = (role: string) => ({
    ...roleBinding({ name: 'deployer', namespace: cluster.namespace }, role),
    metadata: { name: 'deployer' },
  });
  const forced = app('shop', { force: true, serviceAccountName: 'deployer' });
  await git.push({ 'shop/rights.yaml': binding('admin') });
  await cluster.apply(binding('admin'), source(git.url), forced);
  await cluster.untilReady(forced);
  const before = await uidOf(cluster, binding(''));

  await git.push({ 'shop/rights.yaml': binding('edit') });
  await cluster.untilFailed(forced, 'ReconciliationFailed', /binds the service account.*new name/);
  expect(await uidOf(cluster, binding(''))).toBe(before);
});

test('force keeps a PersistentVolumeClaim whose replacement would exceed a quota', async ({
  cluster,
  git,
}) => {
  const claim = (storageClassName: string, storage: string) =>
    manifest('v1', 'PersistentVolumeClaim', 'data', {
      spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
    });
  const forced = app('shop', { force: true, serviceAccountName: 'deployer' });
  await git.push({ 'shop/data.yaml': claim('slow', '1Gi') });
  await cluster.apply(
    roleBinding({ name: 'deployer', namespace: cluster.namespace }, 'admin'),
    source(git.url),
    forced,
  );
  await cluster.untilReady(forced);
  const before = await uidOf(cluster, claim('', ''));

  // The lab runs no quota controller.
  const hard = { 'requests.storage': '1Gi' };
  const quota = manifest('v1', 'ResourceQuota', 'disk', { spec: { hard } });
  await cluster.apply(quota);
  await cluster.patch(quota, { status: { hard, used: hard } }, { subresource: 'status' });
  await git.push({ 'shop/data.yaml': claim('fast', '5Gi') });
  await cluster.untilFailed(forced, 'ReconciliationFailed', /exceeded quota.*Raise the quota/);
  expect(await uidOf(cluster, claim('', ''))).toBe(before);
});
