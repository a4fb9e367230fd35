import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { chartFiles, pushChart } from '../../lab/charts.ts';
import { kubeconfigOf } from '../../lab/kube-client.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { helmTest, publish, releaseOf, settings, web } from '../controllers/helm/support.ts';
import { claim } from '../controllers/kustomize/support.ts';
import {
  configMap,
  deployment,
  expect,
  fairlead,
  gitRepository,
  helmRelease,
  inNamespace,
  kustomization,
  manifest,
  ociRepository,
  parseManifests,
  roleBinding,
  secret,
} from '../support/index.ts';
import { users, userWith, viewer, writeFiles } from './support.ts';

const test = helmTest();
const PASSWORD = ['$', '{password}'].join('');

test('diff ks shows changes and prunes, masks secrets, and writes nothing', async ({
  cluster,
  git,
  folder,
}) => {
  const { admin, tenant } = await users(cluster);
  const cwd = join(folder, 'checkout');
  const kept = configMap('kept', {}, { annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } });
  const files = {
    'app/cart.yaml': deployment('cart', 'app:1.0.0'),
    'app/login.yaml': secret('login', { user: 'cart', token: 'first-token' }),
    'app/url.yaml': configMap('url', { url: `db://${PASSWORD}`, [`user.${PASSWORD}`]: 'cart' }),
    'app/old.yaml': [configMap('promo'), kept],
  };
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'vars' }] };
  const app = kustomization('shop', { path: './app', targetNamespace: cluster.namespace, postBuild });
  await git.push(files);
  await cluster.apply(secret('vars', { password: 'first-password' }), gitRepository('shop', git.url), app);
  await cluster.untilReady(app);
  await writeFiles(cwd, files);
  await mkdir(join(cwd, '.git'));
  expect(await tenant('diff ks shop', { cwd: join(cwd, 'app') })).toMatchObject({
    code: 0,
    stdout: '5 unchanged\n',
  });

  await cluster.patch(app, { spec: { suspend: true } });
  await cluster.apply(secret('vars', { password: 'second-password' }));
  await rm(join(cwd, 'app/old.yaml'));
  await writeFiles(cwd, {
    'app/cart.yaml': deployment('cart', 'app:1.1.0'),
    'app/login.yaml': secret('login', { user: 'cart', token: 'second-token' }),
    'app/new.yaml': [
      configMap('new', { text: 'a\u001b[2Jb' }),
      manifest('v1', 'Service', 'bad', { spec: { ports: [{ port: 70000 }] } }),
    ],
  });
  const [diff, json, built, blind] = await Promise.all([
    tenant('diff ks shop', { cwd }),
    admin(`diff ks shop --json --path ${cwd}/app`),
    admin(`build ks shop --checkout ${cwd}`),
    (await viewer(cluster))('diff ks shop', { cwd }),
  ]);
  expect([diff.code, json.code, built.code, blind.code]).toEqual([1, 1, 0, 1]);
  expect(diff.stdout).toMatch(
    /~ Deployment\/NS\/cart to change\n {2}@@ spec.template.spec.containers @@\n.*\n {2}- +- image: app:1.0.0\n {2}\+ +- image: app:1.1.0\n/s,
  );
  expect(diff.stdout).toMatch(
    /- +token: '\*\*\* \(before\)'\n +\+ +token: '\*\*\* \(after\)'\n +user: '\*\*\*'/,
  );
  expect(diff.stdout).toContain('- ConfigMap/NS/promo to prune\n');
  expect(diff.stdout).toContain('1 to create, 3 to change, 1 to prune, 1 refused, 1 left alone\n');
  const actions = JSON.parse(json.stdout).items.map(
    ({ name, action }: Record<string, string>) => `${name} ${action}`,
  );
  expect(actions.sort()).toEqual([
    'bad failed',
    'cart configured',
    'kept skipped',
    'login configured',
    'new created',
    'promo deleted',
    'url configured',
  ]);
  const values = ['first-token', 'second-token', 'first-password', 'second-password'];
  for (const text of [...values, ...values.map(btoa), '\u001b'])
    expect(diff.stdout + json.stdout + built.stdout).not.toContain(text);
  expect(blind.stderr).toContain('cannot compare Kustomization/NS/shop: you may not read Secret/NS/vars');
  expect(await cluster.names('ConfigMap')).toEqual(['kept', 'promo', 'url']);
});

