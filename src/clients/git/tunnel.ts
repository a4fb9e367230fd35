/** `ssh` knows neither proxies nor our guard, so while a task runs, a loopback port forwards to its server. */
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { Failure } from '../../base/failure.ts';
import { checkProxiedHost } from '../http/guarded-dial.ts';
import { networkFailure } from '../http/network-failure.ts';
import type { Route } from '../http/route.ts';
import { openSocket, type SocketAddress } from '../http/socket.ts';

/** For a connection that we tried in place of Git. */
export function unreachable(label: string, error: unknown): Failure {
  return error instanceof Failure
    ? error
    : networkFailure(label, error).with({ reason: 'GitOperationFailed' });
}

export async function withTunnel<T>(
  target: SocketAddress,
  route: Route,
  task: (port: number) => Promise<T>,
): Promise<T> {
  // An address that is refused as it is written needs no ssh to find that out.
  checkProxiedHost(route.proxy?.hostname ?? target.host, route.guard);
  const ended = new AbortController();
  const sockets = new Set<Socket>();
  let failure: Failure | undefined;
  const server = createServer({ noDelay: true }, (client) => {
    const hold = (socket: Socket) => sockets.add(socket.on('error', () => client.destroy()));
    hold(client);
    openSocket(target, route, ended.signal).then(
      (upstream) => {
        hold(upstream);
        client.pipe(upstream).pipe(client);
      },
      (error: unknown) => {
        const { proxy } = route;
        const label = `${target.host}:${target.port}${proxy ? ` through the proxy ${proxy.host}` : ''}`;
        failure = unreachable(label, error);
        if (proxy && failure !== error)
          failure = failure.with({ fix: "Check the address, username and password in the proxy's Secret" });
        client.destroy();
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await task((server.address() as AddressInfo).port);
  } catch (error) {
    throw failure ?? error;
  } finally {
    server.close();
    ended.abort();
    for (const socket of sockets) socket.destroy();
  }
}
