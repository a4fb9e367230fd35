import { readFile } from 'node:fs/promises';
import { chartFiles } from '../../../lab/charts.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import {
  type Cluster,
  configMap,
  deployment,
  expect,
  gitRepository,
  manifest,
  ref,
  roleBinding,
  secret,
  serviceAccount,
} from '../../support/index.ts';
import { isNamespaceActive } from '../kustomize/support.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest({ args: ['--multi-tenant'] });

/** A namespace whose service account `deployer` is its admin. */
async function team(cluster: Cluster, suffix: string): Promise<string> {
  const namespace = await cluster.addNamespace(suffix);
  await cluster.apply(
    serviceAccount('deployer', { namespace }),
    roleBinding({ name: 'deployer', namespace }, 'admin', { namespace }),
  );
  return namespace;
}

function grant(cluster: Cluster, ...resources: object[]): KubeObject {
  return manifest('fairlead.dev/v1', 'Grant', 'teams', {
    spec: { to: { namespaces: [cluster.name('*')] }, resources },
  });
}

const chartsGranted = { kind: 'HelmRepository', name: 'charts' };

/** A team's HelmRelease of a chart from the test's own namespace. */
function teamRelease(
  cluster: Cluster,
  namespace: string,
  name: string,
  spec: Record<string, unknown> = {},
  annotations = {},
) {
  const of = { sourceRef: { ...chartsGranted, namespace: cluster.namespace }, ...(spec.of as object) };
  return releaseOf(name, { serviceAccountName: 'deployer', ...spec, of }, { namespace, annotations });
}

