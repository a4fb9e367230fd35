import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crdOf } from '../../../src/api/crd.ts';
import { Receiver } from '../../../src/api/receiver.ts';
import { playMainJob } from '../../main-job.ts';
import {
  configMap,
  deployment,
  expect,
  fairlead,
  gitRepository,
  helmRelease,
  kustomization,
  labTest,
  manifest,
  namespace,
  ociRepository,
  parseManifests,
  ref,
  roleBinding,
  runCommand,
} from '../../support/index.ts';
import { can, IMAGE, podOf, runIn } from './support.ts';

// The tests follow one cluster through its life, from empty to uninstalled.
const test = labTest({ controller: false, privateCluster: { crds: async () => [] } });

const SYSTEM = 'fairlead-system';
const central = ref('Deployment', 'fairlead', SYSTEM);

test('the exported manifests apply, and their Deployment does the main job', async ({
  cluster,
  git,
  registry,
  folder,
  startController,
}) => {
  const { stdout } = await fairlead(['install', '--export', IMAGE]);
  await writeFile(join(folder, 'all.yaml'), stdout);
  await runCommand('kubectl', [
    '--kubeconfig',
    cluster.kubeconfig,
    'apply',
    '--server-side',
    '-f',
    join(folder, 'all.yaml'),
  ]);

  // The namespace enforces `restricted`, so a Pod that exists has passed it.
  expect((await cluster.get(namespace(SYSTEM))).metadata.labels).toMatchObject({
    'pod-security.kubernetes.io/enforce': 'restricted',
  });
  await cluster.until(central, ({ status }) => status?.readyReplicas === 1);
  await startController(await podOf(cluster, central, folder));
  await playMainJob({ cluster, git, registry });
});

test("a team's instance with only Roles and a central one each handle their own objects, and report an overlap", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const [team, other] = [await cluster.addNamespace('a'), cluster.namespace];
  const revision = await git.push({
    'team/cart.yaml': configMap('cart', {}, { namespace: team }),
    'other/cart.yaml': configMap('cart'),
  });
  const teamFlags = [IMAGE, `--watch-namespaces=${team}`, `--url=${git.url}`, '--path=team'];
  const exported = parseManifests((await fairlead(['install', '--export', ...teamFlags])).stdout);
  expect(new Set(exported.map(({ metadata }) => metadata.namespace))).toEqual(new Set([team]));
  expect(await runIn(cluster, 'install', '-n', team, ...teamFlags)).toMatchObject({ code: 0 });
  expect(await can(cluster, `${team}:fairlead`, '-n', other, 'list', 'secrets')).toBe(false);
  expect(await can(cluster, `${team}:fairlead`, '-n', team, 'patch', `namespace/${team}`)).toBe(false);

  const [teamRoot, others] = [
    ref('Kustomization', 'flux-system', team),
    kustomization('shop', { path: 'other' }),
  ];
  await cluster.apply(gitRepository('shop', git.url), others);
  const startCentral = async (watched: string) => {
    const flags = [`--watch-namespaces=${watched}`, '--', '--leader-election-retry-period=1s'];
    expect(await runIn(cluster, 'install', IMAGE, ...flags)).toMatchObject({ code: 0 });
    return startController(await podOf(cluster, central, folder));
  };
  const apart = await startCentral(`*,!${team}`);
  await cluster.untilReady(others, { revision });
  expect((await cluster.get(teamRoot)).status?.conditions).toBeUndefined();

  const own = await startController(await podOf(cluster, ref('Deployment', 'fairlead', team), folder));
  await cluster.untilReady(teamRoot, { revision });
  expect(await cluster.names('ConfigMap', team)).toEqual(['cart']);
  expect(own.daemon.log()).not.toContain(`/${other}/`);
  expect(apart.daemon.log()).not.toContain(`/${team}/`);

  await apart.stop();
  await startCentral(`${other}*`);
  const [lease = ''] = await cluster.names('Lease', team);
  const { type, message } = await cluster.untilEvent(ref('Lease', lease, team), 'InstancesOverlap');
  expect([type, message]).toEqual(['Warning', expect.stringContaining(`${SYSTEM}/fairlead-`)]);
  expect(await runIn(cluster, 'install', '--reset')).toMatchObject({ code: 0 });
});

