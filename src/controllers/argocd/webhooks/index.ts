import type { RequestListener } from 'node:http';
import type { Logger } from '../../../base/log.ts';
import type { ArgoSettings } from '../settings.ts';
import { RepositoryFollowers } from './followers.ts';

const HOUR_MS = 3600_000;
const MIN_GAP_MS = 1000;

export interface WebhookFlags {
  /** `true` or `false`. */
  webhookRequireSecret?: string;
  webhookRatelimitAllowed?: number;
}

/** Makes `listener` take registries' webhooks, for the Applications that then tell the result what they follow. */
export function serveWebhooks(
  listener: { handler: RequestListener },
  flags: WebhookFlags,
  settings: ArgoSettings,
  log: Logger,
): RepositoryFollowers {
  const gapMs = Math.max(HOUR_MS / (flags.webhookRatelimitAllowed || Infinity), MIN_GAP_MS);
  const followers = new RepositoryFollowers(settings, gapMs);
  // Loaded here, since most instances take none.
  const handler = import('./serve.ts').then(({ registryWebhooks }) =>
    registryWebhooks({
      env: process.env,
      requiresSecret: flags.webhookRequireSecret !== 'false',
      log,
      notify: (pushed) => followers.notify(pushed),
    }),
  );
  listener.handler = (request, response) => void handler.then((handle) => handle(request, response));
  return followers;
}
