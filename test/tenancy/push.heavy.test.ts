import { createSshKey } from '../../lab/keys.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { automation, fleet, follow, marked } from '../controllers/image/automation/story.ts';
import { grant, test } from '../runtime/access/support.ts';
import { type Cluster, expect, gitRepository, manifest, ref, secret } from '../support/index.ts';
import { OWN_FOLDER, teamWithUpdate } from './pushing-team.ts';

const FETCH = /^POST .*git-upload-pack/;
const PUSH = /^POST .*git-receive-pack/;
const source = ref('GitRepository', 'fleet');

const toMembers = (resource: object) =>
  manifest('fairlead.dev/v1', 'Grant', 'members', {
    spec: { to: { namespaceSelector: { matchLabels: { member: 'yes' } } }, resources: [resource] },
  });

type Withdraw = (cluster: Cluster, bot: KubeObject) => Promise<unknown>;

const deleteGrant: Withdraw = (cluster) => cluster.delete(toMembers({}));

test.for<[string, RegExp, Withdraw]>([
  ['its Grant is deleted', FETCH, deleteGrant],
  ['its Grant is deleted between two attempts', PUSH, deleteGrant],
  [
    'its Grant is narrowed',
    FETCH,
    (cluster) => cluster.apply(toMembers({ ...OWN_FOLDER, paths: ['other'] })),
  ],
  [
    'its namespace loses a label',
    FETCH,
    (cluster, { metadata }) =>
      cluster.patch(ref('Namespace', metadata.namespace ?? ''), { metadata: { labels: { member: null } } }),
  ],
  ['its automation is suspended', FETCH, (cluster, bot) => cluster.patch(bot, { spec: { suspend: true } })],
  ['its automation is deleted', FETCH, (cluster, bot) => cluster.kube.delete(bot)],
  [
    'the GitRepository moves to another branch',
    FETCH,
    (cluster) => cluster.patch(source, { spec: { ref: { branch: 'next' } } }),
  ],
])('a waiting write is not pushed once %s', async ([, when, withdraw], { cluster, git, registry, proxy }) => {
  const team = await teamWithUpdate({ cluster, git, registry }, 'a', { member: 'yes' });
  // The platform's policy may steer any file, so that only the team's right to push is at stake.
  const web = marked('1.0.0', `${cluster.namespace}:web:tag`);
  await git.commit({ 'platform.yaml': web, [team.file]: web });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const server = await proxy(git.url);
  const bot = team.automation({}, { 'fairlead.dev/policy-namespaces': cluster.namespace });
  // It queues behind the team's write, so its commit shows that the other has ended.
  const { git: gitSpec } = Object(bot.spec);
  const platform = automation({
    update: { path: 'platform.yaml' },
    git: { ...gitSpec, checkout: { ref: { branch: 'main' } } },
  });
  const before = async () => {
    await withdraw(cluster, bot);
    await git.commit({ 'notes.md': 'so that a push in flight loses its race' });
    await cluster.apply(platform);
  };
  server.inject({ before }, { when, times: 1 });
  const suspended = { suspend: true, secretRef: { name: 'fleet' } };
  await cluster.apply(
    secret('fleet', git.credentials),
    gitRepository('fleet', server.through(git.url), suspended),
    toMembers(OWN_FOLDER),
    grant(team.namespace, [{ kind: 'ImagePolicy', name: 'web' }]),
    bot,
  );

  await expect.poll(() => git.read('platform.yaml')).toContain('1.1.0');
  expect(await git.read(team.file)).toContain('1.0.0');
});

test('a commit that the shared source would reject is not pushed, and only its owner has that say', async ({
  cluster,
  git,
  registry,
}) => {
  const team = await teamWithUpdate({ cluster, git, registry }, 'a');
  const rival = { namespace: await cluster.addNamespace('b') };
  const [trusted, stranger] = await Promise.all([createSshKey(), createSshKey()]);
  const verify = { secretRef: { name: 'keys' } };
  const start = await git.head();
  await cluster.apply(
    ...fleet(git),
    secret('keys', { 'team.sshpub': trusted.publicKey }),
    grant(team.namespace, [{ ...OWN_FOLDER, branches: ['main', 'bumps'] }]),
    secret('keys', { 'other.sshpub': stranger.publicKey }, rival),
    gitRepository('blocker', git.url, { verify, suspend: true }, rival),
  );
  await cluster.patch(source, { spec: { verify } });

  const bot = team.automation();
  await cluster.apply(bot);
  expect(await cluster.untilFailed(bot, 'InvalidCommitSignature')).toMatch(
    /^a push to main would stop GitRepository\/.*\/fleet, .* has no PGP or SSH signature\. Sign with a key/,
  );

  const commit = { signingKey: { type: 'ssh', secretRef: { name: 'key' } } };
  const signWith = (identity: string) => secret('key', { identity }, { namespace: team.namespace });
  await cluster.apply(signWith(stranger.privateKey), team.automation({ commit }));
  await cluster.untilFailed(bot, 'InvalidCommitSignature', /signed with a key that is not trusted/);

  await cluster.apply(team.automation({ push: { branch: 'bumps' } }));
  await cluster.untilReady(bot);
  await git.git(['update-ref', '-d', 'refs/heads/bumps']);
  await cluster.apply(team.automation({ push: { branch: 'bumps', refspec: 'bumps:main' } }));
  await cluster.untilFailed(bot, 'InvalidCommitSignature', /a push to main/);
  expect([await git.head(), await git.branches()]).toEqual([start, ['main']]);

  await cluster.apply(signWith(trusted.privateKey), team.automation({ commit }));
  await cluster.untilReady(bot);
  expect(await git.read(team.file)).toContain('1.1.0');
  await cluster.untilReady(source, { revision: await git.head() });
});

test("a second GitRepository of the owner's is protected too, though the team may not see it", async ({
  cluster,
  git,
  registry,
}) => {
  const team = await teamWithUpdate({ cluster, git, registry }, 'a');
  const start = await git.head();
  await cluster.apply(
    ...fleet(git),
    secret('keys', { 'ann.sshpub': (await createSshKey()).publicKey }),
    gitRepository('reader', git.sshUrl, { verify: { secretRef: { name: 'keys' } }, suspend: true }),
    grant(team.namespace, [OWN_FOLDER]),
    team.automation(),
  );
  const message = await cluster.untilFailed(team.automation(), 'InvalidCommitSignature');
  expect(message).toContain(`would stop a GitRepository in ${cluster.namespace}`);
  expect(await git.head()).toBe(start);

  await cluster.delete(ref('GitRepository', 'reader'));
  await cluster.untilReady(team.automation());
});

test('a team sends only the push options that the owner lists, and its commit names it', async ({
  cluster,
  git,
  registry,
}) => {
  const team = await teamWithUpdate({ cluster, git, registry }, 'a');
  const start = await git.head();
  const commit = {
    author: { name: 'Platform', email: 'platform@example.com' },
    messageTemplate: 'Bump [skip ci]',
  };
  const bot = team.automation({ commit, push: { options: { 'ci.skip': '' } } });
  await cluster.apply(...fleet(git), grant(team.namespace, [OWN_FOLDER]), bot);
  await cluster.untilFailed(bot, 'AccessDenied', /send the push option "ci.skip"/);
  expect(await git.head()).toBe(start);

  await cluster.patch(source, { metadata: { annotations: { 'fairlead.dev/push-options': 'ci.skip' } } });
  await cluster.untilReady(bot);
  expect((await git.log())[0]?.message).toBe(
    `Bump [skip ci]\n\nFairlead-Automation: ${team.namespace}/fleet`,
  );
});
