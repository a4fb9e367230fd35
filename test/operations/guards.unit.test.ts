import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { rootFindings } from '../../src/cli/install/root-findings.ts';
import { forwardToLeader } from '../../src/cli/run/forward.ts';

async function listen(handler: RequestListener): Promise<number> {
  const server = createServer(handler);
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

test.each([
  ['a known length', 'Content-Length: 2\r\n\r\n{}'],
  ['chunks', 'Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n'],
  ['trailers that cannot come', 'Trailer: x\r\nContent-Length: 2\r\n\r\n{}'],
  ['an expectation', 'Expect: 100-continue\r\nTrailer: x\r\nContent-Length: 2\r\n\r\n{}'],
])('a standby passes on a request with %s', async (_, rest) => {
  const leader = await listen(async (request, response) => response.end(`got ${await text(request)}`));
  const socket = connect(await listen(forwardToLeader(() => `127.0.0.1:${leader}`)), '127.0.0.1');
  socket.write(`POST /hook/a HTTP/1.1\r\nHost: standby\r\nConnection: close\r\n${rest}`);
  expect(await text(socket)).toMatch(/200 OK.*got \{\}/s);
});

test('install stops before it points an existing root elsewhere', () => {
  const root = (kind: string, spec: object) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name: 'flux-system', namespace: 'flux-system' },
    spec,
  });
  const rootAt = (url: string, path: string, prune = true) => [
    root('GitRepository', { url, ref: { branch: 'main' } }),
    root('Kustomization', { path, prune }),
  ];
  const url = 'https://git.test/fleet';
  const told = (...live: Parameters<typeof rootAt>) =>
    rootFindings(rootAt(url, 'clusters/prod'), rootAt(...live)).map(({ message }) => message);

  expect(rootFindings(rootAt(url, './'), [])).toEqual([]);
  expect(told(url, './clusters/prod/')).toEqual([]);
  expect(told(url, './', false)).toEqual([expect.stringContaining('spec.path, spec.prune')]);
  const moved = told('https://user:hunter2@git.test/other', 'clusters/prod');
  expect(moved).toEqual([expect.stringContaining('spec.url')]);
  expect(moved.join()).not.toContain('hunter2');
});
