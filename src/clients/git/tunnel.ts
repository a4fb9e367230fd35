/** `ssh` knows neither SOCKS nor our guard, so while a task runs, a loopback port forwards to its server. */
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { SocksClient } from 'socks';
import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { guardedSocketOptions } from '../http/guarded-dial.ts';
import { networkFailure } from '../http/network-failure.ts';
import { withoutBrackets } from '../http/proxy.ts';

const MAX_FIELD_BYTES = 255;

interface SocketAddress {
  host: string;
  port: number;
}

interface Upstream {
  /** What is dialled, and the guard on that. */
  address: SocketAddress;
  guard: AddressGuard;
  /** Resolves when the socket leads to the server. */
  ready(socket: Socket): Promise<unknown>;
  explain(error: unknown): Failure;
}

type Task<T> = (port: number) => Promise<T>;

export function withDirectTunnel<T>(address: SocketAddress, guard: AddressGuard, task: Task<T>): Promise<T> {
  const explain = (error: unknown) => unreachable(`${address.host}:${address.port}`, error);
  return withTunnel({ address, guard, ready: (socket) => once(socket, 'connect'), explain }, task);
}

/** `guard` is for the proxy's own address. */
export function withSocksTunnel<T>(
  proxy: URL,
  guard: AddressGuard,
  target: SocketAddress,
  task: Task<T>,
): Promise<T> {
  // The library's error holds the password, so it is not kept as the cause.
  const explain = (error: unknown) =>
    new Failure(
      'GitOperationFailed',
      `the proxy ${proxy.host} did not open the connection: ${messageOf(error)}`,
      {
        fix: "Check the address, username and password in the proxy's Secret",
      },
    );
  const ready = (socket: Socket) => negotiate(socket, proxy, target);
  return withTunnel({ address: addressOf(proxy), guard, ready, explain }, task);
}

/** For a connection that we tried in place of Git. */
export function unreachable(label: string, error: unknown): Failure {
  return error instanceof Failure
    ? error
    : networkFailure(label, error).with({ reason: 'GitOperationFailed' });
}

async function withTunnel<T>({ address, guard, ready, explain }: Upstream, task: Task<T>): Promise<T> {
  const options = { ...guardedSocketOptions(address.host, guard), noDelay: true };
  const sockets = new Set<Socket>();
  let upstreamError: unknown;
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ ...options, host: withoutBrackets(address.host), port: address.port });
    for (const socket of [client, upstream]) sockets.add(socket.on('error', () => client.destroy()));
    ready(upstream).then(
      () => client.pipe(upstream).pipe(client),
      (error: unknown) => {
        upstreamError = error;
        client.destroy();
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await task((server.address() as AddressInfo).port);
  } catch (error) {
    if (!upstreamError) throw error;
    throw upstreamError instanceof Failure ? upstreamError : explain(upstreamError);
  } finally {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
}

/** Has the proxy at the other end of `socket` connect it to the target. */
async function negotiate(socket: Socket, proxy: URL, target: SocketAddress): Promise<void> {
  const [userId, password] = [percentDecode(proxy.username), percentDecode(proxy.password)];
  // The library would throw from an event handler, which ends the process.
  if ([userId, password, target.host].some((text) => Buffer.byteLength(text) > MAX_FIELD_BYTES))
    throw new Error(`a name or password is longer than ${MAX_FIELD_BYTES} bytes`);
  await once(socket, 'connect');
  await SocksClient.createConnection({
    command: 'connect',
    proxy: { type: 5, ...addressOf(proxy), userId, password },
    destination: { host: withoutBrackets(target.host), port: target.port },
    // With a socket of ours, the end of the task also ends a handshake that hangs.
    existing_socket: socket,
  });
}

function addressOf(proxy: URL): SocketAddress {
  return { host: withoutBrackets(proxy.hostname), port: Number(proxy.port || 1080) };
}
