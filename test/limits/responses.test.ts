import type { RequestListener, ServerResponse } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import type { Provider } from '../../src/api/provider.ts';
import { UNGUARDED } from '../../src/base/address-guard.ts';
import { sha256 } from '../../src/base/digest.ts';
import { Mirrors } from '../../src/base/mirrors.ts';
import { ForgeApi } from '../../src/clients/forge/forge.ts';
import { gitea } from '../../src/clients/forge/gitea.ts';
import { httpRequest } from '../../src/clients/http/client.ts';
import { retryAfterMs } from '../../src/clients/http/retry.ts';
import { readJson, readJsonLines } from '../../src/clients/kube/response.ts';
import { API_THROTTLING, KubeTransport } from '../../src/clients/kube/transport.ts';
import { parseImage } from '../../src/clients/oci/name.ts';
import { RegistryRepository } from '../../src/clients/oci/repository.ts';
import { ProviderEndpoint } from '../../src/controllers/notification/providers/endpoint.ts';
import { fetchImageBuild } from '../../src/engine/images/select/image-builds.ts';
import { scanTags } from '../../src/engine/images/select/scan-tags.ts';
import type { RunContext } from '../../src/runtime/context.ts';
import { serve } from '../clients/http/serve.ts';
import {
  advanceClockOnce,
  endless,
  expectRefusal,
  MIB,
  signal,
  testAtAndPast,
  testPast,
  times,
} from './support.ts';

const DIGEST = `sha256:${'0'.repeat(64)}`;
const answering =
  (body: string): RequestListener =>
  (_, response) =>
    response.end(body);

async function registry(handler: RequestListener): Promise<RegistryRepository> {
  const { host } = await serve((request, response) =>
    request.url === '/v2/' ? response.end() : handler(request, response),
  );
  return new RegistryRepository(parseImage(`${host}/app`), { guard: UNGUARDED });
}

const tags = async (handler: RequestListener) => (await registry(handler)).tags(signal);
const manifest = async (handler: RequestListener) => (await registry(handler)).manifest('1', signal);
const config = async (size: number) => (await registry(endless)).blob({ digest: DIGEST, size }, signal);

async function endlessToken() {
  const { host, url } = await serve((request, response) =>
    request.url?.startsWith('/token')
      ? endless(request, response)
      : response.writeHead(401, { 'www-authenticate': `Bearer realm="${url}/token"` }).end(),
  );
  return new RegistryRepository(parseImage(`${host}/app`), { guard: UNGUARDED }).tags(signal);
}

function endlessPages() {
  let page = 0;
  return tags((_, response) => response.setHeader('link', `<?page=${page++}>; rel=next`).end('{"tags":[]}'));
}

async function redirected(hops: number) {
  const { url } = await serve((request, response) => {
    const left = Number(request.url?.slice(1));
    response.writeHead(left > 0 ? 302 : 200, { location: `/${left - 1}` }).end();
  });
  return httpRequest({ guard: UNGUARDED, url: `${url}/${hops}`, signal });
}

async function apiServer(handler: RequestListener) {
  const { url, requests } = await serve(handler);
  const credentials = { current: async () => ({}), invalidate: () => false };
  const transport = new KubeTransport({ guard: UNGUARDED, server: new URL(url), credentials });
  onTestFinished(() => transport.close());
  return { requests, response: await transport.send({ method: 'GET', path: '/', repeatable: true, signal }) };
}

async function endlessProvider() {
  const provider = { spec: { address: (await serve(endless)).url } } as Provider;
  const endpoint = await ProviderEndpoint.of(provider, new Mirrors(), {
    signal,
    addressGuard: () => UNGUARDED,
    conceal() {},
  } as RunContext);
  return endpoint.call(endpoint.url(), {}, {});
}

testAtAndPast([
  ['redirects', 10, redirected, 'more than 10 times'],
  ['tags', 250_000, (n) => tags(answering(JSON.stringify({ tags: times(n, String) }))), 'over 250000 tags'],
  [
    'values in a manifest',
    200_000,
    (n) => manifest(answering(JSON.stringify({ schemaVersion: 2, a: times(n - 2, () => '",[{') }))),
    'more than 200000 JSON values',
  ],
]);

