import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { configMap, expect, labTest, secret } from '../../support/index.ts';
import { app, source, workloadRequests } from './support.ts';

const test = labTest({ controller: false });

test('a kubeconfig Secret applies to another cluster, unless it would run a program', async ({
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
});
