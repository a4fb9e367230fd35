import { Provider } from '../../../api/provider.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { defineStatusless } from '../statusless.ts';
import { Endpoint, type Send, type Service } from './endpoint.ts';
import { serviceOf } from './services.ts';

export interface OpenProvider {
  service: Service;
  send: Send;
}

export async function openProvider(
  provider: Provider,
  mirrors: Mirrors,
  ctx: RunContext,
): Promise<OpenProvider> {
  const service = serviceOf(provider.spec);
  return { service, send: service.open(await Endpoint.of(provider, mirrors, ctx)) };
}

/** Alerts do the sending. This tells of a faulty Provider before the first event is lost to it. */
export function providers(mirrors: Mirrors): LoopDefinition {
  return defineStatusless(Provider, async (self, ctx) => {
    await openProvider(self, mirrors, ctx);
    return {};
  });
}