test("diff hr takes the HelmRelease and its values from the checkout, through its owner's build", async ({
  cluster,
  git,
  charts,
  folder,
}) => {
  const { admin, tenant } = await users(cluster);
  const cwd = join(folder, 'checkout');
  const filesFor = (version: string, colour: string) => ({
    'app/release.yaml': releaseOf('web', {
      of: { version },
      valuesFrom: [{ kind: 'ConfigMap', name: 'values' }],
    }),
    'app/values.yaml': configMap('values', { 'values.yaml': `data: {colour: ${colour}}` }),
  });
  await publish(cluster, charts, web('1.0.0', settings(), settings('extra')), web('2.0.0', settings()));
  await git.push(filesFor('1.0.0', 'red'));
  await cluster.apply(
    gitRepository('shop', git.url),
    kustomization('shop', { path: './app', targetNamespace: cluster.namespace }),
  );
  await cluster.untilReady(releaseOf('web'));
  await writeFiles(cwd, filesFor('1.0.0', 'red'));
  expect(await admin('diff hr web', { cwd })).toEqual({ code: 0, stdout: '2 unchanged\n', stderr: '' });

  await writeFiles(cwd, filesFor('2.0.0', 'blue'));
  const [release, whole, built] = await Promise.all([
    tenant('diff hr web', { cwd }),
    admin('diff ks shop -r', { cwd }),
    tenant('build hr web', { cwd }),
  ]);
  expect(release.code).toBe(1);
  expect(release.stdout).toMatch(
    /- +colour: red\n +\+ +colour: blue\n.*- ConfigMap\/NS\/extra to prune\n\n1 to change, 1 to prune\n$/s,
  );
  expect(whole.stdout).toMatch(
    /~ HelmRelease\/NS\/web to change.*~ ConfigMap\/NS\/web to change.*3 to change, 1 to prune\n$/s,
  );
  expect(parseManifests(built.stdout)).toMatchObject([
    { metadata: { name: 'web' }, data: { colour: 'blue' } },
  ]);
});

test('diff, build and trace work while one aggregated API is down', async ({
  cluster,
  charts,
  folder,
  proxy,
}) => {
  await publish(cluster, charts, web('1.0.0', settings()));
  const role = roleBinding({ name: 'nobody' }, 'view');
  await cluster.apply(releaseOf('web'), role);
  await cluster.untilReady(releaseOf('web'));
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  // It stays in the list of groups, as metrics.k8s.io does when its server is gone.
  api.inject({ status: 503, body: 'service unavailable' }, { when: /^GET \/apis\/autoscaling\// });
  await writeFiles(folder, {
    kubeconfig: kubeconfigOf({ ...cluster.address, server: api.url }, { namespace: cluster.namespace }),
    'release.yaml': inNamespace(releaseOf('web'), cluster.namespace),
  });
  const run = (words: string) => fairlead([...words.split(' '), '--kubeconfig=kubeconfig'], { cwd: folder });
  const [diff, build, trace, down] = await Promise.all(
    [
      'diff hr web -f release.yaml',
      'build hr web -f release.yaml',
      'trace rolebinding nobody-view',
      'trace horizontalpodautoscaler web',
    ].map(run),
  );
  expect([diff, build]).toMatchObject([
    { code: 0 },
    { code: 0, stdout: expect.stringContaining('kind: ConfigMap') },
  ]);
  expect(trace.stdout + trace.stderr).toMatch(/RoleBinding\/\S*nobody-view/);
  expect(down.stderr).toMatch(/the API autoscaling\/v\d is unavailable.*kubectl get apiservices/s);
});

test('diff keeps a Namespace that is still in use, and says when it could not read the source', async ({
  cluster,
  git,
  folder,
}) => {
  const namespace = cluster.name('made');
  const cart = configMap('cart', {}, { namespace });
  const app = kustomization('shop', { path: './app' });
  await git.push({ 'app/all.yaml': [manifest('v1', 'Namespace', namespace), cart] });
  await cluster.apply(gitRepository('shop', git.url), app);
  await cluster.untilReady(app);
  await writeFiles(folder, { 'app/all.yaml': cart });
  const { admin } = await users(cluster);
  const { stdout } = await admin(`diff ks shop --checkout ${folder}`);
  expect(stdout).toContain('1 left alone');
  expect(stdout).not.toContain('to prune');

  const rules = [{ apiGroups: ['kustomize.toolkit.fluxcd.io'], resources: ['*'], verbs: ['get'] }];
  const role = manifest('rbac.authorization.k8s.io/v1', 'ClusterRole', cluster.name('narrow'), { rules });
  await cluster.apply(
    role,
    roleBinding({ name: 'narrow', namespace: cluster.namespace }, role.metadata.name),
  );
  const narrow = userWith(await cluster.kubeconfigFor('narrow'), cluster);
  const built = await narrow(`build ks shop --checkout ${folder}`);
  expect(built.stderr).toContain('you may not read GitRepository/NS/shop, so any spec.ignore');
});

test('diff accepts objects whose namespace or kind is as new as they are', async ({ cluster, folder }) => {
  const { admin } = await users(cluster);
  const [namespace, group] = [cluster.name('new'), `${cluster.namespace}.test`];
  const versions = [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } },
  ];
  const spec = { group, scope: 'Namespaced', names: { kind: 'Thing', plural: 'things' }, versions };
  await writeFiles(folder, {
    'ks.yaml': kustomization('shop', { path: './app' }),
    'app/all.yaml': [
      manifest('v1', 'Namespace', namespace),
      manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `things.${group}`, { spec }),
      manifest(`${group}/v1`, 'Thing', 'thing', {}, { namespace }),
      configMap('cart', {}, { namespace }),
      configMap('lost', {}, { namespace: cluster.name('undeclared') }),
    ],
  });
  const { stdout } = await admin(`diff ks shop --kustomization-file ${folder}/ks.yaml --path ${folder}/app`);
  expect(stdout).toMatch(/✗ ConfigMap\/NS-undeclared\/lost refused.*4 to create, 1 refused\n$/s);
});

