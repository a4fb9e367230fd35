import { kubeconfigOf } from '../../../lab/kube-client.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  gitRepository,
  labTest,
  manifest,
  namespace,
  secret,
} from '../../support/index.ts';
import { app, configMapRights, inventoryNames, isNamespaceActive, source, uidOf } from './support.ts';

const test = labTest();

const shop = app('shop');

test('a Namespace or CRD that leaves the build is kept while the build has objects that need it', async ({
  cluster,
  git,
}) => {
  const [home, group] = [cluster.name('home'), `${cluster.namespace}.example.com`];
  const schema = { openAPIV3Schema: { type: 'object' } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const crd = manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `gears.${group}`, {
    spec: { group, scope: 'Namespaced', names: { kind: 'Gear', plural: 'gears' }, versions },
  });
  const gear = manifest(`${group}/v1`, 'Gear', 'first', {}, { namespace: home });
  await git.push({ 'shop/ground.yaml': [namespace(home), crd], 'shop/gear.yaml': gear });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  const uid = await uidOf(cluster, gear);

  const revision = await git.push({ 'shop/ground.yaml': null });
  const { message } = await cluster.untilEvent(shop, /PruneSkipped|deleted/);
  expect(message).toMatch(`Namespace/${home} is kept, because deleting it would delete Gear/${home}/first`);
  expect(inventoryNames(await cluster.untilReady(shop, { revision }))).toEqual(['first']);
  expect([await isNamespaceActive(cluster, home), await uidOf(cluster, gear)]).toEqual([true, uid]);
  expect((await cluster.get(crd)).metadata.deletionTimestamp).toBeUndefined();
  await cluster.delete(shop, crd);
});

test('a Namespace stays for as long as another owner declares something in it', async ({ cluster, git }) => {
  const [home, blog] = [cluster.name('home'), app('blog')];
  const post = configMap('post', {}, { namespace: home });
  await git.push({ 'shop/home.yaml': namespace(home), 'shop/README.md': '', 'blog/README.md': '' });
  await cluster.apply(source(git.url), shop, blog);
  await cluster.untilReady(shop);
  await cluster.untilReady(blog, { revision: await git.push({ 'blog/post.yaml': post }) });

  await git.push({ 'shop/home.yaml': null });
  await cluster.untilEvent(shop, /PruneDelayed: .*would delete ConfigMap.*post, which .*blog declares/);
  expect(await isNamespaceActive(cluster, home)).toBe(true);
  await cluster.untilReady(shop, { revision: await git.push({ 'blog/post.yaml': null }) });
  await expect.poll(() => isNamespaceActive(cluster, home)).toBe(false);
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
  expect(inventoryNames(await cluster.reconcile(shop))).toEqual(['cart', 'promo']);

  await cluster.apply(...configMapRights('deployer', ['get', 'create', 'patch', 'delete']));
  await cluster.requestReconcile(shop);
  expect(inventoryNames(await cluster.untilReady(shop, { revision }))).toEqual(['cart']);
  expect(await cluster.names('ConfigMap')).toEqual(['cart']);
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

test('pruning does not wait for a Kustomization whose remote cluster is down', async ({
  cluster,
  git,
  proxy,
}) => {
  const remote = await proxy(cluster.address.server, { ca: cluster.address.ca });
  remote.inject({ status: 503 });
  const edge = app('edge', { kubeConfig: { secretRef: { name: 'edge' } } });
  await git.push({
    'shop/all.yaml': [configMap('cart'), configMap('promo')],
    'edge/web.yaml': deployment('web'),
  });
  const access = secret('edge', { value: kubeconfigOf({ ...cluster.address, server: remote.url }) });
  await cluster.apply(access, source(git.url), app('shop'), edge);
  await cluster.untilReady(app('shop'));
  await cluster.untilFailed(edge);

  const revision = await git.push({
    'shop/all.yaml': configMap('cart'),
    'edge/web.yaml': deployment('web', 'app:2'),
  });
  expect(inventoryNames(await cluster.untilReady(app('shop'), { revision }))).toEqual(['cart']);
});

test('a failing build in another repository delays pruning only after a commit to their shared parent', async ({
  cluster,
  git,
}) => {
  const [shopGit, blogGit] = [await git.another(), await git.another()];
  const from = (name: string, spec = {}) =>
    app(name, { sourceRef: { kind: 'GitRepository', name }, ...spec });
  const fleet = (...owners) => ({
    'root/all.yaml': [gitRepository('shop', shopGit.url), gitRepository('blog', blogGit.url), ...owners],
  });
  await shopGit.push({ 'shop/all.yaml': [configMap('cart'), configMap('promo')], 'empty/README.md': '' });
  await blogGit.push({ 'blog/all.yaml': configMap('post') });
  await git.push(fleet(from('shop'), from('blog')));
  await cluster.apply(source(git.url), app('root'));
  for (const name of ['shop', 'blog']) await cluster.untilReady(from(name));
  await blogGit.push({ 'blog/typo.yaml': 'kind: [oops' });
  await cluster.untilFailed(from('blog'));

  const revision = await shopGit.push({ 'shop/all.yaml': configMap('cart') });
  expect(inventoryNames(await cluster.untilReady(from('shop'), { revision }))).toEqual(['cart']);

  await git.push(fleet(from('shop', { path: 'empty' }), from('blog', { path: 'moved' })));
  const shop = await cluster.until(from('shop'), (live) => conditionIn(live, 'Pruned') !== undefined);
  expect(inventoryNames(shop)).toEqual(['cart']);
});
