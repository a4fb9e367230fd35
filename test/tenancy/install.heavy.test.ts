import { readFile } from 'node:fs/promises';
import { crdOf } from '../../src/api/crd.ts';
import { TenantReport } from '../../src/api/tenant-report.ts';
import { listAt } from '../../src/base/json.ts';
import { can, IMAGE, podOf, runIn } from '../cli/install/support.ts';
import {
  type Cluster,
  deployment,
  expect,
  fairlead,
  gitRepository,
  helmRelease,
  labTest,
  manifest,
  ociRepository,
  parseManifests,
  ref,
  roleBinding,
} from '../support/index.ts';

const test = labTest({ controller: false, privateCluster: {} });

const SYSTEM = 'fairlead-system';
const said = (text: string) => expect.stringContaining(text);
const chosenArgs = async (cluster: Cluster, namespace: string) => {
  const { spec } = await cluster.get(ref('Deployment', 'fairlead', namespace));
  return listAt(listAt(spec, 'template', 'spec', 'containers')[0], 'args').slice(5);
};

async function install(cluster: Cluster, ...flags: string[]): Promise<string> {
  const { code, stdout, stderr } = await runIn(cluster, 'install', ...flags);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** Asks what someone with `edit` may do in the test's namespace. */
async function editorIn(cluster: Cluster) {
  await cluster.apply(roleBinding({ name: 'dev', namespace: cluster.namespace }, 'edit'));
  return (...request: string[]) =>
    can(cluster, `${cluster.namespace}:dev`, '-n', cluster.namespace, ...request);
}

test("an upgrade of the last release's instance keeps its flags, and takes back what editors could misuse", async ({
  cluster,
}) => {
  const recorded = await readFile(
    new URL('../upgrade/recordings/beb34fb/installation.yaml', import.meta.url),
    'utf8',
  );
  await cluster.applyAs('kubectl', ...parseManifests(recorded));
  const may = await editorIn(cluster);
  await expect.poll(() => may('create', 'kustomizations')).toBe(true);

  const lines = (await install(cluster, IMAGE)).split('\n');
  expect(lines.slice(0, 5)).toEqual([
    'Deployment/fairlead-system/fairlead is installed.',
    'Kept: --replicas=2 --no-cross-namespace-refs --admin-namespaces=flux-system --concurrent=4',
    `Changed: ${IMAGE} (was --image=registry.test/fairlead:0.1.0)`,
    expect.stringMatching(
      /^EditRightsRemoved: .*kustomizations, helmreleases.*Bind the ClusterRole fairlead:fairlead-system:write/,
    ),
    said('MetricsClosed: the metrics port was open to all, and now admits flux-system'),
  ]);
  expect(await chosenArgs(cluster, SYSTEM)).toEqual([
    '--no-cross-namespace-refs',
    '--admin-namespaces=flux-system',
    '--concurrent=4',
  ]);
  await expect.poll(() => may('create', 'kustomizations')).toBe(false);
  expect([await may('list', 'kustomizations'), await may('create', 'imagepolicies')]).toEqual([true, true]);
  expect(
    listAt(await cluster.get(ref('NetworkPolicy', 'fairlead', SYSTEM)), 'spec', 'ingress'),
  ).toMatchObject([
    { ports: [{ port: 9440 }, { port: 9292 }] },
    { ports: [{ port: 9090 }] },
    {
      ports: [{ port: 8080 }],
      from: [{ namespaceSelector: { matchExpressions: [{ values: ['flux-system'] }] } }],
    },
  ]);

  // The remedy that the warning names.
  await cluster.apply(
    roleBinding({ name: 'dev', namespace: cluster.namespace }, 'fairlead:fairlead-system:write'),
  );
  await expect.poll(() => may('create', 'kustomizations')).toBe(true);
});

test('editors write under --multi-tenant, which an upgrade keeps, and only read without it', async ({
  cluster,
}) => {
  const may = await editorIn(cluster);
  await install(cluster, IMAGE, '--reset', '--multi-tenant', '--metrics-namespaces=monitoring');
  await expect.poll(() => may('create', 'kustomizations')).toBe(true);
  expect(await may('patch', 'kustomizations', '--subresource=status')).toBe(false);
  expect(await may('create', 'namespacegrants')).toBe(false);

  expect(JSON.parse(await install(cluster, '--image=registry.test/fairlead:2.0.0', '--json'))).toMatchObject({
    installed: {
      kept: ['--metrics-namespaces=monitoring', '--multi-tenant'],
      changed: [{ flag: '--image' }],
    },
    warnings: [],
  });
  expect(await chosenArgs(cluster, SYSTEM)).toEqual(['--multi-tenant']);
  expect(await runIn(cluster, 'install', IMAGE, '--name=shard')).toMatchObject({
    code: 1,
    stdout: said('EditRightsUnsafe'),
  });

  const dryRun = await install(cluster, '--multi-tenant=false', '--dry-run');
  expect(dryRun).toMatch(/Dropped: --multi-tenant\n.*apply as Fairlead itself.*would widen rights/s);
  await install(cluster, '--unset=multi-tenant');
  await expect.poll(() => may('create', 'kustomizations')).toBe(false);
  expect([await may('create', 'grants'), await may('list', 'kustomizations')]).toEqual([false, true]);
});

test("a tenant's objects neither stop an upgrade nor choose the flags that it advises", async ({
  cluster,
}) => {
  await install(cluster, IMAGE, '--reset', '--no-cross-namespace-refs', '--admin-namespaces=flux-system');
  const imitating = (name: string, image: string, args: string[] = [], namespace = cluster.namespace) => {
    const spec = { containers: [{ name, image: `registry.test/${image}:1`, args }] };
    return deployment(name, '', { template: { metadata: { labels: { app: name } }, spec } }, { namespace });
  };
  const strict = ['--no-remote-bases', '--override-manager=chosen-by-tenant'];
  const written = [
    imitating('strict', 'fluxcd/kustomize-controller', strict),
    imitating('garbled', 'fluxcd/helm-controller', ['--watch-label-selector=(']),
    imitating('operator', 'flux-operator'),
    imitating('updater', 'argocd-image-updater'),
    helmRelease('operator', { chartRef: { kind: 'OCIRepository', name: 'flux2' } }),
    ociRepository('signed', '127.0.0.1:1/app', { verify: { provider: 'notation' } }),
  ];
  await cluster.apply(...written);
  const printed = await install(cluster, '--image=registry.test/fairlead:2.0.0');
  expect(printed).toMatch(/^Unsupported: .*signed.*\nDeploymentIgnored: .*garbled.*\nInstallsFlux: /m);
  expect(printed).not.toContain('chosen-by-tenant');

  const real = imitating('strict', 'fluxcd/kustomize-controller', strict, SYSTEM);
  await cluster.apply(real);
  expect(await runIn(cluster, 'install', '--force')).toMatchObject({ code: 1, stdout: said('FluxLockdown') });
  await cluster.delete(real, ...written);
});

test('a controller works without the CRD for reports, and no report outlives its instance', async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  await install(cluster, IMAGE, '--reset', '--no-cross-namespace-refs');
  const crd = crdOf(TenantReport);
  await cluster.delete(crd);
  await cluster.untilGone(crd);
  const start = async () =>
    startController(await podOf(cluster, ref('Deployment', 'fairlead', SYSTEM), folder));
  const old = await start();
  const source = gitRepository('fleet', git.url);
  await git.push({ 'README.md': 'Fleet' });
  await cluster.apply(source);
  await cluster.untilReady(source);
  await cluster.delete(source);
  await cluster.untilGone(source);
  await old.daemon.stop('SIGTERM');

  await install(cluster);
  const controller = await start();
  const reportIn = (namespace: string) => ref('TenantReport', 'fairlead', namespace);
  const [leaving, staying] = [reportIn(cluster.namespace), reportIn('default')];
  for (const report of [leaving, staying]) await cluster.until(report, Boolean);
  await controller.daemon.stop('SIGTERM');

  await install(cluster, `--watch-namespaces=*,!${cluster.namespace}`);
  expect([await cluster.find(leaving), await cluster.find(staying)]).toEqual([undefined, expect.anything()]);
  await runIn(cluster, 'uninstall');
  expect(await cluster.find(staying)).toBeUndefined();
});

