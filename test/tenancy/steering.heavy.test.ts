import type { KubeObject } from '../../src/base/objects.ts';
import { users } from '../cli/support.ts';
import { automation, fleet, follow, marked, untilSeen } from '../controllers/image/automation/story.ts';
import { grant, test } from '../runtime/access/support.ts';
import { type Cluster, conditionIn, expect, kustomization, labTest, ref } from '../support/index.ts';

/** The Grant and the automation of docs/tenancy.md, for two teams. */
async function platform(cluster: Cluster) {
  const [a, b] = [await cluster.addNamespace('team-a'), await cluster.addNamespace('team-b')];
  const teams = cluster.name('team-*');
  const source = { kind: 'GitRepository', name: 'fleet' };
  await cluster.apply(
    grant(teams, [
      { ...source, paths: ['base'] },
      { ...source, access: 'write', paths: ['teams/{namespace}'] },
    ]),
  );
  return { a, b, bot: automation({}, { annotations: { 'fairlead.dev/policy-namespaces': teams } }) };
}

const problemsOf = (bot: KubeObject) => conditionIn(bot, 'MarkersResolved')?.message.split('\n');

test("a marker that was copied out of a team's folder sets nothing, until the suggested Grant is applied", async ({
  cluster,
  git,
  registry,
}) => {
  const { a, b, bot } = await platform(cluster);
  const web = marked('1.0.0', `${a}:web:tag`);
  const [own, theirs, platforms] = [`teams/${a}/web.yaml`, `teams/${b}/web.yaml`, 'clusters/web.yaml'];
  const start = await git.push({ [own]: web, [theirs]: web, [platforms]: web });
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: a });
  await cluster.apply(...fleet(git), bot);

  const refused = await cluster.untilReady(bot);
  expect(Object.keys(await git.diff(start))).toEqual([own]);
  expect(problemsOf(refused)).toEqual([
    expect.stringContaining(`${platforms}:1: the namespace ${a} may not write to "${platforms}"`),
    expect.stringMatching(new RegExp(`^${theirs}:1: .* Name a policy of ${b}, .* "fairlead access" prints$`)),
  ]);

  const { admin } = await users(cluster);
  const traced = await admin(`trace image policy web -n ${a}`);
  expect(traced.stdout).toMatch(
    /written in +teams\/\S+-a\/web.yaml:1 1.1.0\n *not set in +clusters\/web.yaml:1 the namespace .* may not write.*\n +teams\/\S+-b\/web.yaml:1 the namespace/,
  );

  const suggested = conditionIn(refused, 'GrantSuggested')?.message.split('\n') ?? [];
  const [forFile, forPolicy] = suggested.map((line): KubeObject => JSON.parse(line));
  if (!forFile || !forPolicy) throw new Error(`two Grants were expected, not ${suggested}`);
  await cluster.apply(forPolicy);
  await cluster.until(bot, (live) => problemsOf(live)?.length === 1);
  expect(Object.keys(await git.diff(start))).toEqual([own, theirs]);

  await cluster.apply(forFile);
  const done = await cluster.until(bot, (live) => conditionIn(live, 'MarkersResolved')?.status === 'True');
  expect([await git.read(platforms), conditionIn(done, 'GrantSuggested')]).toEqual([
    marked('1.1.0', `${a}:web:tag`),
    undefined,
  ]);
});

test("deleting the teams' Grant doesn't open the files that it kept them from", async ({
  cluster,
  git,
  registry,
}) => {
  const { a, b, bot } = await platform(cluster);
  const web = marked('1.0.0', `${a}:web:tag`);
  await git.push({ [`teams/${a}/web.yaml`]: web, [`teams/${b}/web.yaml`]: web, 'clusters/web.yaml': web });
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace: a });
  await cluster.apply(...fleet(git), bot);
  await cluster.untilReady(bot);
  const confined = await git.head();

  await cluster.delete(grant(a, []));
  await cluster.until(bot, (live) => problemsOf(live)?.length === 3);
  expect(await git.head()).toBe(confined);
});

