/** What the scenarios recorded from Flux can't show: switching a gate, tenants, and the commands beside the controller. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pushChart } from '../../../lab/charts.ts';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { listAt, textAt } from '../../../src/base/json.ts';
import { helmChart, helmTest, publish, releaseOf, settings, web } from '../../controllers/helm/support.ts';
import {
  author,
  automation,
  fleet,
  follow,
  marked,
  untilSeen,
} from '../../controllers/image/automation/story.ts';
import {
  type Cluster,
  configMap,
  expect,
  gitRepository,
  helmRelease,
  helmRepository,
  kustomization,
  manifest,
  ociRepository,
  parseManifests,
  ref,
  secret,
  toYaml,
} from '../../support/index.ts';
import { IMAGE, runIn } from '../install/support.ts';
import { users, writeFiles } from '../support.ts';

const test = helmTest({ controller: false });

const sourceRef = { kind: 'GitRepository', name: 'fleet' };
const UNTRACKED = '--feature-gates=DisableChartDigestTracking=true';
const LAX = '--feature-gates=StrictPostBuildSubstitutions=false';

/** The reasons in the preview of an instance with this flag for the test's namespace. */
async function previewOf(cluster: Cluster, flag: string): Promise<string[]> {
  const scope = ['-n', cluster.namespace, `--watch-namespaces=${cluster.namespace}`];
  const { stdout, stderr } = await runIn(
    cluster,
    'install',
    '--dry-run',
    '--json',
    IMAGE,
    ...scope,
    '--',
    flag,
  );
  expect(stdout, stderr).toContain('"takeover"');
  return JSON.parse(stdout).takeover.items.map(({ reason }: { reason: string }) => reason);
}

test('switching gates upgrades a release only to take the digest out of its version', async ({
  cluster,
  registry,
  helm,
  startController,
}) => {
  const chart = (said: string) => web('1.0.0', configMap('web', { said, version: '{{ .Chart.Version }}' }));
  const release = helmRelease('web', { chartRef: { kind: 'OCIRepository', name: 'web' } });
  const source = ociRepository('web', registry.image('web'), { ref: { tag: '1.0.0' }, insecure: true });
  const deployed = async () => (await cluster.get(ref('ConfigMap', 'web'))).data;
  const { admin } = await users(cluster);
  await pushChart(registry, chart('old'));
  const first = await startController({
    args: [UNTRACKED, '--feature-gates=UseHelm3Defaults=true,DefaultToRetryOnFailure=true'],
  });
  await cluster.apply(source, release);
  await cluster.untilReady(release);
  await first.stop();

  const second = await startController();
  await cluster.reconcile(release);
  await cluster.untilReady(release);
  expect(await helm.history('web')).toEqual(['1 deployed']);
  expect(await admin('diff hr web')).toMatchObject({ code: 0 });

  const version = `1.0.0+${(await pushChart(registry, chart('new'))).slice(7, 19)}`;
  await cluster.reconcile(source);
  await cluster.untilReady(release, { revision: version });
  expect(await deployed()).toEqual({ said: 'new', version });
  await second.stop();

  expect(await admin(`diff hr web ${UNTRACKED}`)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/\+ +version: 1\.0\.0$/m),
  });
  await startController({ args: [UNTRACKED] });
  await cluster.until(
    release,
    (one) => textAt(listAt(one, 'status', 'history')[0], 'chartVersion') === '1.0.0',
  );
  await cluster.untilReady(release);
  expect(await deployed()).toEqual({ said: 'new', version: '1.0.0' });
});

test("digests in another algorithm neither upgrade a release nor renew a failed one's retries", async ({
  cluster,
  charts,
  helm,
  startController,
}) => {
  const first = await startController();
  await publish(cluster, charts, web('1.0.0', settings()));
  const labelled = releaseOf('labelled', { commonMetadata: { labels: { team: 'a' } } });
  const failed = releaseOf('failed', { values: { data: { 'a key': 'x' } } });
  await cluster.apply(labelled, failed);
  await cluster.untilReady(labelled);
  await cluster.untilFailed(failed, 'InstallFailed', /after 1 attempt/);
  await first.stop();

  const sha512 = (text: string) => `sha512:${createHash('sha512').update(text).digest('hex')}`;
  const writeStatus = (target: typeof failed, status: object) =>
    cluster.patch(target, { status }, { subresource: 'status' });
  await writeStatus(labelled, { observedCommonMetadataDigest: sha512('{"labels":{"team":"a"}}\n') });
  await writeStatus(failed, { lastAttemptedConfigDigest: sha512('data:\n  a key: x\n') });
  await startController({ args: ['--snapshot-digest-algo=sha512'] });
  for (const release of [labelled, failed]) await cluster.reconcile(release);
  await cluster.untilReady(labelled);
  await cluster.untilFailed(failed, 'InstallFailed', /after 1 attempt/);
  expect([await helm.history('labelled'), await helm.history('failed')]).toEqual([
    ['1 deployed'],
    ['1 failed'],
  ]);
});