test('diff --recursive goes on past a child for another cluster, and names one that is invalid', async ({
  cluster,
  folder,
}) => {
  const { admin } = await users(cluster);
  const { namespace } = cluster;
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const child = (name: string, spec = {}) =>
    kustomization(name, { sourceRef, path: './app', targetNamespace: namespace, ...spec }, { namespace });
  await writeFiles(folder, {
    'ks.yaml': [
      child('root', { path: './root' }),
      gitRepository('fleet', 'https://git.test/fleet', { ignore: '*.md' }),
    ],
    'root/all.yaml': [child('far', { kubeConfig: { secretRef: { name: 'far' } } }), child('near')],
    // An artifact leaves pictures out unless its source has rules of its own.
    'app/kustomization.yaml': 'configMapGenerator: [{name: logo, files: [logo.png]}]',
    'app/logo.png': 'picture',
  });
  const diff = () => admin(`diff ks root -r --file ${folder}/ks.yaml --checkout ${folder}`);
  expect((await diff()).stdout).toMatch(
    /· Kustomization\/NS\/far left alone: it applies to another cluster.*\+ ConfigMap\/NS\/logo-\w+ to create/s,
  );

  await writeFiles(folder, { 'root/bad.yaml': child('bad', { interval: 'hourly' }) });
  expect((await diff()).stderr).toContain('Kustomization/NS/bad: spec.interval');
});

test('build needs no cluster: it finds the object in the checkout, and its chart there or in a registry', async ({
  folder,
  registry,
}) => {
  const inShop = (...objects: KubeObject[]) => objects.map((object) => inNamespace(object, 'shop'));
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'vars' }] };
  const digest = await pushChart(
    registry,
    web('1.0.0', settings().replace('\ndata:', '\n  labels: {v: "{{ .Chart.Version }}"}\ndata:')),
  );
  await writeFiles(folder, {
    'clusters/one/all.yaml': inShop(
      gitRepository('fleet', 'https://git.test/fleet'),
      kustomization('apps', { sourceRef, path: './apps', postBuild }),
    ),
    'apps/all.yaml': inShop(
      configMap('url', { url: PASSWORD }),
      secret('login', { token: 'plain-token' }),
      helmRelease('local', {
        chart: { spec: { chart: './charts/web', sourceRef } },
        values: { data: { from: 'git' } },
      }),
      ociRepository('web', registry.image('web'), { ref: { tag: '1.0.0' } }),
      helmRelease('pulled', { chartRef: { kind: 'OCIRepository', name: 'web' } }),
    ),
    ...chartFiles(web('1.0.0', settings()), 'charts/web'),
  });
  const [all, one, none] = await Promise.all([
    fairlead(['build', 'ks', 'apps', '--recursive', '--show-secrets'], { cwd: folder }),
    fairlead(['build', 'hr', 'local', '--dry-run', '--json'], { cwd: folder }),
    fairlead(['build', 'ks', 'nope', '--dry-run'], { cwd: folder }),
  ]);
  expect(all).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('only the cluster has Secret/shop/vars'),
  });
  expect(parseManifests(all.stdout)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ data: { url: PASSWORD } }),
      expect.objectContaining({ data: { token: btoa('plain-token') } }),
      expect.objectContaining({ data: { from: 'git' } }),
    ]),
  );
  expect(all.stdout).toContain(`v: 1.0.0+${digest.slice('sha256:'.length).slice(0, 12)}`);
  expect(JSON.parse(one.stdout)).toMatchObject({
    kind: 'List',
    items: [{ metadata: { name: 'local' }, data: { from: 'git' } }],
  });
  expect(none).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('there is no Kustomization/nope in'),
  });
});

test('diff fails a claim that force may not recreate, as the controller would', async ({
  cluster,
  git,
  folder,
}) => {
  const { admin } = await users(cluster);
  const app = kustomization('shop', { targetNamespace: cluster.namespace, force: true });
  await git.push({ 'claim.yaml': claim('data', { storageClassName: 'slow' }) });
  await cluster.apply(gitRepository('shop', git.url), app);
  await cluster.untilReady(app);
  await writeFiles(folder, { 'claim.yaml': claim('data', { storageClassName: 'fast' }) });
  await mkdir(join(folder, '.git'));
  const { stdout, stderr } = await admin('diff ks shop', { cwd: folder });
  expect(stdout + stderr).toMatch('that would destroy the data that it holds');
});
