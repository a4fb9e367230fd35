import { parseJson } from '../../../base/json.ts';
import { count } from '../../../base/text.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { warn } from '../warnings.ts';
import type { Delivery, Sender } from './senders.ts';
import type { Reply } from './server.ts';
import { prompt, type Target } from './targets.ts';

export interface HookSettings {
  sender: Sender;
  token: Buffer;
  /** Empty for all. */
  events: readonly string[];
  targets: readonly Target[];
}

/** Authenticates a delivery, and only then looks at what it says. */
export async function receive(delivery: Delivery, settings: HookSettings, ctx: RunContext): Promise<Reply> {
  const { sender, token, targets } = settings;
  // Logged and no event: a stranger must not be able to make us write to the API server.
  const refuse = (text: string) => {
    ctx.log.info({}, `Refused a webhook: ${text}`);
    return { status: 400, text };
  };
  if (sender.isAuthentic?.(delivery, token) === false) return refuse('the signature or token is wrong');
  if (!isWanted(delivery, settings)) return refuse('its type of event is not in spec.events');
  const payload = payloadOf(delivery, settings);
  if (payload === undefined) return refuse('the body is not JSON');

  let prompted = 0;
  let failed = false;
  for (const target of targets) {
    try {
      prompted += await prompt(target, payload, ctx);
    } catch (error) {
      warn(ctx, error, 'WebhookFailed');
      failed = true;
    }
  }
  const done = `Requested a reconcile of ${count(prompted, 'object')}`;
  ctx.log.info({}, done);
  return failed
    ? { status: 500, text: `${done}; the Receiver's events say what failed` }
    : { status: 200, text: done };
}

function isWanted({ headers }: Delivery, { sender, events }: HookSettings): boolean {
  if (!sender.eventHeader || events.length === 0) return true;
  const type = String(headers[sender.eventHeader]).toLowerCase();
  return events.some((wanted) => wanted.toLowerCase() === type);
}

/** As in Flux, filters see `{}` unless the body is declared as JSON. Undefined if it should be JSON and isn't. */
function payloadOf({ headers, body }: Delivery, { sender, targets }: HookSettings): unknown {
  const isDeclared = /^\s*application\/json\s*(?:[;,]|$)/i.test(headers['content-type'] ?? '');
  const isNeeded = isDeclared && targets.some(({ filters }) => filters.length > 0);
  try {
    return sender.alwaysJson || isNeeded ? parseJson(body.toString()) : {};
  } catch {
    return undefined;
  }
}
