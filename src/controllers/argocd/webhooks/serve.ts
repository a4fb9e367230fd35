/** Registries' webhooks, at the path and with the secrets of Argo CD Image Updater. */
import type { RequestListener } from 'node:http';
import { unlessThrows } from '../../../base/failure.ts';
import type { Logger } from '../../../base/log.ts';
import { truncateMiddle } from '../../../base/text.ts';
import { type WebhookHandler, type WebhookResponse, WebhookServer } from '../../../engine/webhooks/server.ts';
import type { PushedRepository } from './followers.ts';
import { type RegistrySender, registrySenders } from './registries.ts';

/** Strangers can send refused requests at any rate, so each cause is logged once in this time. */
const LOG_GAP_MS = 60_000;

/** The same for every cause, so that a stranger can't tell which registries are set up. */
const REFUSED: WebhookResponse = {
  status: 400,
  text: "the type or the secret is wrong; Fairlead's log says which",
};
/** The same whether or not an Application follows the repository. */
const ACCEPTED: WebhookResponse = { status: 200, text: 'accepted' };

export interface WebhookOptions {
  env: Readonly<Record<string, string | undefined>>;
  /** If false, a registry with no secret takes requests from anyone. */
  requiresSecret: boolean;
  log: Logger;
  /** Tells whether any Application follows the repository. */
  notify(pushed: PushedRepository): boolean;
}

export function registryWebhooks(options: WebhookOptions): RequestListener {
  const { env, requiresSecret, log } = options;
  const open = [...registrySenders].filter(([, sender]) => secretsOf(sender, env).length === 0);
  if (requiresSecret && open.length === registrySenders.size)
    log.warn({}, 'Every registry webhook is refused, since no secret such as GHCR_WEBHOOK_SECRET is set');
  if (!requiresSecret && open.length > 0)
    log.warn(
      { types: open.map(([type]) => type) },
      'Anyone may send these registry webhooks, since they have no secret',
    );

  const server = new WebhookServer(log);
  server.add('/webhook', '', handlerOf(options));
  // Image Updater's Ingress has this path too, and a load balancer may probe it.
  server.add('/healthz', '', async () => ({ status: 200, text: 'OK' }));
  return server.handler;
}

/** A secret made with `echo` ends in a newline, which the registry's copy may or may not have. */
function secretsOf({ variable }: RegistrySender, env: WebhookOptions['env']): Buffer[] {
  const secret = env[variable] ?? '';
  return secret.trim() ? [...new Set([secret, secret.trim()])].map((text) => Buffer.from(text)) : [];
}

function handlerOf({ env, requiresSecret, log, notify }: WebhookOptions): WebhookHandler {
  const loggedAt = new Map<string, number>();
  const refuse = (cause: string, response = REFUSED) => {
    if (performance.now() - (loggedAt.get(cause) ?? -Infinity) < LOG_GAP_MS) return response;
    loggedAt.set(cause, performance.now());
    log.info({}, `Refused a registry's webhook: ${cause}`);
    return response;
  };

  return async (request) => {
    if (request.method !== 'POST') return { status: 405, text: 'a webhook is a POST' };
    const type = request.query.get('type') || String(request.headers['x-registry-type']);
    const sender = registrySenders.get(type);
    if (!sender) return refuse(`its type parameter is none of ${[...registrySenders.keys()].join(', ')}`);
    const secrets = secretsOf(sender, env);
    if (secrets.length === 0 && requiresSecret) return refuse(`${sender.variable} is not set`);
    if (
      secrets.length > 0 &&
      !secrets.some((secret) => sender.proofs.some((proves) => proves(request, secret)))
    )
      return refuse(`its secret or signature doesn't match ${sender.variable}`);

    const invalid = (text: string) => refuse(text, { status: 400, text });
    const payload = unlessThrows((): unknown => JSON.parse(new TextDecoder().decode(request.body)));
    if (payload === undefined)
      return invalid(`the body of type ${type} is not JSON. Set the content type to application/json`);
    const pushed = sender.pushIn(payload, request);
    if (!pushed) return ACCEPTED;
    if (!pushed.path) return invalid(`the body of type ${type} names no repository. Check the type`);
    const repository = truncateMiddle(`${pushed.host}/${pushed.path}`, 200);
    const tags = sender.tagsIn(payload).filter((tag) => typeof tag === 'string');
    const isFollowed = notify({ ...pushed, tags });
    log[secrets.length > 0 ? 'info' : 'debug']({ repository, isFollowed }, 'A registry reported a push');
    return ACCEPTED;
  };
}
