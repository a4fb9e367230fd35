import { asFailure } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';

export const NOTIFICATION_CONTROLLER = 'notification-controller';

/** Kubernetes deletes an event after an hour, so a lasting failure is reported again before then. */
export const REPEAT_WARNING_MS = 30 * 60_000;

const warnedAt = defineMemory(() => new Lru<string, number>(64));

/** Records a Warning event for a failure that has no status to go in, unless it was recorded recently. */
export function recordWarning(ctx: RunContext, error: unknown, reason: string): void {
  const failure = asFailure(error, reason);
  const message = ctx.describe(failure);
  const warned = ctx.memory(warnedAt);
  if (performance.now() - (warned.get(message) ?? -Infinity) < REPEAT_WARNING_MS) return;
  warned.set(message, performance.now());
  ctx.event('Warning', failure.reason, message);
}
