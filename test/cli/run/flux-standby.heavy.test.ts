/** These Leases count in every namespace, so they need a cluster of their own. */
import { controllerOfFlux } from '../../controllers/kustomize/support.ts';
import { expect, gitRepository, labTest, namespace, roleBinding } from '../../support/index.ts';
import { fluxLease, released, untilStandingBy } from './support.ts';

const test = labTest({ privateCluster: { controllerManager: false } });

const SOURCE = 'source-controller-leader-election';
const suspended = (name: string, where?: string) =>
  gitRepository(name, 'http://127.0.0.1:1/shop.git', { suspend: true }, { namespace: where });

test('a Flux in flux-system counts everywhere, unless it watches only that namespace', async ({
  cluster,
  controller,
}) => {
  await cluster.apply(namespace('flux-system'), suspended('shop'), suspended('root', 'flux-system'));
  await cluster.apply(fluxLease(SOURCE, {}, 'flux-system'));
  await untilStandingBy(controller, { GitRepository: 2 });

  const confined = controllerOfFlux('source-controller', '--watch-all-namespaces=false');
  confined.metadata.namespace = 'flux-system';
  await cluster.apply(confined, fluxLease(SOURCE, { holderIdentity: 'next-pod' }, 'flux-system'));
  await untilStandingBy(controller, { GitRepository: 1 });
  expect(controller.daemon.log()).toMatch(/stands by for each GitRepository, .* in flux-system"/);

  await cluster.delete(confined, suspended('root', 'flux-system'), suspended('shop'));
  await cluster.apply(fluxLease(SOURCE, released, 'flux-system'));
});

test('a Lease that keeps changing hands is read about once a second, and its release is noticed', async ({
  cluster,
  startProxiedController,
}) => {
  const { api, controller } = await startProxiedController({ args: ['--controllers=notification'] });
  await cluster.apply(fluxLease(SOURCE));
  await expect.poll(() => controller.daemon.log()).toMatch(`holds the Lease ${cluster.namespace}/`);
  const lists = () => api.requests.filter(({ path }) => /\/leases\?(?!.*watch=)/.test(path)).length;
  const [before, startedAt] = [lists(), performance.now()];
  for (let turn = 0; turn < 200; turn++)
    await cluster.apply(fluxLease(SOURCE, { holderIdentity: `pod-${turn}` }));
  // The watch's own first list, and a read that was under way, may come on top.
  expect(lists() - before).toBeLessThanOrEqual((performance.now() - startedAt) / 1000 + 3);

  await cluster.apply(fluxLease(SOURCE, released));
  await expect.poll(() => controller.daemon.log()).toMatch(`no longer holds the Lease ${cluster.namespace}/`);
  await cluster.delete(fluxLease(SOURCE));
});

test("elsewhere it counts beyond its namespace only with rights there, so a tenant can't stop other teams", async ({
  cluster,
  controller,
}) => {
  const other = await cluster.addNamespace('other');
  await cluster.apply(suspended('own'), suspended('theirs', other));
  await cluster.apply(controllerOfFlux('source-controller'), fluxLease(SOURCE));
  await untilStandingBy(controller, { GitRepository: 1 });

  const rights = roleBinding({ name: 'default', namespace: cluster.namespace }, 'cluster-admin');
  await cluster.apply({ ...rights, kind: 'ClusterRoleBinding' });
  await cluster.apply(fluxLease(SOURCE, { holderIdentity: 'next-pod' }));
  await untilStandingBy(controller, { GitRepository: 2 });
});
