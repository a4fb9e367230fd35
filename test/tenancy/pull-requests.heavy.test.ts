import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type GiteaAddress, giteaApi } from '../../lab/gitea.ts';
import { randomName } from '../../lab/keys.ts';
import { untilSeen } from '../controllers/image/automation/story.ts';
import { grant, test } from '../runtime/access/support.ts';
import { type Cluster, expect, type Git, gitRepository, ref, secret } from '../support/index.ts';
import { OWN_FOLDER, teamWithUpdate } from './pushing-team.ts';

const PROPOSING = { 'fairlead.dev/pull-request': 'gitea' };
const TOKEN_SECRET = 'fairlead.dev/pull-request-secret';
const commit = { messageTemplate: '{{ range .Changed.Changes }}To {{ .NewValue }}{{ end }}' };
const onBranch = (branch: string) => ({ commit, push: { branch } });

async function withPullRequests(plain: Git): Promise<Git> {
  const git = await plain.another({ hooks: true });
  // Each hook starts Gitea once more, and only the last tells it of a push.
  for (const hook of ['pre-receive', 'update']) await rm(join(git.folder, 'hooks', hook));
  return git;
}

/** The platform's GitRepository over SSH, which lends a token for the API at `server`. Returns the token. */
async function shareOverSsh(cluster: Cluster, git: Git, gitea: GiteaAddress, server = gitea.url) {
  const request = { name: randomName(), scopes: ['write:repository'] };
  const token: string = Object(
    await giteaApi(gitea, 'POST', `/users/${gitea.username}/tokens`, request),
  ).sha1;
  const annotations = { [TOKEN_SECRET]: 'forge' };
  await cluster.apply(
    secret('fleet', await git.sshCredentials()),
    secret('forge', { token, address: `${server}/api/v1` }),
    gitRepository('fleet', git.sshUrl, { secretRef: { name: 'fleet' }, suspend: true }, { annotations }),
  );
  return token;
}

async function pullsIn(git: Git): Promise<string[]> {
  const pulls = await git.api('GET', '/pulls?state=all&sort=oldest');
  return (pulls as Array<{ state: string; title: string }>).map(({ state, title }) => `${state}: ${title}`);
}

test('a team opens and updates pull requests on a shared SSH repository, with no Secret of its own', async ({
  cluster,
  git: plain,
  gitea,
  registry,
}) => {
  const git = await withPullRequests(plain);
  const team = await teamWithUpdate({ cluster, git, registry }, 'a');
  await shareOverSsh(cluster, git, gitea);
  const bot = team.automation(onBranch(`${team.namespace}/images`), PROPOSING);
  await cluster.apply(grant(team.namespace, [{ ...OWN_FOLDER, branches: ['{namespace}/*'] }]), bot);
  await cluster.untilReady(bot);
  expect(await pullsIn(git)).toEqual(['open: To 1.1.0']);

  await registry.push('web', '1.2.0', { notify: false });
  await cluster.reconcile(ref('ImageRepository', 'web', team.namespace));
  await untilSeen(cluster, bot, '1.2.0');
  expect([await pullsIn(git), await cluster.names('Secret', team.namespace)]).toEqual([
    ['open: To 1.2.0'],
    [],
  ]);

  await cluster.patch(ref('GitRepository', 'fleet'), { metadata: { annotations: { [TOKEN_SECRET]: null } } });
  await cluster.untilFailed(bot, 'PullRequestFailed', /no Secret with a token is named.*on GitRepository/);
});

