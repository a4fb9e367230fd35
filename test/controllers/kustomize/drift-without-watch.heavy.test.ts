import { startCluster } from '../../../lab/cluster.ts';
import { editInEtcd } from '../../../lab/etcd.ts';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { configMap, deployment, expect, namespace, secret } from '../../support/index.ts';
import { helmTest, publish, releaseOf, web } from '../helm/support.ts';
import { app, source } from './support.ts';

const test = helmTest();

const often = { interval: '300ms' };
const kubeConfig = { secretRef: { name: 'remote' } };
const colour = (name: string, value: string) => configMap(name, { colour: value });

test('the interval only reads until it finds drift that no watch or field manager showed', async ({
  cluster,
  git,
  charts,
  proxy,
  controller,
}) => {
  const remote = await proxy(cluster.address.server, { ca: cluster.address.ca });
  remote.inject('hang', { when: /watch=true/ });
  const many = Array.from({ length: 12 }, (_, index) => colour(`many-${index}`, 'green'));
  await git.push({
    'near/all.yaml': [colour('near', 'green'), deployment('busy')],
    'far/all.yaml': [...many, deployment('scaled', 'app:1.0.0', { replicas: 0 })],
  });
  await publish(cluster, charts, web('1.0.0', colour('{{ .Release.Name }}', 'green')));
  const owners = [
    app('near', { ...often, wait: true }),
    app('far', { ...often, kubeConfig }),
    ...['enabled', 'warn'].map((mode) => releaseOf(mode, { ...often, driftDetection: { mode } })),
  ];
  const value = kubeconfigOf({ ...cluster.address, server: remote.url });
  await cluster.apply(source(git.url), secret('remote', { value }), ...owners);
  for (const owner of owners) await cluster.untilReady(owner);

  const processes = async () =>
    (await (await fetch(`${controller.urls.metrics}/metrics`)).text()).match(
      /^fairlead_processes.*(?:helm|kustomize).*/gm,
    );
  const before = await processes();
  // Not a field of ours, so no drift.
  await cluster.patch(deployment('scaled'), { spec: { minReadySeconds: 3 } });
  remote.requests.length = 0;
  await expect
    .poll(() => remote.requests.filter(({ path }) => path.endsWith('/scaled')).length)
    .toBeGreaterThan(3);
  expect(remote.requests.filter(({ method, path }) => method !== 'GET' || path.includes('/many-'))).toEqual(
    [],
  );
  expect(await processes()).toEqual(before);

  const edited = ['near', 'many-3', 'enabled'];
  for (const name of [...edited, 'warn'])
    await editInEtcd(cluster.address.etcd, `configmaps/${cluster.namespace}/${name}`, 'green', 'brown');
  await cluster.delete(configMap('many-7'));
  await cluster.patch(deployment('scaled'), { spec: { replicas: 1 } }, { subresource: 'scale' });
  for (const name of [...edited, 'many-7'])
    await expect.poll(async () => (await cluster.find(configMap(name)))?.data).toEqual({ colour: 'green' });
  await expect
    .poll(async () => (await cluster.get(deployment('scaled'))).spec)
    .toMatchObject({ replicas: 0 });
  await cluster.untilEvent(releaseOf('warn'), 'DriftDetected');
});

test('a cluster that is restored from a snapshot is corrected, and watched again', async ({
  cluster,
  git,
  onTestFinished,
}) => {
  const remote = await startCluster({ controllerManager: false });
  onTestFinished(remote.stop);
  await remote.kube.apply(namespace(cluster.namespace));
  const there = (name: string, value = '') =>
    configMap(name, { colour: value }, { namespace: cluster.namespace });
  const colourOf = async (name: string) => (await remote.kube.find(there(name)))?.data;
  const shop = app('shop', { interval: '1s', kubeConfig });
  await git.push({ 'shop/all.yaml': there('cart', 'red') });
  await cluster.apply(source(git.url), secret('remote', { value: kubeconfigOf(remote.address) }), shop);
  await cluster.untilReady(shop);

  const restore = await remote.snapshot();
  const revision = await git.push({ 'shop/all.yaml': [there('cart', 'green'), there('promo', 'green')] });
  await cluster.untilReady(shop, { revision });
  await restore();
  for (const name of ['cart', 'promo']) await expect.poll(() => colourOf(name)).toEqual({ colour: 'green' });

  await cluster.apply(app('shop', { kubeConfig }));
  await cluster.untilReady(shop);
  await remote.kube.patch(there('cart'), { data: { colour: 'blue' } });
  await expect.poll(() => colourOf('cart')).toEqual({ colour: 'green' });
});
