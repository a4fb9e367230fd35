import { serveRepository } from '../../lab/clouds/git-hosts.ts';
import { registryHosts } from '../../lab/clouds/registries.ts';
import { cloudTest } from '../support/cloud.ts';
import {
  configMap,
  expect,
  gitRepository,
  imageRepository,
  kustomization,
  ociRepository,
  serviceAccount,
} from '../support/index.ts';

const test = cloudTest((prefix) => [
  '--multi-tenant',
  `--admin-namespaces=${prefix}-*-admin`,
  '--feature-gates=ObjectLevelWorkloadIdentity=true',
]);

test("a tenant gets its account's identity, and never Fairlead's, even when that is cached", async ({
  lab,
  cluster,
  git,
  namespace,
}) => {
  const { object, principal } = lab.account('aws', 'puller', namespace);
  const image = `${registryHosts.aws}/${namespace}`;
  lab.images.push(namespace, '1.0.0');
  lab.readers.add(`${principal} ${namespace}`).add(`${lab.own.aws} ${namespace}`);
  await git.push({ 'cart.yaml': configMap('cart') });
  const admin = { namespace: await cluster.addNamespace('admin') };
  const allowed = [
    imageRepository('own', image, { provider: 'aws' }, admin),
    imageRepository('account', image, { provider: 'aws', serviceAccountName: 'puller' }),
    gitRepository('shop', git.url),
  ];
  await cluster.apply(object, ...allowed);
  for (const one of allowed) await cluster.untilReady(one);

  const before = lab.cloud.server.requests.length;
  const refused = [
    imageRepository('own', image, { provider: 'aws' }),
    ociRepository('own', image, { provider: 'aws' }),
    gitRepository('own', serveRepository(lab.cloud, 'azure', git, [lab.own.azure]), { provider: 'azure' }),
    kustomization('shop', { kubeConfig: { configMapRef: { name: 'remote' } } }),
    imageRepository(
      'named',
      image,
      { provider: 'aws', serviceAccountName: 'fairlead' },
      { namespace: lab.home },
    ),
  ];
  const remote = { provider: 'generic', address: 'https://cluster.test', audiences: cluster.address.server };
  await cluster.apply(configMap('remote', remote), ...refused);
  for (const one of refused)
    await cluster.untilFailed(one, undefined, /may not use Fairlead's own cloud identity/);
  expect(lab.cloud.server.requests.slice(before)).toEqual([]);

  // With no ConfigMap or identity to wait for, it can still be deleted.
  await cluster.delete(kustomization('shop'));
  await cluster.untilGone(kustomization('shop'));
});

test("another namespace's annotations don't give its token", async ({ lab, cluster, namespace }) => {
  const { object, principal } = lab.account('azure', 'puller', namespace);
  lab.images.push(namespace, '1.0.0');
  lab.readers.add(`${principal} ${namespace}`);
  const scan = (meta = {}) =>
    imageRepository(
      'cart',
      `${registryHosts.azure}/${namespace}`,
      { provider: 'azure', serviceAccountName: 'puller' },
      meta,
    );
  await cluster.apply(object, scan());
  await cluster.untilReady(scan());
  const other = { namespace: await cluster.addNamespace('other') };
  await cluster.apply(serviceAccount('puller', { ...object.metadata, ...other }), scan(other));
  await cluster.untilFailed(scan(other), 'AuthenticationFailed', /No matching credential/);
});
