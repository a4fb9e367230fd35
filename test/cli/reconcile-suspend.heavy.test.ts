import { helmTest, publish, releaseOf, settings, web } from '../controllers/helm/support.ts';
import { configMap, expect, gitRepository, kustomization } from '../support/index.ts';
import { users, viewer } from './support.ts';

const test = helmTest();

test('reconcile --with-source fetches the source first', async ({ cluster, git }) => {
  const { tenant } = await users(cluster);
  const app = kustomization('shop');
  await git.push({ 'cart.yaml': configMap('cart') });
  await cluster.apply(gitRepository('shop', git.url), app);
  await cluster.untilReady(app);

  const commit = await git.push({ 'promo.yaml': configMap('promo') }, { notify: false });
  const done = await tenant('reconcile ks shop --with-source');
  expect(done.code).toBe(0);
  expect(done.stdout).toMatch(
    new RegExp(
      `^✔ GitRepository/NS/shop: .*\n✔ Kustomization/NS/shop: Applied revision: main@sha1:${commit.slice(0, 8)}\n$`,
    ),
  );
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'promo']);
});

test('reconcile exits 1 for an object that fails, is missing or may not be changed', async ({
  cluster,
  git,
}) => {
  const { admin, tenant } = await users(cluster);
  const app = kustomization('shop');
  await git.push({ 'cart.yaml': configMap('cart') });
  await cluster.apply(gitRepository('shop', git.url), app);
  await cluster.untilReady(app);

  await git.push({ 'cart.yaml': 'kind: [oops' }, { notify: false });
  expect((await admin('reconcile source git shop')).code).toBe(0);
  await cluster.untilFailed(app, 'BuildFailed');
  const [failed, missing, forbidden] = await Promise.all([
    admin('reconcile kustomization shop --json'),
    tenant('reconcile ks shoe'),
    (await viewer(cluster))('reconcile ks shop'),
  ]);
  expect(failed.code).toBe(1);
  expect(JSON.parse(failed.stdout).items).toMatchObject([
    { name: 'shop', ok: false, summary: { reason: 'BuildFailed' } },
  ]);
  expect(missing).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Kustomization/NS/shoe doesn't exist"),
  });
  expect(forbidden).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('you may not change Kustomization/NS/shop'),
  });
});

test('resume --wait applies what suspend held back, also where a dependency is listed later', async ({
  cluster,
  git,
}) => {
  const { admin, tenant } = await users(cluster);
  const sourceRef = { kind: 'GitRepository', name: 'shop' };
  const apps = [
    kustomization('cart', { sourceRef, path: 'cart', dependsOn: [{ name: 'db' }] }),
    kustomization('db', { sourceRef, path: 'db' }),
  ];
  await git.push({ 'cart/a.yaml': configMap('cart'), 'db/a.yaml': configMap('db') });
  await cluster.apply(gitRepository('shop', git.url), ...apps);
  for (const app of apps) await cluster.untilReady(app);

  expect(await tenant('suspend ks --all')).toEqual({
    code: 0,
    stdout: '✔ Kustomization/NS/cart: suspended\n✔ Kustomization/NS/db: suspended\n',
    stderr: '',
  });
  await cluster.untilReady(gitRepository('shop', git.url), {
    revision: await git.push({ 'cart/b.yaml': configMap('promo') }),
  });
  const [refused, partly] = await Promise.all([tenant('reconcile ks cart'), admin('suspend ks shoe db')]);
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('fairlead resume kustomization cart -n NS'),
  });
  expect(partly).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^✗ .*shoe.*\n✔ .*db: suspended\n$/),
  });
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'db']);

  expect((await tenant('resume ks --all --wait')).code).toBe(0);
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'db', 'promo']);
  expect((await tenant('resume ks cart --wait=false')).stdout).toBe('✔ Kustomization/NS/cart: resumed\n');
  expect(await admin('resume ks db')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('resumed; Applied revision'),
  });
});

test('reconcile hr --force upgrades an unchanged release', async ({ cluster, charts, helm }) => {
  const { admin } = await users(cluster);
  const release = releaseOf('web');
  await publish(cluster, charts, web('1.0.0', settings()));
  await cluster.apply(release);
  await cluster.untilReady(release);

  expect((await admin('reconcile hr web --force --reset')).code).toBe(0);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 deployed']);
});

test('reconcile hr --with-source finds a new chart', async ({ cluster, charts }) => {
  const { tenant } = await users(cluster);
  const release = releaseOf('web');
  await publish(cluster, charts, web('1.0.0', settings()));
  await cluster.apply(release);
  await cluster.untilReady(release);

  await charts.publish(web('1.1.0', settings()));
  const { code, stdout } = await tenant('reconcile hr web --with-source');
  expect([code, stdout.match(/(?<=✔ )\w+/g)]).toEqual([0, ['HelmRepository', 'HelmChart', 'HelmRelease']]);
});

test('tree and trace lead from a HelmRelease to its objects and its chart', async ({ cluster, charts }) => {
  const { tenant } = await users(cluster);
  const release = releaseOf('web');
  await publish(cluster, charts, web('1.1.0', settings()));
  await cluster.apply(release);
  await cluster.untilReady(release);

  const [tree, traced] = await Promise.all([tenant('tree hr web'), tenant('trace cm/web')]);
  expect(tree.stdout).toBe('HelmRelease/NS/web ✔ 1.1.0\n└── ConfigMap/NS/web\n');
  expect(traced.stdout).toMatch(
    /Applied by HelmRelease\/NS\/web ✔ 1.1.0\n +chart +web\n.*HelmChart\/NS\/NS-web.*HelmRepository\/NS\/charts/s,
  );
});

test('reconcile stops waiting at --timeout', async ({ cluster, git }) => {
  const { tenant } = await users(cluster);
  const app = kustomization('shop', {
    wait: true,
    healthCheckExprs: [{ apiVersion: 'v1', kind: 'ConfigMap', current: 'false' }],
  });
  await git.push({ 'cart.yaml': configMap('cart') });
  await cluster.apply(gitRepository('shop', git.url), app);
  const { code, stdout, stderr } = await tenant('reconcile ks shop --timeout 1s');
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('gave up after 1s')]);
});
