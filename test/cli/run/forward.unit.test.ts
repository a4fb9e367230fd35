import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { forwardToLeader } from '../../../src/cli/run/forward.ts';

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