test("a chart in a shared repository reads only the team's granted files, by any path", async ({
  cluster,
  git,
}) => {
  const a = await team(cluster, 'a');
  const chart = (folder: string, metadata = {}) =>
    chartFiles({ ...web('1.0.0', settings()), metadata }, folder);
  const needs = (path: string) => ({
    dependencies: [{ name: 'web', version: '*', repository: `file://${path}` }],
  });
  await git.push({
    ...chart('base/web'),
    ...chart('b/web'),
    ...chart(`${a}/own`),
    ...chart(`${a}/greedy`, needs('../../b/web')),
    [`${a}/values.yaml`]: { data: { of: 'a' } },
    [`${a}/link.yaml`]: { symlink: '../b/values.yaml' },
    'b/values.yaml': { data: { of: 'private-to-b' } },
  });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const from = (name: string, of: object) =>
    teamRelease(cluster, a, name, { of: { sourceRef, chart: 'base/web', ...of } });
  const app = from('web', { valuesFiles: [`${a}/values.yaml`] });
  await cluster.apply(gitRepository('fleet', git.url), app);
  expect(await cluster.untilGrantSuggested(app)).toMatchObject({ kind: 'Grant' });
  expect(await cluster.names('HelmChart')).toEqual([]);

  const granting = (...paths: string[]) => grant(cluster, { kind: 'GitRepository', name: 'fleet', paths });
  const refused = [
    from('chart', { chart: `${a}/../b/web` }),
    from('values', { valuesFiles: ['b/values.yaml'] }),
    from('absent', { valuesFiles: ['b/absent.yaml'], ignoreMissingValuesFiles: true }),
    from('dependency', { chart: `${a}/greedy` }),
  ];
  const linked = from('linked', { valuesFiles: [`${a}/link.yaml`] });
  await cluster.apply(granting('base', '{namespace}'), ...refused, linked);
  await cluster.untilReady(app);
  for (const release of refused) await cluster.untilFailed(release, 'AccessDenied', /may not use "b\//);
  await cluster.untilFailed(linked, 'SourceNotReady', /no values file/);

  await cluster.apply(granting('base'));
  await cluster.untilFailed(app, 'AccessDenied', /values.yaml/);
  expect(
    (await cluster.list('ConfigMap', a)).flatMap(({ data, metadata }) =>
      metadata.name === 'web' ? [data] : [],
    ),
  ).toEqual([{ of: 'a' }]);
  expect(await cluster.names('ConfigMap', a)).toEqual(['web']);
});

test("a Grant's paths on a HelmRepository share only the charts that they name", async ({
  cluster,
  charts,
}) => {
  const a = await team(cluster, 'a');
  await publish(cluster, charts, web('1.0.0', settings()), {
    ...web('1.0.0', settings()),
    name: 'web-admin',
  });
  const granted = teamRelease(cluster, a, 'granted');
  const refused = teamRelease(cluster, a, 'refused', { of: { chart: 'web-admin' } });
  await cluster.apply(grant(cluster, { ...chartsGranted, paths: ['web'] }), granted, refused);
  await cluster.untilReady(granted);
  await cluster.untilFailed(refused, 'AccessDenied', /may not use "web-admin"/);
  expect(await cluster.names('HelmChart')).toEqual([`${a}-granted`]);
});

test("values from another namespace's Secret need a Grant", async ({ cluster, charts }) => {
  const short = await team(cluster, 'a');
  await publish(cluster, charts, web('1.0.0', settings()));
  const valuesFrom = [
    {
      kind: 'Secret',
      name: `${cluster.namespace}/shared`,
      valuesKey: 'token',
      targetPath: 'data.token',
      optional: true,
    },
  ];
  const first = teamRelease(cluster, short, 'b-web', { valuesFrom });
  await cluster.apply(grant(cluster, chartsGranted), secret('shared', { token: 'from-the-platform' }), first);
  await cluster.untilFailed(first, 'AccessDenied', /Secret/);
  await cluster.apply(grant(cluster, chartsGranted, { kind: 'Secret', name: 'shared' }));
  await cluster.untilReady(first);
  expect((await cluster.get(ref('ConfigMap', 'b-web', short))).data).toEqual({ token: 'from-the-platform' });
});

test('of two HelmReleases whose HelmCharts would share a name, the second neither uses nor deletes it', async ({
  cluster,
  charts,
}) => {
  const [short, long] = [await team(cluster, 'a'), await team(cluster, 'a-b')];
  await publish(cluster, charts, web('1.0.0', settings()));
  const [first, second] = [teamRelease(cluster, short, 'b-web'), teamRelease(cluster, long, 'web')];
  await cluster.apply(grant(cluster, chartsGranted), first);
  await cluster.untilReady(first);
  await cluster.apply(second);
  expect(await cluster.untilFailed(second, 'HelmChartConflict')).toMatch(`${short}/b-web`);

  await cluster.patch(
    second,
    { status: { helmChart: `${cluster.namespace}/${short}-b-web` } },
    { subresource: 'status' },
  );
  await cluster.delete(second);
  await cluster.untilGone(second);
  expect((await cluster.list('HelmChart')).map(({ metadata }) => metadata.deletionTimestamp)).toEqual([
    undefined,
  ]);
});

test("a team can neither block nor take another team's release", async ({ cluster, charts }) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const slow = deployment('slow', 'app:pending', {}, { namespace: b });
  await publish(cluster, charts, web('1.0.0', settings('site')), { ...web('1.0.0', slow), name: 'slow' });
  const squatter = teamRelease(cluster, b, 'squatter', {
    of: { chart: 'slow' },
    timeout: '1h',
    releaseName: 'web',
    targetNamespace: a,
  });
  const intruder = teamRelease(cluster, b, 'intruder', { targetNamespace: a });
  await cluster.apply(grant(cluster, chartsGranted), squatter, intruder);
  await cluster.until(slow);
  expect(await cluster.untilFailed(intruder, 'InstallFailed')).toMatch(
    `system:serviceaccount:${b}:deployer" cannot get`,
  );
  const app = teamRelease(cluster, a, 'web', { values: { data: { of: 'a' } } });
  await cluster.apply(app);
  await cluster.untilReady(app);

  await cluster.patch(slow, { spec: { replicas: 0 } });
  await cluster.untilReady(squatter);
  await cluster.delete(squatter);
  await cluster.untilGone(squatter);
  await cluster.apply(roleBinding({ name: 'deployer', namespace: b }, 'edit', { namespace: a }));
  await cluster.reconcile(intruder);
  await cluster.untilFailed(intruder, 'OwnershipConflict', new RegExp(`belongs to HelmRelease/${a}/web`));
  await cluster.patch(intruder, {
    metadata: { annotations: { 'fairlead.dev/adopt': 'true' } },
    spec: { releaseName: 'web' },
  });
  await cluster.untilFailed(intruder, 'AccessDenied', /may not adopt from/);
  await cluster.delete(intruder);
  await cluster.untilGone(intruder);
  expect((await cluster.get(ref('ConfigMap', 'site', a))).data).toEqual({ of: 'a' });
});

