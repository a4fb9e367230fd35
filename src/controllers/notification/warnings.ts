import { asFailure } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';

export const CONTROLLER = 'notification-controller';

/** Kubernetes forgets an event after an hour, so a fault that lasts is told again before then. */
export const REPEAT_WARNING_MS = 30 * 60_000;

const toldAt = defineMemory(() => new Lru<string, number>(64));

/** Tells of a fault that no status can hold, as a Warning event, unless it was told a short while ago. */
export function warn(ctx: RunContext, error: unknown, reason: string): void {
  const failure = asFailure(error, reason);
  const message = ctx.describe(failure);
  const told = ctx.memory(toldAt);
  if (performance.now() - (told.get(message) ?? -Infinity) < REPEAT_WARNING_MS) return;
  told.set(message, performance.now());
  ctx.event('Warning', failure.reason, message);
}
