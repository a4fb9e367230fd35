import type { FaultProxy } from '../../../lab/fault-proxy.ts';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import {
  configMap,
  deployment,
  expect,
  labTest,
  roleBinding,
  secret,
  serviceAccount,
} from '../../support/index.ts';
import { app, creating, inventoried, service, source } from './support.ts';

const test = labTest({ controller: false });

/** Requests for single objects of the kinds that the tests apply, as `METHOD name`. It empties the log. */
function workloadRequests({ requests }: FaultProxy): string[] {
  return requests.splice(0).flatMap(({ method, path }) => {
    const [, name] = /\/(?:configmaps|deployments|services|serviceaccounts)\/([^?/]+)/.exec(path) ?? [];
    return name ? [`${path.includes('dryRun') ? 'TRY' : method} ${name}`] : [];
  });
}

test('work follows change: on a first sync, after a commit, while idle and after a restart', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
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
  expect(workloadRequests(api)).toEqual(['PATCH runner', 'PATCH cart', 'PATCH front', 'PATCH web']);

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

  const revision = await git.push({ 'shop/cart.yaml': configMap('cart', { size: '2' }) });
  await cluster.untilReady(shop, { revision });
  await cluster.untilReady(blog, { revision });
  expect(workloadRequests(api).filter((request) => request !== 'GET post')).toEqual([
    'GET cart',
    'TRY cart',
    'PATCH cart',
  ]);

  await controller.daemon.restart();
  await cluster.reconcile(shop);
  await cluster.reconcile(blog);
  expect(workloadRequests(api).filter((request) => !/^(?:GET|TRY) /.test(request))).toEqual([]);
});

test('an object created just before a kill -9 is pruned by the next process', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const controller = await startController({ kubeconfig: await cluster.kubeconfigThrough(api) });
  api.inject('hang', { when: /^PATCH .*\/services\// });
  await git.push({ 'shop/promo.yaml': configMap('promo'), 'shop/front.yaml': service('front') });
  await cluster.apply(source(git.url), app('shop'));
  await cluster.until(configMap('promo'));
  await controller.daemon.stop();

  api.clearFaults();
  const revision = await git.push({ 'shop/promo.yaml': null });
  await controller.daemon.start();
  expect(inventoried(await cluster.untilReady(app('shop'), { revision }))).toEqual(['front']);
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

test('a kubeconfig Secret leads to another cluster, but may not run a program', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const remote = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const access = { ...cluster.address, server: remote.url };
  const shop = app('shop', { kubeConfig: { secretRef: { name: 'remote' } } });
  await startController();
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const withProgram = kubeconfigOf(access, { user: { exec: { command: 'true' } } });
  await cluster.apply(source(git.url), secret('remote', { value: withProgram }), shop);
  await cluster.untilFailed(shop, undefined, /exec/);
  expect(remote.requests).toEqual([]);

  await cluster.apply(secret('remote', { 'value.yaml': kubeconfigOf(access) }));
  await cluster.untilReady(shop);
  expect(workloadRequests(remote)).toEqual(['PATCH cart']);
  await cluster.delete(configMap('cart'));
  await cluster.until(configMap('cart'));

  await cluster.apply(app('cloud', { kubeConfig: { configMapRef: { name: 'identity' } } }));
  expect(await cluster.untilFailed(app('cloud'), 'Unsupported')).toMatch('spec.kubeConfig.configMapRef');
});

test('among many, a commit is applied before the others record its revision', async ({
  cluster,
  git,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  await startController({
    kubeconfig: await cluster.kubeconfigThrough(api),
    args: ['--concurrent=1'],
  });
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

test('an instance with rights in one namespace alone still sees drift', async ({
  cluster,
  git,
  startController,
}) => {
  const { namespace } = cluster;
  await cluster.apply(roleBinding({ name: 'fairlead', namespace }, 'cluster-admin'));
  const { daemon } = await startController({
    kubeconfig: await cluster.kubeconfigFor('fairlead'),
    args: [`--watch-namespaces=${namespace}`],
  });
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(source(git.url), app('shop', { targetNamespace: namespace }, creating));
  await cluster.untilReady(app('shop'));
  await cluster.delete(configMap('cart'));
  expect((await cluster.until(configMap('cart'))).data).toEqual({ name: 'cart' });
  expect(daemon.log()).toContain("Flux's lockdown flags were not compared");
});
