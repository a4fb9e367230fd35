import { valueAt } from '../../../src/base/json.ts';
import { configMap, deployment, expect, imageOf, type LiveObject, labTest } from '../../support/index.ts';
import { app, source } from './support.ts';

const test = labTest({ args: ['--override-manager=dashboard'] });

const shop = app('shop');
const replicasOf = (live: LiveObject) => live.spec?.replicas;

test("drift is corrected, while fields that Git doesn't set stay with their field managers", async ({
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
