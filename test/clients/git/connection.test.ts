import type { RequestListener } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { GitCache } from '../../../src/clients/git/cache.ts';
import { GitConnection } from '../../../src/clients/git/connection.ts';
import { resolveRef } from '../../../src/clients/git/refs.ts';
import { basicAuth } from '../../../src/clients/http/client.ts';
import { remoteFromSecret } from '../../../src/engine/credentials/git.ts';
import { selfSigned, serve } from '../http/serve.ts';
import { failureOf, limits, main, read, setUp } from './support.ts';

const guarded =
  (authorization: string, handler: RequestListener): RequestListener =>
  (request, response) => {
    if (request.headers.authorization === authorization) handler(request, response);
    else response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  };

test('credentials open a repository, and one user never reads the clone of another', async () => {
  const { repo, commit, cache, expected } = await setUp();
  const basic = await serve(guarded(basicAuth('ann', 'p@ss word'), repo.handler));
  const bearer = await serve(guarded('Bearer t0ken', repo.handler));
  const url = `${basic.url}/repo`;

  expect(await read(cache, { url, username: 'ann', password: 'p@ss word' })).toBe(expected);
  expect(await read(cache, { url: url.replace('//', '//ann:p%40ss%20word@') })).toBe(expected);
  expect(await read(cache, { url: `${bearer.url}/repo`, bearerToken: 't0ken' })).toBe(expected);

  await read(cache, { url, username: 'ann', password: 'p@ss word' }, { commit });
  for (const stranger of [{ url }, { url: url.replace('//', '//ann:guessed@') }]) {
    expect(await failureOf(read(cache, stranger, { commit }))).toBe(
      `AuthenticationFailed: ${url} wants valid credentials. Check the URL, and the username and password or token in the Secret`,
    );
  }
});

test('credentials follow a redirect within their origin, and to no other', async () => {
  const { repo, cache, expected } = await setUp();
  const elsewhere = await serve(repo.handler);
  const home = await serve((request, response) => {
    const [, first, rest] = /^\/(\w+)(.*)/.exec(request.url ?? '') ?? [];
    if (first === 'repo') return guarded('Bearer t0ken', repo.handler)(request, response);
    response.writeHead(301, { location: `${first === 'away' ? elsewhere.url : ''}/repo${rest}` }).end();
  });

  expect(await read(cache, { url: `${home.url}/renamed`, bearerToken: 't0ken' })).toBe(expected);
  expect(await failureOf(read(cache, { url: `${home.url}/away`, bearerToken: 't0ken' }))).toMatch(
    `redirects to ${elsewhere.url}/repo, and credentials are not sent to another origin`,
  );
  expect(elsewhere.requests).toEqual([]);
  expect(await read(cache, { url: `${home.url}/away` })).toBe(expected);
});

test('a private authority and a client certificate are used', async () => {
  const { repo, cache, expected } = await setUp();
  const pair = await selfSigned();
  const secure = await serve(repo.handler, { ...pair, ca: pair.cert, requestCert: true });
  const url = `${secure.url}/repo`;
  expect(await failureOf(read(cache, { url, tls: pair }))).toMatch(/do not trust.*ca\.crt/);
  expect(await read(cache, { url, tls: { ...pair, ca: pair.cert } })).toBe(expected);
});

test('a proxy is used, with its credentials', async () => {
  const { repo, cache, expected } = await setUp();
  const plain = await serve(repo.handler);
  const proxy = await serve(repo.handler);
  expect(await read(cache, { url: `${plain.url}/repo`, proxy: `http://u:p@${proxy.host}` })).toBe(expected);
  expect(proxy.requests[0]?.headers['proxy-authorization']).toBe(basicAuth('u', 'p'));
  expect(plain.requests).toEqual([]);
});

test('a mirror is used in place of the URL, also for SSH', async () => {
  const { repo, folder, expected } = await setUp();
  const [original, mirror] = [await serve(repo.handler), await serve(repo.handler)];
  const mirrored = new GitCache(folder, new Mirrors([`ssh://git@${original.host}/team=${mirror.url}`]));
  expect(await read(mirrored, { url: `ssh://git@${original.host}/team/repo` })).toBe(expected);
});

