import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { httpRequest, httpRequestOk } from '../../../src/clients/http/client.ts';
import { isTransientFailure, Retries, retryAfterMs } from '../../../src/clients/http/retry.ts';
import { KubeTransport } from '../../../src/clients/kube/transport.ts';
import { serve } from './serve.ts';

const { signal } = new AbortController();
const EFFECTS = ['read', 'idempotent', 'write'] as const;
const SOON = { 'retry-after': '1' };
const NOW = 1_800_000_000;
const date = new Date(NOW * 1000).toUTCString();

test.each([
  [404, SOON, []],
  [403, {}, []],
  [501, {}, []],
  [408, {}, ['read']],
  [429, {}, ['read']],
  [502, {}, ['read']],
  [522, {}, ['read']],
  [503, SOON, ['read', 'idempotent']],
  [429, SOON, EFFECTS],
  [403, SOON, EFFECTS],
  [429, { 'retry-after': '3' }, []],
])('after a %i with %j, these are sent again: %j', (status, headers, expected) => {
  expect(
    EFFECTS.filter((effect) => new Retries(effect).afterAnswer({ status, headers }) !== undefined),
  ).toEqual(expected);
});

test.each([
  ['ECONNREFUSED', EFFECTS],
  ['EAI_AGAIN', EFFECTS],
  ['ECONNRESET', ['read', 'idempotent']],
  ['ENOTFOUND', []],
  ['CERT_HAS_EXPIRED', []],
])('after %s, these are sent again: %j', (code, expected) => {
  const error = Object.assign(new Error(code), { code });
  for (const given of code === 'ECONNREFUSED' ? [error, new AggregateError([error])] : [error])
    expect(EFFECTS.filter((effect) => new Retries(effect).afterError(given) !== undefined)).toEqual(expected);
});

test('a fault is retried three times, with growing delays', () => {
  const retries = new Retries('read');
  const [first = 0, second = 0, third = 0, fourth] = [1, 2, 3, 4].map(() =>
    retries.afterAnswer({ status: 502, headers: {} }),
  );
  expect([first > 100, second > first, third > second, fourth]).toEqual([true, true, true, undefined]);
});

test.each([
  ['seconds', 503, { 'retry-after': '120' }, 120_000],
  [
    "a date, by the server's clock",
    503,
    { 'retry-after': new Date((NOW + 90) * 1000).toUTCString() },
    90_000,
  ],
  ["GitHub's quota", 403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${NOW + 600}` }, 600_000],
  [
    "GitHub's quota, not used up",
    403,
    { 'x-ratelimit-remaining': '7', 'x-ratelimit-reset': `${NOW + 600}` },
    undefined,
  ],
  [
    "GitHub's last request",
    404,
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${NOW + 600}` },
    undefined,
  ],
  ["GitLab's quota", 429, { 'ratelimit-remaining': '0', 'ratelimit-reset': `${NOW + 30}` }, 30_000],
  ['a quota in seconds from now', 429, { 'ratelimit-remaining': '0;w=60', 'ratelimit-reset': '45' }, 45_000],
  ['a reset that has passed', 429, { 'x-ratelimit-reset': `${NOW - 5}` }, 0],
  ['nonsense', 429, { 'retry-after': 'later' }, undefined],
])('the delay that is asked for: %s', (_, status, headers, expected) => {
  expect(retryAfterMs({ status, headers: { date, ...headers } })).toBe(expected);
});

test('a download that breaks off is fetched again', async () => {
  const { url, requests } = await serve(({ socket }, response) => {
    response.writeHead(200, { 'content-length': 5 });
    if (requests.length > 1) response.end('chart');
    else response.write('ch', () => socket.destroy());
  });
  expect(String((await httpRequest({ url, guard: UNGUARDED, signal })).body)).toBe('chart');
});

test('a POST is repeated only if it is marked as changing nothing', async () => {
  const { url, requests } = await serve((_, response) =>
    response.writeHead(requests.length < 3 ? 502 : 200).end(),
  );
  const request = { url, guard: UNGUARDED, signal, method: 'POST' } as const;
  expect((await httpRequest(request)).status).toBe(502);
  expect((await httpRequest({ ...request, readOnly: true })).status).toBe(200);
});

test("a create is not sent again after the API server's timeout, though that has a Retry-After", async () => {
  const { url, requests } = await serve((_, response) =>
    response.writeHead(504, { 'retry-after': '0' }).end(),
  );
  const credentials = { current: async () => ({}), invalidate: () => false };
  const transport = new KubeTransport({ guard: UNGUARDED, server: new URL(url), credentials });
  await transport.send({ method: 'POST', path: '/', repeatable: false, signal });
  transport.destroy();
  expect(requests).toHaveLength(1);
});

test.each([
  [503, {}, true],
  [403, { 'retry-after': '60' }, true],
  [403, {}, false],
  [422, {}, false],
])(
  'whether the failure of a %i with %j is worth sending later, also once wrapped',
  async (status, headers, expected) => {
    const { url } = await serve((_, response) => response.writeHead(status, headers).end());
    const failure = await httpRequestOk({ url, guard: UNGUARDED, signal, method: 'POST' }).catch(
      (error) => error,
    );
    expect(isTransientFailure(failure.wrap('GitHub App 1', 'AuthenticationFailed'))).toBe(expected);
  },
);

test.each([
  ['rate-limits-for-the-rest-api#about-secondary-rate-limits', 'RateLimited', 60_000],
  ['commits/statuses', 'AuthenticationFailed', undefined],
])("GitHub's 403 that links to %s is %s", async (page, reason, retryAfterMs) => {
  const body = JSON.stringify({ documentation_url: `https://docs.github.test/rest/${page}` });
  const { url } = await serve((_, response) =>
    response.writeHead(403, { 'x-ratelimit-remaining': '7' }).end(body),
  );
  await expect(httpRequestOk({ url, guard: UNGUARDED, signal })).rejects.toMatchObject({
    reason,
    retryAfterMs,
  });
});
