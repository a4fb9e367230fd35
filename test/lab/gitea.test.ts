import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { configMap, expect, runCommand, test } from '../support/index.ts';

test('what a test pushes is what Git clients fetch, over HTTP and SSH', async ({
  git,
  folder,
  namespace,
}) => {
  await git.push({
    'a.txt': 'one\n',
    'old.txt': 'old\n',
    'map.yaml': configMap('map'),
    link: { symlink: 'a.txt' },
  });
  await git.tag('v1', { message: 'First' });
  const [second, side] = [
    await git.push({ 'a.txt': 'two\n', 'old.txt': null }, { message: 'Second' }),
    await git.push({ 'b.txt': '' }, { branch: 'side' }),
  ];
  expect(await git.diff()).toEqual({ 'a.txt': ['-one', '+two'], 'old.txt': ['-old'] });
  expect(await git.read('map.yaml')).toMatch(`namespace: ${namespace}`);
  expect(await git.log('v1..main')).toEqual([
    { sha: second, author: 'Lab <lab@example.com>', message: 'Second' },
  ]);

  const { identity, known_hosts } = await git.sshCredentials();
  await writeFile(join(folder, 'identity'), identity, { mode: 0o600 });
  await writeFile(join(folder, 'known_hosts'), known_hosts);
  const ssh = `ssh -F none -i ${folder}/identity -o UserKnownHostsFile=${folder}/known_hosts -o StrictHostKeyChecking=yes`;
  await runCommand('git', ['clone', git.sshUrl, 'clone'], { cwd: folder, env: { GIT_SSH_COMMAND: ssh } });
  await runCommand('git', ['push', 'origin', 'main:copy'], {
    cwd: join(folder, 'clone'),
    env: { GIT_SSH_COMMAND: ssh },
  });

  const heads = await runCommand('git', ['ls-remote', '--heads', git.url]);
  expect(heads).toBe(`${second}\trefs/heads/copy\n${second}\trefs/heads/main\n${side}\trefs/heads/side\n`);
});

test('racing pushes all land', async ({ git }) => {
  await Promise.all(['a', 'b', 'c'].map((name) => git.push({ [name]: name })));
  expect(await git.files()).toEqual(['a', 'b', 'c']);
});

test('a private repository with hooks refuses strangers and takes pull requests', async ({ git }) => {
  const forge = await git.another({ private: true, hooks: true });
  await forge.push({ 'a.txt': 'one' });
  await forge.push({ 'a.txt': 'two' }, { branch: 'change' });

  expect((await fetch(`${forge.url}/info/refs?service=git-upload-pack`)).status).toBe(401);
  expect(await forge.api('POST', '/pulls', { title: 'Change', head: 'change', base: 'main' })).toMatchObject({
    state: 'open',
  });
});

test('crane reads the images that a test pushes, and needs credentials for private ones', async ({
  registry,
  folder,
}) => {
  const digest = await registry.push('app', ['1.0.0', '1.1.0'], {
    platforms: ['linux/amd64', 'linux/arm64'],
  });
  expect(await runCommand('crane', ['digest', `${registry.image('app')}:1.1.0`])).toBe(`${digest}\n`);
  expect(
    await runCommand('crane', ['config', '--platform=linux/arm64', `${registry.image('app')}:1.0.0`]),
  ).toMatch('arm64');

  const closed = registry.private();
  await closed.push('app', '2.0.0');
  await expect(runCommand('crane', ['ls', closed.image('app')])).rejects.toThrow(/UNAUTHORIZED|401/);
  await writeFile(join(folder, 'config.json'), closed.dockerConfig());
  expect(await runCommand('crane', ['ls', closed.image('app')], { env: { DOCKER_CONFIG: folder } })).toBe(
    '2.0.0\n',
  );
});
