import { ChartServer } from '../../../lab/charts.ts';
import { conditionIn, configMap, expect, namespace, test } from '../../support/index.ts';
import { app, inventoried, isStanding, K, source, uidOf } from './support.ts';

test('a Namespace that two declare is reported, and survives until neither does', async ({
  cluster,
  git,
}) => {
  const shared = namespace(cluster.name('shared'));
  const [first, second] = [app('first'), app('second')];
  const both = async (files: Parameters<typeof git.push>[0]) => {
    const revision = await git.push(files);
    return [await cluster.untilReady(first, { revision }), await cluster.untilReady(second, { revision })];
  };
  const untilLabelled = (owner: string) =>
    cluster.until(shared, ({ metadata }) => metadata.labels?.[`${K}/name`] === owner);
  await git.push({ 'first/ns.yaml': shared, 'first/README.md': '', 'second/README.md': '' });
  await cluster.apply(source(git.url), first, second);
  const { metadata } = await untilLabelled('first');

  await both({ 'second/ns.yaml': shared });
  await cluster.untilEvent(first, /Overlap: Namespace\/.* is also declared by Kustomization\/.*\/second/);
  expect(conditionIn(await cluster.get(second), 'SoleOwner')).toMatchObject({
    status: 'False',
    reason: 'Overlap',
  });
  expect((await cluster.get(shared)).metadata.resourceVersion).toBe(metadata.resourceVersion);

  await both({ 'second/ns.yaml': null });
  await cluster.until(first, (live) => !conditionIn(live, 'SoleOwner'));
  await both({ 'second/ns.yaml': shared });
  expect((await both({ 'first/ns.yaml': null })).map((live) => inventoried(live).length)).toEqual([0, 1]);
  expect((await untilLabelled('second')).metadata).toMatchObject({ uid: metadata.uid });
  expect(await isStanding(cluster, shared.metadata.name)).toBe(true);

  await both({ 'second/ns.yaml': null });
  expect(await isStanding(cluster, shared.metadata.name)).toBe(false);
});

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
  await cluster.until(old, (live) => inventoried(live).join() === 'child');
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
  const [old, heir, cart] = [app('old'), app('heir'), configMap('cart')];
  await git.push({ 'old/cart.yaml': cart, 'old/README.md': '', 'heir/README.md': '' });
  await cluster.apply(source(git.url), old, heir);
  for (const owner of [old, heir]) await cluster.untilReady(owner);
  const uid = await uidOf(cluster, cart);

  remote.inject('reset');
  server.files.set('/cart.yaml', Buffer.from(await git.read('old/cart.yaml')));
  const revision = await git.push({
    'old/cart.yaml': null,
    'heir/kustomization.yaml': `resources: [${remote.url}/cart.yaml]\n`,
  });
  await cluster.untilFailed(heir, 'BuildFailed');
  const tried = remote.requests.length;
  await expect.poll(() => remote.requests.length).toBeGreaterThan(tried);
  remote.clearFaults();

  for (const owner of [heir, old]) await cluster.untilReady(owner, { revision });
  expect(await uidOf(cluster, cart)).toBe(uid);
});

test('two owners who disagree on a value back off, and one names the other', async ({ cluster, git }) => {
  await git.push({
    'first/cart.yaml': configMap('cart', { size: '1' }),
    'second/cart.yaml': configMap('cart', { size: '2' }),
  });
  await cluster.apply(source(git.url), app('first'));
  await cluster.untilReady(app('first'));
  await cluster.apply(app('second'));
  expect(await cluster.untilFailed(app('first'), 'Reverted')).toMatch(
    `undone by Kustomization/${cluster.namespace}/second`,
  );
});
