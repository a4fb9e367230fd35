import { generateKeyPairSync } from 'node:crypto';
import { chartArchive, chartFiles } from '../../lab/charts.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { alert, alertsAreLive, provider, receiver } from '../controllers/notification/support.ts';
import { grant, team } from '../runtime/access/support.ts';
import {
  configMap,
  expect,
  gitRepository,
  helmRelease,
  helmRepository,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  inNamespace,
  kustomization,
  labTest,
  manifest,
  ociRepository,
  secret,
  toYaml,
} from '../support/index.ts';
import { ALLOWED, forbiddenServer, REFUSAL, serveAllowed } from './addresses-support.ts';

/** The lab's Git server and registry are on loopback, where a tenant reaches them only through these mirrors. */
const test = labTest({
  args: ({ prefix, gitea }) => [
    '--multi-tenant',
    `--admin-namespaces=/${prefix}-\\d+/`,
    `--tenant-addresses=${ALLOWED}/32`,
    `--mirror=https://git.test=${gitea.url}`,
    `--mirror=hub.test=${new URL(gitea.url).host}`,
  ],
});

const mirrored = (url: string) => `https://git.test${new URL(url).pathname}`;
const asDeployer = { serviceAccountName: 'deployer' };
const chartFrom = (kind: string, name: string, chart: string, namespace?: string) => ({
  ...asDeployer,
  chart: { spec: { chart, sourceRef: { kind, name, namespace } } },
});

test("no address in a team's sources, Secrets, charts or statuses leads to loopback", async ({
  cluster,
  git,
}) => {
  const namespace = await team(cluster, 'a');
  const local = await forbiddenServer();
  const { url, host } = local;
  const schema = { 'values.schema.json': JSON.stringify({ $ref: `${url}/schema.json` }) };
  const archive = await chartArchive({ name: 'checked', version: '1.0.0', files: schema });
  const listed = (name: string, at: string) => ({ [name]: [{ name, version: '1.0.0', urls: [at] }] });
  const entries = { ...listed('far', `${url}/far.tgz`), ...listed('checked', 'checked.tgz') };
  const charts = await serveAllowed((request, response) =>
    response.end(request.url === '/index.yaml' ? toYaml({ apiVersion: 'v1', entries }) : archive),
  );
  await git.push({
    '.gitmodules': `[submodule "lib"]\n\tpath = lib\n\turl = ${url}/lib.git\n`,
    lib: { submodule: 'a'.repeat(40) },
  });
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const kubeconfig = toYaml({
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c' } }],
    clusters: [{ name: 'c', cluster: { server: `https://localhost:${local.port}` } }],
  });
  const kubeConfig = { secretRef: { name: 'remote' } };
  const external = manifest(
    'source.toolkit.fluxcd.io/v1',
    'ExternalArtifact',
    'external',
    { spec: {} },
    { namespace },
  );
  await git.push({ 'apps/map.yaml': configMap('map') });
  const inputs = [
    secret('proxy', { address: url }),
    secret('remote', { value: kubeconfig }),
    secret('app', {
      githubAppID: '1',
      githubAppInstallationID: '2',
      githubAppPrivateKey: String(privateKey.export({ type: 'pkcs8', format: 'pem' })),
      githubAppBaseURL: url,
    }),
    gitRepository('own', mirrored(git.url)),
    helmRepository('charts', charts.url),
    external,
  ];
  const refused = [
    gitRepository('direct', `${url}/repo`),
    gitRepository('mirror-by-name', git.url),
    gitRepository('proxied', mirrored(git.url), { proxySecretRef: { name: 'proxy' } }),
    gitRepository('submodule', mirrored(git.url), { recurseSubmodules: true }),
    gitRepository('app', mirrored(git.url), { provider: 'github', secretRef: { name: 'app' } }),
    ociRepository('oci', `${host}/app`),
    imageRepository('image', `localhost:${local.port}/app`),
    helmRepository('index', url),
    helmRelease('far', chartFrom('HelmRepository', 'charts', 'far')),
    helmRelease('checked', chartFrom('HelmRepository', 'charts', 'checked')),
    helmRelease('remote', { ...chartFrom('HelmRepository', 'charts', 'checked'), kubeConfig }),
    kustomization('remote', { sourceRef: { kind: 'GitRepository', name: 'own' }, kubeConfig }),
    kustomization('external', { sourceRef: { kind: 'ExternalArtifact', name: 'external' } }),
  ].map((object) => inNamespace(object, namespace));
  await cluster.apply(...inputs.map((object) => inNamespace(object, namespace)));
  const now = new Date().toISOString().replace(/\.\d+/, '');
  const artifact = {
    url: `${url}/a.tgz`,
    path: 'a.tgz',
    revision: '1',
    digest: `sha256:${'0'.repeat(64)}`,
    lastUpdateTime: now,
  };
  const conditions = [
    { type: 'Ready', status: 'True', reason: 'Succeeded', message: '', lastTransitionTime: now },
  ];
  await cluster.patch(external, { status: { artifact, conditions } }, { subresource: 'status' });
  await cluster.apply(...refused);

  const messages = await Promise.all(
    refused.map((object) => cluster.untilFailed(object, undefined, REFUSAL)),
  );
  expect(messages.filter((message) => /\n|internal/.test(message))).toEqual([]);
  expect(messages[0]).toMatch(/^tenants may not connect to 127\.0\.0\.1.*--mirror.*--tenant-addresses/);
  expect(local.connections).toBe(0);
});

