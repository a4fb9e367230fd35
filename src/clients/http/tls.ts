/** The TLS policy of every connection that this process opens. */
import { isIP, type Socket } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import { buildConnector } from 'undici';
import { fingerprint } from '../../base/digest.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { certificatesIn, hostRoots } from './roots.ts';

export interface TlsOptions {
  /** PEM certificates to trust beside the host's roots. */
  ca?: string;
  /** Makes `ca`, if there is one, replace the host's roots, as a kubeconfig's does. */
  onlyCa?: boolean;
  /** A client certificate and its key, in PEM. */
  cert?: string;
  key?: string;
  /** The name that the server's certificate must have, where that is not its host. */
  serverName?: string;
  /** Accepts any server certificate. Only for a setting that asks for exactly that. */
  skipVerify?: boolean;
}

/** Does the handshake with `host` on a socket that leads there. */
export type StartTls = (socket: Socket, host: string) => Promise<Socket>;

/** Shared, since one with the host's roots takes a megabyte, and costs more than several handshakes. */
const contexts = new LRUCache<string, SecureContext, () => SecureContext>({
  max: 32,
  memoMethod: (_key, _stale, { context: create }) => create(),
});

/** Reads no root before its first handshake, and then resumes sessions. */
export function tlsStarter(options: TlsOptions): StartTls {
  let connector: buildConnector.connector | undefined;
  return async (socket, host) => {
    const hostname = options.serverName || host;
    const servername = isIP(hostname) ? undefined : hostname;
    try {
      connector ??= buildConnector({
        secureContext: secureContextOf(options),
        rejectUnauthorized: !options.skipVerify,
      });
      const target = { protocol: 'https:', hostname, servername, port: String(socket.remotePort) };
      return (await promisify(connector)({ ...target, httpSocket: socket })) as Socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  };
}

function secureContextOf({ ca = '', onlyCa, cert, key }: TlsOptions): SecureContext {
  const trusted = [...certificatesIn(ca), ...(ca && onlyCa ? [] : hostRoots().certificates)];
  // As in Go, a chain may end at any trusted certificate: an intermediate, or the server's own.
  const options = { ca: trusted, cert, key, allowPartialTrustChain: true };
  try {
    return contexts.memo(fingerprint(options), { context: () => createSecureContext(options) });
  } catch (error) {
    throw new Failure('AuthenticationFailed', `the TLS settings are not usable: ${messageOf(error)}`, {
      fix: 'Give the certificate and its own unencrypted key, both in PEM',
    });
  }
}
