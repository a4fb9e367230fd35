/** These Leases are in the test's own namespace, so they count only there, and stop no other test. */
import { helmTest, publish, releaseOf, web } from '../../controllers/helm/support.ts';
import { app, controllerOfFlux, source } from '../../controllers/kustomize/support.ts';
import { configMap, deployment, expect, fairlead, gitRepository, roleBinding } from '../../support/index.ts';
import { fluxLease, released, untilStandingBy, writesFromNow } from './support.ts';

const test = helmTest({ controller: false });

const KUSTOMIZE = 'kustomize-controller-leader-election';
const SOURCE = 'source-controller-leader-election';

test('while Flux holds a Lease, its kinds get no write and the others go on; then Fairlead catches up', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api, controller } = await startProxiedController();
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(source(git.url), app('shop'));
  await cluster.untilReady(app('shop'));
  await cluster.untilEvent(app('shop'), 'ReconciliationSucceeded');

  await cluster.apply(fluxLease(KUSTOMIZE));
  await untilStandingBy(controller, { Kustomization: 1 });
  const writes = writesFromNow(api);
  await cluster.delete(configMap('cart'));
  await cluster.requestReconcile(app('shop'));
  const revision = await git.push({ 'shop/till.yaml': configMap('till') });
  await cluster.untilReady(source(git.url), { revision });

  const why = `Flux's kustomize-controller holds the Lease ${cluster.namespace}/${KUSTOMIZE}, so Fairlead stands by for each Kustomization in ${cluster.namespace}`;
  const get = (...args: string[]) =>
    fairlead(['get', ...args, '--kubeconfig', cluster.kubeconfig, '-n', cluster.namespace]);
  expect(controller.daemon.log()).toContain(why);
  expect((await get('kustomizations')).stderr).toBe(`note: ${why}\n`);
  expect(JSON.parse((await get('gitrepositories', '--json')).stdout).standby).toEqual([]);
  expect(writes().filter((write) => !/\/(?:gitrepositories|events)\b/.test(write))).toEqual([]);

  await cluster.apply(fluxLease(KUSTOMIZE, released));
  await cluster.untilReady(app('shop'), { revision });
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'till']);
  await untilStandingBy(controller, {});
});

test('a Helm upgrade under way is abandoned, not rolled back, when Flux starts', async ({
  cluster,
  charts,
  helm,
  startProxiedController,
}) => {
  const { api, controller } = await startProxiedController();
  const release = (version: string) =>
    releaseOf('shop', { of: { version }, upgrade: { remediation: { retries: 3 } } });
  await publish(cluster, charts, web('1.0.0', deployment('web')), web('2.0.0', deployment('web', 'pending')));
  await cluster.apply(release('1.0.0'));
  await cluster.untilReady(release('1.0.0'));
  await cluster.apply(release('2.0.0'));
  await cluster.until(deployment('web'), ({ metadata }) => metadata.generation === 2);

  await cluster.apply(fluxLease('helm-controller-leader-election'));
  await untilStandingBy(controller, { HelmRelease: 1 });
  const writes = writesFromNow(api);
  // A Helm that still ran would now finish the upgrade.
  const outcome = { metadata: { annotations: { 'lab.test/outcome': 'ready' } } };
  for (const pod of await cluster.list('Pod')) await cluster.patch(pod, outcome).catch(() => {});
  await cluster.until(
    deployment('web'),
    ({ status }) => status?.replicas === 1 && status.updatedReplicas === 1,
  );
  expect(await helm.history('shop')).toEqual(['1 deployed', '2 pending-upgrade']);
  expect(writes()).toEqual([]);
  expect(controller.daemon.log()).not.toContain('"level":"error"');

  await cluster.delete(fluxLease('helm-controller-leader-election'));
  await cluster.untilReady(release('2.0.0'), { revision: '2.0.0' });
  expect(await helm.history('shop')).toEqual(['1 superseded', '2 failed', '3 deployed']);
});

test("a Lease lasts by the API server's clock, whatever its holder's clock says", async ({
  cluster,
  git,
  startController,
}) => {
  await git.push({ 'README.md': '' });
  const ahead = { renewTime: '2999-01-01T00:00:00.000000Z', leaseDurationSeconds: 2 };
  await cluster.apply(fluxLease(SOURCE, { renewTime: '2001-01-01T00:00:00.000000Z' }), source(git.url));
  const controller = await startController();
  await untilStandingBy(controller, { GitRepository: 1 });
  expect((await cluster.get(source(git.url))).metadata.finalizers).toBeUndefined();

  // Nobody renews or releases this one, as when Flux's node is lost.
  await cluster.apply(fluxLease(SOURCE, { ...ahead, holderIdentity: 'next-pod' }));
  await cluster.untilReady(source(git.url));
});

test('a shard of Flux keeps only its own objects, also between two of its Pods', async ({
  cluster,
  git,
  startController,
}) => {
  const selector = 'sharding.fluxcd.io/key=shard1';
  const lease = `${SOURCE}-73fdc1be`;
  const shard = controllerOfFlux('source-controller', `--watch-label-selector=${selector}`);
  const labels = { 'sharding.fluxcd.io/key': 'shard1' };
  const [theirs, ours] = [gitRepository('theirs', git.url, {}, { labels }), gitRepository('ours', git.url)];
  await git.push({ 'README.md': '' });
  await cluster.apply(shard, fluxLease(lease, released), theirs, ours);
  const controller = await startController();
  await cluster.untilReady(ours);
  await untilStandingBy(controller, { GitRepository: 1 });
  expect(controller.daemon.log()).toContain('is being restarted');

  await cluster.apply(fluxLease(lease));
  await expect.poll(() => controller.daemon.log()).toMatch(`holds the Lease ${cluster.namespace}/${lease}`);
  await cluster.delete(shard);
  await cluster.apply(fluxLease(KUSTOMIZE));
  await expect.poll(() => controller.daemon.log()).toMatch(KUSTOMIZE);
  await cluster.reconcile(ours);
  expect((await cluster.get(theirs)).metadata.finalizers).toBeUndefined();

  await cluster.apply(fluxLease(lease, { holderIdentity: 'outside-the-cluster' }));
  await untilStandingBy(controller, { GitRepository: 2 });
  expect(controller.daemon.log()).toContain('in all shards');
  await cluster.apply(fluxLease(lease, released));
  await cluster.untilReady(theirs);
});

test('an instance with only Roles stands by for what it can see, and says what it cannot', async ({
  cluster,
  git,
  startController,
}) => {
  const { namespace } = cluster;
  await cluster.apply(roleBinding({ name: 'fairlead', namespace }, 'cluster-admin'), source(git.url));
  const kubeconfig = await cluster.kubeconfigFor('fairlead');
  const controller = await startController({ kubeconfig, args: [`--watch-namespaces=${namespace}`] });
  await cluster.apply(fluxLease(SOURCE));
  await untilStandingBy(controller, { GitRepository: 1 });
  expect(controller.daemon.log().match(/.*flux-system.*/g)).toEqual([
    expect.stringContaining('A Flux that runs in flux-system would go unnoticed'),
  ]);
});
