import { describe } from 'vitest';
import { application, argoCrds } from '../../../lab/argocd.ts';
import { archiveOf, chartArchive, chartFiles } from '../../../lab/charts.ts';
import { serveCluster } from '../../../lab/clouds/clusters.ts';
import { serveRepository } from '../../../lab/clouds/git-hosts.ts';
import { registryHosts } from '../../../lab/clouds/registries.ts';
import { fairleadCrds } from '../../../lab/controller.ts';
import { type CloudLab, cloudTest, type Provider } from '../../support/cloud.ts';
import {
  type Cluster,
  configMap,
  deployment,
  expect,
  gitRepository,
  helmRelease,
  helmRepository,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  kustomization,
  manifest,
  ociRepository,
  pullSecret,
  roleBinding,
  secret,
  serviceAccount,
  toYaml,
} from '../../support/index.ts';

const test = cloudTest(
  (prefix) => [
    '--feature-gates=ObjectLevelWorkloadIdentity=true',
    `--argocd-namespace=${prefix}-system`,
    `--application-namespaces=${prefix}-*`,
  ],
  {
    privateCluster: { controllerManager: false, crds: async () => [...argoCrds, ...(await fairleadCrds())] },
  },
);
const providers = ['aws', 'azure', 'gcp'] as const;