test.for(['rollback', 'uninstall'] as const)(
  "a stored %s hook does not replace what has since become another team's",
  async (verb, { cluster, charts }) => {
    const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
    const site = ref('ConfigMap', 'site', a);
    const asHook = manifest('v1', 'ConfigMap', 'site', {}, hook('pre-rollback,post-delete'));
    await publish(
      cluster,
      charts,
      web('1.0.0', settings('site')),
      { ...web('1.0.0', configMap('own'), asHook), name: 'hooked' },
      { ...web('2.0.0', configMap('own', { 'not a key': '' })), name: 'hooked' },
    );
    const guest = teamRelease(cluster, b, 'guest', {
      of: { chart: 'hooked', version: '1.0.0' },
      targetNamespace: a,
      upgrade: { remediation: { remediateLastFailure: true } },
    });
    await cluster.apply(
      grant(cluster, chartsGranted),
      roleBinding({ name: 'deployer', namespace: b }, 'edit', { namespace: a }),
      guest,
    );
    await cluster.untilReady(guest);
    const app = teamRelease(cluster, a, 'web', { values: { data: { of: 'a' } } });
    await cluster.apply(app);
    await cluster.untilReady(app);
    const { uid } = (await cluster.get(site)).metadata;

    if (verb === 'uninstall') await cluster.delete(guest);
    else await cluster.patch(guest, { spec: { chart: { spec: { version: '2.0.0' } } } });
    await cluster.untilEvent(
      guest,
      new RegExp(`belongs to HelmRelease/${a}/web.*spec.${verb}.disableHooks`, 's'),
    );

    await cluster.patch(guest, { spec: { [verb]: { disableHooks: true } } });
    if (verb === 'uninstall') await cluster.untilGone(guest);
    else await cluster.untilEvent(guest, /RollbackSucceeded/);
    expect(await cluster.get(site)).toMatchObject({ metadata: { uid }, data: { of: 'a' } });
  },
);

