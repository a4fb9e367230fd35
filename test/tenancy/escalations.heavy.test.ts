import type { KubeObject } from '../../src/base/objects.ts';
import { userWith, writeFiles } from '../cli/support.ts';
import { grant, team, test } from '../runtime/access/support.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  fairlead,
  gitRepository,
  kustomization,
  type LiveObject,
  roleBinding,
  serviceAccount,
} from '../support/index.ts';

const writing = { kind: 'GitRepository', name: 'fleet', access: 'write', paths: ['teams/{namespace}'] };
const warningOf = (live: LiveObject) => conditionIn(live, 'WritesConfined')?.message;

function applying(name: string, path: string, owner: string, namespace = owner): KubeObject {
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: owner };
  return kustomization(
    name,
    { sourceRef, path, targetNamespace: namespace, serviceAccountName: 'deployer' },
    { namespace },
  );
}

async function untilWarned(cluster: Cluster, target: KubeObject): Promise<string | undefined> {
  return warningOf(await cluster.until(target, warningOf));
}

test("a Grant says when a commit makes the platform's Kustomization read a team's folder, and only then", async ({
  cluster,
  git,
  controller,
}) => {
  const [platform, a] = [cluster.namespace, await team(cluster, 'a')];
  const root = (...resources: string[]) => ({
    'kustomization.yaml': { resources: ['clusters/prod/infra.yaml', ...resources] },
  });
  await git.push({
    ...root(),
    'clusters/prod/infra.yaml': configMap('infra'),
    [`teams/${a}/app.yaml`]: configMap('app'),
  });
  const teams = grant(`${platform}-*`, [writing]);
  const owners = [applying('root', './', platform), applying('own', `teams/${a}`, platform, a)];
  await cluster.apply(
    serviceAccount('deployer'),
    roleBinding({ name: 'deployer' }, 'admin'),
    gitRepository('fleet', git.url),
    teams,
    ...owners,
  );
  for (const owner of owners) await cluster.untilReady(owner);
  expect(warningOf(await cluster.reconcile(teams))).toBeUndefined();

  await git.push(root(`teams/${a}/app.yaml`));
  const warning = await untilWarned(cluster, teams);
  expect(warning).toContain(
    `${a} can change "teams/${a}" in GitRepository/${platform}/fleet, which Kustomization/${platform}/root applies as the service account ${platform}/deployer of an admin namespace. Apply`,
  );
  expect(conditionIn(await cluster.untilReady(teams), 'Ready')?.message).toContain('WritesConfined');
  await cluster.untilEvent(teams, 'AppliedWithMoreRights');
  const { stdout } = await userWith(cluster.kubeconfig, cluster)('access -n NS-a');
  expect(stdout).toContain('! Grant/NS/teams gives more than it says: NS-a can change "teams/NS-a"');

  // What the build read is only in memory.
  await controller.daemon.stop();
  await controller.daemon.start();
  expect(warningOf(await cluster.reconcile(teams))).toBe(warning);

  await git.push(root());
  await cluster.until(teams, (live) => !warningOf(live));
  expect((await cluster.events(teams)).filter(({ type }) => type === 'Warning')).toHaveLength(1);
});

test("a team's own Grant learns that its folder is applied elsewhere, and not by what", async ({
  cluster,
  git,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const shared = grant(b, [{ ...writing, paths: ['shared'] }], a);
  await cluster.apply(gitRepository('fleet', git.url, {}, { namespace: a }), shared);
  expect(warningOf(await cluster.untilReady(shared))).toBeUndefined();

  await cluster.apply(applying('hidden-name', 'shared', a, cluster.namespace));
  const warning = await untilWarned(cluster, shared);
  expect(warning).toContain('"shared" in GitRepository');
  expect(warning).not.toContain('hidden-name');
});

test("a Kustomization whose source can't be fetched counts with everything under its path", async ({
  cluster,
}) => {
  const teams = grant(await team(cluster, 'a'), [writing]);
  const source = gitRepository('fleet', 'http://127.0.0.1:1/fleet');
  await cluster.apply(teams, source, applying('tenants', 'teams', cluster.namespace));
  expect(await untilWarned(cluster, teams)).toContain(`Kustomization/${cluster.namespace}/tenants applies`);
});

test('check warns at the line of the rule, if a build reads the folder', async ({ folder }) => {
  const meta = { namespace: 'flux-system' };
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  await writeFiles(folder, {
    'clusters/prod/flux-system/gotk-sync.yaml': [
      gitRepository('flux-system', 'https://git.test/acme/fleet', {}, meta),
      kustomization('flux-system', { path: 'clusters/prod' }, meta),
    ],
    'clusters/prod/infra.yaml': kustomization('infra', { sourceRef, path: 'infra' }, meta),
    'clusters/prod/grant.yaml': grant('team-*', [{ ...writing, name: 'flux-system' }], meta.namespace),
    'infra/kustomization.yaml': 'resources: [infra.yaml]\n',
    'infra/infra.yaml': configMap('infra', {}, meta),
    'teams/team-a/app.yaml': configMap('app', {}, { namespace: 'team-a' }),
  });
  const findings = async () => JSON.parse((await fairlead(['check', folder, '--json'])).stdout).findings;
  expect(await findings()).toEqual([]);

  await writeFiles(folder, {
    'infra/kustomization.yaml': 'resources: [infra.yaml, ../teams/team-a/app.yaml]\n',
  });
  expect(await findings()).toMatchObject([
    {
      file: 'clusters/prod/grant.yaml',
      line: expect.any(Number),
      severity: 'warning',
      message: `team-a can change "teams/team-a" in GitRepository/flux-system/flux-system, which Kustomization/flux-system/infra applies with Fairlead's own rights`,
      fix: expect.stringContaining('narrow spec.resources[0].paths'),
    },
  ]);
});

test("a team's Grant that is too large to compare says so, and still works", async ({ cluster }) => {
  const a = await team(cluster, 'a');
  const paths = Array.from({ length: 10_000 }, (_, at) => `${at}/{namespace}`);
  const large = grant('*', [{ ...writing, paths }], a);
  await cluster.apply(large);
  expect(conditionIn(await cluster.untilReady(large), 'WritesConfined')).toMatchObject({
    status: 'Unknown',
    reason: 'LimitExceeded',
  });
  await cluster.delete(large);
});
