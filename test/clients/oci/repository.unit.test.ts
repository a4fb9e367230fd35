import { expect, test } from 'vitest';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { parseAuthChallenge } from '../../../src/clients/oci/auth.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { type RegistryAccess, RegistryRepository } from '../../../src/clients/oci/repository.ts';
import { selfSigned, serve } from '../http/serve.ts';

const { signal } = new AbortController();
const login = { username: 'ann', password: 'open-sesame' };
const open = ({ host }: { host: string }, access?: Partial<RegistryAccess>) =>
  new RegistryRepository(parseImage(`${host}/shop/cart`), { guard: UNGUARDED, ...access });

test.each(['basic', 'token'] as const)(
  "with %s auth, one user's login never serves another",
  async (auth) => {
    await using registry = await StandInRegistry.start({ auth, login });
    registry.push('shop/cart', '1.0.0');
    expect(await open(registry, { credentials: login }).tags(signal)).toEqual(['1.0.0']);

    const wrong = open(registry, { credentials: { ...login, password: 'wrong' } });
    expect(await wrong.tags(signal).catch(describeError)).toMatch(/401.*Check the user name and password/);
    expect(await open(registry).tags(signal).catch(describeError)).toMatch(/401.*if it is private/);
  },
);

test('one token serves many requests, and is replaced when it is refused', async () => {
  await using registry = await StandInRegistry.start({ auth: 'token' });
  const digest = registry.push('shop/cart', '1');
  const tokens = () => registry.requests.filter((line) => line.includes('/token')).length;
  await Promise.all([1, 2, 3].map(() => open(registry).tags(signal)));
  expect(tokens()).toBe(1);
  registry.revokeTokens();
  expect(await open(registry).digestOf('1', signal)).toBe(digest);
  expect(await open(registry).digestOf('2', signal)).toBeUndefined();
  expect(tokens()).toBe(2);
});

test('an identity token is exchanged in a POST', async () => {
  let form = '';
  const registry = await serve(async (request, response) => {
    for await (const chunk of request) form += chunk;
    if (request.method === 'POST') response.end('{"access_token":"short"}');
    else if (request.headers.authorization === 'Bearer short') response.end('{"tags":["1"]}');
    else
      response
        .writeHead(401, { 'www-authenticate': 'Basic realm="x", Bearer realm="/token",service="a,b"' })
        .end();
  });
  expect(await open(registry, { credentials: { identityToken: 'long' } }).tags(signal)).toEqual(['1']);
  expect(Object.fromEntries(new URLSearchParams(form))).toMatchObject({
    refresh_token: 'long',
    service: 'a,b',
    scope: 'repository:shop/cart:pull',
  });
});

test('a host that a page links to gets no credentials, even if it asks', async () => {
  const other = await serve(({ url }, response) =>
    url === '/2'
      ? response.setHeader('link', '</3>; rel="next"').end('{"tags":["2"]}')
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end(),
  );
  const registry = await serve(({ headers }, response) =>
    headers.authorization
      ? response.setHeader('link', `<${other.url}/2>; rel="next"`).end('{"tags":["1"]}')
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end(),
  );
  await expect(open(registry, { credentials: login }).tags(signal)).rejects.toThrow('401');
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test.each([
  ['http://auth.test/token', 'without HTTPS'],
  ['https://127.0.0.1/token', 'local address'],
])('a remote registry may not send the password to %s', (realm, fault) => {
  const headers = { 'www-authenticate': `Bearer realm="${realm}"` };
  expect(() => parseAuthChallenge({ headers, url: new URL('https://hub.test/v2/') })).toThrow(fault);
});

test.each([
  ['{"tags":["1"]}', { link: '<?n=1000>; rel="next"' }, 'loops'],
  ['<html>', {}, 'did not answer with JSON'],
  ['{"message":"hello"}', {}, 'is not a list of tags'],
])('the answer %s is never taken for the whole list', async (body, headers, fault) => {
  const registry = await serve((_, response) => response.writeHead(200, headers).end(body));
  await expect(open(registry).tags(signal)).rejects.toThrow(fault);
});

test('after a 429 the registry is left alone for as long as it asked', async () => {
  const registry = await serve((_, response) => response.writeHead(429, { 'retry-after': '600' }).end());
  await expect(open(registry).tags(signal)).rejects.toMatchObject({
    reason: 'RateLimited',
    retryAfterMs: 600_000,
  });
  await expect(open(registry).digestOf('1', signal)).rejects.toMatchObject({ reason: 'RateLimited' });
  expect(registry.requests).toHaveLength(1);
});

test('a certificate that is not trusted never leads to plain HTTP', async () => {
  const { cert, key } = await selfSigned();
  const registry = await serve((_, response) => response.end('{"tags":["1","not a tag"]}'), { cert, key });
  expect(await open(registry, { insecure: true }).tags(signal).catch(describeError)).toMatch('ca.crt');
  expect(await open(registry, { connection: { ca: cert } }).tags(signal)).toEqual(['1']);
});

test('content that does not match its digest is refused', async () => {
  await using registry = await StandInRegistry.start();
  const digest = registry.push('shop/cart', '1');
  const repository = open(registry);
  const { config, digest: computed } = await repository.manifest('1', signal);
  if (!config) throw new Error('no config');
  expect(computed).toBe(digest);

  expect((await repository.blob(config, signal)).toString()).toBe(registry.contents.get(config.digest));

  registry.contents.set(config.digest, '{}').set(digest, '{"schemaVersion":2}');
  const mismatch = { reason: 'DigestMismatch' };
  await expect(repository.manifest(digest, signal)).rejects.toMatchObject(mismatch);
  await expect(repository.blob(config, signal)).rejects.toMatchObject(mismatch);
  await expect(repository.manifest('../../x', signal)).rejects.toThrow('neither a tag nor a digest');
});

test('credentials are offered to a registry that hides its repositories from strangers', async () => {
  const registry = await serve(({ url, headers }, response) => {
    if (headers.authorization) response.end('{"tags":["1"]}');
    else
      response.writeHead(url === '/docker/v2/' ? 401 : 404, { 'www-authenticate': 'Basic realm="x"' }).end();
  });
  expect(await open(registry, { credentials: login, basePath: '/docker' }).tags(signal)).toEqual(['1']);
});

test("a registry's limit on requests holds for all logins together", async () => {
  const registry = await serve((_, response) => response.end('{"tags":["1"]}'));
  const as = (username: string) =>
    open(registry, { credentials: { username, password: 'x' }, requestsPerSecond: 0.001 });
  const impatient = new AbortController();
  await as('ann').tags(signal);
  const second = as('bob').tags(impatient.signal);
  // Had it not been made to wait, it would have ended before these.
  for (let round = 0; round < 5; round++) await open(registry).tags(signal);
  impatient.abort();
  await expect(second).rejects.toThrow('aborted');
});