test("a team's Providers and OIDC issuer don't lead to loopback", async ({ cluster, controller }) => {
  const namespace = await team(cluster, 'a');
  const local = await forbiddenServer();
  const allowed = await serveAllowed((_, response) => response.end());
  const sources = [{ kind: 'GitRepository', name: 'noisy' }];
  const inTeam = (object: KubeObject) => inNamespace(object, namespace);
  const oidcProviders = [{ issuerURL: local.url, validations: [{ expression: 'true', message: 'no' }] }];
  const hook = inTeam(receiver('hook', 'generic-oidc', sources, { secretRef: undefined, oidcProviders }));
  const alerts = ['direct', 'proxied', 'allowed'].map((name) => inTeam(alert(name, sources)));
  await cluster.apply(
    inTeam(provider('direct', 'generic', { address: local.url })),
    inTeam(provider('proxied', 'generic', { address: allowed.url, proxy: local.url })),
    inTeam(provider('allowed', 'generic', { address: allowed.url })),
    ...alerts,
    hook,
  );
  await alertsAreLive(cluster);
  await cluster.apply(inTeam(gitRepository('noisy', local.url)));
  for (const refused of alerts.slice(0, 2))
    await cluster.untilEvent(refused, /was not sent: tenants may not connect/);
  await expect.poll(() => allowed.requests.length).toBeGreaterThan(0);

  const { status } = await cluster.untilReady(hook);
  const token = [{ alg: 'RS256' }, { iss: local.url, aud: 'x', exp: 1 }, {}]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const headers = { authorization: `Bearer ${token}` };
  const answer = await fetch(controller.urls.receiver + status?.webhookPath, { method: 'POST', headers });
  expect(answer.status).toBe(400);
  await expect.poll(() => controller.daemon.logTail()).toMatch(/Refused a webhook: tenants may not connect/);
  expect(local.connections).toBe(0);
});

test("a team works through mirrors, and can't steer them or its forge's address", async ({
  cluster,
  git,
  registry,
}) => {
  const namespace = await team(cluster, 'a');
  const local = await forbiddenServer();
  await registry.push('cart', '1.1.0');
  const image = registry.image('cart').replace(registry.host, 'hub.test');
  await git.push({ 'app.yaml': `image: ${image}:1.0.0 # {"$imagepolicy": "${namespace}:cart"}\n` });
  const meta = { namespace };
  const annotations = { 'fairlead.dev/pull-request': 'gitea', 'fairlead.dev/pull-request-secret': 'forge' };
  const pushing = imageUpdateAutomation('own', {}, meta);
  const toBranch = { ...pushing.spec, git: { ...pushing.spec.git, push: { branch: 'updates' } } };
  const proposing = imageUpdateAutomation('proposing', toBranch, { namespace, annotations });
  const climbing = gitRepository('climbing', 'https://git.test/lab/%2e%2e/api', {}, meta);
  await cluster.apply(
    secret('git', git.credentials, meta),
    secret('forge', { token: 'token', address: local.url }, meta),
    gitRepository('own', mirrored(git.url), { secretRef: { name: 'git' } }, meta),
    imageRepository('cart', image, {}, meta),
    imagePolicy('cart', {}, meta),
    pushing,
    proposing,
    climbing,
  );
  await cluster.until(pushing, ({ status }) => status?.lastPushCommit !== undefined);
  expect((await git.diff())['app.yaml']?.join()).toContain(`${image}:1.1.0`);
  await cluster.untilFailed(proposing, undefined, REFUSAL);
  await cluster.untilFailed(climbing, 'AccessDenied', /may not use "\.\."/);
  expect(local.connections).toBe(0);
});

test("a team uses the platform's sources on loopback, but its chart there names no such dependency", async ({
  cluster,
  git,
  registry,
  namespace: platform,
}) => {
  const namespace = await team(cluster, 'a');
  const local = await forbiddenServer();
  await registry.push('cart', '1.1.0');
  const image = registry.image('cart');
  const dependencies = [{ name: 'lib', version: '1.0.0', repository: local.url }];
  const marked = `  image: ${image}:1.0.0 # {"$imagepolicy": "${namespace}:cart"}`;
  await git.push({
    'apps/map.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map, namespace: ${namespace}}\ndata:\n${marked}\n`,
    ...chartFiles({ name: 'web', version: '1.0.0', metadata: { dependencies } }),
  });
  const meta = { namespace };
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: platform };
  const release = helmRelease('web', chartFrom('GitRepository', 'fleet', 'web', platform), meta);
  await cluster.apply(
    secret('git', git.credentials),
    gitRepository('fleet', git.url, { secretRef: { name: 'git' } }),
    imageRepository('cart', image),
    grant(namespace, [
      { kind: 'GitRepository', name: 'fleet', access: 'write' },
      { kind: 'ImageRepository', name: 'cart' },
    ]),
    imagePolicy(
      'cart',
      { imageRepositoryRef: { name: 'cart', namespace: platform }, digestReflectionPolicy: 'IfNotPresent' },
      meta,
    ),
    imageUpdateAutomation('apps', { sourceRef, update: { path: 'apps' } }, meta),
    kustomization('apps', { sourceRef, path: 'apps', ...asDeployer }, meta),
    release,
  );
  await cluster.until(configMap('map', {}, meta), ({ data }) => JSON.stringify(data).includes(':1.1.0'));
  await cluster.untilFailed(release, undefined, REFUSAL);
  expect(local.connections).toBe(0);
});