test('a server that is down, failing, silent or without the repository is named', async () => {
  const { repo, cache } = await setUp();
  const [up, down] = [await serve(repo.handler), await serve(repo.handler)];
  const failing = await serve((_request, response) => response.writeHead(503).end());
  const silent = await serve(() => {});
  down.close();

  expect(await failureOf(read(cache, { url: `${down.url}/repo` }))).toMatch(
    '/repo is unreachable (dial tcp 127.0.0.1: connect: connection refused',
  );
  expect(await failureOf(read(cache, { url: `${up.url}/typo` }))).toMatch('/typo was not found');
  expect(await failureOf(read(cache, { url: `${failing.url}/repo` }))).toMatch(/failing \(.*503/);
  const waiting = resolveRef(cache, { guard: UNGUARDED, url: `${silent.url}/repo` }, main, {
    ...limits,
    timeoutMs: 100,
  });
  expect(await failureOf(waiting)).toMatch(
    /^GitOperationFailed: .*context deadline exceeded.*did not finish within 0.1s/,
  );
});

test.each([
  ['a 502', (_, response) => response.writeHead(502).end()],
  ['a lost connection', ({ socket }) => socket.destroy()],
] as [string, RequestListener][])('a fetch gets over %s, and a push is not repeated', async (_, fault) => {
  const { repo, cache, expected } = await setUp();
  const { url, requests } = await serve((request, response) =>
    (requests.length === 1 || request.url?.includes('receive-pack') ? fault : repo.handler)(
      request,
      response,
    ),
  );
  expect(await read(cache, { url: `${url}/repo` })).toBe(expected);

  const connection = new GitConnection({ url: `${url}/repo`, guard: UNGUARDED }, new Mirrors([]), limits);
  await expect(connection.online(`${repo.folder}/.git`, ['push', 'origin', 'main:other'])).rejects.toThrow();
  expect(requests.filter((request) => request.url?.includes('receive-pack'))).toHaveLength(1);
});

test('as in Flux, the bearer token of a Secret wins over its password', async () => {
  const { repo, cache, expected } = await setUp();
  const { url } = await serve(guarded('Bearer t0ken', repo.handler));
  const data = {
    username: Buffer.from('ann'),
    password: Buffer.from('old'),
    bearerToken: Buffer.from('t0ken\n'),
  };
  const options = { ...limits, guard: UNGUARDED, mirrors: new Mirrors([]) } as const;
  expect(await read(cache, await remoteFromSecret(`${url}/repo`, data, options))).toBe(expected);
});

test.each([
  ['without credentials', {}],
  ['with a token', { bearerToken: 't0ken' }],
])('as in Flux, a redirect from HTTPS to plain HTTP fails %s', async (_, login) => {
  const { repo, cache, expected } = await setUp();
  const [pair, plain] = [await selfSigned(), await serve(repo.handler)];
  const secure = await serve((request, response) => {
    const [, first, rest] = /^\/(\w+)(.*)/.exec(request.url ?? '') ?? [];
    if (first === 'repo') return repo.handler(request, response);
    response.writeHead(301, { location: `${first === 'away' ? plain.url : ''}/repo${rest}` }).end();
  }, pair);
  const remote = (path: string) => ({ ...login, url: secure.url + path, tls: { ca: pair.cert } });

  expect(await read(cache, remote('/renamed'))).toBe(expected);
  expect(await failureOf(read(cache, remote('/away')))).toMatch(
    `redirects from HTTPS to plain HTTP, at ${plain.url}/repo`,
  );
  expect(plain.requests).toEqual([]);
});

test('a fetch that is cut in the middle of its pack is not repeated, since each try would stay on disk', async () => {
  const { repo, commit, cache } = await setUp();
  const packet = (data: string) => (data.length + 4).toString(16).padStart(4, '0') + data;
  const { url, requests } = await serve((request, response) => {
    if (request.method === 'GET') return repo.handler(request, response);
    response.setHeader('content-type', 'application/x-git-upload-pack-result');
    const start = packet('packfile\n') + packet('\x01PACK\0\0\0\x02\0\0\0\x03');
    request.resume().on('end', () => response.write(start, () => request.socket.end()));
  });
  expect(await failureOf(read(cache, { url: `${url}/repo` }, { commit }))).toMatch(/index-pack/);
  expect(requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

test('a server that is slow to fail is not asked again', async () => {
  const { cache } = await setUp();
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { url, requests } = await serve((_, response) => {
    vi.advanceTimersByTime(31_000);
    response.writeHead(504).end();
  });
  expect(await failureOf(read(cache, { url: `${url}/repo` }))).toContain('504');
  expect(requests).toHaveLength(1);
});
