import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import { Agent, type buildConnector, type Dispatcher } from 'undici';
import type { AddressGuard } from '../../base/address-guard.ts';
import { abortable } from '../../base/concurrency.ts';
import { fingerprint } from '../../base/digest.ts';
import { rootVariables } from './roots.ts';
import { isSocks, proxyHeaders, type Route, routeTo } from './route.ts';
import { openSocket } from './socket.ts';
import { type TlsOptions, tlsStarter } from './tls.ts';

/** TLS and proxy settings. `{}` trusts the host's roots and follows the process's proxy variables. */
export interface HttpConnectionOptions extends TlsOptions {
  /** A proxy's URL, with its user and password if it needs them. */
  proxy?: string;
}

type Outgoing = Pick<Dispatcher.RequestOptions, 'method' | 'body' | 'headersTimeout' | 'bodyTimeout'> & {
  /** With its query, and sent as it is. */
  path: string;
  headers: Record<string, string | string[] | undefined>;
  signal: AbortSignal;
};

/** Connections that share a route and TLS settings. */
export class ConnectionPool {
  readonly #agent: Agent;
  readonly #route: Route;
  readonly #destroyed = new AbortController();

  constructor(route: Route, tls: TlsOptions, options: Agent.Options = {}) {
    // Each connection that is being opened listens.
    setMaxListeners(0, this.#destroyed.signal);
    this.#route = { ...route, proxyCa: tls.ca };
    const startTls = tlsStarter(tls);
    const open = async ({ protocol, hostname: host, port }: buildConnector.Options) => {
      const isSecure = protocol === 'https:';
      const target = { host, port: Number(port) || (isSecure ? 443 : 80) };
      const socket = await openSocket(target, this.#route, this.#destroyed.signal, { forwarded: !isSecure });
      return isSecure ? startTls(socket, host) : socket;
    };
    this.#agent = new Agent({
      ...options,
      allowH2: false,
      // Node's 16 KiB is too little for the cookies and signed redirects of some gateways.
      maxHeaderSize: 256 * 1024,
      connect: (to, done) =>
        void open(to).then(
          (socket) => done(null, socket),
          (error: Error) => done(error, null),
        ),
    });
  }

  request({ origin, protocol }: URL, outgoing: Outgoing): Promise<Dispatcher.ResponseData> {
    const { proxy } = this.#route;
    // Many proxies allow CONNECT only to port 443, so plain HTTP is given to them to forward.
    const forwarding = proxy &&
      protocol === 'http:' &&
      !isSocks(proxy) && {
        path: origin + outgoing.path,
        headers: { ...outgoing.headers, ...proxyHeaders(proxy) },
      };
    // Requests that share a signal each listen to it, by design.
    setMaxListeners(0, outgoing.signal);
    // undici ignores the signal until it has a connection.
    return abortable(this.#agent.request({ ...outgoing, ...forwarding, origin }), outgoing.signal);
  }

  /** Closes the connections once requests in flight have finished. */
  close(): void {
    this.#agent.close().catch(() => {});
  }

  /** Closes the connections at once, also those that are being opened. */
  destroy(): void {
    this.#agent.destroy().catch(() => {});
    this.#destroyed.abort();
  }
}

/** An evicted pool needs no closing: its requests finish, and its idle sockets time out. */
const pools = new LRUCache<string, ConnectionPool, () => ConnectionPool>({
  max: 256,
  memoMethod: (_key, _stale, { context: open }) => open(),
});

export function connectionPoolFor(
  url: URL,
  guard: AddressGuard,
  { proxy, ...tls }: HttpConnectionOptions = {},
): ConnectionPool {
  const route = routeTo(url, proxy, guard);
  // Each request has one deadline of its own, which may be longer than undici's defaults.
  const open = () => new ConnectionPool(route, tls, { headersTimeout: 0, bodyTimeout: 0 });
  return pools.memo(fingerprint([tls, rootVariables(), route.proxy?.href, route.guard]), { context: open });
}
