import { Provider } from '../../../api/provider.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { defineStatuslessLoop } from '../statusless.ts';
import { openProvider } from './notifiers.ts';

/** Only validates Providers, so that a bad one is reported before an event is lost. Alerts do the sending. */
export function providers(mirrors: Mirrors): LoopDefinition {
  return defineStatuslessLoop(Provider, async (self, ctx) => {
    await openProvider(self, mirrors, ctx);
    return {};
  });
}