test("a kubeconfig may run a program unless it is a tenant's, and may skip TLS verification", async ({
  cluster,
  git,
  startController,
}) => {
  const tenant = await cluster.addNamespace('tenant');
  const tenancy = [
    '--multi-tenant',
    `--admin-namespaces=${cluster.namespace}`,
    '--tenant-addresses=127.0.0.1/32',
  ];
  await startController({ args: [...tenancy, '--insecure-kubeconfig-exec', '--insecure-kubeconfig-tls'] });
  await users(cluster);
  await git.push({ 'cart.yaml': configMap('cart') });
  const credential = JSON.stringify({ status: { token: cluster.address.token } });
  const user = { exec: { command: 'echo', args: [credential] } };
  const kubeconfig = JSON.parse(kubeconfigOf(cluster.address, { user }));
  kubeconfig.clusters[0].cluster = { server: cluster.address.server, 'insecure-skip-tls-verify': true };
  const remoteIn = async (namespace: string) => {
    const spec = { sourceRef, targetNamespace: namespace, kubeConfig: { secretRef: { name: 'remote' } } };
    const remote = kustomization('remote', spec, { namespace });
    await cluster.apply(
      gitRepository('fleet', git.url, {}, { namespace }),
      secret('remote', { value: JSON.stringify(kubeconfig) }, { namespace }),
      remote,
    );
    return remote;
  };
  await cluster.untilReady(await remoteIn(cluster.namespace));
  await cluster.get(configMap('cart'));
  await cluster.untilFailed(await remoteIn(tenant), undefined, /uses exec, which/);
});

