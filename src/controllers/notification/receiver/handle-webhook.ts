import { asFailure, unlessThrows } from '../../../base/failure.ts';
import { parseJson } from '../../../base/json.ts';
import { pluralize } from '../../../base/text.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { recordWarning } from '../warnings.ts';
import type { WebhookRequest, WebhookSender } from './senders.ts';
import type { WebhookResponse } from './server.ts';
import { type ReceiverTarget, triggerTarget } from './targets.ts';

export interface WebhookSettings {
  sender: WebhookSender;
  token: Buffer;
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
  const { sender, token, targets } = settings;
  // Log only, with no event: an unauthenticated caller must not be able to cause API server writes.
  const refuse = (text: string) => {
    ctx.log.info({}, `Refused a webhook: ${text}`);
    return { status: 400, text };
  };
  if (sender.isAuthentic?.(request, token) === false) return refuse('the signature or token is wrong');
  if (!matchesEventType(request, settings)) return refuse('its type of event is not in spec.events');
  const payload = payloadOf(request, settings);
  if (payload === undefined) return refuse('the body is not JSON');

  let triggered = 0;
  let failed = false;
  for (const target of targets) {
    try {
      triggered += await triggerTarget(target, payload, ctx);
    } catch (error) {
      recordWarning(ctx, asFailure(error, 'WebhookFailed'));
      failed = true;
    }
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
  return sender.alwaysJson || isNeeded ? unlessThrows(() => parseJson(body.toString())) : {};
}