test("a team's annotation and symlink don't move another team's production, which its own policy still does", async ({
  cluster,
  git,
  registry,
}) => {
  const { a, b, bot } = await platform(cluster);
  const image = registry.image('web');
  const building = (policy: string) =>
    kustomization(
      'web',
      {
        path: `teams/${b}/production`,
        targetNamespace: b,
        sourceRef: { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace },
      },
      { namespace: b, annotations: { 'fairlead.dev/image-policies': `${b}:${policy}` } },
    );
  const overlay = `teams/${b}/production/kustomization.yaml`;
  const start = await git.push({
    [`teams/${a}/sync.yaml`]: building('staging'),
    [`teams/${a}/link.yaml`]: { symlink: `../${b}/frozen.txt` },
    [`teams/${b}/frozen.txt`]: marked('1.0.0', `${b}:staging:tag`),
    [`teams/${b}/sync.yaml`]: building('web'),
    [overlay]: `images:\n- name: ${image}\n  newTag: 1.0.0\n`,
  });
  const production = await follow({ cluster, registry }, 'web', '1.1.0', { namespace: b });
  await registry.push('web', '2.0.0-rc.1', { notify: false });
  const staging = {
    ...production,
    metadata: { name: 'staging', namespace: b },
    spec: { imageRepositoryRef: { name: 'web' }, policy: { semver: { range: '>=2.0.0-0' } } },
  };
  await cluster.reconcile({
    kind: 'ImageRepository',
    apiVersion: production.apiVersion,
    metadata: production.metadata,
  });
  await cluster.apply(staging);
  await cluster.untilReady(staging, { revision: '2.0.0-rc.1' });
  await cluster.apply(...fleet(git), bot);

  await untilSeen(cluster, bot, '2.0.0-rc.1');
  const refused = await cluster.untilReady(bot);
  expect(await git.diff(start)).toEqual({ [overlay]: ['-  newTag: 1.0.0', '+  newTag: 1.1.0'] });
  expect([problemsOf(refused), conditionIn(refused, 'GrantSuggested')]).toEqual([
    [
      expect.stringMatching(`^teams/${a}/link.yaml:1: the namespace ${a} may not .* Remove the symlink$`),
      expect.stringMatching(`^teams/${a}/sync.yaml:\\d+: the namespace ${a} may not write to "${overlay}"`),
    ],
    undefined,
  ]);
});

labTest({ controller: false })(
  "a policy's Grant that is deleted stops the push, even while the watch on Grants lags",
  async ({ cluster, git, registry, startProxiedController }) => {
    const { api } = await startProxiedController({
      args: ['--controllers=source,image', '--multi-tenant', `--admin-namespaces=${cluster.namespace}`],
    });
    const { a, b, bot } = await platform(cluster);
    const start = await git.push({ [`teams/${b}/web.yaml`]: marked('1.0.0', `${a}:web:tag`) });
    const shared = grant(b, [{ kind: 'ImagePolicy', name: 'web' }], a);
    await follow({ cluster, registry }, 'web', '1.0.0', { namespace: a });
    await cluster.apply(shared, ...fleet(git), bot);
    await cluster.until(bot, (live) => conditionIn(live, 'MarkersResolved')?.status === 'True');

    expect(api.stallReplies(/^GET \S*\/grants\?.*watch/, 600_000)).toBeGreaterThan(0);
    await cluster.delete(shared);
    await registry.push('web', '1.1.0', { notify: false });
    await cluster.reconcile(ref('ImageRepository', 'web', a));
    await expect.poll(() => api.requests.some(({ path }) => path.includes(`/${a}/grants?`))).toBe(true);
    api.dropConnections();

    await cluster.until(bot, (live) => conditionIn(live, 'MarkersResolved')?.reason === 'AccessDenied');
    expect(await git.head()).toBe(start);
  },
);
