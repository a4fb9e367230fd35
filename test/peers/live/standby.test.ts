import { onTestFinished } from 'vitest';
import type { Target } from '../../../lab/kube-client.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import { controllerSpec, FLUX_NAMESPACE } from '../../../lab/peers/flux-installation.ts';
import { POD_OUTCOME } from '../../../lab/pods.ts';
import { textAt } from '../../../src/base/json.ts';
import { untilStandingBy, writesFromNow } from '../../cli/run/support.ts';
import {
  expect,
  gitRepository,
  imagePolicy,
  imageRepository,
  kustomization,
  labTest,
  manifest,
  namespace,
} from '../../support/index.ts';
import { Shop } from './shop.ts';

const test = labTest({ controller: false, privateCluster: {} });

test('with Flux started again beside it, Fairlead writes nothing, and good upgrades stay', async ({
  cluster,
  git,
  registry,
  startProxiedController,
}) => {
  const { api, controller } = await startProxiedController();
  const shop = new Shop(cluster, git, ['a', 'b', 'c', 'd', 'e']);
  await registry.push('app', '1.0.0');
  await cluster.apply(
    namespace(FLUX_NAMESPACE),
    gitRepository('shop', git.url),
    kustomization('shop', { path: 'shop' }),
  );
  await cluster.apply(imageRepository('app', registry.image('app'), { insecure: true }), imagePolicy('app'));
  await shop.release('1.0.0');
  await cluster.untilReady(imagePolicy('app'), { revision: '1.0.0' });

  const sinceStart = writesFromNow(api);
  const flux = await startFlux({ kubeconfig: cluster.kubeconfig, leaderElection: true });
  onTestFinished(flux.stop);
  const single = { GitRepository: 1, Kustomization: 1, ImageRepository: 1, ImagePolicy: 1 };
  await untilStandingBy(controller, { ...single, HelmChart: 5, HelmRelease: 5 });
  // The controllers start one by one, and until its own does, an object's status follows its source's.
  expect(sinceStart().filter((write) => !/\/(?:status|events)\b/.test(write))).toEqual([]);
  const writes = writesFromNow(api);
  await shop.release('2.0.0');
  await registry.push('app', '2.0.0');
  await cluster.untilReady(imagePolicy('app'), { revision: '2.0.0' });
  await shop.expectHistory(['superseded', 'deployed']);
  expect(writes()).toEqual([]);

  await flux.scale(0);
  await untilStandingBy(controller, {});
  await shop.release('3.0.0');
  await shop.expectHistory(['superseded', 'superseded', 'deployed']);

  // These Pods stay pending, so Flux starts while Fairlead's upgrades wait for them.
  await shop.commit('4.0.0-pending');
  await flux.scale(1);
  await expect
    .poll(async () => (await cluster.names('Secret')).filter((name) => name.endsWith('.v5')))
    .toHaveLength(5);
  const later = writesFromNow(api);
  for (const pod of await cluster.list('Pod'))
    if (pod.status?.phase === 'Pending')
      await cluster.patch(pod, { metadata: { annotations: { [POD_OUTCOME]: 'ready' } } });
  await shop.untilReleased('4.0.0-pending');
  await shop.expectHistory(['superseded', 'superseded', 'superseded', 'failed', 'deployed']);
  expect(later()).toEqual([]);
  await flux.scale(0);
});

test('beside a shard of Flux, each reconciles its own objects', async ({ cluster, git, startController }) => {
  const name = 'source-controller';
  const args = ['--watch-label-selector=sharding.fluxcd.io/key in (shard1)'];
  const labels = { 'sharding.fluxcd.io/key': 'shard1' };
  const [theirs, ours] = [gitRepository('theirs', git.url, {}, { labels }), gitRepository('ours', git.url)];
  const shard = manifest(
    'apps/v1',
    'Deployment',
    `${name}-shard1`,
    { spec: controllerSpec(name, args) },
    { namespace: FLUX_NAMESPACE },
  );
  await git.push({ 'README.md': '' });
  await cluster.apply(namespace(FLUX_NAMESPACE), shard, theirs, ours);
  const flux = await startFlux({
    kubeconfig: cluster.kubeconfig,
    controllers: [name],
    args: { [name]: args },
    leaderElection: true,
  });
  onTestFinished(flux.stop);
  const isServedBy = async (source: Target, url: string) => {
    const { status } = await cluster.reconcile(source);
    return textAt(status, 'artifact', 'url').startsWith(url);
  };
  await cluster.until(theirs, ({ status }) => status?.artifact);

  const controller = await startController();
  await untilStandingBy(controller, { GitRepository: 1 });
  expect(await isServedBy(ours, controller.urls.storage)).toBe(true);
  expect(await isServedBy(theirs, controller.urls.storage)).toBe(false);
});
