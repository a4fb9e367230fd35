import { createSecureContext, rootCertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { fingerprint } from '../../base/digest.ts';
import { Failure, messageOf } from '../../base/failure.ts';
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

/** An evicted pool needs no closing: its requests finish, and its idle sockets time out. */
const pools = new LRUCache<string, Dispatcher, HttpConnectionOptions>({
  max: 256,
  memoMethod: (_key, _stale, { context }) => openPool(context),
});

export function connectionPoolFor(url: URL, connection: HttpConnectionOptions = {}): Dispatcher {
  const route = { ...connection, proxy: connection.proxy ?? proxyFromEnvironment(url, process.env) };
  return pools.memo(fingerprint(route), { context: route });
}

function openPool(route: HttpConnectionOptions): Dispatcher {
  const tls = tlsOptions(route);
  // Each request has one deadline of its own, which may be longer than undici's defaults.
  const timeouts = { headersTimeout: 0, bodyTimeout: 0 };
  return route.proxy
    ? new ProxyAgent({ ...timeouts, uri: route.proxy, requestTls: tls, proxyTunnel: false })
    : new Agent({ ...timeouts, connect: tls });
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
