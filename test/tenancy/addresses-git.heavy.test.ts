import { onTestFinished, vi } from 'vitest';
import { UNGUARDED } from '../../src/base/address-guard.ts';
import { Mirrors } from '../../src/base/mirrors.ts';
import { GitCache } from '../../src/clients/git/cache.ts';
import { failureOf, read, setUp } from '../clients/git/support.ts';
import { serve } from '../clients/http/serve.ts';
import { expect, labTest } from '../support/index.ts';
import { ALLOWED, forbiddenServer, REFUSAL, redirectingTo, serveAllowed } from './addresses-support.ts';

const test = labTest({ controller: false });
const guard = { allowed: ALLOWED };

test("Git follows a tenant's redirect to an allowed server, and to no other", async () => {
  const { repo, cache, expected } = await setUp();
  const [allowed, forbidden] = [await serveAllowed(repo.handler), await forbiddenServer(repo.handler)];
  const via = async (origin: string) =>
    read(cache, { url: `${(await redirectingTo(origin)).url}/repo`, guard });
  expect(await via(allowed.url)).toBe(expected);
  for (const origin of [forbidden.url, `http://localhost:${forbidden.port}`])
    expect(await failureOf(via(origin))).toMatch(REFUSAL);
  expect(await failureOf(via(`ssh://${forbidden.host}`))).toMatch('not an HTTP URL');
  expect(forbidden.connections).toBe(0);
});

test('Git dials only the addresses of a name that passed', async () => {
  const { repo, cache, expected } = await setUp();
  const [allowed, other] = [await serve(repo.handler), await serve(repo.handler, undefined, '::1')];
  const at = ({ host }: { host: string }) => `http://localhost:${host.replace(/.*:/, '')}/repo`;
  // Left to itself, curl finds both of these under the name.
  expect(await read(cache, { url: at(other), guard: UNGUARDED })).toBe(expected);
  const onlyFirst = { allowed: '127.0.0.1' };
  expect(await read(cache, { url: at(allowed), guard: onlyFirst })).toBe(expected);
  expect(await failureOf(read(cache, { url: at(other), guard: onlyFirst }))).toMatch('is unreachable');
});

test("an administrator's clone doesn't give a tenant a commit", async () => {
  const { repo, cache, commit } = await setUp();
  const url = `${(await forbiddenServer(repo.handler)).url}/repo`;
  await read(cache, { url, guard: UNGUARDED }, { commit });
  expect(await failureOf(read(cache, { url, guard }, { commit }))).toMatch(REFUSAL);
});

test("a tenant's proxy is judged as a server is, and the process's own is not", async () => {
  const { repo, cache, expected } = await setUp();
  const [allowed, local] = [await serveAllowed(repo.handler), await forbiddenServer(repo.handler)];
  const url = 'http://git.test/repo';
  expect(await read(cache, { url, guard, proxy: allowed.url })).toBe(expected);
  for (const proxy of [local.url, `socks5://localhost:${local.port}`, `socks5://0x7f.1:${local.port}`])
    expect(await failureOf(read(cache, { url, guard, proxy }))).toMatch(REFUSAL);
  const overSsh = { url: 'ssh://git@git.test/repo', guard, proxy: `socks5://${local.host}` };
  expect(await failureOf(read(cache, overSsh))).toMatch(REFUSAL);

  vi.stubEnv('HTTP_PROXY', local.url);
  vi.stubEnv('NO_PROXY', 'none.test');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await failureOf(read(cache, { url: `http://shop.localhost:${local.port}/repo`, guard }))).toMatch(
    REFUSAL,
  );
  expect(local.connections).toBe(0);
  expect(await read(cache, { url, guard })).toBe(expected);
});

test('SSH reaches an allowed server or a mirror, and no other', async ({ git, folder }) => {
  const commit = await git.push({ 'a.txt': 'one' });
  const { identity, known_hosts } = await git.sshCredentials();
  const ssh = { privateKey: identity, knownHosts: known_hosts };
  const cache = new GitCache(folder, new Mirrors([`ssh://git@git.test/shop=${git.sshUrl}`]));
  expect(await read(cache, { url: git.sshUrl, ssh, guard: { allowed: '127.0.0.1' } })).toContain(commit);
  expect(await read(cache, { url: 'ssh://git@git.test/shop', ssh, guard })).toContain(commit);

  const forbidden = await forbiddenServer();
  for (const host of ['127.0.0.1', 'localhost', '0x7f.1'])
    expect(
      await failureOf(read(cache, { url: `ssh://git@${host}:${forbidden.port}/repo`, ssh, guard })),
    ).toMatch(REFUSAL);
  // Git takes the part in brackets for the server.
  const allowed = await serveAllowed(() => {});
  allowed.server.on('connection', (socket) => socket.destroy());
  await failureOf(
    read(cache, { url: `ssh://git@${allowed.host}/x@[127.0.0.1]:${forbidden.port}/repo`, ssh, guard }),
  );
  expect(forbidden.connections).toBe(0);

  allowed.close();
  expect(await failureOf(read(cache, { url: `ssh://git@${allowed.host}/repo`, ssh, guard }))).toMatch(
    /^GitOperationFailed: .*connection refused/,
  );
});