test('editors gain nothing while a Pod without the tenancy flags still runs', async ({ cluster }) => {
  const central = ref('Deployment', 'fairlead', SYSTEM);
  await install(cluster, IMAGE, '--reset');
  await cluster.until(
    central,
    ({ metadata, status }) =>
      status?.observedGeneration === metadata.generation && status?.readyReplicas === 1,
  );
  const stuck = install(cluster, '--image=registry.test/pending:1', '--multi-tenant');
  await cluster.until(
    central,
    ({ status }) => status?.replicas === 2 && status.updatedReplicas === 1 && status.readyReplicas === 1,
  );
  const editRules = async () =>
    listAt(await cluster.get(ref('ClusterRole', 'fairlead:fairlead-system:edit')), 'rules');
  await expect.poll(() => chosenArgs(cluster, SYSTEM)).toEqual(['--multi-tenant']);
  expect(await editRules()).toEqual([]);

  const containers = [{ name: 'fairlead', image: 'registry.test/fairlead:3.0.0' }];
  const mended = manifest(
    'apps/v1',
    'Deployment',
    'fairlead',
    { spec: { template: { spec: { containers } } } },
    { namespace: SYSTEM },
  );
  await cluster.applyAs('mender', mended);
  await stuck;
  expect(await editRules()).not.toEqual([]);
});

