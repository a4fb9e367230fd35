import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { conditionIn, expect, runCommand, secret, test } from '../../../support/index.ts';
import { author, automation, fleet, follow, marked, untilSeen } from './story.ts';

interface Pull {
  number: number;
  state: string;
  title: string;
  html_url: string;
}

test('one pull request stays open and current, and after its merge the next starts from the new base', async ({
  cluster,
  git: plain,
  registry,
}) => {
  const git = await plain.another({ hooks: true });
  // Each hook starts Gitea once more, and only the last tells it of a push.
  for (const hook of ['pre-receive', 'update']) await rm(join(git.folder, 'hooks', hook));
  const web = (tag: string) => marked(tag, `${cluster.namespace}:web:tag`);
  await git.push({ 'web.yaml': web('1.0.0') });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const messageTemplate = '{{ range .Changed.Changes }}{{ .OldValue }} to {{ .NewValue }}{{ end }}';
  const bot = automation(
    { git: { commit: { author, messageTemplate }, push: { branch: 'bumps' } } },
    { annotations: { 'fairlead.dev/pull-request': 'gitea' } },
  );
  const pulls = async () =>
    ((await git.api('GET', '/pulls?state=all&sort=oldest')) as Pull[]).map(
      ({ state, title }) => `${state}: ${title}`,
    );
  await cluster.apply(...fleet(git), bot);
  expect(conditionIn(await untilSeen(cluster, bot, '1.1.0'), 'Ready')?.message).toMatch(
    /^changes wait in pull request http.*\/pulls\/1$/,
  );
  const first = await git.head('bumps');
  await cluster.reconcile(bot);
  expect([await pulls(), await git.head('bumps')]).toEqual([['open: 1.0.0 to 1.1.0'], first]);

  await registry.push('web', '1.2.0');
  await untilSeen(cluster, bot, '1.2.0');
  expect([await pulls(), await git.head('bumps^')]).toEqual([['open: 1.0.0 to 1.2.0'], await git.head()]);

  await git.push({ 'notes.md': 'by a reviewer' }, { branch: 'bumps', notify: false });
  // Gitea refuses a merge until it has looked at the latest push.
  await expect
    .poll(() => git.api('POST', '/pulls/1/merge', { Do: 'squash' }).catch(String), { interval: 300 })
    .toBeUndefined();
  await registry.push('web', '1.3.0');
  await untilSeen(cluster, bot, '1.3.0');
  expect([await pulls(), await git.head('bumps^')]).toEqual([
    ['closed: 1.0.0 to 1.2.0', 'open: 1.2.0 to 1.3.0'],
    await git.head(),
  ]);

  await git.push({ 'web.yaml': web('1.3.0') });
  await cluster.untilEvent(bot, /closed pull request .*\/pulls\/2/);
  expect((await pulls())[1]).toBe('closed: 1.2.0 to 1.3.0');
});

test('commits are signed with a GPG or an SSH key, and a wrong passphrase pushes nothing', async ({
  cluster,
  git,
  registry,
  folder,
}) => {
  const setter = `${cluster.namespace}:web:tag`;
  const start = await git.push({ 'gpg.yaml': marked('1.0.0', setter), 'ssh.yaml': marked('1.0.0', setter) });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const path = (name: string) => join(folder, name);
  const passphrase = 'open sesame';

  await writeFile(path('gpg-agent.conf'), 's2k-count 65536\n');
  const gpg = (...args: string[]) =>
    runCommand('gpg', [
      '--homedir',
      folder,
      '--batch',
      '--pinentry-mode=loopback',
      '--passphrase',
      passphrase,
      ...args,
    ]);
  onTestFinished(
    async () => void (await runCommand('gpgconf', ['--homedir', folder, '--kill', 'gpg-agent'])),
  );
  await gpg('--quick-generate-key', author.email, 'ed25519', 'sign');
  await runCommand('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-f', path('key')]);
  await writeFile(path('signers'), `${author.email} ${await readFile(path('key.pub'))}`);
  const armored = await gpg('--armor', '--export-secret-keys');

  const signing = (type: string) =>
    automation(
      {
        update: { path: `${type}.yaml` },
        git: { commit: { author, signingKey: { type, secretRef: { name: type } } } },
      },
      { name: type },
    );
  const verify = (commit: unknown) =>
    runCommand(
      'git',
      [
        '--git-dir',
        git.folder,
        '-c',
        `gpg.ssh.allowedSignersFile=${path('signers')}`,
        'log',
        '-1',
        '--format=%G? %GS',
        String(commit),
      ],
      {
        env: { GNUPGHOME: folder },
      },
    );
  await cluster.apply(
    ...fleet(git),
    secret('gpg', { 'git.asc': armored, passphrase: 'not this one' }),
    signing('gpg'),
  );
  await cluster.untilFailed(signing('gpg'), 'SourceManagerFailed', /cannot sign.*passphrase/);
  expect(await git.head()).toBe(start);

  const identity = await readFile(path('key'), 'utf8');
  await cluster.apply(
    secret('gpg', { 'git.asc': armored, passphrase }),
    secret('ssh', { identity, password: passphrase }),
    signing('ssh'),
  );
  for (const type of ['gpg', 'ssh']) {
    const { status } = await cluster.untilReady(signing(type));
    expect(await verify(status?.lastPushCommit)).toBe(`G ${author.email}\n`);
  }
});
