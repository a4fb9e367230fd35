import { ChartServer } from '../../../lab/charts.ts';
import {
  configMap,
  expect,
  gitRepository,
  labTest,
  roleBinding,
  serviceAccount,
} from '../../support/index.ts';
import {
  app,
  claim,
  dependingOn,
  endlessRollout,
  inventoryNames,
  K,
  liveUidOf,
  source,
  uidOf,
} from './support.ts';

const test = labTest();

const data = claim('data');

const shop = app('shop');

test("a tenant's claim survives a move to a Kustomization that the platform has yet to create", async ({
  cluster,
  git,
}) => {
  const team = serviceAccount('team');
  await cluster.apply(team, roleBinding({ name: 'team', namespace: cluster.namespace }, 'cluster-admin'));
  const [shop, db] = ['shop', 'db'].map((name) => app(name, { serviceAccountName: 'team' }));
  await git.push({
    'infra/README.md': '',
    'tenants/all.yaml': shop,
    'shop/README.md': '',
    'shop/data.yaml': data,
  });
  await cluster.apply(source(git.url), app('infra', { wait: true }), app('tenants', dependingOn('infra')));
  await cluster.untilReady(shop);
  const uid = await liveUidOf(cluster, data);

  const revision = await git.push({
    'infra/rollout.yaml': endlessRollout,
    'tenants/all.yaml': [shop, db],
    'shop/data.yaml': null,
    'db/data.yaml': data,
  });
  expect(inventoryNames(await cluster.untilReady(shop, { revision }))).toEqual(['data']);
  await git.push({ 'infra/rollout.yaml': null });
  await cluster.until(shop, (live) => inventoryNames(live).length === 0);
  expect(await liveUidOf(cluster, data)).toBe(uid);
});

test('a claim survives a move to a Kustomization that an earlier commit to the fleet has yet to create', async ({
  cluster,
  git,
}) => {
  const appGit = await git.another();
  const [shop, db] = ['shop', 'db'].map((name) =>
    app(name, { sourceRef: { kind: 'GitRepository', name: 'app' } }),
  );
  const tenants = app('tenants', dependingOn('infra'));
  await appGit.push({ 'shop/README.md': '', 'db/README.md': '', 'shop/data.yaml': data });
  await git.push({ 'infra/README.md': '', 'tenants/all.yaml': [gitRepository('app', appGit.url), shop] });
  await cluster.apply(source(git.url), app('infra', { wait: true }), tenants);
  for (const one of [shop, tenants]) await cluster.untilReady(one);
  const uid = await liveUidOf(cluster, data);
  await git.push({ 'infra/rollout.yaml': endlessRollout, 'tenants/db.yaml': db });
  await cluster.untilFailed(tenants, 'DependencyNotReady');

  const revision = await appGit.push({ 'shop/data.yaml': null, 'db/data.yaml': data });
  expect(inventoryNames(await cluster.untilReady(shop, { revision }))).toEqual(['data']);
  await git.push({ 'infra/rollout.yaml': null });
  await cluster.until(shop, (live) => inventoryNames(live).length === 0);
  expect(await liveUidOf(cluster, data)).toBe(uid);
});

test('an object that moves to a suspended Kustomization is not pruned with the rest', async ({
  cluster,
  git,
}) => {
  const [cart, blog] = [configMap('cart'), app('blog', { suspend: true })];
  await git.push({ 'shop/all.yaml': [cart, configMap('promo')], 'shop/README.md': '', 'blog/README.md': '' });
  await cluster.apply(source(git.url), shop, blog);
  await cluster.untilReady(shop);
  const uid = await uidOf(cluster, cart);

  const revision = await git.push({ 'shop/all.yaml': null, 'blog/all.yaml': [cart, configMap('post')] });
  expect(inventoryNames(await cluster.untilReady(shop, { revision }))).toEqual(['cart']);
  expect([await cluster.names('ConfigMap'), (await cluster.get(blog)).status?.conditions]).toEqual([
    ['cart'],
    undefined,
  ]);
  await cluster.patch(blog, { spec: { suspend: false } });
  await cluster.until(shop, (live) => inventoryNames(live).length === 0);
  expect(await uidOf(cluster, cart)).toBe(uid);
});

test('a renamed Kustomization whose new path is mistyped deletes nothing', async ({ cluster, git }) => {
  const cart = configMap('cart');
  await git.push({ 'root/owner.yaml': shop, 'shop/cart.yaml': cart });
  await cluster.apply(source(git.url), app('root'));
  await cluster.untilReady(shop);
  const uid = await uidOf(cluster, cart);

  await git.push({ 'root/owner.yaml': app('store', { path: 'shpo' }) });
  await cluster.untilEvent(app('root'), /PruneDelayed: .*store fails to build/);
  await git.push({ 'root/owner.yaml': app('store', { path: 'shop' }) });
  await cluster.untilGone(shop);
  expect([inventoryNames(await cluster.untilReady(app('store'))), await uidOf(cluster, cart)]).toEqual([
    ['cart'],
    uid,
  ]);
});

