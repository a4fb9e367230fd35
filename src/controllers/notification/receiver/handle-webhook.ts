import { asFailure, Failure, orFailure, unlessThrows } from '../../../base/failure.ts';
import { pluralize } from '../../../base/text.ts';
import type { WebhookRequest, WebhookResponse } from '../../../engine/webhooks/server.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { recordWarning } from '../warnings.ts';
import type { Authenticator } from './oidc.ts';
import type { WebhookSender } from './senders.ts';
import { type ReceiverTarget, triggerTarget } from './targets.ts';

export interface WebhookSettings {
  sender: WebhookSender;
  token: Buffer;
  /** For generic-oidc and gcr. */
  authenticate?: Authenticator | undefined;
  /** Empty for all. */
  events: readonly string[];
  targets: readonly ReceiverTarget[];
}

/** Authenticates a webhook request before parsing it, then requests the reconciles. */
export async function handleWebhook(
  request: WebhookRequest,
  settings: WebhookSettings,
  ctx: RunContext,
): Promise<WebhookResponse> {
  const { sender, token, authenticate, targets } = settings;
  // Log only, with no event: an unauthenticated caller must not be able to cause API server writes.
  const refuse = (text: string) => {
    ctx.log.info({}, `Refused a webhook: ${text}`);
    return { status: 400, text };
  };
  if (sender.isAuthentic?.(request, token) === false) return refuse('the signature or token is wrong');
  const claims = await orFailure(() => authenticate?.(request));
  if (claims instanceof Failure) {
    // The cause may name the issuer's address or the owner's rules, which aren't for strangers.
    ctx.log.info({}, `Refused a webhook: ${ctx.describe(claims)}`);
    return { status: 400, text: 'the bearer token is not accepted' };
  }
  if (!matchesEventType(request, settings)) return refuse('its type of event is not in spec.events');
  const req = payloadOf(request, settings);
  if (req === undefined) return refuse('the body is not the JSON that this type of Receiver takes');

  let triggered = 0;
  let failed = false;
  for (const target of targets) {
    const result = await triggerTarget(target, { req, claims }, ctx).catch((error: unknown) => ({
      triggered: 0,
      failure: asFailure(error, 'WebhookFailed'),
    }));
    triggered += result.triggered;
    if (result.failure) recordWarning(ctx, result.failure);
    failed ||= result.failure !== undefined;
  }
  const done = `Requested a reconcile of ${pluralize(triggered, 'object')}`;
  ctx.log.info({}, done);
  return failed
    ? { status: 500, text: `${done}; the Receiver's events say what failed` }
    : { status: 200, text: done };
}

function matchesEventType({ headers }: WebhookRequest, { sender, events }: WebhookSettings): boolean {
  if (!sender.eventHeader || events.length === 0) return true;
  const type = String(headers[sender.eventHeader]).toLowerCase();
  return events.some((wanted) => wanted.toLowerCase() === type);
}

/** As in Flux, filters see `{}` unless the body is declared as JSON. Undefined if it should be JSON and isn't. */
function payloadOf({ headers, body }: WebhookRequest, { sender, targets }: WebhookSettings): unknown {
  const isDeclared = /^\s*application\/json\s*(?:[;,]|$)/i.test(headers['content-type'] ?? '');
  const isNeeded = isDeclared && targets.some(({ filters }) => filters.length > 0);
  if (!sender.payload && !isNeeded) return {};
  const json = unlessThrows((): unknown => JSON.parse(body.toString()));
  const payload = sender.payload ? sender.payload.safeParse(json).data : json;
  return payload === undefined || isDeclared ? payload : {};
}
