import { rm } from 'node:fs/promises';
import { configMap, expect, labTest } from '../../support/index.ts';
import { app, inventoryNames, source, uidOf } from './support.ts';

const test = labTest({ controller: false });

const [old, cart] = [app('old'), configMap('cart')];
/** Lets a prune that doesn't wait get there first. */
const slow = { delayMs: 1000 };

test('a move survives an outage that keeps its new owner from being created', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api } = await startProxiedController({ args: ['--min-retry-delay=200ms'] });
  const promo = configMap('promo');
  const successor = app('successor', {
    postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
  });
  await git.push({
    'old/all.yaml': [cart, promo],
    'parent/vars.yaml': configMap('vars'),
    'old/README.md': '',
  });
  await cluster.apply(source(git.url), old, app('parent'));
  for (const owner of [old, app('parent')]) await cluster.untilReady(owner);
  const uids = () => Promise.all([cart, promo].map((object) => uidOf(cluster, object)));
  const before = await uids();

  api.inject({ status: 500 }, { when: /kustomizations\/successor/, times: 3 });
  const revision = await git.push({
    'old/all.yaml': promo,
    'successor/cart.yaml': cart,
    'parent/successor.yaml': successor,
  });
  for (const owner of [successor, old]) await cluster.untilReady(owner, { revision });
  expect(await uids()).toEqual(before);
});

test('a move survives a restart while its new owner fails to build', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const kubeconfig = await cluster.kubeconfigThrough(api);
  const { daemon } = await startController({ kubeconfig, args: ['--min-retry-delay=200ms'] });
  const promo = configMap('promo');
  const successor = app('successor', {
    postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
  });
  await git.push({ 'old/all.yaml': promo, 'old/README.md': '', 'successor/cart.yaml': cart });
  await cluster.apply(source(git.url), configMap('vars'), old, successor);
  for (const owner of [old, successor]) await cluster.untilReady(owner);
  const uids = () => Promise.all([cart, promo].map((object) => uidOf(cluster, object)));
  const before = await uids();

  await git.push({
    'old/all.yaml': null,
    'successor/promo.yaml': promo,
    'successor/post.yaml': 'kind: [oops',
  });
  await cluster.untilFailed(successor, 'BuildFailed');
  await cluster.untilEvent(old, 'PruneDelayed');
  await daemon.stop();
  api.inject(slow, { when: /configmaps\/vars/ });
  await daemon.start();
  await cluster.reconcile(old);
  api.clearFaults();
  await cluster.untilReady(successor, { revision: await git.push({ 'successor/post.yaml': null }) });
  expect(await uids()).toEqual(before);
});

test('a move survives a parent that creates the new owner late, with no Overlap warning', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api } = await startProxiedController();
  const [promo, successor] = [configMap('promo'), app('successor')];
  const first = app('old', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } });
  const parent = app('parent', { dependsOn: [{ name: 'old' }] });
  await git.push({ 'old/all.yaml': [cart, promo], 'old/README.md': '', 'parent/README.md': '' });
  await cluster.apply(source(git.url), configMap('vars'), first, parent);
  await cluster.untilReady(parent);
  const uid = await uidOf(cluster, cart);

  const revision = await git.push({
    'old/all.yaml': promo,
    'successor/cart.yaml': cart,
    'parent/successor.yaml': successor,
  });
  await cluster.untilEvent(first, /PruneDelayed: .*parent waits for a dependency/);
  await cluster.untilReady(successor, { revision });
  await cluster.reconcile(first);
  await cluster.until(first, (object) => inventoryNames(object).join() === 'promo');
  expect(await uidOf(cluster, cart)).toBe(uid);

  api.inject(slow, { when: /configmaps\/vars/ });
  const last = await git.push({ 'old/all.yaml': null, 'successor/promo.yaml': promo });
  await cluster.untilEvent(successor, new RegExp(`ReconciliationSucceeded: .*${last}`));
  expect((await cluster.events(successor)).filter(({ type }) => type === 'Warning')).toEqual([]);
});

test('a deleted owner whose artifact is lost prunes only what its successor does not declare', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const { daemon, storagePath } = await startController();
  const forge = await proxy(git.url);
  const [fleet, promo] = [source(forge.through(git.url)), configMap('promo')];
  const successor = app('successor', { dependsOn: [{ name: 'absent' }] });
  await git.push({ 'old/all.yaml': [cart, promo], 'old/README.md': '', 'successor/README.md': '' });
  await cluster.apply(fleet, old, successor);
  await cluster.untilReady(old);
  const uid = await uidOf(cluster, cart);
  const revision = await git.push({ 'old/all.yaml': null, 'successor/all.yaml': [cart, promo] });
  expect(inventoryNames(await cluster.untilReady(old, { revision }))).toEqual(['cart', 'promo']);

  await daemon.stop();
  await rm(storagePath, { recursive: true });
  await cluster.kube.delete(await cluster.get(old));
  forge.inject(slow, { times: 1 });
  await daemon.start();
  await cluster.reconcile(fleet);
  await cluster.reconcile(successor);

  const last = await git.push({ 'successor/all.yaml': cart });
  await cluster.untilReady(fleet, { revision: last });
  await cluster.patch(successor, { spec: { dependsOn: null } });
  await cluster.untilReady(successor, { revision: last });
  await cluster.untilGone(old);
  expect([await cluster.names('ConfigMap'), await uidOf(cluster, cart)]).toEqual([['cart'], uid]);
});

test('a deleted owner delays pruning while an outage keeps its successor from building', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api } = await startProxiedController({ args: ['--max-retry-delay=1s'] });
  await git.push({ 'old/cart.yaml': cart });
  await cluster.apply(source(git.url), old, configMap('vars'));
  await cluster.untilReady(old);
  const uid = await uidOf(cluster, cart);

  api.inject({ status: 500 }, { when: /configmaps\/vars/ });
  const successor = app('successor', {
    path: 'old',
    postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
  });
  await cluster.apply(successor);
  await cluster.untilFailed(successor);
  await cluster.kube.delete(await cluster.get(old));
  await cluster.untilEvent(old, 'PruneDelayed');
  api.clearFaults();
  await cluster.untilGone(old);
  expect([inventoryNames(await cluster.untilReady(successor)), await uidOf(cluster, cart)]).toEqual([
    ['cart'],
    uid,
  ]);
});
