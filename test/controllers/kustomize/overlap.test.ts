import { conditionIn, configMap, expect, namespace, test } from '../../support/index.ts';
import { app, inventoryNames, isNamespaceActive, K, source } from './support.ts';

test('a Namespace that two Kustomizations declare is reported as an overlap, and kept until neither does', async ({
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
  expect((await both({ 'first/ns.yaml': null })).map((live) => inventoryNames(live).length)).toEqual([0, 1]);
  expect((await untilLabelled('second')).metadata).toMatchObject({ uid: metadata.uid });
  expect(await isNamespaceActive(cluster, shared.metadata.name)).toBe(true);

  await both({ 'second/ns.yaml': null });
  expect(await isNamespaceActive(cluster, shared.metadata.name)).toBe(false);
});

test('two owners that disagree on a value back off with a message that names the other', async ({
  cluster,
  git,
}) => {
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
