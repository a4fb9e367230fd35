import { CHART, can, IMAGE, podOf, runIn } from '../cli/install/support.ts';
import { playMainJob } from '../main-job.ts';
import { configMap, expect, helmRelease, labTest, namespace, readFolder, ref } from '../support/index.ts';

const test = labTest({ controller: false, privateCluster: {} });

test("a HelmRelease in an admin namespace installs a team's instance, which does the main job with only Roles", async ({
  cluster,
  git,
  registry,
  folder,
  startController,
}) => {
  // The main job spans these two namespaces.
  const [team, monitoring] = [cluster.namespace, cluster.name('monitoring')];
  const teamGit = await git.another();
  const teamRevision = await teamGit.push({ 'cart.yaml': configMap('cart', {}, { namespace: team }) });
  const values = {
    image: 'registry.test/fairlead:1.0.0',
    watchNamespaces: [team, monitoring],
    multiTenant: true,
    adminNamespaces: [team],
    // Only the first namespace has an account with this name: the instance's own.
    defaultServiceAccount: 'fairlead',
    url: teamGit.url,
    args: ['--tenant-addresses=127.0.0.1/32', '--leader-election-retry-period=1s'],
  };
  const release = helmRelease(
    'team',
    {
      chart: {
        spec: { chart: 'charts/fairlead', sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
      },
      targetNamespace: team,
      serviceAccountName: 'fairlead-root',
      driftDetection: { mode: 'enabled' },
      values,
    },
    { namespace: 'flux-system' },
  );
  const chart = Object.entries(await readFolder(CHART)).map(([path, bytes]) => [
    `charts/fairlead/${path}`,
    bytes,
  ]);
  await git.push({
    ...Object.fromEntries(chart),
    'prod/namespace.yaml': namespace(monitoring),
    'prod/team.yaml': release,
  });

  const flags = [
    '--multi-tenant',
    '--admin-namespaces=flux-system',
    `--watch-namespaces=*,!${team},!${monitoring}`,
  ];
  const installed = await runIn(
    cluster,
    'install',
    IMAGE,
    ...flags,
    `--url=${git.url}`,
    '--path=prod',
    '--',
    '--leader-election-retry-period=1s',
  );
  expect(installed).toMatchObject({ code: 0 });
  const central = await startController(
    await podOf(cluster, ref('Deployment', 'fairlead', 'fairlead-system'), folder),
  );

  const [deployment, teamRoot] = [ref('Deployment', 'fairlead'), ref('Kustomization', 'flux-system')];
  await cluster.until(deployment, ({ status }) => status?.readyReplicas === 1);
  const own = await startController(await podOf(cluster, deployment, folder));
  await cluster.untilReady(teamRoot, { revision: teamRevision });
  await cluster.untilReady(release);
  const mayNot = [
    ['-n', 'flux-system', 'list', 'secrets'],
    ['--all-namespaces', 'list', 'kustomizations'],
    ['create', 'namespaces'],
  ];
  for (const request of mayNot) expect(await can(cluster, `${team}:fairlead`, ...request)).toBe(false);

  await playMainJob({ cluster, git, registry });

  // Each instance has reconciled only its own objects, and the release has had nothing to redo.
  const namespacesOf = async ({ urls }: typeof own) =>
    new Set(
      (await (await fetch(`${urls.metrics}/metrics`)).text()).match(
        /(?<=^gotk_reconcile_.*namespace=")[^"]+/gm,
      ),
    );
  expect(await namespacesOf(central)).toEqual(new Set(['flux-system']));
  expect(await namespacesOf(own)).toEqual(new Set([team, monitoring]));
  expect((await cluster.reconcile(release)).status?.history).toHaveLength(1);
  expect(central.daemon.log() + own.daemon.log()).not.toMatch(/InstancesOverlap|also handles|DriftDetected/);

  await git.push({ 'prod/team.yaml': null });
  await cluster.untilGone(release);
  await cluster.untilGone(deployment);
  expect([await cluster.names('RoleBinding'), await cluster.names('RoleBinding', monitoring)]).toEqual([
    [],
    [],
  ]);
  expect((await cluster.get(teamRoot)).metadata.deletionTimestamp).toBeUndefined();
  expect(await cluster.names('ConfigMap')).toContain('cart');
});
