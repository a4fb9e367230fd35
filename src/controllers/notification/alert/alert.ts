import { Alert } from '../../../api/alert.ts';
import { findKind } from '../../../api/kinds.ts';
import { Provider } from '../../../api/provider.ts';
import { pacer } from '../../../base/concurrency.ts';
import { asFailure, Failure, unsupported } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { labelOf } from '../../../base/objects.ts';
import { count } from '../../../base/text.ts';
import type { Patterns } from '../../../dialects/patterns.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { LoopDefinition, Next } from '../../../runtime/loop.ts';
import { isStatusUpdate, type Notification } from '../notification.ts';
import { Rejection } from '../providers/endpoint.ts';
import { type OpenProvider, openProvider } from '../providers/provider.ts';
import { defineStatusless } from '../statusless.ts';
import { REPEAT_WARNING_MS, warn } from '../warnings.ts';
import type { Outbox } from './outbox.ts';
import { Router } from './router.ts';

const DISPATCH_FAILED = 'NotificationDispatchFailed';

interface Dispatch extends OpenProvider {
  self: Alert;
  outbox: Outbox;
  ctx: RunContext;
  passes(message: string): Promise<boolean>;
}

/**
 * An Alert's run empties its outbox. So sending has its own workers and holds up no other kind, and
 * each batch is judged by the Grants, Provider and Secrets of that moment.
 */
export function alerts(env: Environment, mirrors: Mirrors, repeatAfterMs: number): LoopDefinition {
  const router = new Router(env, repeatAfterMs);
  const loop = defineStatusless(Alert, async (self, ctx) => {
    const outbox = router.outboxOf(self);
    outbox.wake = ctx.wake;
    const passes = messageFilter(self);
    const areSound = await checkSources(self, env.settings.namespaces, ctx);
    const provider = await providerOf(self, ctx);
    if (provider.spec.suspend) {
      outbox.clear();
      return {};
    }
    const opened = await openProvider(provider, mirrors, ctx).catch((error: unknown) => {
      throw asFailure(error, 'InvalidConfig').within(`Provider ${provider.metadata.name}`);
    });
    const next = await ctx.idle(() => drain({ ...opened, self, outbox, ctx, passes }));
    reportLost(outbox.takeLost(), ctx);
    return next ?? (areSound ? {} : { afterMs: REPEAT_WARNING_MS });
  });
  return { ...loop, unsharded: true };
}

function messageFilter({ spec }: Alert): Dispatch['passes'] {
  const [included = [], excluded = []] = [spec.inclusionList, spec.exclusionList].map((list) =>
    list?.map(compileRegex),
  );
  const pace = pacer();
  const matchesAny = async (patterns: typeof included, message: string) => {
    for (const pattern of patterns) {
      await pace();
      if (pattern.test(message)) return true;
    }
    return false;
  };
  return async (message) =>
    (included.length === 0 || (await matchesAny(included, message))) &&
    !(await matchesAny(excluded, message));
}

/** Warns of each source that can bring no events. The others go on. */
async function checkSources({ spec }: Alert, watched: Patterns, ctx: RunContext): Promise<boolean> {
  let areSound = true;
  for (const source of spec.eventSources) {
    try {
      if (!findKind(source.kind)) {
        throw unsupported(
          `an event source of the kind ${source.kind}`,
          'Remove it from spec.eventSources; the other sources work',
        );
      }
      const { namespace } = await ctx.access(source);
      if (watched.matches(namespace)) continue;
      throw new Failure(
        'SourceNotWatched',
        `the instance that handles this Alert sees no events of ${namespace}`,
        {
          fix: 'Put an Alert in that namespace',
        },
      );
    } catch (error) {
      warn(ctx, error, 'AccessDenied');
      areSound = false;
    }
  }
  return areSound;
}

async function providerOf({ spec: { providerRef } }: Alert, ctx: RunContext): Promise<Provider> {
  const provider = await ctx.observe(Provider, providerRef, whole);
  if (provider) return provider;
  throw new Failure('ProviderNotFound', `the Provider ${providerRef.name} doesn't exist`, {
    fix: 'Create it in the namespace of the Alert, or correct spec.providerRef',
    terminal: true,
  });
}

function whole(provider: Provider | undefined): Provider | undefined {
  return provider;
}

/** Undefined once the outbox is empty. */
async function drain(dispatch: Dispatch): Promise<Next | undefined> {
  const { outbox, ctx } = dispatch;
  for (let notification = outbox.first(); notification; notification = outbox.first()) {
    if (!(await isDue(notification, dispatch))) outbox.remove();
    else if (outbox.delayMs > 0 || ctx.superseded.aborted) return { afterMs: outbox.delayMs };
    else await deliver(notification, dispatch);
  }
  return undefined;
}

async function isDue(
  notification: Notification,
  { service, outbox, passes, ctx }: Dispatch,
): Promise<boolean> {
  return (
    (service.wants?.(notification) ?? !isStatusUpdate(notification)) &&
    (service.setsState || !outbox.isRepeat(notification)) &&
    (await ctx.decide(notification.involvedObject)).allowed &&
    passes(notification.message)
  );
}

async function deliver(notification: Notification, { send, self, outbox, ctx }: Dispatch): Promise<void> {
  try {
    await send(notification, self);
    outbox.sent(notification);
  } catch (error) {
    ctx.signal.throwIfAborted();
    const failure = asFailure(error, DISPATCH_FAILED);
    const mayPass =
      failure instanceof Rejection
        ? failure.passing
        : ['ConnectionFailed', 'Timeout'].includes(failure.reason);
    outbox.failed(mayPass ? (failure.retryAfterMs ?? 0) : undefined);
    warn(
      ctx,
      failure.within(`an event of ${labelOf(notification.involvedObject)} was not sent`, DISPATCH_FAILED),
      DISPATCH_FAILED,
    );
  }
}

function reportLost(lost: number, ctx: RunContext): void {
  if (lost === 0) return;
  ctx.log.warn({}, `Dropped ${count(lost, 'notification')}`);
  const failure = new Failure(
    'NotificationsDropped',
    'events came faster than the Provider took them, and some were dropped',
    {
      fix: 'Check the Provider, or send less, with eventSeverity or fewer eventSources',
    },
  );
  warn(ctx, failure, failure.reason);
}
