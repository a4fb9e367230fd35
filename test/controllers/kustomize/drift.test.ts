import { listAt, valueAt } from '../../../src/base/json.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  imageOf,
  job,
  type LiveObject,
  labTest,
  manifest,
  roleBinding,
} from '../../support/index.ts';
import { app, inventoried, K, service, source, uidOf } from './support.ts';

const test = labTest({ args: ['--override-manager=dashboard', '--custom-apply-stage-kinds=Service'] });

const shop = app('shop');
const replicasOf = (live: LiveObject) => live.spec?.replicas;
const marked = (name: string, behaviour: string, value: string, data = { size: '1' }) =>
  configMap(name, data, { annotations: { [`${K}/${behaviour}`]: value } });

test("a deleted or edited object is put right, and fields that Git doesn't set stay with their writers", async ({
  cluster,
  git,
}) => {
  const [cart, web] = [configMap('cart', { size: '1' }), deployment('web')];
  await git.push({ 'shop/all.yaml': [cart, web] });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);

  await cluster.delete(cart);
  await cluster.until(cart);
  await cluster.patch(cart, { data: { extra: 'x' } }, { fieldManager: 'dashboard' });
  await cluster.patch(cart, { data: { size: null } });
  expect((await cluster.until(cart, ({ data }) => valueAt(data, 'size'))).data).toEqual({ size: '1' });

  await cluster.patch(web, { spec: { replicas: 2 } }, { fieldManager: 'autoscaler' });
  await cluster.patch(web, [
    { op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'app:hotfix' },
  ]);
  expect(replicasOf(await cluster.until(web, (live) => imageOf(live) === 'app:1.0.0'))).toBe(2);
});

test('an autoscaler that keeps changing a field in Git is named, until spec.ignore leaves the field to it', async ({
  cluster,
  git,
}) => {
  const web = deployment('web', 'app:1.0.0', { replicas: 0 });
  const scale = () => cluster.patch(web, { spec: { replicas: 1 } }, { fieldManager: 'autoscaler' });
  await git.push({ 'shop/web.yaml': web });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);

  for (let round = 0; round < 3; round++) {
    await scale();
    await cluster.until(web, (live) => replicasOf(live) === 0);
  }
  await scale();
  expect(await cluster.untilFailed(shop, 'Reverted')).toMatch(
    /web keeps being undone by the field manager autoscaler/,
  );
  await cluster.untilEvent(shop, 'Reverted');
  expect((await cluster.events(shop)).filter(({ message }) => message.endsWith('configured'))).toHaveLength(
    1,
  );

  await cluster.apply(app('shop', { ignore: [{ paths: ['/spec/replicas'], target: { kind: 'Deploy.*' } }] }));
  await cluster.untilReady(shop);
  await scale();
  await cluster.untilReady(shop, {
    revision: await git.push({ 'shop/web.yaml': deployment('web', 'app:2.0.0', { replicas: 0 }) }),
  });
  const live = await cluster.get(web);
  expect([imageOf(live), replicasOf(live)]).toEqual(['app:2.0.0', 1]);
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

test('force deletes nothing whose successor a dry run would pass and the API server then refuse', async ({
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

test('force keeps a claim whose successor exceeds a quota, and the binding that it acts under', async ({
  cluster,
  git,
}) => {
  const claim = (storageClassName: string, storage: string) =>
    manifest('v1', 'PersistentVolumeClaim', 'data', {
      spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
    });
  const binding = (role: string) => ({
    ...roleBinding({ name: 'deployer', namespace: cluster.namespace }, role),
    metadata: { name: 'deployer' },
  });
  const forced = app('shop', { force: true, serviceAccountName: 'deployer' });
  await git.push({ 'shop/data.yaml': claim('slow', '1Gi'), 'shop/rights.yaml': binding('admin') });
  await cluster.apply(binding('admin'), source(git.url), forced);
  await cluster.untilReady(forced);
  const uids = () => Promise.all([claim('', ''), binding('')].map((object) => uidOf(cluster, object)));
  const before = await uids();

  await git.push({ 'shop/rights.yaml': binding('edit') });
  await cluster.untilFailed(forced, 'ReconciliationFailed', /binds the service account.*new name/);

  // The lab runs no quota controller.
  const hard = { 'requests.storage': '1Gi' };
  const quota = manifest('v1', 'ResourceQuota', 'disk', { spec: { hard } });
  await cluster.apply(quota);
  await cluster.patch(quota, { status: { hard, used: hard } }, { subresource: 'status' });
  await git.push({ 'shop/data.yaml': claim('fast', '5Gi'), 'shop/rights.yaml': binding('admin') });
  await cluster.untilFailed(forced, 'ReconciliationFailed', /exceeded quota.*Raise the quota/);
  expect(await uids()).toEqual(before);
});

test('the behaviour annotations and deletionPolicy decide what is written and deleted', async ({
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
  expect(inventoried(await cluster.untilReady(shop))).toContain('ignored');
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

test('WaitForTermination holds the deletion until the objects are gone, even with pruning off', async ({
  cluster,
  git,
}) => {
  const cart = configMap('cart', {}, { finalizers: ['example.com/hold'] });
  await git.push({ 'shop/cart.yaml': cart });
  await cluster.apply(source(git.url), app('shop', { prune: false, deletionPolicy: 'WaitForTermination' }));
  await cluster.untilReady(shop);
  await cluster.delete(shop);
  await cluster.untilEvent(shop, 'cart deleted');
  expect(await cluster.find(shop)).toBeDefined();
  await cluster.patch(cart, { metadata: { finalizers: null } });
  await cluster.untilGone(shop);
});

test('a CRD and its objects apply in one pass, in stages, and CEL judges their health', async ({
  cluster,
  git,
}) => {
  const group = `${cluster.namespace}.example.com`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const crd = manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, {
    spec: { group, scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' }, versions },
  });
  const widget = manifest(`${group}/v1`, 'Widget', 'gear', { spec: { teeth: 12 } });
  const healthCheckExprs = [
    {
      apiVersion: `${group}/v1`,
      kind: 'Widget',
      failed: 'status.cut < 0',
      current: 'status.cut == spec.teeth',
    },
  ];
  const cut = (teeth: number) => cluster.patch(widget, { status: { cut: teeth } });
  await git.push({ 'shop/all.yaml': [widget, configMap('cart'), service('web'), crd] });
  await cluster.apply(source(git.url), app('shop', { wait: true, healthCheckExprs }));

  const { message } = await cluster.untilEvent(shop, 'Widget/gear created');
  expect(message.match(/^\w+/gm)).toEqual(['CustomResourceDefinition', 'Service', 'ConfigMap', 'Widget']);
  await cut(-1);
  await cluster.untilFailed(shop, 'HealthCheckFailed', /Widget\/gear is Failed/);
  await cut(12);
  expect(conditionIn(await cluster.untilReady(shop), 'Healthy')?.status).toBe('True');
  await cluster.delete(shop);
  await cluster.untilGone(crd);
});
