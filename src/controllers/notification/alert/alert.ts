import { Alert, eventSourcesOf } from '../../../api/alert.ts';
import { Provider } from '../../../api/provider.ts';
import { fingerprint } from '../../../base/digest.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { refOf } from '../../../base/objects.ts';
import { pluralize } from '../../../base/text.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { notifiers, openProvider } from '../providers/notifiers.ts';
import { asProvider, defineStatuslessLoop } from '../statusless.ts';
import { storedFailure } from '../stored-failure.ts';
import { recordWarning } from '../warnings.ts';
import { DISPATCH_FAILED, type Drained, drain } from './dispatch.ts';
import { AlertRouter } from './router.ts';
import { sourceFailures } from './sources.ts';

const lastSettings = defineMemory<{ digest?: string }>(() => ({}));

/**
 * An Alert's run drains its outbox. Sending therefore has its own workers and blocks no other kind, and
 * each batch uses the current Grants, Provider and Secrets.
 */
export function alerts(env: Environment, mirrors: Mirrors, repeatAfterMs: number): LoopDefinition {
  const router = new AlertRouter(env, repeatAfterMs);
  const loop = defineStatuslessLoop(Alert, async (self, ctx) => {
    const outbox = router.outboxOf(self);
    outbox.wake = ctx.wake;
    const failures = await sourceFailures(eventSourcesOf(self), env.settings.namespaces, ctx);
    for (const failure of failures) recordWarning(ctx, failure);
    const provider = await providerOf(self, ctx);
    if (provider.spec.suspend) {
      outbox.clear();
      return { failures };
    }
    const notifier = notifiers[provider.spec.type];
    const { endpoint, send } = await openProvider(provider, mirrors, ctx).catch((error: unknown) => {
      throw asFailure(error, 'InvalidConfig').wrap(`Provider ${provider.metadata.name}`);
    });
    outbox.takesRepeats = notifier.needsRepeats ?? false;
    outbox.holdsStates = notifier.stateOf !== undefined;
    const last = ctx.memory(lastSettings);
    const digest = fingerprint([provider.spec, endpoint.secret, endpoint.connection]);
    const hasChanged = (last.digest ?? digest) !== digest;
    // A rate limit may last hours, and is that of the old address and token.
    if (hasChanged) outbox.retryNow();
    const { afterMs, answer } = await ctx.idle(() => drain({ provider, notifier, send, self, outbox, ctx }));
    last.digest = digest;
    reportDropped(outbox.takeDroppedCount(), ctx);
    return { afterMs, failures: [standingRefusal(answer, hasChanged, ctx) ?? [], failures].flat() };
  });
  env.settings.standby.subscribe((coveredBefore) => {
    for (const alert of env.caches.of(Alert).list())
      if (env.settings.standby.covers(asProvider(alert)) !== coveredBefore(asProvider(alert)))
        env.queues.wake(refOf(alert));
  });
  return { ...loop, unsharded: true };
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

/** A failed delivery stands, also over a restart, until one succeeds or the Provider's settings change. */
function standingRefusal(answer: Drained['answer'], hasChanged: boolean, ctx: RunContext) {
  if (answer) return answer === 'accepted' ? undefined : answer;
  const stored = storedFailure(ctx.object);
  return stored?.reason === DISPATCH_FAILED && !hasChanged ? stored : undefined;
}

function reportDropped(dropped: number, ctx: RunContext): void {
  if (dropped === 0) return;
  ctx.log.warn({}, `Dropped ${pluralize(dropped, 'notification')}`);
  const message = 'events came faster than the Provider took them, and some were dropped';
  const fix = 'Check the Provider, or send less, with eventSeverity or fewer eventSources';
  recordWarning(ctx, new Failure('NotificationsDropped', message, { fix }));
}