test("an upgrade finds a team's instance, which keeps its Roles and its root, and narrows both", async ({
  cluster,
}) => {
  await runIn(cluster, 'uninstall');
  const team = cluster.namespace;
  const url = '--url=https://git.test/team';
  await install(
    cluster,
    IMAGE,
    `--watch-namespaces=${team}`,
    url,
    '--branch=prod',
    '--path=apps',
    '--secret-ref=git',
  );
  expect(await install(cluster, '--image=registry.test/fairlead:2.0.0', url)).toContain(
    `Deployment/${team}/fairlead is installed`,
  );
  expect(await cluster.find(ref('Deployment', 'fairlead', SYSTEM))).toBeUndefined();
  expect(await can(cluster, `${team}:fairlead`, '-n', 'default', 'list', 'secrets')).toBe(false);
  expect([
    (await cluster.get(ref('GitRepository', 'flux-system'))).spec,
    (await cluster.get(ref('Kustomization', 'flux-system'))).spec,
  ]).toMatchObject([{ ref: { branch: 'prod' }, secretRef: { name: 'git' } }, { path: 'apps' }]);

  const second = await cluster.addNamespace('b');
  const rootMayUseSecond = () => can(cluster, `${team}:fairlead-root`, '-n', second, 'list', 'secrets');
  await install(cluster, `--watch-namespaces=${team},${second}`, url);
  await expect.poll(rootMayUseSecond).toBe(true);
  expect(await install(cluster, '--dry-run')).toContain('NotPreviewed');
  expect(await install(cluster, `--watch-namespaces=${team}`)).not.toContain('RootRightsKept');
  await expect.poll(rootMayUseSecond).toBe(false);

  // The root's namespace leaves the instance, and the root stays an admin of the one that remains.
  await install(cluster, `--watch-namespaces=${team},${second}`, url);
  expect(await install(cluster, `--watch-namespaces=${second}`)).toContain(
    `RootRightsKept: the service account ${team}/fairlead-root stays an admin of ${second}`,
  );

  const blind = await fairlead([
    'install',
    IMAGE,
    '-n',
    team,
    '--kubeconfig',
    await cluster.kubeconfigFor('stranger'),
  ]);
  expect(blind).toMatchObject({ code: 1, stdout: '', stderr: said('deployments') });
});