test('a NamespaceGrant gives a team its namespace, which goes with the release unless Helm was to create it', async ({
  cluster,
  charts,
}) => {
  const a = await team(cluster, 'a');
  await publish(cluster, charts, web('1.0.0', settings('site')));
  const [preview, lasting] = [`${a}--preview`, `${a}--lasting`];
  const creating = { 'fairlead.dev/create-namespace': 'true' };
  const apps = [
    teamRelease(cluster, a, 'preview', { targetNamespace: preview, storageNamespace: preview }, creating),
    teamRelease(cluster, a, 'lasting', { targetNamespace: lasting, install: { createNamespace: true } }),
  ];
  const greedy = teamRelease(cluster, a, 'greedy', { targetNamespace: cluster.name('other') }, creating);
  const spec = { to: { namespaces: [a] }, names: ['{namespace}--*'], limit: 2, clusterRole: 'admin' };
  await cluster.apply(
    grant(cluster, chartsGranted),
    manifest('fairlead.dev/v1', 'NamespaceGrant', cluster.name('teams'), { spec }),
    ...apps,
    greedy,
  );
  for (const app of apps) await cluster.untilReady(app);
  await cluster.untilFailed(greedy, 'AccessDenied', /may not create the namespace/);
  expect(await cluster.names('ConfigMap', preview)).toEqual(['site']);

  const b = await team(cluster, 'b');
  const mover = teamRelease(cluster, b, 'mover');
  await cluster.apply(mover);
  await cluster.untilReady(mover);
  await cluster.patch(mover, { spec: { targetNamespace: preview } });
  await cluster.untilFailed(mover, 'AccessDenied', /created for another tenant/);
  expect(await cluster.names('ConfigMap', b)).toEqual(['site']);

  await cluster.delete(...apps);
  for (const app of apps) await cluster.untilGone(app);
  expect([await isNamespaceActive(cluster, preview), await isNamespaceActive(cluster, lasting)]).toEqual([
    false,
    true,
  ]);
});

test('a HelmRelease whose service account is deleted with its namespace finalizes, and reports what is left', async ({
  cluster,
  charts,
}) => {
  const [a, elsewhere] = [await team(cluster, 'a'), await cluster.addNamespace('elsewhere')];
  await publish(cluster, charts, web('1.0.0', configMap('site')));
  const app = teamRelease(cluster, a, 'web', { targetNamespace: elsewhere });
  await cluster.apply(
    grant(cluster, chartsGranted),
    roleBinding({ name: 'deployer', namespace: a }, 'admin', { namespace: elsewhere }),
    app,
  );
  await cluster.untilReady(app);

  await cluster.delete(ref('ServiceAccount', 'deployer', a), ref('Namespace', a));
  await cluster.untilGone(app);
  await cluster.untilEvent(ref('Namespace', a, 'default'), `could not delete ConfigMap/${elsewhere}/site`);
  await expect.poll(() => cluster.names('HelmChart')).toEqual([]);
});

test('a kubeconfig Secret sends the release, its records and its drift corrections to the cluster that it names, as the tenant', async ({
  cluster,
  charts,
  proxy,
}) => {
  const remote = await team(cluster, 'remote');
  await publish(cluster, charts, web('1.0.0', configMap('site')));
  const gateway = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const kubeconfig = await readFile(cluster.kubeconfig, 'utf8');
  const app = releaseOf('web', {
    kubeConfig: { secretRef: { name: 'remote' } },
    targetNamespace: remote,
    storageNamespace: remote,
    driftDetection: { mode: 'enabled' },
  });
  const account = { name: 'default', namespace: cluster.namespace };
  await cluster.apply(
    secret('remote', { value: kubeconfig.replace(cluster.address.server, gateway.url) }),
    roleBinding(account, 'admin', { namespace: remote }),
    app,
  );
  await cluster.untilReady(app);
  // Helm falls back to this if the trimmed documents don't tell it that the server validates.
  expect(gateway.requests.filter(({ path }) => path.startsWith('/openapi/v2'))).toEqual([]);
  const site = ref('ConfigMap', 'site', remote);
  await cluster.delete(site);
  await cluster.until(site);
  const writes = gateway.requests.filter(
    ({ method, path }) => method !== 'GET' && path.includes(remote) && !path.includes('dryRun'),
  );
  expect(
    writes.map(({ method, path }) => `${method} ${path.replace(/.*namespaces\/[^/]+|\?.*/g, '')}`),
  ).toEqual([
    'POST /secrets',
    'PATCH /configmaps/site',
    `PUT /secrets/sh.helm.release.v1.${remote}-web.v1`,
    'PATCH /configmaps/site',
  ]);
  expect(new Set(writes.map(({ headers }) => headers['impersonate-user']))).toEqual(
    new Set([`system:serviceaccount:${cluster.namespace}:default`]),
  );
});
