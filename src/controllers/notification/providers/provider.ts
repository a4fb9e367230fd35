import { Provider } from '../../../api/provider.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { defineStatuslessLoop } from '../statusless.ts';
import { type Notifier, ProviderEndpoint, type SendNotification } from './endpoint.ts';
import { notifierFor } from './notifiers.ts';

export interface OpenProvider {
  notifier: Notifier;
  send: SendNotification;
}

export async function openProvider(
  provider: Provider,
  mirrors: Mirrors,
  ctx: RunContext,
): Promise<OpenProvider> {
  const notifier = notifierFor(provider.spec);
  return { notifier, send: notifier.open(await ProviderEndpoint.of(provider, mirrors, ctx)) };
}

/** Only validates Providers, so that a bad one is reported before an event is lost. Alerts do the sending. */
export function providers(mirrors: Mirrors): LoopDefinition {
  return defineStatuslessLoop(Provider, async (self, ctx) => {
    await openProvider(self, mirrors, ctx);
    return {};
  });
}