test('install reports every blocker before it changes anything', async ({ cluster }) => {
  const args = [
    '--no-cross-namespace-refs=true',
    '--feature-gates=GroupChangeLog=true,MigrateAPIVersion=true',
    '--override-manager',
    'helm',
    '--sops-age-secret=keys',
    '--log-level=info',
  ];
  const containers = [{ name: 'manager', image: 'ghcr.io/fluxcd/kustomize-controller:v1.9.0', args }];
  const template = { metadata: { labels: { app: 'flux' } }, spec: { containers } };
  const flux = deployment('flux', '', { template });
  const receivers = crdOf(Receiver);
  const [current] = (receivers.spec as { versions: object[] }).versions;
  await cluster.patch(receivers, {
    spec: { versions: [current, { ...current, name: 'v1beta2', storage: false }] },
  });
  await cluster.patch(
    receivers,
    { status: { storedVersions: ['v1beta2', 'v1'] } },
    { subresource: 'status' },
  );
  const fluxRights = manifest('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'flux', {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: cluster.namespace }],
  });
  await cluster.apply(
    fluxRights,
    flux,
    ociRepository('signed', '127.0.0.1:1/app', { verify: { provider: 'notation' } }),
    ociRepository('resting', '127.0.0.1:1/app', { verify: { provider: 'notation' }, suspend: true }),
  );
  const operator = helmRelease('operator', { chartRef: { kind: 'OCIRepository', name: 'flux2' } });
  await cluster.apply(operator);
  const before = await cluster.get(central);

  const refused = await runIn(cluster, 'install', IMAGE, '--json');
  expect(refused.code).toBe(1);
  const said = (text: string) => expect.stringContaining(text);
  expect(JSON.parse(refused.stdout).findings).toEqual([
    { reason: 'InstallsFlux', message: said('/operator'), fix: said('suspend helmrelease operator') },
    {
      reason: 'StillRunning',
      message: said('/flux is running'),
      fix: said('scale deployment flux --replicas=0'),
    },
    { reason: 'FluxLockdown', message: said('--no-cross-namespace-refs'), fix: said('--multi-tenant') },
    { reason: 'Unsupported', message: said('/signed: '), fix: said('cosign') },
    { reason: 'OldStoredVersion', message: said('v1beta2'), fix: said('flux migrate') },
  ]);
  expect(await runIn(cluster, 'install', IMAGE, '--force')).toMatchObject({ code: 1 });
  const afresh = await runIn(cluster, 'install', '--reset', '--dry-run', '--no-preview');
  expect(afresh.stdout).toContain(
    `Adopted from Flux: --no-cross-namespace-refs --override-manager=Kustomization/helm --sops-age-secret=${cluster.namespace}/keys --feature-gates=MigrateAPIVersion=true\n`,
  );
  expect(afresh.stdout).not.toMatch(/FluxLockdown|Lost/);
  expect((await cluster.get(central)).metadata.generation).toBe(before.metadata.generation);

  await cluster.patch(receivers, { status: { storedVersions: ['v1'] } }, { subresource: 'status' });
  await cluster.delete(
    ociRepository('signed', '127.0.0.1:1/app', { verify: { provider: 'notation' } }),
    operator,
  );
  const beside = await runIn(
    cluster,
    'install',
    IMAGE,
    '--dry-run',
    '--multi-tenant',
    '--',
    '--controllers=image',
  );
  expect(beside).toMatchObject({ code: 0, stdout: expect.not.stringContaining('StillRunning') });

  const sharded = {
    ...template,
    spec: { containers: [{ ...containers[0], args: ['--watch-label-selector=!shard,tier!=db'] }] },
  };
  await cluster.apply(deployment('flux', '', { template: sharded }), kustomization('shop'));
  const lostWith = async (selector: string) =>
    (
      await runIn(cluster, 'install', IMAGE, '--dry-run', '--', `--watch-label-selector=${selector}`)
    ).stdout.includes('FlagLost');
  expect(await Promise.all(['!other', 'tier notin (db), !shard'].map(lostWith))).toEqual([true, false]);
  await cluster.delete(fluxRights, flux, kustomization('shop'));
});

