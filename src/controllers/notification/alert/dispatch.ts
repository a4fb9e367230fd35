/** Sends what is in an Alert's outbox. */
import { LRUCache } from 'lru-cache';
import type { Alert } from '../../../api/alert.ts';
import type { Provider } from '../../../api/provider.ts';
import { createYielder } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import { asFailure, Failure, unlessInvalid } from '../../../base/failure.ts';
import { formatRef } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { isTransientFailure } from '../../../clients/http/retry.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import type { RunContext } from '../../../runtime/context.ts';
import {
  isStatusUpdate,
  metadataConflicts,
  type Notification,
  notificationOf,
  type TimedEvent,
  UnsendableEvent,
} from '../notification.ts';
import { type Notifier, ProviderHttpError, type SendNotification } from '../providers/endpoint.ts';
import { recordWarning } from '../warnings.ts';
import type { Outbox } from './outbox.ts';
import { visibleEvent } from './visible-event.ts';

export const DISPATCH_FAILED = 'NotificationDispatchFailed';

/**
 * For each state, such as one commit's status, when the event that last set it was queued. It is shared, because
 * several Alerts can set the same state, and each waits out its own retries.
 */
const statesSetAt = new LRUCache<string, number>({ maxSize: 20_000, sizeCalculation: () => 1 });

interface Dispatch {
  provider: Provider;
  notifier: Notifier;
  send: SendNotification;
  self: Alert;
  outbox: Outbox;
  ctx: RunContext;
}

export interface Drained {
  /** When to go on. Absent once the outbox is empty. */
  afterMs?: number;
  /** How the Provider took the last attempt, if there was one. */
  answer?: Failure | 'accepted' | undefined;
}

export async function drain(dispatch: Dispatch): Promise<Drained> {
  const { self, outbox, ctx } = dispatch;
  const passes = messageFilter(self);
  let answer: Drained['answer'];
  for (let queued = outbox.peek(); queued; queued = outbox.peek()) {
    const event = await visibleEvent(queued, ctx);
    const notification = event && notificationOf(event, self);
    // A changed Grant supersedes the run, so nothing is sent on an earlier decision.
    if (!event || !notification || !isDue(event, notification, dispatch)) outbox.remove();
    else if (!(await passes(notification.message))) outbox.remove();
    else if (outbox.delayMs > 0 || ctx.superseded.aborted) return { afterMs: outbox.delayMs, answer };
    else answer = (await deliver(event, notification, dispatch)) ?? answer;
  }
  return { answer };
}

/** An invalid pattern matches nothing. `validate` reports it. */
function messageFilter({ spec }: Alert): (message: string) => Promise<boolean> {
  const [included = [], excluded = []] = [spec.inclusionList, spec.exclusionList].map((list) =>
    list?.map((pattern) => unlessInvalid(() => compileRegex(pattern))),
  );
  const maybeYield = createYielder();
  const matchesAny = async (patterns: typeof included, message: string) => {
    for (const pattern of patterns) {
      await maybeYield();
      if (pattern?.test(message)) return true;
    }
    return false;
  };
  return async (message) =>
    (included.length === 0 || (await matchesAny(included, message))) &&
    !(await matchesAny(excluded, message));
}

function isDue(event: TimedEvent, notification: Notification, dispatch: Dispatch): boolean {
  const { notifier, outbox } = dispatch;
  if (event.repeat && !outbox.takesRepeats) return false;
  if (!(notifier.wants?.(notification) ?? !isStatusUpdate(notification))) return false;
  if (!notifier.stateOf) return !outbox.isDuplicate(event);
  return outbox.queuedAt >= (statesSetAt.get(stateKey(notification, dispatch) ?? '') ?? -Infinity);
}

/** Undefined also if the event names no state, which sending it reports. */
function stateKey(notification: Notification, { notifier, provider, self }: Dispatch): string | undefined {
  const state = unlessInvalid(() => notifier.stateOf?.(notification, self, provider));
  return state && fingerprint([provider.metadata.uid, state]);
}

async function deliver(
  event: TimedEvent,
  notification: Notification,
  dispatch: Dispatch,
): Promise<Drained['answer']> {
  const { send, self, outbox, ctx } = dispatch;
  reportConflicts(metadataConflicts(event, self), ctx);
  try {
    await send(notification, self);
    const key = stateKey(notification, dispatch);
    if (key) statesSetAt.set(key, outbox.queuedAt);
    outbox.markSent(event);
    return 'accepted';
  } catch (error) {
    ctx.signal.throwIfAborted();
    const failure = asFailure(error, DISPATCH_FAILED);
    outbox.markFailed(mayPass(failure, dispatch.notifier) ? (failure.retryAfterMs ?? 0) : undefined);
    const subject = `an event of ${formatRef(notification.involvedObject)} was not sent`;
    recordWarning(ctx, failure.wrap(subject, DISPATCH_FAILED));
    if (failure instanceof UnsendableEvent) return undefined;
    return failure.wrap('the last event was not sent', DISPATCH_FAILED);
  }
}

/** Whether the same notification may succeed later. The failure may also be that of fetching a token. */
function mayPass(failure: Failure, { stateOf }: Notifier): boolean {
  const status = failure instanceof ProviderHttpError ? failure.status : 0;
  // GitLab answers so while another status of the same commit is being set.
  if (status === 409) return stateOf !== undefined;
  return status >= 500 || isTransientFailure(failure) || failure.retryAfterMs !== undefined;
}

function reportConflicts(conflicts: Record<string, string>, ctx: RunContext): void {
  const keys = Object.keys(conflicts).sort();
  if (keys.length === 0) return;
  const message = `metadata key conflicts detected: only one value is sent for ${shortList(keys)}`;
  const fix = "Set each key in one place: the object's annotations, spec.eventMetadata or spec.summary";
  recordWarning(ctx, new Failure('MetadataAppendFailed', message, { fix }), conflicts);
}
