import { Alert } from '../../../api/alert.ts';
import { Provider } from '../../../api/provider.ts';
import { createYielder } from '../../../base/concurrency.ts';
import { asFailure, Failure, unlessInvalid } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { formatRef } from '../../../base/objects.ts';
import { pluralize, shortList } from '../../../base/text.ts';
import type { Patterns } from '../../../dialects/patterns.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { Environment } from '../../../runtime/environment.ts';
import { REPEAT_WARNING_MS } from '../../../runtime/events.ts';
import type { LoopDefinition, Requeue } from '../../../runtime/loop.ts';
import {
  isStatusUpdate,
  metadataConflicts,
  type Notification,
  notificationOf,
  type TimedEvent,
} from '../notification.ts';
import { type Notifier, ProviderHttpError, type SendNotification } from '../providers/endpoint.ts';
import { openProvider } from '../providers/notifiers.ts';
import { defineStatuslessLoop } from '../statusless.ts';
import { recordWarning } from '../warnings.ts';
import type { Outbox } from './outbox.ts';
import { AlertRouter } from './router.ts';
import { visibleEvent } from './visible-event.ts';

const DISPATCH_FAILED = 'NotificationDispatchFailed';

interface DispatchContext {
  notifier: Notifier;
  send: SendNotification;
  self: Alert;
  outbox: Outbox;
  ctx: RunContext;
  passes(message: string): Promise<boolean>;
}

/**
 * An Alert's run drains its outbox. Sending therefore has its own workers and blocks no other kind, and
 * each batch uses the current Grants, Provider and Secrets.
 */
export function alerts(env: Environment, mirrors: Mirrors, repeatAfterMs: number): LoopDefinition {
  const router = new AlertRouter(env, repeatAfterMs);
  const loop = defineStatuslessLoop(Alert, async (self, ctx) => {
    const outbox = router.outboxOf(self);
    outbox.wake = ctx.wake;
    const passes = messageFilter(self);
    const allValid = await checkSources(self, env.settings.namespaces, ctx);
    const provider = await providerOf(self, ctx);
    if (provider.spec.suspend) {
      outbox.clear();
      return {};
    }
    const opened = await openProvider(provider, mirrors, ctx).catch((error: unknown) => {
      throw asFailure(error, 'InvalidConfig').wrap(`Provider ${provider.metadata.name}`);
    });
    outbox.takesRepeats = opened.notifier.needsRepeats ?? false;
    const next = await ctx.idle(() => drain({ ...opened, self, outbox, ctx, passes }));
    reportDropped(outbox.takeDroppedCount(), ctx);
    return next ?? (allValid ? {} : { afterMs: REPEAT_WARNING_MS });
  });
  return { ...loop, unsharded: true };
}

/** An invalid pattern matches nothing. `validate` reports it. */
function messageFilter({ spec }: Alert): DispatchContext['passes'] {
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

/** Warns about each unusable event source, and returns whether all are usable. The others keep working. */
async function checkSources({ spec }: Alert, watched: Patterns, ctx: RunContext): Promise<boolean> {
  let allValid = true;
  for (const source of spec.eventSources) {
    try {
      const { namespace } = await ctx.access(source, { use: 'status' });
      if (watched.matches(namespace)) continue;
      const message = `the instance that handles this Alert sees no events of ${namespace}`;
      throw new Failure('SourceNotWatched', message, { fix: 'Put an Alert in that namespace' });
    } catch (error) {
      recordWarning(ctx, asFailure(error, 'AccessDenied'));
      allValid = false;
    }
  }
  return allValid;
}

async function providerOf({ spec: { providerRef } }: Alert, ctx: RunContext): Promise<Provider> {
  const provider = await ctx.observe(Provider, providerRef, whole);
  if (provider) return provider;
  // The cache of Providers may be behind that of Alerts.
  await ctx.confirmCurrent();
  throw new Failure('ProviderNotFound', `the Provider ${providerRef.name} doesn't exist`, {
    fix: 'Create it in the namespace of the Alert, or correct spec.providerRef',
    terminal: true,
  });
}

function whole(provider: Provider | undefined): Provider | undefined {
  return provider;
}

/** Returns when to run again, or undefined once the outbox is empty. */
async function drain(dispatch: DispatchContext): Promise<Requeue | undefined> {
  const { self, outbox, ctx } = dispatch;
  for (let queued = outbox.peek(); queued; queued = outbox.peek()) {
    const event = await visibleEvent(queued, ctx);
    const notification = event && notificationOf(event, self);
    // A changed Grant supersedes the run, so nothing is sent on an earlier decision.
    if (!event || !notification || !(await shouldSend(event, notification, dispatch))) outbox.remove();
    else if (outbox.delayMs > 0 || ctx.superseded.aborted) return { afterMs: outbox.delayMs };
    else await deliver(event, notification, dispatch);
  }
  return undefined;
}

async function shouldSend(
  event: TimedEvent,
  notification: Notification,
  { notifier, outbox, passes }: DispatchContext,
): Promise<boolean> {
  return (
    (!event.repeat || outbox.takesRepeats) &&
    (notifier.wants?.(notification) ?? !isStatusUpdate(notification)) &&
    (notifier.setsState || !outbox.isDuplicate(event)) &&
    passes(notification.message)
  );
}

async function deliver(
  event: TimedEvent,
  notification: Notification,
  { send, self, outbox, ctx }: DispatchContext,
): Promise<void> {
  reportConflicts(metadataConflicts(event, self), ctx);
  try {
    await send(notification, self);
    outbox.markSent(event);
  } catch (error) {
    ctx.signal.throwIfAborted();
    const failure = asFailure(error, DISPATCH_FAILED);
    const isTransient =
      failure instanceof ProviderHttpError
        ? failure.transient
        : ['ConnectionFailed', 'Timeout'].includes(failure.reason);
    outbox.markFailed(isTransient ? (failure.retryAfterMs ?? 0) : undefined);
    const subject = `an event of ${formatRef(notification.involvedObject)} was not sent`;
    recordWarning(ctx, failure.wrap(subject, DISPATCH_FAILED));
  }
}

function reportConflicts(conflicts: Record<string, string>, ctx: RunContext): void {
  const keys = Object.keys(conflicts).sort();
  if (keys.length === 0) return;
  const message = `metadata key conflicts detected: only one value is sent for ${shortList(keys)}`;
  const fix = "Set each key in one place: the object's annotations, spec.eventMetadata or spec.summary";
  recordWarning(ctx, new Failure('MetadataAppendFailed', message, { fix }), conflicts);
}

function reportDropped(dropped: number, ctx: RunContext): void {
  if (dropped === 0) return;
  ctx.log.warn({}, `Dropped ${pluralize(dropped, 'notification')}`);
  const message = 'events came faster than the Provider took them, and some were dropped';
  const fix = 'Check the Provider, or send less, with eventSeverity or fewer eventSources';
  recordWarning(ctx, new Failure('NotificationsDropped', message, { fix }));
}
