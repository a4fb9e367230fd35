import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { SocksClient } from 'socks';
import { Failure, messageOf } from '../../base/failure.ts';
import { withoutBrackets } from '../http/proxy.ts';

const MAX_FIELD_BYTES = 255;

interface SocketAddress {
  host: string;
  port: number;
}

/** `ssh` has no SOCKS support, so while `task` runs a loopback port forwards to `target` via the proxy. */
export async function withSocksTunnel<T>(
  proxy: URL,
  target: SocketAddress,
  task: (port: number) => Promise<T>,
): Promise<T> {
  const sockets = new Set<Socket>();
  let proxyError: unknown;
  const server = createServer((client) => {
    const upstream = connect(addressOf(proxy));
    for (const socket of [client, upstream]) sockets.add(socket.on('error', () => client.destroy()));
    negotiate(upstream, proxy, target).then(
      () => client.pipe(upstream).pipe(client),
      (error: unknown) => {
        proxyError = error;
        client.destroy();
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await task((server.address() as AddressInfo).port);
  } catch (error) {
    if (!proxyError) throw error;
    // The library's error holds the password, so it is not kept as the cause.
    const message = `the proxy ${proxy.host} did not open the connection: ${messageOf(proxyError)}`;
    throw new Failure('GitOperationFailed', message, {
      fix: "Check the address, username and password in the proxy's Secret",
    });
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
