import { createSecureContext, rootCertificates } from 'node:tls';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { fingerprint } from '../../base/digest.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import { proxyFromEnvironment } from './proxy.ts';

/** How to reach a server. `{}` trusts the public authorities and follows the process's proxy variables. */
export interface Connection {
  /** PEM certificates to trust beside the public authorities. */
  ca?: string;
  /** A client certificate and its key, in PEM. */
  cert?: string;
  key?: string;
  /** A proxy's URL, with its user and password if it needs them. */
  proxy?: string;
  /** Accepts any server certificate. Only for a setting that asks for exactly that. */
  skipVerify?: boolean;
}

/** A forgotten pool needs no closing: its requests finish, and its idle sockets time out. */
const pools = new Lru<string, Dispatcher>(256);

export function poolFor(url: URL, connection: Connection = {}): Dispatcher {
  const route = { ...connection, proxy: connection.proxy ?? proxyFromEnvironment(url, process.env) };
  return pools.obtain(fingerprint(route), () => {
    const tls = tlsOptions(route);
    // Each request has one deadline of its own, which may be longer than undici's defaults.
    const timeouts = { headersTimeout: 0, bodyTimeout: 0 };
    return route.proxy
      ? new ProxyAgent({ ...timeouts, uri: route.proxy, requestTls: tls, proxyTunnel: false })
      : new Agent({ ...timeouts, connect: tls });
  });
}

function tlsOptions({ ca, cert, key, skipVerify }: Connection) {
  const verification = { rejectUnauthorized: !skipVerify };
  if (!ca && !cert) return verification;
  try {
    // Made once for the pool: parsing the public authorities costs more than a handshake.
    const secureContext = createSecureContext({ ca: ca && [...rootCertificates, ca], cert, key });
    return { ...verification, secureContext };
  } catch (error) {
    throw new Failure('AuthenticationFailed', `the TLS settings are not usable: ${messageOf(error)}`, {
      fix: 'Give the certificate and its own unencrypted key, both in PEM',
    });
  }
}
