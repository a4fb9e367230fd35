/** Registries that bend the specification. Where crane copes, it is run on the same server. */
import type { RequestListener } from 'node:http';
import { expect, test } from 'vitest';
import { type AddressGuard, UNGUARDED } from '../../../src/base/address-guard.ts';
import { sha256 } from '../../../src/base/digest.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { type RegistryAccess, RegistryRepository } from '../../../src/clients/oci/repository.ts';
import { loginFor, loginsInSecret } from '../../../src/engine/credentials/docker-config.ts';
import { ALLOWED, forbiddenServer, REFUSAL, serveAllowed } from '../../tenancy/addresses-support.ts';
import { temporaryFolder, writeFiles } from '../git/backend.ts';
import { real } from '../http/oracles.ts';
import { serve } from '../http/serve.ts';

const { signal } = new AbortController();
const open = ({ host }: { host: string }, access?: Partial<RegistryAccess>) =>
  new RegistryRepository(parseImage(`${host}/app`), { guard: UNGUARDED, ...access });
const tagsUpTo = (count: number) => Array.from({ length: count }, (_, index) => `${index}`.padStart(4, '0'));

interface Paging {
  count: number;
  /** The page's size without `n`. */
  size?: number;
  /** A larger `n` is refused. */
  maxN?: number;
  /** A larger `n` is cut to this. */
  cap?: number;
  links?: boolean;
  last?: 'ignored' | 'refused';
}

function paging({
  count,
  size = Infinity,
  maxN = Infinity,
  cap = Infinity,
  links,
  last,
}: Paging): RequestListener {
  return (request, response) => {
    const query = new URL(request.url ?? '', 'http://127.0.0.1').searchParams;
    const n = query.has('n') ? Number(query.get('n')) : undefined;
    if ((n ?? 0) > maxN || (last === 'refused' && query.has('last')))
      return void response.writeHead(400).end();
    const rest = tagsUpTo(count).filter((tag) => last === 'ignored' || tag > (query.get('last') ?? ''));
    const tags = rest.slice(0, Math.min(n ?? size, cap));
    if (links && tags.length < rest.length) response.setHeader('link', `<?last=${tags.at(-1)}>; rel="next"`);
    response.end(JSON.stringify({ tags }));
  };
}

test.each<[string, Paging, number]>([
  ['has few tags', { count: 7 }, 1],
  ['links its pages', { count: 200, cap: 100, links: true }, 2],
  ['sends a full page with no link', { count: 1200 }, 2],
  ['has exactly two full pages, with no link', { count: 2000 }, 3],
  ['cuts pages short, with no link', { count: 230, cap: 100 }, 3],
  ['ignores "last"', { count: 1200, last: 'ignored' }, 4],
  ['refuses "last"', { count: 1200, last: 'refused' }, 4],
  ['refuses n=1000, and links its own pages', { count: 120, maxN: 100, size: 100, links: true }, 3],
  ['refuses n=1000, and links nothing', { count: 70, maxN: 30, size: 30 }, 4],
])('all tags are listed by a registry that %s', async (_, settings, requests) => {
  const registry = await serve(paging(settings));
  expect(await open(registry).tags(signal)).toEqual(tagsUpTo(settings.count));
  expect(registry.requests).toHaveLength(requests);
});

test('one 502 on a page of tags is retried, as by crane', async () => {
  const pages = paging({ count: 150, cap: 100, links: true });
  let asked = 0;
  const registry = await serve((request, response) =>
    request.url?.includes('last=') && asked++ % 2 === 0
      ? response.writeHead(502).end()
      : pages(request, response),
  );
  expect((await real('crane', ['ls', `${registry.host}/app`])).stdout.split('\n')).toEqual(tagsUpTo(150));
  expect(await open(registry).tags(signal)).toEqual(tagsUpTo(150));
  expect(asked).toBe(4);
});

test('a page that keeps failing fails the list, also where no link led to it', async () => {
  const pages = paging({ count: 1200 });
  const registry = await serve((request, response) =>
    request.url?.includes('last=') ? response.writeHead(502).end() : pages(request, response),
  );
  await expect(open(registry).tags(signal)).rejects.toThrow('502');
});

test.each([400, 403, 404, 405, 501])(
  'a HEAD that is refused with %i gives way to a GET, as in crane',
  async (status) => {
    const manifest = '{"schemaVersion":2}';
    const registry = await serve(({ method }, response) =>
      response.writeHead(method === 'HEAD' ? status : 200).end(manifest),
    );
    const digest = `sha256:${sha256(manifest)}`;
    expect((await real('crane', ['digest', `${registry.host}/app:1`])).stdout).toBe(digest);
    expect(await open(registry).digestOf('1', signal)).toBe(digest);
  },
);

/** Wants a token from `realm`, and pages by links of its own. */
function upstream(realm = '/token'): RequestListener {
  const pages = paging({ count: 150, cap: 100, links: true });
  return (request, response) => {
    if (request.url?.startsWith('/token')) return void response.end('{"token":"anonymous"}');
    if (request.headers.authorization === 'Bearer anonymous') return pages(request, response);
    response.writeHead(401, { 'www-authenticate': `Bearer realm="${realm}",service="upstream"` }).end();
  };
}

test('a registry may redirect to one that wants an anonymous token, which gets no credential', async () => {
  const other = await serve(upstream());
  const front = await serve(({ url, headers }, response) =>
    headers.authorization
      ? response.writeHead(307, { location: other.url + url?.replace('/app/', '/mirror/app/') }).end()
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="front"' }).end(),
  );
  expect(await open(front, { credentials: { username: 'ann', password: 'pw' } }).tags(signal)).toEqual(
    tagsUpTo(150),
  );
  expect(new Set(other.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([undefined, 'Bearer anonymous']),
  );
  expect(
    other.requests.flatMap(({ url }) => (url?.startsWith('/token') ? decodeURIComponent(url) : [])),
  ).toEqual(['/token?scope=repository:mirror/app:pull&service=upstream']);
});

test("the token service of a redirect's target is judged by the tenant's guard", async () => {
  const tokens = await forbiddenServer();
  const other = await serveAllowed(upstream(`${tokens.url}/token`));
  const front = await serveAllowed(({ url }, response) =>
    response.writeHead(307, { location: other.url + url }).end(),
  );
  const guard: AddressGuard = { allowed: ALLOWED };
  await expect(open(front, { guard, insecure: true }).tags(signal)).rejects.toThrow(REFUSAL);
  expect(tokens.connections).toBe(0);
});

test.each([
  ['auths', { Username: 'ann', Password: 'pw' }],
  ['Auths', { AUTH: btoa('ann:pw') }],
])('the keys of a Docker config may be in any case, as for crane: %s, %j', async (key, login) => {
  const registry = await serve(({ headers }, response) =>
    headers.authorization === `Basic ${btoa('ann:pw')}`
      ? response.end('{"Tags":["1"]}')
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end(),
  );
  const [folder, config] = [await temporaryFolder(), JSON.stringify({ [key]: { [registry.host]: login } })];
  await writeFiles(folder, { 'config.json': config });
  expect((await real('crane', ['ls', `${registry.host}/app`], { DOCKER_CONFIG: folder })).stdout).toBe('1');

  const logins = loginsInSecret('pull', { '.dockerconfigjson': Buffer.from(config) });
  const credentials = loginFor(logins, parseImage(`${registry.host}/app`));
  expect(await open(registry, { credentials }).tags(signal)).toEqual(['1']);
});