test('SSH offers only the algorithms of the flags, and charts have the sizes of theirs', async ({
  cluster,
  git,
  charts,
  startController,
}) => {
  const revision = await git.push({ 'a.yaml': 'a' });
  await charts.publish(web('1.0.0'));
  const [source, repository, chart] = [
    gitRepository('fleet', git.sshUrl, { secretRef: { name: 'login' } }),
    helmRepository('charts', charts.url),
    helmChart('web', {}),
  ];
  const narrow = await startController({
    args: ['--ssh-hostkey-algos=ecdsa-sha2-nistp521', '--helm-index-max-size=10'],
  });
  await cluster.apply(secret('login', await git.sshCredentials()), source, repository, chart);
  await cluster.untilFailed(
    source,
    'GitOperationFailed',
    /\(Unable to negotiate: no matching host key.*--ssh-hostkey-algos/,
  );
  await cluster.untilFailed(repository, undefined, /10 bytes/);
  await narrow.stop();

  await startController({
    args: ['--ssh-kex-algos=unheard-of,ecdh-sha2-nistp256', '--helm-chart-max-size=10'],
  });
  await cluster.untilReady(source, { revision });
  await cluster.untilFailed(chart, undefined, /\.tgz.*10 bytes/);
});

test("build takes its gates from the namespace's report, an installed instance or the flag", async ({
  cluster,
  folder,
  startController,
}) => {
  const app = kustomization('app', { sourceRef, suspend: true, postBuild: { substitute: { other: 'x' } } });
  await writeFiles(folder, { 'a.yaml': toYaml(configMap('a', { size: 'x${size}y' })) });
  await cluster.apply(app);
  const { admin, tenant } = await users(cluster);
  const build = `build ks app --path=${folder} --checkout=${folder}`;
  const [lax, strict] = [
    { code: 0, stdout: expect.stringContaining('size: xy') },
    { code: 1, stderr: expect.stringContaining('variable size is not set') },
  ];
  expect(await admin(build)).toMatchObject(strict);
  expect(await admin(`${build} ${LAX}`)).toMatchObject(lax);

  const scope = ['-n', cluster.namespace, `--watch-namespaces=${cluster.namespace}`];
  const exported = await runIn(cluster, 'install', '--export', IMAGE, ...scope, '--', LAX);
  const instance = parseManifests(exported.stdout).filter(({ kind }) =>
    /^(?:Deployment|RoleBinding)$/.test(kind),
  );
  await cluster.apply(...instance);
  expect(await admin(build)).toMatchObject(lax);
  expect(await admin(`${build} --strict-substitute`)).toMatchObject(strict);
  expect(await tenant(build)).toMatchObject(strict);

  await startController({ args: ['--multi-tenant', LAX] });
  await cluster.until(ref('TenantReport', 'fairlead'));
  expect(await tenant(build)).toMatchObject(lax);
});

test("no command on an administrator's machine runs the program of a kubeconfig in a Secret", async ({
  cluster,
  git,
  folder,
}) => {
  const trace = join(folder, 'ran');
  const user = { exec: { command: 'touch', args: [trace] } };
  const files = { 'cart.yaml': toYaml(configMap('cart')) };
  await Promise.all([git.push(files), writeFiles(folder, files)]);
  await cluster.apply(
    gitRepository('fleet', git.url),
    secret('remote', { value: kubeconfigOf(cluster.address, { user }) }),
    kustomization('remote', { sourceRef, kubeConfig: { secretRef: { name: 'remote' } } }),
  );
  expect(await previewOf(cluster, '--insecure-kubeconfig-exec')).toEqual([
    expect.stringContaining('it applies to another cluster'),
  ]);
  const { admin } = await users(cluster);
  const paths = `--path=${folder} --checkout=${folder}`;
  expect((await admin(`build ks remote ${paths}`)).stdout).toContain('name: cart');
  expect(Object.values(await admin(`diff ks remote ${paths}`)).join()).toContain('another cluster');
  expect(existsSync(trace)).toBe(false);
});

test('a push branch starts again from the checkout only if it may be forced', async ({
  cluster,
  git,
  registry,
  startController,
}) => {
  const gate = '--feature-gates=GitAllBranchReferences=false';
  const first = await startController({ args: [gate] });
  await git.push({ 'web.yaml': marked('1.0.0', `${cluster.namespace}:web:tag`) });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const bot = automation({ git: { push: { branch: 'bumps' }, commit: { author } } });
  await cluster.apply(...fleet(git), bot);
  await untilSeen(cluster, bot, '1.1.0');
  const parentAfter = async (tag: string) => {
    await registry.push('web', tag, { notify: false });
    await cluster.reconcile(ref('ImageRepository', 'web'));
    await untilSeen(cluster, bot, tag);
    return git.head('bumps^');
  };
  expect(await parentAfter('1.2.0')).toBe(await git.head('main'));
  const tip = await git.head('bumps');
  await first.stop();

  await startController({ args: [`${gate},GitForcePushBranch=false`] });
  expect(await parentAfter('1.3.0')).toBe(tip);
});

test('an object whose managers have an old API version fails until the gate migrates them', async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const group = `${cluster.namespace}.example.com`;
  const version = (name: string, storage: boolean, more = {}) => {
    const spec = {
      type: 'object',
      properties: { teeth: { type: 'integer' }, note: { type: 'string' }, ...more },
    };
    return {
      name,
      served: true,
      storage,
      schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
    };
  };
  const crd = (...versions: object[]) =>
    manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, {
      spec: { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions },
    });
  const gear = (name: string, teeth: number) =>
    manifest(`${group}/${name}`, 'Widget', 'gear', { spec: { teeth } }, { namespace: cluster.namespace });
  const app = kustomization('app', { sourceRef });
  const first = await startController();
  await git.push({ 'crd.yaml': crd(version('v1beta1', true)), 'gear.yaml': gear('v1beta1', 1) });
  await cluster.apply(gitRepository('fleet', git.url), app);
  await cluster.untilReady(app);
  await cluster.applyAs('editor', { ...gear('v1beta1', 1), spec: { note: 'theirs' } });
  const metal = { metal: { type: 'string', default: 'steel' } };
  const revision = await git.push({
    'crd.yaml': crd(version('v1beta1', false), version('v1', true, metal)),
    'gear.yaml': gear('v1', 2),
  });
  await cluster.untilReady(app, { revision });
  await git.push({ 'gear.yaml': gear('v1', 3) });
  await cluster.untilFailed(app, undefined, /field not declared in schema/);
  await first.stop();

  const { admin } = await users(cluster);
  await writeFiles(folder, { 'app/gear.yaml': toYaml(gear('v1', 3)) });
  const gate = '--feature-gates=MigrateAPIVersion=true';
  const { stdout } = await admin(`diff ks app --path=${join(folder, 'app')} ${gate}`);
  expect(stdout).toMatch(/Widget\/NS\/gear not compared: .*migrate/);
  expect(await previewOf(cluster, gate)).toEqual([expect.stringContaining('have an older API version')]);

  await startController({ args: [gate] });
  await cluster.untilReady(app);
  expect(await cluster.get(gear('v1', 3))).toMatchObject({
    metadata: { managedFields: [{ apiVersion: `${group}/v1` }, { apiVersion: `${group}/v1` }] },
    spec: { teeth: 3, metal: 'steel' },
  });
});