testPast([
  ['an endless page of tags', () => tags(endless), 'larger than 64 MiB'],
  ['a dense page of tags', () => tags(answering(`[${'1,'.repeat(2e6)}1]`)), 'more than 2000000 JSON values'],
  ['a list of tags with no last page', endlessPages, '5000 pages'],
  ['an endless manifest', () => manifest(endless), 'larger than 4 MiB'],
  ['a config that is said to be huge', () => config(16 * MIB + 1), `@${DIGEST} is larger than 16 MiB`],
  ['an endless config that is said to be small', () => config(1), 'larger than 16 MiB'],
  ['an endless answer of a Provider', endlessProvider, 'larger than 1 MiB'],
  ['an endless token', endlessToken, 'larger than 1 MiB'],
  [
    'an endless answer of an API server',
    async () => readJson((await apiServer(endless)).response),
    'larger than 256 MiB',
  ],
  [
    'a dense answer of an API server',
    async () => readJson((await apiServer(answering(`[${'1,'.repeat(1e7)}1]`))).response),
    'more than 10000000 JSON values',
  ],
  [
    'an endless event of a watch',
    async () => readJsonLines((await apiServer(endless)).response).next(),
    'larger than 32 MiB',
  ],
]);

test.for([
  [undefined, /within 60s.*reachable from here$/],
  [90_000, /within 90s.*or raise spec.timeout$/],
] as const)(
  'a request with the timeout %s that is never answered ends in %s',
  async ([timeoutMs, refusal]) => {
    const { url } = await serve(() => {});
    advanceClockOnce(timeoutMs ?? 60_000);
    await expectRefusal(() => httpRequest({ guard: UNGUARDED, url, signal, timeoutMs }), refusal);
  },
);

test.for([
  [{ interval: '1h', timeout: '40s' }, 40],
  [{ interval: '50s' }, 50],
  [{ interval: '1s' }, 15],
] as const)('a scan with %j is given %i seconds', async ([timing, seconds]) => {
  const silent = await registry(() => {});
  const spec = { image: 'app', exclusionList: [], ...timing };
  advanceClockOnce(seconds * 1000);
  await expectRefusal(() => scanTags(silent, spec, signal), `did not list all tags within ${seconds}s`);
});

test('a registry gets 32 requests at once, and the next when one is answered', async () => {
  const held: ServerResponse[] = [];
  const repository = await registry((_, response) => held.push(response));
  const lists = times(40, () => repository.tags(new AbortController().signal));
  for (let answered = 0; answered < 40; answered++) {
    await expect.poll(() => held.length, { interval: 5 }).toBe(Math.min(answered + 32, 40));
    held[answered]?.end('{"tags":[]}');
  }
  await Promise.all(lists);
});

test('on Gitea, 100 pages of open pull requests are searched', async () => {
  const other = { number: 1, html_url: '', title: '', head: { ref: 'other' }, base: { ref: 'main' } };
  const { url, requests } = await serve(answering(JSON.stringify([other])));
  await gitea.getState(new ForgeApi([], { guard: UNGUARDED, url, signal }), {
    head: 'updates',
    base: 'main',
  });
  expect(requests.filter((one) => one.url?.includes('state=open'))).toHaveLength(100);
});

test("a call to a forge is given the repository's timeout", async () => {
  const api = new ForgeApi([], {
    guard: UNGUARDED,
    url: (await serve(() => {})).url,
    signal,
    timeoutMs: 45_000,
  });
  advanceClockOnce(45_000);
  await expectRefusal(() => gitea.getState(api, { head: 'updates', base: 'main' }), 'within 45s');
});

test("an API server's Retry-After counts for 30 seconds, and up to a quarter more", () => {
  const pauses = times(1000, () => API_THROTTLING.waitFor(3600_000) ?? 0);
  expect(pauses.filter((ms) => ms < 30_000 || ms > 37_500)).toEqual([]);
});

test('an API server that always throttles is asked 8 more times', async () => {
  const { requests, response } = await apiServer((_, answer) =>
    answer.writeHead(429, { 'retry-after': '0' }).end(),
  );
  expect([response.statusCode, requests.length]).toEqual([429, 9]);
});

test('of an index, 16 images are looked at', async () => {
  const member = '{"schemaVersion":2}';
  const platform = { os: 'linux', architecture: 'amd64' };
  const manifests = times(17, () => ({ digest: `sha256:${sha256(member)}`, size: member.length, platform }));
  let asked = 0;
  const repository = await registry(({ url }, response) => {
    const isMember = url?.includes('sha256:');
    if (isMember) asked += 1;
    response.end(isMember ? member : JSON.stringify({ schemaVersion: 2, manifests }));
  });
  await fetchImageBuild(repository, '1', [], signal);
  expect(asked).toBe(16);
});

test('a Retry-After counts for at most 6 hours', () => {
  expect(retryAfterMs({ headers: { 'retry-after': '99999999' } })).toBe(6 * 3600_000);
});