/** Pushes an artifact that only `principal` may pull, and returns its name without the host. */
async function artifactFor({ images, readers }: CloudLab, principal: string, name: string): Promise<string> {
  const content = await archiveOf({ 'cart.yaml': toYaml(configMap('cart')) });
  const layer = { mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip', content };
  images.pushArtifact(name, ['latest', '1.1.0'], {
    configType: 'application/vnd.cncf.flux.config.v1+json',
    layer,
  });
  readers.add(`${principal} ${name}`);
  return name;
}

describe('registries', () => {
  test.for([...providers, 'awsPublic'] as const)(
    "%s: Fairlead's identity pulls an artifact and a chart, and an account's scans with only its own rights",
    async (registry, { lab, cluster, namespace }) => {
      const [provider, host] = [registry === 'awsPublic' ? 'aws' : registry, registryHosts[registry]];
      const puller = lab.account(provider, 'puller', namespace);
      const ours = `${host}/${await artifactFor(lab, lab.own[provider], `${namespace}/ours`)}`;
      const theirs = `${host}/${await artifactFor(lab, puller.principal, `${namespace}/theirs`)}`;
      lab.images.pushArtifact(`${namespace}/cart`, ['1.0.0'], {
        configType: 'application/vnd.cncf.helm.config.v1+json',
        layer: {
          mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip',
          content: await chartArchive({ name: 'cart', version: '1.0.0' }),
        },
      });
      lab.readers.add(`${lab.own[provider]} ${namespace}/cart`);
      const asPuller = { provider, serviceAccountName: 'puller' };
      const chart = { chart: 'cart', interval: '1h', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
      const working = [
        ociRepository('ours', ours, { provider }),
        manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', 'cart', { spec: chart }),
        ociRepository('theirs', theirs, asPuller),
        imageRepository('theirs', theirs, asPuller),
      ];
      const refused = imageRepository('ours', ours, asPuller);
      const charts = helmRepository('charts', `oci://${host}/${namespace}`, { type: 'oci', provider });
      await cluster.apply(puller.object, charts, ...working, refused);
      for (const object of working) await cluster.untilReady(object);
      expect(await cluster.untilFailed(refused)).toMatch(`${puller.principal} may not pull`);

      const before = lab.cloud.server.requests.length;
      for (const object of working) await cluster.reconcile(object);
      const since = lab.cloud.server.requests.slice(before);
      expect(since.filter((line) => !line.includes(`${host}/v2/`))).toEqual([]);
      await cluster.delete(refused);
    },
  );

  test('an account that is missing, lacks its annotation or is not trusted says so, and works once corrected', async ({
    lab,
    cluster,
    namespace,
  }) => {
    const { object, principal } = lab.account('aws', 'puller', namespace);
    const image = `${registryHosts.aws}/${await artifactFor(lab, principal, namespace)}`;
    const scan = imageRepository('cart', image, { provider: 'aws', serviceAccountName: 'puller' });
    await cluster.apply(scan);
    await cluster.untilFailed(scan, 'AuthenticationFailed', /ServiceAccount .*puller doesn't exist/);
    await cluster.apply(serviceAccount('puller'));
    await cluster.untilFailed(scan, 'AuthenticationFailed', /has no annotation eks.amazonaws.com\/role-arn/);
    const annotations = { 'eks.amazonaws.com/role-arn': lab.own.aws };
    await cluster.apply(serviceAccount('puller', { annotations }));
    await cluster.untilFailed(scan, 'AuthenticationFailed', /AccessDenied: Not authorized.*trust policy/);
    await cluster.apply(object);
    await cluster.untilReady(scan);
  });

  test('outside GKE an account names its provider, and needs no Google service account', async ({
    lab,
    cluster,
    namespace,
  }) => {
    const image = `${registryHosts.gcp}/${await artifactFor(lab, `${namespace}/puller`, namespace)}`;
    const annotations = { 'gcp.auth.fluxcd.io/workload-identity-provider': lab.cloud.google.provider };
    const source = ociRepository('cart', image, { provider: 'gcp', serviceAccountName: 'puller' });
    await cluster.apply(serviceAccount('puller', { annotations }), source);
    await cluster.untilReady(source);
  });

  test("no token goes to another host, and an account's pull Secret comes first on a source", async ({
    lab,
    cluster,
    namespace,
  }) => {
    const image = `${lab.images.host}/${await artifactFor(lab, 'anyone', namespace)}`;
    const [elsewhere, withSecret] = [
      ociRepository('elsewhere', image, { provider: 'gcp', insecure: true }),
      ociRepository('secret', image, { provider: 'gcp', insecure: true, serviceAccountName: 'puller' }),
    ];
    const account = { ...serviceAccount('puller'), imagePullSecrets: [{ name: 'pull' }] };
    await cluster.apply(pullSecret('pull', '{"auths":{}}'), account, elsewhere, withSecret);
    await cluster.untilFailed(elsewhere, 'AuthenticationFailed', /is not a registry of the provider gcp/);
    await cluster.untilReady(withSecret);
  });
});

describe('Git', () => {
  test.for(['aws', 'azure'] as const)(
    "%s: Fairlead's identity fetches, and an account's pushes an image update",
    async (provider, { lab, cluster, git, namespace }) => {
      const pusher = lab.account(provider, 'pusher', namespace);
      const image = `${lab.images.host}/${namespace}`;
      lab.images.push(namespace, '1.1.0');
      const marked = toYaml(deployment('cart', `${image}:1.0.0`)).replace(
        ':1.0.0',
        `:1.0.0 # {"$imagepolicy": "${namespace}:cart"}`,
      );
      await git.push({ 'cart.yaml': marked });
      const urlFor = (principal: string) => serveRepository(lab.cloud, provider, git, [principal]);
      const ours = gitRepository('ours', urlFor(lab.own[provider]), { provider });
      const refused = gitRepository('refused', urlFor(pusher.principal), { provider });
      const cart = gitRepository('cart', urlFor(pusher.principal), {
        provider,
        serviceAccountName: 'pusher',
      });
      await cluster.apply(
        pusher.object,
        ours,
        refused,
        cart,
        imagePolicy('cart'),
        imageUpdateAutomation('cart'),
      );
      await cluster.apply(imageRepository('cart', image, { insecure: true }));
      await cluster.untilReady(ours);
      await cluster.untilFailed(refused, undefined, /denied access/);
      await cluster.until(imageUpdateAutomation('cart'), ({ status }) => status?.lastPushCommit);
      expect(await git.read('cart.yaml')).toMatch(`${image}:1.1.0`);
      await cluster.untilReady(cart, { revision: await git.head() });
      await cluster.delete(refused);
    },
  );

  test("an Application pushes with the Google key or the Azure identity in Argo CD's Secret", async ({
    lab: { cloud, images, own, home },
    cluster,
    git,
    namespace,
  }) => {
    images.push(namespace, '1.1.0');
    const image = `${images.host}/${namespace}`;
    const email = 'argo@lab.iam.gserviceaccount.com';
    const clientId = cloud.azure.register({ secret: 'sesame' });
    const logins = {
      google: ['gcp', email, { gcpServiceAccountKey: cloud.google.createKey(email) }],
      workload: ['azure', own.azure, { useAzureWorkloadIdentity: 'true' }],
      principal: [
        'azure',
        clientId,
        {
          azureServicePrincipalTenantId: cloud.azure.tenantId,
          azureServicePrincipalClientId: clientId,
          azureServicePrincipalClientSecret: 'sesame',
        },
      ],
    } as const;
    await git.push({ 'shop/Chart.yaml': 'name: cart\n' });
    const spec = { sourceNamespaces: [namespace], sourceRepos: ['*'] };
    await cluster.apply(
      manifest('argoproj.io/v1alpha1', 'AppProject', 'default', { spec }, { namespace: home }),
    );
    for (const [name, [provider, principal, keys]] of Object.entries(logins)) {
      const url = serveRepository(cloud, provider, git, [principal]);
      const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
      const app = application(name, {
        running: [`${image}:1.0.0`],
        source: { repoURL: url, targetRevision: 'main' },
        annotations: { 'image-list': `cart=${image}`, 'write-back-method': 'git' },
      });
      await cluster.apply(secret(name, { url, ...keys }, { namespace: home, labels }), app);
      await cluster.untilEvent(app, 'ImagesWritten');
      expect(await git.read(`shop/.argocd-source-${namespace}_${name}.yaml`)).toMatch('1.1.0');
    }

    // The same keys in a team's own Secret would get past the AppProject.
    const borrower = application('borrower', {
      running: [`${image}:1.0.0`],
      source: { repoURL: serveRepository(cloud, 'azure', git, [own.azure]), targetRevision: 'main' },
      annotations: { 'image-list': `cart=${image}`, 'write-back-method': 'git:secret:borrower' },
    });
    await cluster.apply(secret('borrower', { useAzureWorkloadIdentity: 'true' }), borrower);
    await cluster.untilEvent(borrower, /only in a Secret in Argo CD's namespace/);
  });
});

describe('other clusters', () => {
  const kubeConfig = { configMapRef: { name: 'remote' } };
  const makeAdmin = (cluster: Cluster, user: string) =>
    cluster.apply({
      ...roleBinding({ name: 'remote' }, 'cluster-admin'),
      subjects: [{ kind: 'User', name: user }],
    });

  test.for(providers)(
    '%s: an account applies, corrects drift and prunes',
    async (provider, { lab, cluster, git, namespace }) => {
      const { object, principal } = lab.account(provider, 'deployer', namespace);
      const managed = serveCluster(lab.cloud, provider, cluster.address);
      await makeAdmin(cluster, principal);
      await git.push({ 'cart.yaml': configMap('cart') });
      const shop = kustomization('shop', { kubeConfig, targetNamespace: namespace });
      const remote = configMap('remote', {
        provider,
        cluster: managed.cluster,
        serviceAccountName: 'deployer',
      });
      await cluster.apply(object, remote, gitRepository('shop', git.url), shop);
      await cluster.untilReady(shop);
      expect(lab.cloud.server.requests).toContain(
        `PATCH ${new URL(managed.address).host}/api/v1/namespaces/${namespace}/configmaps/cart`,
      );
      await cluster.delete(configMap('cart'));
      await cluster.until(configMap('cart'));
      await cluster.delete(shop);
      await cluster.untilGone(shop);
      expect(await cluster.find(configMap('cart'))).toBeUndefined();
    },
  );

  test('an object that never reached its cluster can be deleted', async ({ lab, cluster, git }) => {
    await git.push({ 'cart.yaml': configMap('cart') });
    const shop = kustomization('shop', { kubeConfig });
    const annotations = { 'eks.amazonaws.com/role-arn': lab.own.aws };
    const managed = serveCluster(lab.cloud, 'aws', cluster.address);
    const remote = configMap('remote', {
      provider: 'aws',
      cluster: managed.cluster,
      serviceAccountName: 'untrusted',
    });
    await cluster.apply(
      serviceAccount('untrusted', { annotations }),
      remote,
      gitRepository('shop', git.url),
      shop,
    );
    await cluster.untilFailed(shop, undefined, /cannot assume the role/);
    await cluster.delete(shop);
    await cluster.untilGone(shop);
  });

  test('a token that ends during a health check is replaced', async ({ lab, cluster, git, namespace }) => {
    const provider: Provider = 'gcp';
    const { object, principal } = lab.account(provider, 'deployer', namespace);
    const { address } = serveCluster(lab.cloud, provider, cluster.address);
    await makeAdmin(cluster, principal);
    await git.push({ 'cart.yaml': configMap('cart') });
    const healthChecks = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'late', namespace }];
    const shop = kustomization('shop', {
      kubeConfig,
      targetNamespace: namespace,
      healthChecks,
      timeout: '5m',
    });
    const remote = configMap('remote', {
      provider,
      address,
      'ca.crt': lab.cloud.ca,
      serviceAccountName: 'deployer',
    });
    await cluster.apply(object, remote, gitRepository('shop', git.url), shop);
    await cluster.until(configMap('cart'));
    lab.cloud.google.revokeTokensOf(principal);
    await cluster.apply(configMap('late'));
    await cluster.untilReady(shop);
    await cluster.delete(configMap('cart'));
    await cluster.until(configMap('cart'));
    expect(
      (await cluster.events(shop)).filter(({ message }) => /credentials|Unauthorized/.test(message)),
    ).toEqual([]);
  });

  test("generic: Fairlead's own token installs a release, which is left behind if the ConfigMap goes first", async ({
    lab,
    cluster,
    git,
  }) => {
    await git.push(
      chartFiles({ name: 'cart', version: '1.0.0', files: { 'templates/cart.yaml': configMap('cart') } }),
    );
    const chart = { spec: { chart: 'cart', sourceRef: { kind: 'GitRepository', name: 'shop' } } };
    const release = helmRelease('cart', { chart, kubeConfig });
    const { server: address, ca } = cluster.address;
    const remote = (more = {}) =>
      configMap('remote', { provider: 'generic', address, 'ca.crt': ca, ...more });
    await cluster.apply(remote({ audiences: 'another-cluster' }), gitRepository('shop', git.url), release);
    await cluster.untilFailed(release, undefined, /Unauthorized/);
    await cluster.apply(remote());
    await cluster.untilReady(release);
    await cluster.delete(remote(), release);
    await cluster.untilGone(release);
    await cluster.untilEvent(release, /ConfigMap .*remote doesn't exist/);
    expect(await cluster.find(configMap('cart'))).toBeDefined();
    expect(lab.controller.daemon.log()).not.toMatch('eyJ');
  });
});
