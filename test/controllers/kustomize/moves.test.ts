import { rm } from 'node:fs/promises';
import { configMap, expect, labTest } from '../../support/index.ts';
import { app, inventoried, source, uidOf } from './support.ts';

const test = labTest({ controller: false });

const [old, cart] = [app('old'), configMap('cart')];
/** Lets a prune that doesn't wait get there first. */
const slow = { delayMs: 1000 };

test('a move survives an outage that keeps its new owner from being created, and a restart while its folder is broken', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const kubeconfig = await cluster.kubeconfigThrough(api);
  const { daemon } = await startController({ kubeconfig, args: ['--min-retry-delay=200ms'] });
  const promo = configMap('promo');
  const heir = app('heir', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } });
  await git.push({
    'old/all.yaml': [cart, promo],
    'parent/vars.yaml': configMap('vars'),
    'old/README.md': '',
  });
  await cluster.apply(source(git.url), old, app('parent'));
  for (const owner of [old, app('parent')]) await cluster.untilReady(owner);
  const uids = () => Promise.all([cart, promo].map((object) => uidOf(cluster, object)));
  const before = await uids();

  api.inject({ status: 500 }, { when: /kustomizations\/heir/, times: 3 });
  const revision = await git.push({
    'old/all.yaml': promo,
    'heir/cart.yaml': cart,
    'parent/heir.yaml': heir,
  });
  for (const owner of [heir, old]) await cluster.untilReady(owner, { revision });
  expect(await uids()).toEqual(before);

  await git.push({ 'old/all.yaml': null, 'heir/promo.yaml': promo, 'heir/post.yaml': 'kind: [oops' });
  await cluster.untilFailed(heir, 'BuildFailed');
  await cluster.untilEvent(old, 'PruneDelayed');
  await daemon.stop();
  api.inject(slow, { when: /configmaps\/vars/ });
  await daemon.start();
  await cluster.reconcile(old);
  api.clearFaults();
  await cluster.untilReady(heir, { revision: await git.push({ 'heir/post.yaml': null }) });
  expect(await uids()).toEqual(before);
});

test('a move survives a parent that creates the new owner only after the old one, and warns of no overlap', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  await startController({ kubeconfig: await cluster.kubeconfigThrough(api) });
  const [promo, heir] = [configMap('promo'), app('heir')];
  const first = app('old', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } });
  const parent = app('parent', { dependsOn: [{ name: 'old' }] });
  await git.push({ 'old/all.yaml': [cart, promo], 'old/README.md': '', 'parent/README.md': '' });
  await cluster.apply(source(git.url), configMap('vars'), first, parent);
  await cluster.untilReady(parent);
  const uid = await uidOf(cluster, cart);

  const revision = await git.push({
    'old/all.yaml': promo,
    'heir/cart.yaml': cart,
    'parent/heir.yaml': heir,
  });
  await cluster.untilEvent(first, /PruneDelayed: .*parent waits for a dependency/);
  await cluster.untilReady(heir, { revision });
  await cluster.reconcile(first);
  await cluster.until(first, (object) => inventoried(object).join() === 'promo');
  expect(await uidOf(cluster, cart)).toBe(uid);

  api.inject(slow, { when: /configmaps\/vars/ });
  const last = await git.push({ 'old/all.yaml': null, 'heir/promo.yaml': promo });
  await cluster.untilEvent(heir, new RegExp(`ReconciliationSucceeded: .*${last}`));
  expect((await cluster.events(heir)).filter(({ type }) => type === 'Warning')).toEqual([]);
});

test('a deleted owner hands over what its heir still wants and deletes the rest, also with its artifact lost', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const { daemon, storagePath } = await startController();
  const forge = await proxy(git.url);
  const [fleet, promo] = [source(forge.through(git.url)), configMap('promo')];
  const heir = app('heir', { dependsOn: [{ name: 'absent' }] });
  await git.push({ 'old/all.yaml': [cart, promo], 'old/README.md': '', 'heir/README.md': '' });
  await cluster.apply(fleet, old, heir);
  await cluster.untilReady(old);
  const uid = await uidOf(cluster, cart);
  const revision = await git.push({ 'old/all.yaml': null, 'heir/all.yaml': [cart, promo] });
  expect(inventoried(await cluster.untilReady(old, { revision }))).toEqual(['cart', 'promo']);

  await daemon.stop();
  await rm(storagePath, { recursive: true });
  await cluster.kube.delete(await cluster.get(old));
  forge.inject(slow, { times: 1 });
  await daemon.start();
  await cluster.reconcile(fleet);
  await cluster.reconcile(heir);

  const last = await git.push({ 'heir/all.yaml': cart });
  await cluster.untilReady(fleet, { revision: last });
  await cluster.patch(heir, { spec: { dependsOn: null } });
  await cluster.untilReady(heir, { revision: last });
  await cluster.untilGone(old);
  expect([await cluster.names('ConfigMap'), await uidOf(cluster, cart)]).toEqual([['cart'], uid]);
});

test('a deleted owner waits out an outage that keeps its heir from building, and says so', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const kubeconfig = await cluster.kubeconfigThrough(api);
  await startController({ kubeconfig, args: ['--max-retry-delay=1s'] });
  await git.push({ 'old/cart.yaml': cart });
  await cluster.apply(source(git.url), old, configMap('vars'));
  await cluster.untilReady(old);
  const uid = await uidOf(cluster, cart);

  api.inject({ status: 500 }, { when: /configmaps\/vars/ });
  const heir = app('heir', {
    path: 'old',
    postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
  });
  await cluster.apply(heir);
  await cluster.untilFailed(heir);
  await cluster.kube.delete(await cluster.get(old));
  await cluster.untilEvent(old, 'PruneDelayed');
  api.clearFaults();
  await cluster.untilGone(old);
  expect([inventoried(await cluster.untilReady(heir)), await uidOf(cluster, cart)]).toEqual([['cart'], uid]);
});
