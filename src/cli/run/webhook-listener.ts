/** The port for registries' webhooks. It serves HTTPS if there is a certificate, and otherwise HTTP. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describeError, messageOf, usageError } from '../../base/failure.ts';
import type { Logger } from '../../base/log.ts';
import type { RunFlags } from './options.ts';
import { DEFAULT_WEBHOOK_PORT, Listener } from './servers.ts';
import { TlsListener } from './tls-listener.ts';

const DEFAULT_TLS_PATH = '/app/config/tls';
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
  // The default folder is an optional Secret, which may be missing or empty.
  const folder = flags.webhookTlsPath ?? DEFAULT_TLS_PATH;
  const isTls = flags.webhookTlsPath || statSync(join(folder, 'tls.crt'), { throwIfNoEntry: false })?.size;
  log.info({}, `Registries' webhooks use ${isTls ? 'HTTPS' : `HTTP, since ${folder} has no certificate`}`);
  const listener = isTls ? tlsListener(folder, log) : new Listener();
  return listener.listen({ port: DEFAULT_WEBHOOK_PORT, ...flags.webhookPort }, inCluster, '--webhook-port');
}

function tlsListener(folder: string, log: Logger): TlsListener {
  const withCertificate = <T>(use: (certificate: { cert: Buffer; key: Buffer }) => T): T => {
    try {
      return use({ cert: readFileSync(join(folder, 'tls.crt')), key: readFileSync(join(folder, 'tls.key')) });
    } catch (error) {
      throw usageError(
        `the webhook's certificate in ${folder} can't be used: ${messageOf(error)}`,
        'Put a certificate in tls.crt and its key in tls.key, both in PEM',
      );
    }
  };
  const listener = withCertificate((certificate) => new TlsListener(certificate));
  const reload = () => {
    try {
      withCertificate((certificate) => listener.tls.setSecureContext(certificate));
    } catch (error) {
      log.warn({ error: describeError(error) }, 'The webhook keeps its earlier certificate');
    }
  };
  setInterval(reload, RELOAD_MS).unref();
  return listener;
}
