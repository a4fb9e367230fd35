import { afterEach, expect, test, vi } from 'vitest';
import { type AddressGuard, trusting, UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { httpRequest } from '../../../src/clients/http/client.ts';
import { inlineClusterConfig } from '../../../src/clients/kube/config.ts';
import { KubeTransport } from '../../../src/clients/kube/transport.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { recentTags } from '../../../src/clients/oci/recent-tags.ts';
import { RegistryRepository } from '../../../src/clients/oci/repository.ts';
import {
  ALLOWED,
  forbiddenServer,
  REFUSAL,
  redirectingTo,
  serveAllowed,
} from '../../tenancy/addresses-support.ts';
import { socksProxy } from '../git/socks-proxy.ts';
import { serve } from './serve.ts';

const { signal } = new AbortController();
const tenant = { allowed: ALLOWED };
const get = async (url: string, guard: AddressGuard = tenant, proxy?: string) =>
  String((await httpRequest({ url, guard, signal, connection: { proxy } })).body);

afterEach(() => void vi.unstubAllEnvs());

test.each([
  'http://127.0.0.1',
  'https://127.0.0.1',
  'http://localhost',
  'https://localhost',
  'http://0x7f.1',
  'http://2130706433',
  'http://[::ffff:127.0.0.1]',
])('a tenant opens no connection to %s, directly or after a redirect', async (origin) => {
  const server = await forbiddenServer();
  const url = `${origin}:${server.port}`;
  for (const start of [url, (await redirectingTo(url)).url])
    await expect(get(start)).rejects.toMatchObject({ reason: 'AccessDenied', code: 'AddressRefused' });
  expect(server.connections).toBe(0);
});

test("an administrator's open connection doesn't serve a tenant, and an allowed range does", async () => {
  const url = `http://localhost:${(await forbiddenServer()).port}`;
  expect(await get(url, UNGUARDED)).toBe('internal');
  expect(await get(url, { allowed: '127.0.0.1' })).toBe('internal');
  await expect(get(url)).rejects.toThrow(REFUSAL);
});

test('a trusted server may redirect to itself, and to no other local port', async () => {
  const other = await forbiddenServer();
  const targets: Record<string, string> = { '/moved': '/here', '/away': other.url };
  const { url, host } = await serve(({ url = '' }, response) =>
    (targets[url] ? response.writeHead(302, { location: targets[url] }) : response).end(url),
  );
  expect(await get(`${url}/moved`, trusting(tenant, host))).toBe('/here');
  await expect(get(`${url}/away`, trusting(tenant, host))).rejects.toThrow(REFUSAL);
  expect(other.connections).toBe(0);
});

test.each([
  'http://127.0.0.1',
  'http://localhost',
  'https://localhost',
  'socks5://127.0.0.1',
  'socks5://localhost',
  'socks5://0x7f.1',
])("a tenant's proxy can't be at %s, even where a mirror is", async (origin) => {
  const proxy = await forbiddenServer();
  const { host } = await serveAllowed((_, response) => response.end());
  for (const url of [`http://${host}`, `https://${host}`])
    await expect(get(url, trusting(tenant, proxy.host), `${origin}:${proxy.port}`)).rejects.toThrow(REFUSAL);
  expect(proxy.connections).toBe(0);
});

test("a tenant's SOCKS proxy at an allowed address works", async () => {
  const { port } = await forbiddenServer();
  const proxy = await socksProxy({ username: 'ann', password: 'pw' }, Number(port));
  const address = proxy.url.replace('127.0.0.1', 'ann:pw@localhost');
  expect(await get('http://shop.test', { allowed: '127.0.0.1' }, address)).toBe('internal');
  expect(proxy.targets).toEqual(['shop.test:80']);
});

async function askCluster(server: string) {
  const kubeconfig = {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c' } }],
    clusters: [{ name: 'c', cluster: { server } }],
  };
  const transport = new KubeTransport(await inlineClusterConfig(JSON.stringify(kubeconfig), 'it', tenant));
  const sending = transport.send({ method: 'GET', path: '/version', repeatable: true, signal });
  return (await sending.finally(() => transport.close())).body.text();
}

test("the process's own proxy may be on loopback, and is asked for no local address", async () => {
  const server = await forbiddenServer();
  const proxy = await serve(({ url }, response) => response.end(`proxied ${url}`));
  vi.stubEnv('HTTP_PROXY', proxy.url);
  vi.stubEnv('NO_PROXY', 'none.test');
  expect(await get('http://shop.test/')).toBe('proxied http://shop.test/');
  for (const host of ['127.0.0.1', '[::ffff:127.0.0.1]', 'localhost.', 'shop.localhost']) {
    for (const ask of [get, askCluster])
      await expect(ask(`http://${host}:${server.port}`)).rejects.toMatchObject({ code: 'AddressRefused' });
  }
  expect([proxy.requests.length, server.connections]).toEqual([1, 0]);
});

test("a tenant's kubeconfig reaches an allowed server only", async () => {
  const server = await forbiddenServer();
  expect(await askCluster((await serveAllowed((_, response) => response.end('v1'))).url)).toBe('v1');
  for (const url of [server.url, `https://localhost:${server.port}`])
    await expect(askCluster(url)).rejects.toThrow(REFUSAL);
  expect(server.connections).toBe(0);
});

const repositoryAt = (host: string, guard: AddressGuard = tenant, mirrors?: Mirrors) =>
  new RegistryRepository(parseImage(`${host}/shop/cart`), { guard, mirrors, insecure: true });
const TAGS = JSON.stringify({ tags: ['1.0.0'], token: 'pull' });

test.each([
  ['token service', 401, (url: string) => ({ 'www-authenticate': `Bearer realm="${url}/token"` })],
  ['next page', 200, (url: string) => ({ link: `<${url}/more>; rel="next"` })],
  ['storage', 307, (url: string) => ({ location: `${url}/blob` })],
])("a tenant's registry can't have its %s on loopback", async (_, status, headers) => {
  const server = await forbiddenServer();
  const { host } = await serveAllowed((_, response) =>
    response.writeHead(status, headers(server.url)).end(TAGS),
  );
  await expect(repositoryAt(host).tags(signal)).rejects.toThrow(REFUSAL);
  expect(server.connections).toBe(0);
});

test("a mirror and its token service serve a tenant, who can't name the mirror or get its cached tags", async () => {
  const tokens = await serve((_, response) => response.end(TAGS));
  const { host } = await serve(({ headers }, response) =>
    response
      .writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': `Bearer realm="${tokens.url}"` })
      .end(TAGS),
  );
  const mirrors = new Mirrors([`hub.test=${host}`]);
  const list = (name: string, guard: AddressGuard) =>
    recentTags(repositoryAt(name, guard, mirrors), 0, signal);
  const cached = [await list('hub.test', tenant), await list(host, UNGUARDED)];
  await expect(list(host, tenant)).rejects.toThrow(REFUSAL);
  expect(cached.map(({ tags }) => tags)).toEqual([['1.0.0'], ['1.0.0']]);
});
