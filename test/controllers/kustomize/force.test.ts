import { expect, manifest, test } from '../../support/index.ts';
import { app, claim, K, liveUidOf, source } from './support.ts';

const shop = app('shop', { force: true });
const marked = (annotations: Record<string, string>) => ({
  annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [`${K}/${key}`, value])),
});

test('force recreates a claim only if the claim asks for it, and never one that is marked to stay', async ({
  cluster,
  git,
}) => {
  const push = (storageClassName: string, marks = {}) =>
    git.push({ 'shop/claim.yaml': claim('data', { storageClassName }, marked(marks)) });
  await push('slow');
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  const uid = await liveUidOf(cluster, claim('data'));

  await push('fast');
  await cluster.untilFailed(shop, 'ReconciliationFailed', /destroy the data .*force: enabled/);
  await push('fast', { force: 'enabled', prune: 'disabled' });
  await cluster.untilFailed(shop, 'ReconciliationFailed', /marked not to be pruned/);
  expect(await liveUidOf(cluster, claim('data'))).toBe(uid);

  await cluster.untilReady(shop, { revision: await push('fast', { force: 'enabled' }) });
  expect((await cluster.get(claim('data'))).spec).toMatchObject({ storageClassName: 'fast' });
});

test('force leaves a CRD whose scope changes, and any object that is marked to stay', async ({
  cluster,
  git,
}) => {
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
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  const uids = () => Promise.all([crd(''), frozen('')].map((object) => liveUidOf(cluster, object)));
  const before = await uids();

  await git.push({ 'shop/all.yaml': [crd('Cluster', stays), frozen('1', stays)] });
  await cluster.untilFailed(shop, 'ReconciliationFailed', /gears.* marked not to be pruned/);
  // The live object's mark counts, though the same commit takes it off.
  await git.push({ 'shop/all.yaml': [crd('Namespaced', stays), frozen('2')] });
  await cluster.untilFailed(shop, 'ReconciliationFailed', /frozen.* marked not to be pruned/);
  expect(await uids()).toEqual(before);
  await cluster.delete(crd(''));
});
