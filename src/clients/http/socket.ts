/** Opens every TCP connection to a server: directly, or through an HTTP, HTTPS or SOCKS5 proxy. */
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { abortable, withDeadline } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { dialFirst } from './dial.ts';
import { allowedAddresses } from './guarded-dial.ts';
import { withoutBrackets } from './proxy.ts';
import { isSocks, portOf, proxyHeaders, type Route } from './route.ts';
import { tlsStarter } from './tls.ts';

/** Go's. */
const CONNECT_TIMEOUT_MS = 30_000;
const MAX_SOCKS_FIELD_BYTES = 255;

export interface SocketAddress {
  host: string;
  port: number;
}

/** The proxy was reached, and did not open the connection. */
export class ProxyError extends Error {
  override readonly name = 'ProxyError';
  /** Of its answer to CONNECT. */
  readonly status: number | undefined;

  constructor(proxy: URL, problem: string, status?: number) {
    super(`the proxy ${proxy.host} did not open the connection: ${problem}`);
    this.status = status;
  }
}

/** A socket that leads to `target`. With `forwarded`, it ends at the proxy, which takes plain HTTP requests. */
export function openSocket(
  target: SocketAddress,
  { proxy, guard, proxyCa }: Route,
  signal?: AbortSignal,
  { forwarded = false } = {},
): Promise<Socket> {
  const { host, port } = proxy ? { host: proxy.hostname, port: portOf(proxy) } : target;
  // In the form of the system's own timeout.
  const timedOut = () => Object.assign(new Error(`connect ETIMEDOUT ${host}:${port}`), { code: 'ETIMEDOUT' });
  return withDeadline(signal, CONNECT_TIMEOUT_MS, timedOut, async (signal) => {
    const socket = await dialFirst(await abortable(allowedAddresses(host, guard), signal), port, signal);
    if (!proxy) return socket;
    const negotiate = async () => {
      if (isSocks(proxy)) return socksConnect(socket, proxy, target);
      const toProxy =
        proxy.protocol === 'https:'
          ? await tlsStarter({ ca: proxyCa })(socket, withoutBrackets(host))
          : socket;
      return forwarded ? toProxy : httpConnect(toProxy, proxy, target);
    };
    return abortable(negotiate(), signal).catch((error: unknown) => {
      socket.destroy();
      // The SOCKS library's error holds the password, so none is kept as the cause.
      throw error instanceof ProxyError || error instanceof Failure
        ? error
        : new ProxyError(proxy, messageOf(error));
    });
  });
}

async function httpConnect(socket: Socket, proxy: URL, { host, port }: SocketAddress): Promise<Socket> {
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = { host: path, 'user-agent': 'fairlead', ...proxyHeaders(proxy) };
  const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [{ statusCode = 0 }, , early] = (await once(asking, 'connect')) as [IncomingMessage, Socket, Buffer];
  if (statusCode < 200 || statusCode > 299)
    throw new ProxyError(proxy, `it answered ${statusCode}`, statusCode);
  // An SSH server speaks first.
  if (early.length > 0) socket.unshift(early);
  return socket;
}

/** The proxy resolves the name, as with Go's socks5. */
async function socksConnect(socket: Socket, proxy: URL, target: SocketAddress): Promise<Socket> {
  const [userId, password] = [percentDecode(proxy.username), percentDecode(proxy.password)];
  // The library would throw from an event handler, which ends the process.
  if ([userId, password, target.host].some((text) => Buffer.byteLength(text) > MAX_SOCKS_FIELD_BYTES))
    throw new Error(`a name or password is longer than ${MAX_SOCKS_FIELD_BYTES} bytes`);
  const { SocksClient } = await import('socks');
  if (socket.destroyed) throw new Error('it closed the connection');
  await SocksClient.createConnection({
    command: 'connect',
    proxy: { type: 5, host: withoutBrackets(proxy.hostname), port: portOf(proxy), userId, password },
    destination: { host: withoutBrackets(target.host), port: target.port },
    existing_socket: socket,
  });
  return socket;
}
