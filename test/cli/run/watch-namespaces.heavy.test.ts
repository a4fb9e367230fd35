import { app, creating, source } from '../../controllers/kustomize/support.ts';
import { configMap, expect, labTest, roleBinding } from '../../support/index.ts';

const test = labTest({ controller: false });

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
