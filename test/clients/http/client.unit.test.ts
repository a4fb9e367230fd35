import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import {
  basicAuth,
  httpRequest,
  httpRequestOk,
  sharesCredentials,
} from '../../../src/clients/http/client.ts';
import { nextPageUrl } from '../../../src/clients/http/response.ts';
import { serve } from './serve.ts';

const { signal } = new AbortController();

test('credentials follow a redirect within their origin, and no further', async () => {
  const other = await serve((_, response) => response.end('there'));
  const home = await serve(({ url }, response) =>
    response.writeHead(302, { location: url === '/a' ? '/b' : other.url }).end(),
  );
  const url = `http://ann:p%40ss@${home.host}/a`;
  const { body } = await httpRequestOk({
    guard: UNGUARDED,
    url,
    signal,
    credentials: { 'x-token': 't' },
    headers: { accept: 'a/b' },
  });

  expect(body.toString()).toBe('there');
  expect(home.requests[1]?.headers).toMatchObject({
    authorization: basicAuth('ann', 'p@ss'),
    'x-token': 't',
  });
  expect(other.requests[0]?.headers.accept).toBe('a/b');
  expect(other.requests[0]?.headers).not.toHaveProperty('authorization');
  expect(other.requests[0]?.headers).not.toHaveProperty('x-token');
});

test('a redirect may not loop, nor turn a write into a read', async () => {
  const { url } = await serve((_, response) => response.writeHead(302, { location: '/' }).end());
  await expect(httpRequest({ guard: UNGUARDED, url, signal })).rejects.toThrow('more than 10 times');
  await expect(httpRequest({ guard: UNGUARDED, url, signal, method: 'POST', body: 'x' })).rejects.toThrow(
    'redirects a POST',
  );
});

test('a hung, endless or absent server is a failure that says so', async () => {
  const { url, close } = await serve(({ url }, response) =>
    response.write(url === '/big' ? 'x'.repeat(999) : 'x'),
  );
  await expect(httpRequest({ guard: UNGUARDED, url, signal, timeoutMs: 50 })).rejects.toMatchObject({
    reason: 'Timeout',
  });
  await expect(httpRequest({ guard: UNGUARDED, url: `${url}/big`, signal, maxBytes: 99 })).rejects.toThrow(
    'larger than 99 bytes',
  );
  close();
  const message = await httpRequest({ guard: UNGUARDED, url: `${url}/x?token=hidden`, signal }).catch(
    describeError,
  );
  expect(message).toMatch(/^cannot reach http:.*\/x: dial tcp .*connection refused.*Check the address/);
  expect(message).not.toMatch('hidden');
});

test('a short Retry-After is waited out and a long one is handed on', async () => {
  const waits = ['0', '120'];
  const { url, requests } = await serve((_, response) =>
    response.writeHead(429, { 'retry-after': waits.shift() }).end('{"errors":[{"message":"slow down"}]}'),
  );
  await expect(httpRequestOk({ guard: UNGUARDED, url, signal })).rejects.toMatchObject({
    reason: 'RateLimited',
    retryAfterMs: 120_000,
    message: expect.stringContaining('slow down'),
  });
  expect(requests).toHaveLength(2);
});

test('after a reset a read is repeated, and a write is not', async () => {
  const { url, requests } = await serve(({ socket }, response) =>
    requests.length < 3 ? socket.destroy() : response.end('fine'),
  );
  await expect(httpRequest({ guard: UNGUARDED, url, signal, method: 'POST' })).rejects.toMatchObject({
    reason: 'ConnectionFailed',
  });
  expect((await httpRequestOk({ guard: UNGUARDED, url, signal })).body.toString()).toBe('fine');
  expect(requests.map(({ method }) => method)).toEqual(['POST', 'GET', 'GET']);
});

test('a body of many chunks is read whole, and its limit counts them all', async () => {
  const content = 'chart'.repeat(100_000);
  const { url } = await serve((_, response) => response.end(content));
  expect((await httpRequest({ guard: UNGUARDED, url, signal })).body.toString()).toBe(content);
  await expect(httpRequest({ guard: UNGUARDED, url, signal, maxBytes: 100_000 })).rejects.toThrow(
    'larger than',
  );
});

test('the next page is found among other links', async () => {
  const link = ['</first>; rel="prev"', '<?last=a,b>; title="x"; rel=next'];
  const { url } = await serve((_, response) => response.setHeader('link', link).end());
  expect(nextPageUrl(await httpRequest({ guard: UNGUARDED, url: `${url}/list`, signal }))?.href).toBe(
    `${url}/list?last=a,b`,
  );
});

test.each([
  ['http://charts.test/a', 'https://charts.test/a', true],
  ['http://charts.test:8080/a', 'https://charts.test/a', false],
  ['http://charts.test/a', 'https://charts.test:8443/a', false],
  ['https://charts.test/a', 'https://cdn.charts.test/a', false],
])('whether credentials for %s follow a redirect to %s', (from, to, follows) => {
  expect(sharesCredentials(new URL(from), new URL(to))).toBe(follows);
});

test("an answer's headers may be larger than Node allows by default", async () => {
  const { url } = await serve((_, response) =>
    response.setHeader('set-cookie', 'a'.repeat(40_000)).end('fine'),
  );
  expect(String((await httpRequest({ guard: UNGUARDED, url, signal })).body)).toBe('fine');
});
