import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { withTunnel } from '../../../src/clients/git/tunnel.ts';
import { socksProxy } from './socks-proxy.ts';

const login = { username: 'ann', password: 'p@ss/word' };
const target = { host: 'git.test', port: 22 };

const withProxy = (proxy: URL, to: typeof target, task) => withTunnel(to, { proxy, guard: UNGUARDED }, task);

async function listen(onClient: (client: Socket) => void) {
  const server = createServer(onClient);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { server, port: (server.address() as AddressInfo).port };
}

function signedIn(url: string, password: string): URL {
  return Object.assign(new URL(url), { username: login.username, password: encodeURIComponent(password) });
}

/** Fails as `ssh` does when the connection closes before the server's greeting. */
async function readGreeting(port: number): Promise<string> {
  const greeting = await text(connect(port, '127.0.0.1'));
  if (!greeting) throw new Error('connection closed');
  return greeting;
}

test('the proxy resolves the name, and passes on what the server says first', async () => {
  const { port } = await listen((client) => client.end('SSH-2.0'));
  const proxy = await socksProxy(login, port);
  expect(await withProxy(signedIn(proxy.url, login.password), target, readGreeting)).toBe('SSH-2.0');
  expect(proxy.targets).toEqual(['git.test:22']);
});

test('a greeting that arrives in one packet with the end of the handshake is not lost', async () => {
  const { port } = await listen(async (client) => {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    await once(client, 'data');
    client.end(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0, ...Buffer.from('SSH-2.0')]));
  });
  expect(await withProxy(new URL(`socks5://127.0.0.1:${port}`), target, readGreeting)).toBe('SSH-2.0');
});

test('an HTTP proxy carries SSH, and a greeting right behind its answer is not lost', async () => {
  let asked = '';
  const { port } = await listen(async (client) => {
    asked = String((await once(client, 'data'))[0]);
    client.end('HTTP/1.1 200 OK\r\n\r\nSSH-2.0');
  });
  expect(await withProxy(signedIn(`http://127.0.0.1:${port}`, 'pw'), target, readGreeting)).toBe('SSH-2.0');
  expect(asked).toMatch(/^CONNECT git.test:22 /);
  expect(asked).toContain(`proxy-authorization: Basic ${btoa('ann:pw')}`);
});

test.each([
  ['a wrong password', 'a-wrong-one', target.host, 'Authentication failed'],
  ['a password that SOCKS has no room for', 'é'.repeat(128), target.host, 'longer than 255 bytes'],
  ['a host that SOCKS has no room for', login.password, 'a'.repeat(256), 'longer than 255 bytes'],
])('%s fails with a fix, and without the password', async (_, password, host, cause) => {
  const { port } = await listen((client) => client.end('SSH-2.0'));
  const proxy = signedIn((await socksProxy(login, port)).url, password);
  const failure = await withProxy(proxy, { host, port: 22 }, readGreeting).catch((error) => error);
  expect(failure).toMatchObject({
    reason: 'GitOperationFailed',
    message: expect.stringContaining(cause),
    fix: expect.stringContaining("the proxy's Secret"),
  });
  expect(inspect(failure, { depth: null })).not.toContain(password);
});

test('the connection to a silent proxy ends with the task', async () => {
  const { server, port } = await listen(() => {});
  const { closed } = await withProxy(new URL(`socks5://127.0.0.1:${port}`), target, async (tunnel) => {
    connect(tunnel, '127.0.0.1').on('error', () => {});
    const [client] = await once(server, 'connection');
    await once(client, 'data');
    return { closed: once(client, 'close') };
  });
  await closed;
});
