/** A host with several addresses, all on loopback. */
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import dns from 'node:dns/promises';
import { once } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import { connect } from 'node:net';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { httpRequest } from '../../../src/clients/http/client.ts';
import { KubeTransport } from '../../../src/clients/kube/transport.ts';
import { serve } from './serve.ts';

const { signal } = new AbortController();
const onLinux = test.runIf(process.platform === 'linux');

function resolveTo(...addresses: string[]): void {
  const found = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  const lookup = vi.spyOn(dns, 'lookup').mockResolvedValue(found);
  syncBuiltinESMExports();
  onTestFinished(() => {
    lookup.mockRestore();
    syncBuiltinESMExports();
  });
}

/** Its queue of connections is full until `open`. Linux drops a SYN meanwhile, and sends it again after a second. */
async function slowServer() {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const script = `
    const { parentPort, workerData } = require('node:worker_threads');
    const server = require('node:http').createServer((_, response) => response.end('slow'));
    server.listen({ port: 0, host: '127.0.0.1', backlog: 1 }, () => {
      parentPort.postMessage(server.address().port);
      Atomics.wait(workerData, 0, 0);
    });`;
  const worker = new Worker(script, { eval: true, workerData: gate });
  const [port] = await once(worker, 'message');
  const fillers = [1, 2].map(() => connect(port, '127.0.0.1').on('error', () => {}));
  await Promise.all(fillers.map((socket) => once(socket, 'connect')));
  onTestFinished(async () => {
    for (const socket of fillers) socket.destroy();
    await worker.terminate();
  });
  const open = () => {
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  };
  return { port: port as number, open };
}

/** Resolves when a connection to the second address is begun, which shows that the first one is slow. */
function secondAttempt(): Promise<void> {
  return new Promise((resolve) => {
    let attempts = 0;
    const count = () => ++attempts === 2 && resolve();
    subscribe('net.client.socket', count);
    onTestFinished(() => void unsubscribe('net.client.socket', count));
  });
}

const get = async (port: number) =>
  String((await httpRequest({ url: `http://localhost:${port}`, guard: UNGUARDED, signal })).body);

async function askApiServer(port: number) {
  const credentials = { current: async () => ({}), invalidate: () => false };
  const transport = new KubeTransport({
    guard: UNGUARDED,
    server: new URL(`http://localhost:${port}`),
    credentials,
  });
  onTestFinished(() => transport.destroy());
  return (await transport.send({ method: 'GET', path: '/', repeatable: true, signal })).body.text();
}

onLinux.each([
  ['a registry', get],
  ['an API server', askApiServer],
])('a slow handshake with %s is not given up for an IPv6 address that fails', async (_, ask) => {
  const { port, open } = await slowServer();
  resolveTo('127.0.0.1', '::1');
  const [answer] = await Promise.all([ask(port), secondAttempt().then(open)]);
  expect(answer).toBe('slow');
});

onLinux('an address that never answers is overtaken by the next', async () => {
  const { port } = await slowServer();
  const { server } = await serve((_, response) => response.end('fast'));
  await once(server.close().listen(port, '127.0.0.2'), 'listening');
  resolveTo('127.0.0.1', '127.0.0.2');
  expect(await get(port)).toBe('fast');
});

onLinux('if no address answers, each is named', async () => {
  const { url, close } = await serve(() => {});
  close();
  resolveTo('127.0.0.1', '127.0.0.2');
  expect(await get(Number(new URL(url).port)).catch(describeError)).toMatch(
    /127.0.0.1:\d+: connect: connection refused; .*127.0.0.2:\d+: connect: connection refused/,
  );
});

onLinux("of a name's addresses, a tenant dials only those that it may reach", async () => {
  const forbidden = await serve((_, response) => response.end('internal'));
  const { port } = new URL(forbidden.url);
  const { server } = await serve((_, response) => response.end('allowed'));
  await once(server.close().listen(Number(port), '127.0.0.2'), 'listening');
  resolveTo('127.0.0.1', '127.0.0.2');
  const { body } = await httpRequest({
    url: `http://localhost:${port}`,
    guard: { allowed: '127.0.0.2' },
    signal,
  });
  expect([String(body), forbidden.requests]).toEqual(['allowed', []]);
});
