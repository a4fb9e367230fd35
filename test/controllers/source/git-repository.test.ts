import { generateKeyPairSync, verify } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createSshKey, randomName } from '../../../lab/keys.ts';
import { basicAuth } from '../../../src/clients/http/client.ts';
import { localRepository } from '../../clients/git/backend.ts';
import { socksProxy } from '../../clients/git/socks-proxy.ts';
import { selfSigned, serve } from '../../clients/http/serve.ts';
import { conditionIn, expect, gitRepository, runCommand, secret, test } from '../../support/index.ts';
import { artifactOf, servedFiles } from './support.ts';

const secretRef = { name: 'login' };

test('a GitRepository serves one artifact for each revision, until it is deleted', async ({
  cluster,
  git,
}) => {
  const shop = gitRepository('shop', git.url);
  const first = await git.push({ 'a.yaml': 'a', 'logo.png': '', link: { symlink: '/etc/hostname' } });
  await cluster.apply(shop);
  const stored = await cluster.untilReady(shop);
  expect(artifactOf(stored).revision).toBe(`main@sha1:${first}`);
  expect(conditionIn(stored, 'ArtifactInStorage')?.message).toBe(
    `stored artifact for revision 'main@sha1:${first}'`,
  );
  expect(await servedFiles(stored)).toEqual({ 'a.yaml': 'a' });
  await cluster.untilEvent(shop, "NewArtifact: stored artifact for commit 'Change a.yaml'");

  const { lastHandledReconcileAt, ...unchanged } = (await cluster.reconcile(shop)).status ?? {};
  expect(unchanged).toEqual(stored.status);

  const second = await git.push({ 'b.yaml': 'b' });
  expect(await servedFiles(await cluster.untilReady(shop, { revision: second }))).toEqual({
    'a.yaml': 'a',
    'b.yaml': 'b',
  });

  await git.tag('v1.0.0', { from: first, message: 'release' });
  await cluster.patch(shop, { spec: { ref: { semver: '1.x' } } });
  const tagged = await cluster.untilReady(shop, { revision: `v1.0.0@sha1:${first}` });
  expect(artifactOf(tagged).digest).toBe(artifactOf(stored).digest);

  await cluster.delete(shop);
  await cluster.untilGone(shop);
  expect((await fetch(artifactOf(tagged).url)).status).toBe(404);
});

test('SSH fails with its cause until the host key, the identity and its passphrase are right', async ({
  cluster,
  git,
  folder,
}) => {
  const locked = await git.another({ private: true });
  await locked.push({ 'a.yaml': 'a' });
  const login = await locked.sshCredentials();
  const shop = gitRepository('shop', locked.sshUrl, { secretRef });
  const failsWith = async (
    values: Record<string, string>,
    message: RegExp,
    reason = 'GitOperationFailed',
  ) => {
    await cluster.apply(secret('login', { ...login, ...values }), shop);
    await cluster.untilFailed(shop, reason, message);
  };
  const stranger = await createSshKey();
  const keyFile = join(folder, 'key');
  await writeFile(keyFile, login.identity, { mode: 0o600 });
  await runCommand('ssh-keygen', ['-q', '-p', '-a', '1', '-N', 'open sesame', '-f', keyFile]);
  const identity = await readFile(keyFile, 'utf8');

  await failsWith({ known_hosts: `elsewhere.test ${stranger.publicKey}` }, /not in known_hosts.*ssh-keyscan/);
  await failsWith(
    { known_hosts: `${login.known_hosts.split(' ')[0]} ${stranger.publicKey}` },
    /differs from/,
  );
  await failsWith({ identity: stranger.privateKey }, /refused the SSH key/);
  await failsWith({ identity }, /passphrase is missing or wrong/, 'AuthenticationFailed');
  await failsWith({ identity, password: 'guess' }, /passphrase is missing or wrong/);
  await failsWith({ identity: 'nonsense' }, /not a private key/);
  await cluster.apply(secret('login', { ...login, identity: identity.trim(), password: 'open sesame' }));
  expect(await servedFiles(await cluster.untilReady(shop))).toEqual({ 'a.yaml': 'a' });
});

test('SSH takes a PKCS #8 key', async ({ cluster, git }) => {
  const locked = await git.another({ private: true });
  await locked.push({ 'a.yaml': 'a' });
  const login = await locked.sshCredentials();
  const shop = gitRepository('shop', locked.sshUrl, { secretRef });
  const pair = generateKeyPairSync('ed25519');
  const raw = pair.publicKey.export({ type: 'spki', format: 'der' }).subarray(-32);
  const key = `ssh-ed25519 ${Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), raw]).toString('base64')}`;
  await locked.api('POST', '/keys', { title: randomName(), key });
  const pkcs8 = pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  await cluster.apply(secret('login', { ...login, identity: pkcs8 }), shop);
  await cluster.untilReady(shop, { revision: await locked.push({ 'a.yaml': 'new' }) });
});

