import { vi } from 'vitest';
import { configMap, expect, labTest, manifest, namespace, test } from '../../support/index.ts';
import { app, creating, inventoried, isStanding, service, source, uidOf } from './support.ts';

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
  expect(inventoried(await cluster.untilReady(shop, { revision }))).toEqual(['first']);
  expect([await isStanding(cluster, home), await uidOf(cluster, gear)]).toEqual([true, uid]);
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
  expect(await isStanding(cluster, home)).toBe(true);
  await cluster.untilReady(shop, { revision: await git.push({ 'blog/post.yaml': null }) });
  await expect.poll(() => isStanding(cluster, home)).toBe(false);
});

test('an object that moves to a suspended Kustomization stays, and the rest is pruned', async ({
  cluster,
  git,
}) => {
  const [cart, blog] = [configMap('cart'), app('blog', { suspend: true })];
  await git.push({ 'shop/all.yaml': [cart, configMap('promo')], 'shop/README.md': '', 'blog/README.md': '' });
  await cluster.apply(source(git.url), shop, blog);
  await cluster.untilReady(shop);
  const uid = await uidOf(cluster, cart);

  const revision = await git.push({ 'shop/all.yaml': null, 'blog/all.yaml': [cart, configMap('post')] });
  expect(inventoried(await cluster.untilReady(shop, { revision }))).toEqual(['cart']);
  expect([await cluster.names('ConfigMap'), (await cluster.get(blog)).status?.conditions]).toEqual([
    ['cart'],
    undefined,
  ]);
  await cluster.patch(blog, { spec: { suspend: false } });
  await cluster.until(shop, (live) => inventoried(live).length === 0);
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
  expect([inventoried(await cluster.untilReady(app('store'))), await uidOf(cluster, cart)]).toEqual([
    ['cart'],
    uid,
  ]);
});

test('an object that moves to a Kustomization whose build breaks waits for the mending commit', async ({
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
  await cluster.until(shop, (live) => inventoried(live).length === 0);
  expect([await cluster.names('ConfigMap'), await uidOf(cluster, cart)]).toEqual([['cart'], uid]);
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

labTest({ controller: false })(
  'a failed fetch prunes nothing, and a failed list keeps a namespace',
  async ({ cluster, git, proxy, startController }) => {
    const [api, forge] = [
      await proxy(cluster.address.server, { ca: cluster.address.ca }),
      await proxy(git.url),
    ];
    const kubeconfig = await cluster.kubeconfigThrough(api);
    await startController({ kubeconfig });
    const targetNamespace = cluster.name('made');
    const fleet = source(forge.through(git.url));
    await git.push({ 'shop/cart.yaml': configMap('cart') });
    await cluster.apply(fleet, app('shop', { targetNamespace }, creating));
    await cluster.untilReady(shop);

    forge.inject({ status: 404 });
    await cluster.requestReconcile(fleet);
    await cluster.untilFailed(fleet);
    await cluster.reconcile(shop);
    await cluster.delete(fleet);
    await cluster.untilFailed(shop, 'ArtifactFailed');
    expect(await cluster.names('ConfigMap', targetNamespace)).toEqual(['cart']);

    api.inject({ status: 403 }, { when: new RegExp(`^GET .*/${targetNamespace}/persistentvolumeclaims`) });
    await cluster.delete(shop);
    await cluster.untilEvent(shop, `Namespace/${targetNamespace} is kept, because a request failed`);
    await cluster.untilGone(shop);
    expect(await isStanding(cluster, targetNamespace)).toBe(true);
  },
);

labTest({ controller: false })(
  'nothing is applied or pruned while the other owners may not be listed',
  async ({ cluster, git, proxy, startController }) => {
    const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
    const args = ['--max-retry-delay=1s'];
    const { daemon } = await startController({ kubeconfig: await cluster.kubeconfigThrough(api), args });
    await daemon.stop();
    api.inject({ status: 403 }, { when: /helmreleases/ });
    await git.push({ 'shop/cart.yaml': configMap('cart') });
    await cluster.apply(source(git.url), app('shop'));
    // It is not ready until it may list them.
    const starting = daemon.start();
    await cluster.untilFailed(app('shop'), 'ReconciliationFailed', /which objects a HelmRelease owns/);
    expect(await cluster.names('ConfigMap')).toEqual([]);
    api.clearFaults();
    await starting;
    await cluster.untilReady(app('shop'));
  },
);

labTest({ controller: false })(
  'a namespace is not kept for what went while its kinds were being listed',
  async ({ cluster, git, proxy, startController }) => {
    const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
    await startController({ kubeconfig: await cluster.kubeconfigThrough(api) });
    const made = { namespace: cluster.name('made') };
    const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
    const [root, child] = [app('root', { wait: true }, creating), app('child', { sourceRef }, made)];
    await git.push({ 'root/child.yaml': child, 'child/note.yaml': configMap('note', {}, made) });
    await cluster.apply(source(git.url), root);
    await cluster.untilReady(root);

    // The note goes after ConfigMaps are listed, and its owner before Kustomizations are.
    const listing = new RegExp(`^GET .*/${made.namespace}/kustomizations\\?`);
    const isListing = () => api.requests.some(({ method, path }) => listing.test(`${method} ${path}`));
    api.inject({ before: () => vi.waitUntil(isListing, 60_000) }, { when: /^DELETE .*\/note/, times: 1 });
    api.inject({ before: () => cluster.untilGone(child) }, { when: listing, times: 1 });
    await cluster.delete(root);
    await cluster.untilGone(root);
    expect(await isStanding(cluster, made.namespace)).toBe(false);
  },
);
