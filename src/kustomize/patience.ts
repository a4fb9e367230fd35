import { idOf } from '../apply/inventory.ts';
import { HANDOVER_MS } from '../apply/prune.ts';
import { labelOf, type ObjectRef } from '../base/objects.ts';
import { some } from '../base/text.ts';
import { formatDuration } from '../dialects/duration.ts';
import type { RunContext } from '../runtime/context.ts';
import { defineMemory } from '../runtime/memory.ts';

/** By id, since when this process has meant to prune each object. */
const leaving = defineMemory(() => ({ since: new Map<string, number>() }));

/**
 * How much longer the pruning of `refs` may wait for other owners. It is counted over runs, since each commit ends
 * the run that waits, and from the last of them to leave, whose next owner has had the least time.
 */
export function patienceMs(refs: readonly ObjectRef[], ctx: Pick<RunContext, 'memory'>): number {
  const memory = ctx.memory(leaving);
  const now = performance.now();
  memory.since = new Map(refs.map(idOf).map((id) => [id, memory.since.get(id) ?? now]));
  const latest = [...memory.since.values()].reduce((one, other) => Math.max(one, other), -Infinity);
  return Math.max(latest + HANDOVER_MS - now, 0);
}

export function resetPatience(ctx: Pick<RunContext, 'memory'>): void {
  ctx.memory(leaving).since.clear();
}

const PROBLEMS = {
  broken: 'fails to build, so objects may have moved to it unseen',
  late: 'has not got through this revision, so objects may have moved to it unseen',
  waiting: 'waits for a dependency before it applies a Kustomization that objects may have moved to',
};

/** A Kustomization for whose sake a prune waits. */
export interface Holdout {
  peer: ObjectRef;
  state: keyof typeof PROBLEMS;
}

export function delayMessage({ peer, state }: Holdout, refs: readonly ObjectRef[]): string {
  return `${labelOf(peer)} ${PROBLEMS[state]}. Pruning of ${some(refs.map(labelOf))} waits for it, for up to ${formatDuration(HANDOVER_MS)}`;
}
