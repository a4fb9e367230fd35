/** Flux's own lockdown flags, without --multi-tenant. */
import { chartArchive } from '../../lab/charts.ts';
import { serveCluster } from '../../lab/clouds/clusters.ts';
import { serveRepository } from '../../lab/clouds/git-hosts.ts';
import { registryHosts } from '../../lab/clouds/registries.ts';
import { KubeClient } from '../../lab/kube-client.ts';
import { cloudTest } from '../support/cloud.ts';
import {
  configMap,
  expect,
  fairlead,
  gitRepository,
  helmRepository,
  imageRepository,
  kustomization,
  manifest,
  parseManifests,
  roleBinding,
  secret,
  serviceAccount,
} from '../support/index.ts';

const test = cloudTest(() => ['--no-cross-namespace-refs', '--default-service-account=deployer']);

test("a team may use Fairlead's identity, but not where it could read the token", async ({
  lab,
  cluster,
  git,
  namespace,
}) => {
  const { cloud, own } = lab;
  const image = `${registryHosts.gcp}/${namespace}`;
  lab.images.push(namespace, '1.0.0');
  lab.readers.add(`${own.gcp} ${namespace}`);
  await git.push({ 'cart.yaml': configMap('cart') });
  const managed = serveCluster(cloud, 'gcp', cluster.address);
  const through = (name: string) =>
    kustomization(name, {
      sourceRef: { kind: 'GitRepository', name: 'shop' },
      targetNamespace: namespace,
      kubeConfig: { configMapRef: { name } },
    });
  const proxied = { provider: 'gcp', proxySecretRef: { name: 'proxy' } };
  const allowed = [
    imageRepository('proxied', image, proxied),
    gitRepository('shop', serveRepository(cloud, 'azure', git, [own.azure]), { provider: 'azure' }),
    through('described'),
  ];
  const refused = [
    imageRepository('intercepted', image, { ...proxied, certSecretRef: { name: 'ca' } }),
    imageRepository('insecure', image, { provider: 'gcp', insecure: true }),
    gitRepository('elsewhere', git.url, { provider: 'azure' }),
    through('addressed'),
    through('certified'),
    through('generic'),
  ];
  await cluster.apply(
    roleBinding({ name: 'deployer', namespace }, 'cluster-admin'),
    secret('proxy', { address: cloud.server.url }),
    secret('ca', { 'ca.crt': cloud.ca }),
    configMap('described', { provider: 'gcp', cluster: managed.cluster }),
    configMap('addressed', { provider: 'gcp', ...managed }),
    configMap('certified', { provider: 'gcp', cluster: managed.cluster, 'ca.crt': cloud.ca }),
    configMap('generic', { provider: 'generic', address: managed.address }),
    ...allowed,
    ...refused,
  );
  for (const one of allowed) await cluster.untilReady(one);
  for (const one of refused)
    await cluster.untilFailed(one, undefined, /token sent to a server of its choice/);
});

test("the default account stands in for Fairlead's identity, also on a HelmRepository", async ({
  lab,
  cluster,
  namespace,
  startController,
}) => {
  // Outside the namespaces of the file's controller.
  const team = { namespace: `team-${namespace}` };
  await cluster.apply(manifest('v1', 'Namespace', team.namespace));
  const { object, principal } = lab.account('aws', 'cloud', team.namespace);
  lab.images.pushArtifact(`${namespace}/cart`, ['1.0.0'], {
    configType: 'application/vnd.cncf.helm.config.v1+json',
    layer: {
      mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip',
      content: await chartArchive({ name: 'cart', version: '1.0.0' }),
    },
  });
  lab.readers.add(`${principal} ${namespace}/cart`);
  await startController({
    env: lab.cloud.env,
    args: [
      `--watch-namespaces=${team.namespace}`,
      '--feature-gates=ObjectLevelWorkloadIdentity=true',
      '--default-cloud-service-account=cloud',
    ],
  });
  const folder = `${registryHosts.aws}/${namespace}`;
  const spec = { chart: 'cart', interval: '1h', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
  const chart = manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', 'cart', { spec }, team);
  const scan = imageRepository('cart', `${folder}/cart`, { provider: 'aws' }, team);
  await cluster.apply(
    helmRepository('charts', `oci://${folder}`, { type: 'oci', provider: 'aws' }, team),
    chart,
    scan,
  );
  await cluster.untilFailed(scan, 'AuthenticationFailed', /--default-cloud-service-account/);
  await cluster.apply(object);
  for (const one of [scan, chart]) await cluster.untilReady(one);
});

test('an instance with only Roles gets tokens where it watches, and elsewhere only its own', async ({
  cluster,
  namespace,
}) => {
  const home = await cluster.addNamespace('home');
  const flags = ['--image=fairlead', '-n', home, `--watch-namespaces=${namespace}`];
  const exported = parseManifests((await fairlead(['install', '--export', ...flags])).stdout);
  await cluster.apply(...exported.filter(({ kind }) => /^(?:Role|RoleBinding|ServiceAccount)$/.test(kind)));
  await cluster.apply(serviceAccount('other'), serviceAccount('other', { namespace: home }));
  const kube = new KubeClient({ ...cluster.address, token: await cluster.tokenFor('fairlead', home) });
  const gets = (where: string, name: string) =>
    kube
      .request('POST', `/api/v1/namespaces/${where}/serviceaccounts/${name}/token`, { body: { spec: {} } })
      .then(
        () => true,
        () => false,
      );
  await expect
    .poll(() => Promise.all([gets(namespace, 'other'), gets(home, 'fairlead'), gets(home, 'other')]))
    .toEqual([true, true, false]);
  kube.close();
});