test('an object that moves to a Kustomization whose build fails is kept until a commit fixes it', async ({
  cluster,
  git,
}) => {
  const [cart, blog] = [configMap('cart'), app('blog')];
  await git.push({ 'shop/all.yaml': [cart, configMap('promo')], 'shop/README.md': '', 'blog/README.md': '' });
  await cluster.apply(source(git.url), shop, blog);
  await cluster.untilReady(shop);
  const uid = await uidOf(cluster, cart);

  const broken = { 'shop/all.yaml': null, 'blog/cart.yaml': cart, 'blog/post.yaml': 'kind: [oops' };
  await cluster.untilReady(shop, { revision: await git.push(broken) });
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'promo']);
  await cluster.untilEvent(shop, `PruneDelayed: Kustomization/${cluster.namespace}/blog fails to build`);

  await cluster.untilReady(blog, { revision: await git.push({ 'blog/post.yaml': null }) });
  await cluster.until(shop, (live) => inventoryNames(live).length === 0);
  expect([await cluster.names('ConfigMap'), await uidOf(cluster, cart)]).toEqual([['cart'], uid]);
});

test.for([
  ['healthCheckExprs', { healthCheckExprs: [{ apiVersion: 'v1', kind: 'Pod', current: 'a +' }] }],
  ['dependsOn', { dependsOn: [{ name: 'shop', readyExpr: 'a +' }] }],
  ['ignore', { ignore: [{ paths: ['data'] }] }],
] as const)(
  'a Kustomization with an invalid %s still claims what moves to it, and delays no other prune',
  async ([field, invalid], { cluster, git }) => {
    const [cart, blog] = [configMap('cart'), app('blog')];
    const readmes = { 'shop/README.md': '', 'blog/README.md': '' };
    await git.push({ 'shop/all.yaml': [cart, configMap('promo')], ...readmes });
    await cluster.apply(source(git.url), shop, app('blog', invalid));
    await cluster.untilReady(shop);
    const uid = await uidOf(cluster, cart);

    const revision = await git.push({ 'shop/all.yaml': null, 'blog/cart.yaml': cart });
    expect(inventoryNames(await cluster.untilReady(shop, { revision }))).toEqual(['cart']);
    await cluster.untilFailed(blog, field === 'ignore' ? 'InvalidSpec' : 'InvalidCELExpression');

    await cluster.apply(blog);
    await cluster.until(shop, (live) => inventoryNames(live).length === 0);
    expect([await cluster.names('ConfigMap'), await uidOf(cluster, cart)]).toEqual([['cart'], uid]);
  },
);

test('an object keeps its UID when a commit moves it to a sibling, a dependent or a new child, or renames its owner', async ({
  cluster,
  git,
}) => {
  const objects = ['to-sibling', 'to-dependent', 'to-child'].map((name) => configMap(name));
  const [old, sibling, dependent] = [
    app('old'),
    app('sibling'),
    app('dependent', { dependsOn: [{ name: 'old' }] }),
  ];
  await git.push({
    'old/all.yaml': [...objects, configMap('dropped')],
    'sibling/README.md': '',
    'dependent/README.md': '',
  });
  await cluster.apply(source(git.url), old, sibling, dependent);
  await cluster.untilReady(dependent);
  const uids = () => Promise.all(objects.map((object) => uidOf(cluster, object)));
  const before = await uids();

  const revision = await git.push({
    'old/all.yaml': app('child'),
    'sibling/moved.yaml': configMap('to-sibling'),
    'dependent/moved.yaml': configMap('to-dependent'),
    'child/moved.yaml': configMap('to-child'),
  });
  for (const owner of [sibling, dependent, app('child')]) await cluster.untilReady(owner, { revision });
  await cluster.until(old, (live) => inventoryNames(live).join() === 'child');
  expect(await uids()).toEqual(before);
  expect(await cluster.names('ConfigMap')).toEqual(['to-child', 'to-dependent', 'to-sibling']);

  await git.push({ 'old/all.yaml': app('renamed', { path: 'child' }) });
  await cluster.untilGone(app('child'));
  await cluster.until(configMap('to-child'), ({ metadata }) => metadata.labels?.[`${K}/name`] === 'renamed');
  expect(await uids()).toEqual(before);
});

test('an object keeps its UID when it moves to an owner whose first builds meet an outage', async ({
  cluster,
  git,
  proxy,
  onTestFinished,
}) => {
  const server = await ChartServer.start();
  onTestFinished(() => server.stop());
  const remote = await proxy(server.url);
  const [old, successor, cart] = [app('old'), app('successor'), configMap('cart')];
  await git.push({ 'old/cart.yaml': cart, 'old/README.md': '', 'successor/README.md': '' });
  await cluster.apply(source(git.url), old, successor);
  for (const owner of [old, successor]) await cluster.untilReady(owner);
  const uid = await uidOf(cluster, cart);

  remote.inject('reset');
  server.files.set('/cart.yaml', Buffer.from(await git.read('old/cart.yaml')));
  const revision = await git.push({
    'old/cart.yaml': null,
    'successor/kustomization.yaml': `resources: [${remote.url}/cart.yaml]\n`,
  });
  await cluster.untilFailed(successor, 'BuildFailed');
  const tried = remote.requests.length;
  await expect.poll(() => remote.requests.length).toBeGreaterThan(tried);
  remote.clearFaults();

  for (const owner of [successor, old]) await cluster.untilReady(owner, { revision });
  expect(await uidOf(cluster, cart)).toBe(uid);
});