test("the lent token doesn't reach the team, nor anyone else's pull request", async ({
  cluster,
  git: plain,
  gitea,
  registry,
  proxy,
}) => {
  const git = await withPullRequests(plain);
  const first = await teamWithUpdate({ cluster, git, registry }, 'a');
  const second = await teamWithUpdate({ cluster, git, registry }, 'b');
  const [forge, teamServer] = [await proxy(gitea.url), await proxy(gitea.url)];
  const token = await shareOverSsh(cluster, git, gitea, forge.url);
  const everything = { ...OWN_FOLDER, paths: undefined, branches: ['bumps*', 'feature'] };
  await cluster.apply(grant(cluster.name('*'), [everything]), first.automation(onBranch('bumps'), PROPOSING));
  await cluster.untilReady(first.automation());
  await git.commit({ 'notes.md': '' }, { branch: 'feature' });
  await git.api('POST', '/pulls', { head: 'feature', base: 'main', title: 'By a person' });
  await git.branch('release');
  const refs = await git.git(['for-each-ref', 'refs/heads']);

  const refused = async (spec: object, annotations: object, message: RegExp) => {
    const bot = second.automation(spec, { ...PROPOSING, ...annotations });
    await cluster.apply(bot);
    expect(await cluster.untilFailed(bot, undefined, message)).not.toContain(token);
  };
  await refused(onBranch('bumps'), {}, /the branch bumps was not begun by this namespace/);
  await refused(onBranch('feature'), {}, /the branch feature was not begun by this namespace/);
  const toRelease = { ...onBranch('bumps-b'), checkout: { ref: { branch: 'release' } } };
  await refused(toRelease, {}, /not lent for pull requests to the branch release/);

  const ownSecret = (data: Record<string, string>) =>
    secret('forge', { address: `${teamServer.url}/api/v1`, ...data }, { namespace: second.namespace });
  await cluster.apply(ownSecret({}));
  await refused(onBranch('bumps-b'), { [TOKEN_SECRET]: 'forge' }, /has no key token/);
  await cluster.apply(ownSecret({ token: 'of-the-team' }));
  await refused(onBranch('bumps-b'), { [TOKEN_SECRET]: 'forge' }, /answered 401/);

  const echo = JSON.stringify({ message: `no route for ${token}` });
  forge.inject({ status: 404, body: echo }, { when: /\/projects\// });
  await refused(onBranch('bumps-b'), { 'fairlead.dev/pull-request': 'gitlab' }, /no route for \*\*\*/);
  const location = `${teamServer.url}/moved`;
  forge.inject({ status: 307, headers: { location } }, { when: /per_page/ });
  await refused(onBranch('bumps-b'), { 'fairlead.dev/pull-request': 'github' }, /pulls answered 404/);

  expect(teamServer.requests.map(({ path }) => path)).toContain('/moved');
  expect(JSON.stringify(teamServer.requests)).not.toContain(token);
  expect(await pullsIn(git)).toEqual(['open: To 1.1.0', 'open: By a person']);
  expect(await git.git(['for-each-ref', 'refs/heads'])).toBe(refs);
});

test('no pull request is opened once the Grant has gone during the push', async ({
  cluster,
  git,
  registry,
  proxy,
}) => {
  const team = await teamWithUpdate({ cluster, git, registry }, 'a');
  const server = await proxy(git.url);
  const lending = grant(team.namespace, [{ ...OWN_FOLDER, branches: ['bumps'] }]);
  server.inject({ before: () => cluster.delete(lending) }, { when: /^POST .*git-receive-pack/, times: 1 });
  server.inject({ status: 200, body: '[]' }, { when: /^GET .*\/pulls/ });
  const bot = team.automation(onBranch('bumps'), PROPOSING);
  await cluster.apply(
    secret('fleet', git.credentials),
    gitRepository('fleet', server.through(git.url), { secretRef: { name: 'fleet' }, suspend: true }),
    lending,
  );
  await cluster.apply(bot);
  await expect.poll(() => git.branches()).toContain('bumps');
  await cluster.reconcile(bot);
  await cluster.untilFailed(bot, 'AccessDenied');
  const calls = server.requests.filter(({ path }) => path.includes('/pulls'));
  expect(new Set(calls.map(({ method }) => method))).toEqual(new Set(['GET']));
});
