import type { LookupFunction } from 'node:net';
import { createSecureContext, rootCertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Agent, buildConnector, type Dispatcher, ProxyAgent, Socks5ProxyAgent } from 'undici';
import { type AddressGuard, guardAt, UNGUARDED, withoutTrust } from '../../base/address-guard.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { checkProxiedHost, guardedSocketOptions } from './guarded-dial.ts';
import { proxyFromEnvironment } from './proxy.ts';

/** TLS and proxy settings. `{}` trusts the public CAs and follows the process's proxy variables. */
export interface HttpConnectionOptions {
  /** PEM certificates to trust in addition to the public CAs. */
  ca?: string;
  /** A client certificate and its key, in PEM. */
  cert?: string;
  key?: string;
  /** A proxy's URL, with its user and password if it needs them. */
  proxy?: string;
  /** Accepts any server certificate. Only for a setting that asks for exactly that. */
  skipVerify?: boolean;
}

/** The first leg of a connection. */
export interface Route {
  proxy: string | undefined;
  /** The proxy, or else the server. */
  dialled: URL;
  /** The guard on that. */
  guard: AddressGuard;
}

/** `ownProxy` is as little trusted as `url`. The proxy in the process's environment is the administrator's. */
export function routeTo(url: URL, ownProxy: string | undefined, guard: AddressGuard): Route {
  const proxy = ownProxy ?? proxyFromEnvironment(url, process.env);
  if (!proxy) return { proxy, dialled: url, guard: guardAt(guard, url.host) };
  checkProxiedHost(url.hostname, guardAt(guard, url.host));
  return { proxy, dialled: new URL(proxy), guard: ownProxy ? withoutTrust(guard) : UNGUARDED };
}

/** An evicted pool needs no closing: its requests finish, and its idle sockets time out. */
const pools = new LRUCache<string, Dispatcher, () => Dispatcher>({
  max: 256,
  memoMethod: (_key, _stale, { context: open }) => open(),
});

export function connectionPoolFor(
  url: URL,
  guard: AddressGuard,
  connection: HttpConnectionOptions = {},
): Dispatcher {
  const route = routeTo(url, connection.proxy, guard);
  const socket = guardedSocketOptions(route.dialled.hostname, route.guard);
  const settings = { ...connection, proxy: route.proxy };
  return pools.memo(fingerprint([settings, route.guard]), { context: () => openPool(settings, socket) });
}

function openPool(settings: HttpConnectionOptions, socket: { lookup?: LookupFunction }): Dispatcher {
  const { proxy } = settings;
  const tls = tlsOptions(settings);
  // Each request has one deadline of its own, which may be longer than undici's defaults.
  const timeouts = { headersTimeout: 0, bodyTimeout: 0 };
  if (!proxy) return new Agent({ ...timeouts, connect: { ...tls, ...socket } });
  const options = { ...timeouts, requestTls: tls };
  // Given any `proxyTls`, undici would speak TLS to a SOCKS proxy.
  return /^socks5?:/.test(proxy)
    ? new Socks5ProxyAgent(proxy, { ...options, connect: buildConnector(socket) })
    : new ProxyAgent({ ...options, uri: proxy, proxyTls: socket, proxyTunnel: false });
}

function tlsOptions({ ca, cert, key, skipVerify }: HttpConnectionOptions) {
  const verification = { rejectUnauthorized: !skipVerify };
  if (!ca && !cert) return verification;
  try {
    // Created once per pool: parsing the public CAs costs more than a handshake.
    const secureContext = createSecureContext({ ca: ca && [...rootCertificates, ca], cert, key });
    return { ...verification, secureContext };
  } catch (error) {
    throw new Failure('AuthenticationFailed', `the TLS settings are not usable: ${messageOf(error)}`, {
      fix: 'Give the certificate and its own unencrypted key, both in PEM',
    });
  }
}
