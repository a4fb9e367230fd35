/** The port for registries' webhooks. Image Updater serves HTTP or HTTPS there, by version and setting, so this takes both. */
import { readFileSync, statSync } from 'node:fs';
import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import { describeError, messageOf, usageError } from '../../base/failure.ts';
import type { Logger } from '../../base/log.ts';
import type { RunFlags } from './options.ts';
import { selfSignedCertificate } from './self-signed.ts';
import { DEFAULT_WEBHOOK_PORT, Listener } from './servers.ts';

const DEFAULT_TLS_PATH = '/app/config/tls';
const TLS_HANDSHAKE = 0x16;
const FIRST_BYTE_TIMEOUT_MS = 30_000;
/** A mounted Secret changes when its certificate is renewed. */
const RELOAD_MS = 60_000;

export function openWebhookListener(
  flags: Pick<RunFlags, 'controllers' | 'webhookPort' | 'webhookTlsPath'>,
  inCluster: boolean,
  log: Logger,
): Promise<Listener> {
  if (!flags.controllers.includes('argocd'))
    throw usageError(
      '--enable-webhook is for the argocd controller',
      'Add argocd to --controllers, or use a Receiver',
    );
  const listener = new Listener();
  alsoAcceptTls(listener.server, certificateIn(flags.webhookTlsPath, log));
  return listener.listen({ port: DEFAULT_WEBHOOK_PORT, ...flags.webhookPort }, inCluster, '--webhook-port');
}

function certificateIn(given: string | undefined, log: Logger): () => SecureContext {
  const folder = given ?? DEFAULT_TLS_PATH;
  const [cert, key] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
  const read = () => {
    try {
      // An optional Secret that doesn't exist, or has yet to be filled.
      if (!given && !statSync(cert, { throwIfNoEntry: false })?.size) return undefined;
      return createSecureContext({ cert: readFileSync(cert), key: readFileSync(key) });
    } catch (error) {
      throw usageError(
        `the webhook's certificate in ${folder} can't be used: ${messageOf(error)}`,
        'Put a certificate in tls.crt and its key in tls.key, both in PEM',
      );
    }
  };
  let context = read() ?? createSecureContext(selfSignedCertificate());
  let readAt = Date.now();
  return () => {
    if (Date.now() - readAt < RELOAD_MS) return context;
    readAt = Date.now();
    try {
      context = read() ?? context;
    } catch (error) {
      log.warn({ error: describeError(error) }, 'The webhook keeps its earlier certificate');
    }
    return context;
  };
}

/** A connection's first byte tells which it speaks. The server's own timeouts then cover both. */
function alsoAcceptTls(server: Server, secureContext: () => SecureContext): void {
  const [serveHttp] = server.listeners('connection');
  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const close = () => socket.destroy();
    socket.setTimeout(FIRST_BYTE_TIMEOUT_MS, close).on('error', close);
    socket.once('readable', () => {
      const start: Buffer | null = socket.read();
      if (!start) return void close();
      socket.setTimeout(0, close).unshift(start);
      const options = { isServer: true, ALPNProtocols: ['http/1.1'] };
      serveHttp?.call(
        server,
        start[0] === TLS_HANDSHAKE
          ? new TLSSocket(socket, { ...options, secureContext: secureContext() })
          : socket,
      );
    });
  });
}