test('with --url the root applies the repository under --multi-tenant, and uninstall leaves it all running', async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const shop = deployment('shop');
  const storageClass = manifest('storage.k8s.io/v1', 'StorageClass', cluster.name('fast'), {
    provisioner: 'lab.test/none',
  });
  const revision = await git.push({ 'prod/all.yaml': [shop, storageClass] });
  const flags = ['--multi-tenant', '--replicas=2', `--url=${git.url}`, '--path=prod'];
  expect(await runIn(cluster, 'install', IMAGE, ...flags)).toMatchObject({ code: 0 });
  // The first test's controller was killed, and its Lease would have to run out.
  await cluster.delete(ref('Lease', 'fairlead', SYSTEM));
  const controller = await startController(await podOf(cluster, central, folder));
  const root = ref('Kustomization', 'flux-system', 'flux-system');
  await cluster.untilReady(root, { revision });
  const running = await cluster.until(shop, ({ status }) => status?.readyReplicas === 1);

  await controller.daemon.stop('SIGTERM');
  const rootRights = expect.stringMatching(
    /RootRightsKept: .*cluster admin.*delete clusterrolebinding fairlead-root:flux-system:apply/,
  );
  const narrowing = ['--multi-tenant', '-n', SYSTEM, `--watch-namespaces=${cluster.namespace}`];
  expect(await runIn(cluster, 'install', IMAGE, ...narrowing)).toMatchObject({ code: 0, stdout: rootRights });
  expect(await runIn(cluster, 'install', '--reset', ...flags)).toMatchObject({ code: 0 });
  expect(await runIn(cluster, 'uninstall')).toMatchObject({ code: 0, stdout: rootRights });
  for (const kind of ['Deployment', 'Service', 'ServiceAccount', 'NetworkPolicy', 'PodDisruptionBudget'])
    expect(await cluster.names(kind, SYSTEM)).toEqual([]);
  expect(await can(cluster, `${SYSTEM}:fairlead`, 'list', 'secrets')).toBe(false);
  expect(await cluster.get(shop)).toMatchObject({
    metadata: { uid: running.metadata.uid },
    status: { readyReplicas: 1 },
  });
  expect((await cluster.get(root)).metadata.deletionTimestamp).toBeUndefined();
  expect(await runIn(cluster, 'uninstall')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no instance'),
  });
});

test("a team's admin uninstalls the Roles that it can see, with a warning about those that it can't", async ({
  cluster,
  proxy,
}) => {
  const [home, second, hidden] = [
    cluster.namespace,
    await cluster.addNamespace('b'),
    await cluster.addNamespace('c'),
  ];
  const flags = [`--watch-namespaces=${home},${second},${hidden}`, '--image-pull-secret=pull,spare'];
  expect(await runIn(cluster, 'install', IMAGE, ...flags)).toMatchObject({ code: 0 });
  expect((await cluster.get(ref('Deployment', 'fairlead'))).spec).toMatchObject({
    template: { spec: { imagePullSecrets: [{ name: 'pull' }, { name: 'spare' }] } },
  });
  const lead = { name: 'lead', namespace: home };
  await cluster.apply(roleBinding(lead, 'admin'), roleBinding(lead, 'admin', { namespace: second }));
  await expect.poll(() => can(cluster, `${home}:lead`, '-n', second, 'list', 'roles')).toBe(true);

  const { code, stdout } = await fairlead([
    'uninstall',
    '--kubeconfig',
    await cluster.kubeconfigFor('lead'),
    '-n',
    home,
    '--json',
  ]);
  expect([code, JSON.parse(stdout).warnings]).toMatchObject([
    1,
    [
      { reason: 'StatusKept', message: expect.stringContaining('gitrepositories') },
      { reason: 'NotChecked', message: expect.stringContaining(`Roles in ${hidden}`) },
    ],
  ]);
  expect(await cluster.names('Role', second)).toEqual([]);

  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  api.inject({ status: 500, body: '{"message":"the webhook is down"}' }, { when: /\/kustomizations/ });
  const asAdmin = ['uninstall', '-n', home, '--kubeconfig', await cluster.kubeconfigThrough(api)];
  expect(await fairlead(asAdmin)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/StatusKept: .*kustomizations.*the webhook is down/),
  });
  expect(await cluster.names('Role', hidden)).toEqual([]);
});
