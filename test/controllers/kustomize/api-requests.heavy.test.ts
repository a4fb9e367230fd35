import type { Fixtures } from '../../support/fixtures.ts';
import { configMap, deployment, expect, labTest, serviceAccount } from '../../support/index.ts';
import { app, service, source, workloadRequests } from './support.ts';

const test = labTest({ controller: false });

/** A controller behind a proxy, which has applied `shop`. The idle `blog` is in Git, but not yet in the cluster. */
async function afterFirstSync({
  cluster,
  git,
  proxy,
  startController,
}: Pick<Fixtures, 'cluster' | 'git' | 'proxy' | 'startController'>) {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const controller = await startController({ kubeconfig: await cluster.kubeconfigThrough(api) });
  const vars = { substituteFrom: [{ kind: 'Secret', name: 'vars', optional: true }] };
  const [shop, blog] = [app('shop'), app('blog', { interval: '100ms', wait: true, postBuild: vars })];
  const workloads = [
    deployment('web', 'app:1.0.0', { replicas: 0 }),
    service('front'),
    serviceAccount('runner'),
  ];
  await git.push({
    'shop/app.yaml': workloads,
    'shop/cart.yaml': configMap('cart'),
    'blog/post.yaml': configMap('post'),
  });
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  return { api, controller, shop, blog };
}

test('a first sync sends one request for each object', async ({ cluster, git, proxy, startController }) => {
  const { api } = await afterFirstSync({ cluster, git, proxy, startController });
  expect(workloadRequests(api)).toEqual(['PATCH runner', 'PATCH cart', 'PATCH front', 'PATCH web']);
});

test('an interval with no change only reads', async ({ cluster, git, proxy, startController }) => {
  const { api, blog } = await afterFirstSync({ cluster, git, proxy, startController });
  await cluster.apply(blog);
  await cluster.untilReady(blog);
  await cluster.untilEvent(blog, 'ReconciliationSucceeded');
  // Each run reads the Secret, which shows that intervals pass.
  const idle = async () => {
    api.requests.length = 0;
    await expect
      .poll(() => api.requests.filter(({ path }) => path.endsWith('/secrets/vars')).length)
      .toBeGreaterThan(5);
  };
  await idle();
  await idle();
  expect(api.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(new Set(workloadRequests(api))).toEqual(new Set(['GET post']));
});

test('a commit sends requests only for the objects that it changed', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const { api, shop, blog } = await afterFirstSync({ cluster, git, proxy, startController });
  await cluster.apply(blog);
  await cluster.untilReady(blog);
  await cluster.untilEvent(blog, 'ReconciliationSucceeded');
  api.requests.length = 0;

  const revision = await git.push({ 'shop/cart.yaml': configMap('cart', { size: '2' }) });
  await cluster.untilReady(shop, { revision });
  await cluster.untilReady(blog, { revision });
  expect(workloadRequests(api).filter((request) => request !== 'GET post')).toEqual([
    'GET cart',
    'TRY cart',
    'PATCH cart',
  ]);
});

test('a restart writes no object again', async ({ cluster, git, proxy, startController }) => {
  const { api, controller, shop, blog } = await afterFirstSync({ cluster, git, proxy, startController });
  await cluster.apply(blog);
  await cluster.untilReady(blog);
  await cluster.untilEvent(blog, 'ReconciliationSucceeded');
  api.requests.length = 0;

  await controller.daemon.restart();
  await cluster.reconcile(shop);
  await cluster.reconcile(blog);
  expect(workloadRequests(api).filter((request) => !/^(?:GET|TRY) /.test(request))).toEqual([]);
});

test('among many Kustomizations, the one that a commit changed is applied before the others record its revision', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api } = await startProxiedController({ args: ['--concurrent=1'] });
  const others = Array.from({ length: 30 }, (_, index) => app(`other-${index}`, { path: 'empty' }));
  const allReady = async (revision: string) => {
    for (const one of [...others, app('shop')]) await cluster.untilReady(one, { revision });
  };
  const first = await git.push({ 'empty/README.md': '', 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(source(git.url), ...others);
  await cluster.apply(app('shop'));
  await allReady(first);

  api.requests.length = 0;
  await allReady(await git.push({ 'shop/cart.yaml': configMap('cart', { size: '2' }) }));
  const writes = api.requests.filter(
    ({ method, path }) => method === 'PATCH' && /configmaps|kustomizations/.test(path),
  );
  // The queue lets a routine run through now and then, so it need not be the very first.
  expect(writes.slice(0, others.length / 2).some(({ path }) => path.includes('/configmaps/cart'))).toBe(true);
  expect(writes.filter(({ path }) => path.includes('/other-'))).toHaveLength(others.length);
});
