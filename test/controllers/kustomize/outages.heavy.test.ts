import { vi } from 'vitest';
import { configMap, expect, labTest } from '../../support/index.ts';
import { app, creating, inventoryNames, isNamespaceActive, service, source } from './support.ts';

const test = labTest({ controller: false });

const shop = app('shop');

test('a failed fetch or a deleted source prunes nothing', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const forge = await proxy(git.url);
  await startController();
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
});

test('a namespace whose contents cannot be listed is kept', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api } = await startProxiedController();
  const targetNamespace = cluster.name('made');
  const fleet = source(git.url);
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(fleet, app('shop', { targetNamespace }, creating));
  await cluster.untilReady(shop);

  api.inject({ status: 403 }, { when: new RegExp(`^GET .*/${targetNamespace}/persistentvolumeclaims`) });
  await cluster.delete(shop);
  await cluster.untilEvent(shop, `Namespace/${targetNamespace} is kept, because a request failed`);
  await cluster.untilGone(shop);
  expect(await isNamespaceActive(cluster, targetNamespace)).toBe(true);
});

test('nothing is applied or pruned while the other owners may not be listed', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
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
});

test('a namespace is not kept for an object that was deleted while its contents were listed', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api } = await startProxiedController();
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
  expect(await isNamespaceActive(cluster, made.namespace)).toBe(false);
});

test('an object created just before a kill -9 is pruned by the next process', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api, controller } = await startProxiedController();
  api.inject('hang', { when: /^PATCH .*\/services\// });
  await git.push({ 'shop/promo.yaml': configMap('promo'), 'shop/front.yaml': service('front') });
  await cluster.apply(source(git.url), app('shop'));
  await cluster.until(configMap('promo'));
  await controller.daemon.stop();

  api.clearFaults();
  const revision = await git.push({ 'shop/promo.yaml': null });
  await controller.daemon.start();
  expect(inventoryNames(await cluster.untilReady(app('shop'), { revision }))).toEqual(['front']);
  expect(await cluster.names('ConfigMap')).toEqual([]);
});
