import { onTestFinished } from 'vitest';
import { application } from '../../../lab/argocd.ts';
import { ARGO_NAMESPACE, startArgoCd } from '../../../lab/peers/argocd.ts';
import { valueAt } from '../../../src/base/json.ts';
import { deployment, expect, imageOf, labTest } from '../../support/index.ts';

const test = labTest({ controller: false, privateCluster: {} });

test('the image that Fairlead writes to an Application is the one that Argo CD deploys', async ({
  cluster,
  git,
  registry,
  startController,
}) => {
  const argo = await startArgoCd({ cluster: cluster.address, reaches: [git.url] });
  onTestFinished(argo.stop);
  const image = registry.image('cart');
  await registry.push('cart', ['1.0.0', '1.1.0', '2.0.0']);
  await git.push({
    'shop/cart.yaml': deployment('cart', `${image}:1.0.0`),
    'shop/kustomization.yaml': { resources: ['cart.yaml'] },
  });
  const { status: _madeUp, ...shop } = application('shop', {
    namespace: ARGO_NAMESPACE,
    annotations: { 'image-list': `cart=${image}:1.x` },
  });
  const spec = {
    project: 'default',
    source: { repoURL: git.url, path: 'shop', targetRevision: 'main' },
    destination: { name: 'in-cluster', namespace: cluster.namespace },
    syncPolicy: { automated: {} },
  };
  await cluster.apply({ ...shop, spec });
  const untilDeployed = async (tag: string) => {
    await cluster
      .until(deployment('cart'), (live) => imageOf(live) === `${image}:${tag}`, tag)
      .catch((error: Error) => {
        throw new Error(`${error.message}\n\nArgo CD's log:\n${argo.daemon.logTail()}`);
      });
    return cluster.until(
      shop,
      ({ status }) =>
        valueAt(status, 'sync', 'status') === 'Synced' &&
        String(valueAt(status, 'summary', 'images')) === `${image}:${tag}`,
    );
  };
  await untilDeployed('1.0.0');

  await startController({ args: ['--controllers=argocd', '--argocd-interval=1s'] });
  await untilDeployed('1.1.0');
  await registry.push('cart', '1.2.0');
  const updated = await untilDeployed('1.2.0');
  expect(valueAt(updated.spec, 'source', 'kustomize', 'images')).toEqual([`${image}:1.2.0`]);
});