test('a cycle of includes is named', async ({ cluster, git }) => {
  await git.push({ 'a.yaml': 'a' });
  const shop = gitRepository('shop', git.url, { include: [{ repository: { name: 'lib' } }] });
  const lib = gitRepository('lib', git.url);
  await cluster.apply(shop, lib);
  await cluster.untilReady(shop);

  await cluster.patch(lib, { spec: { include: [{ repository: { name: 'shop' } }] } });
  expect(await cluster.untilFailed(lib, 'IncludeCycle')).toMatch('lib → shop → lib');
});

test('submodules get the credentials only at the same origin', async ({ cluster, git }) => {
  const [parent, sibling] = [await git.another({ private: true }), await git.another({ private: true })];
  const foreign = await localRepository();
  const elsewhere = await serve(foreign.handler);
  const declare = (path: string, url: string) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`;
  const pinned = await sibling.push({
    'b.yaml': 'b',
    '.gitmodules': declare('far', `${elsewhere.url}/repo`),
    far: { submodule: await foreign.commit({ 'c.yaml': 'c' }) },
  });
  await sibling.push({ 'b.yaml': 'later' });
  await parent.push({ '.gitmodules': declare('lib', `../${sibling.name}.git`), lib: { submodule: pinned } });
  const shop = gitRepository('shop', parent.url, { secretRef, recurseSubmodules: true });
  await cluster.apply(secret('login', parent.credentials), shop);
  expect(await servedFiles(await cluster.untilReady(shop))).toEqual({
    'lib/b.yaml': 'b',
    'lib/far/c.yaml': 'c',
  });
  expect(elsewhere.requests.filter(({ headers }) => headers.authorization)).toEqual([]);

  await parent.push({ '.gitmodules': declare('lib', `file://${foreign.folder}`) });
  expect(await cluster.untilFailed(shop, 'URLInvalid')).toMatch('the submodule lib');
});

test("a GitHub App signs in once, trusting the Secret's CA, and reuses its token", async ({ cluster }) => {
  const repo = await localRepository();
  await repo.commit({ 'a.yaml': 'a' });
  const app = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const answers: Record<string, object> = {
    'GET /api/users/ann/installation': { id: 7 },
    'POST /api/app/installations/7/access_tokens': { token: 'minted', expires_at: '2999-01-01T00:00:00Z' },
  };
  const tls = await selfSigned();
  const github = await serve((request, response) => {
    const { method, url, headers } = request;
    if (headers.authorization === basicAuth('x-access-token', 'minted'))
      return repo.handler(request, response);
    const [, signed = '', signature = ''] = /^Bearer (.+)\.(.+)$/.exec(headers.authorization ?? '') ?? [];
    const isApp = verify('sha256', Buffer.from(signed), app.publicKey, Buffer.from(signature, 'base64url'));
    const answer = answers[`${method} ${url}`];
    response.writeHead(isApp ? (answer ? 200 : 404) : 401).end(JSON.stringify(answer));
  }, tls);
  const login = secret('login', {
    githubAppID: '1',
    githubAppInstallationOwner: 'ann',
    githubAppPrivateKey: app.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
    githubAppBaseURL: `${github.url}/api`,
    'ca.crt': tls.cert,
  });
  const shop = gitRepository('shop', `${github.url}/repo`, { secretRef });
  await cluster.apply(login, shop);
  expect(await cluster.untilFailed(shop, 'InvalidProviderConfiguration')).toMatch(
    'spec.provider is not github',
  );

  await cluster.patch(shop, { spec: { provider: 'github' } });
  await cluster.untilReady(shop);
  await cluster.reconcile(shop);
  expect(github.requests.filter(({ url }) => url?.endsWith('/access_tokens'))).toHaveLength(1);
});

test('a proxy Secret carries the fetch', async ({ cluster }) => {
  const repo = await localRepository();
  await repo.commit({ 'a.yaml': 'a' });
  const [server, proxy] = [await serve(repo.handler), await serve(repo.handler)];
  const shop = gitRepository('shop', `${server.url}/repo`, { proxySecretRef: { name: 'proxy' } });
  await cluster.apply(secret('proxy', { address: proxy.url, username: 'ann', password: 'p@ss/word' }), shop);
  await cluster.untilReady(shop);
  expect(proxy.requests[0]?.headers['proxy-authorization']).toBe(basicAuth('ann', 'p@ss/word'));
  expect(server.requests).toEqual([]);
});

test('SSH goes through a SOCKS proxy', async ({ cluster, git }) => {
  await git.push({ 'a.yaml': 'a' });
  const port = Number(new URL(git.sshUrl).port);
  const proxy = await socksProxy({ username: 'ann', password: 'p@ss/word' }, port);
  const shop = gitRepository('shop', git.sshUrl, { secretRef, proxySecretRef: { name: 'proxy' } });
  const settings = { address: proxy.url, username: 'ann', password: 'a-wrong-one' };
  await cluster.apply(secret('login', await git.sshCredentials()), secret('proxy', settings), shop);
  await cluster.untilFailed(shop, 'GitOperationFailed', /proxy .* Authentication failed/);
  await cluster.apply(secret('proxy', { ...settings, password: 'p@ss/word' }));
  await cluster.untilReady(shop);
  expect(new Set(proxy.targets)).toEqual(new Set([`127.0.0.1:${port}`]));
});
