import { LRUCache } from 'lru-cache';
import type { Failure } from '../../base/failure.ts';
import type { RunContext } from '../../runtime/context.ts';
import { REPEAT_WARNING_MS } from '../../runtime/events.ts';
import { defineMemory } from '../../runtime/memory.ts';

export const NOTIFICATION_CONTROLLER = 'notification-controller';

const recentWarnings = defineMemory(() => new LRUCache<string, true>({ max: 64, ttl: REPEAT_WARNING_MS }));

/** Records a Warning event for a failure that has no status to go in, unless it was recorded recently. */
export function recordWarning(ctx: RunContext, failure: Failure, metadata?: Record<string, string>): void {
  const message = ctx.describe(failure);
  const warned = ctx.memory(recentWarnings);
  if (warned.has(message)) return;
  warned.set(message, true);
  ctx.event('Warning', failure.reason, message, metadata);
}
