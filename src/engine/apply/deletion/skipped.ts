/** Objects that an owner wanted to delete but kept or delayed, and the messages about them. */
import { getOrInsert } from '../../../base/collections.ts';
import { formatRef, type ObjectRef } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { waiting } from '../../../runtime/outcome.ts';
import { MAX_WAIT_MS } from '../ownership/blocker.ts';
import { Waiting } from '../ownership/owner-run.ts';
import type { DeletionDecision } from './decide.ts';
import type { DeletionReview } from './review.ts';

const MAX_LINES = 20;

export interface SkippedDeletion {
  ref: ObjectRef;
  deletion: Exclude<DeletionDecision, { action: 'delete' }>;
}

export function staysInInventory({ deletion }: SkippedDeletion): boolean {
  return deletion.action === 'wait' || deletion.listed;
}

/** Runs the owner again when the decision about a skipped object may have changed. */
export function scheduleRecheck(skipped: readonly SkippedDeletion[], review: DeletionReview): void {
  if (!skipped.some(staysInInventory)) return;
  const deadline = skipped.reduce(
    (earliest, { deletion }) => Math.min(earliest, deletion.action === 'wait' ? deletion.until : Infinity),
    Infinity,
  );
  review.wakeOnBlockerChange(deadline);
}

/** Ends the run if the deletion of any of these has to wait. */
export function throwIfDelayed(skipped: readonly SkippedDeletion[]): void {
  const delayed = skipped.filter(({ deletion }) => deletion.action === 'wait');
  if (delayed.length > 0)
    throw new Waiting(waiting('PruneDelayed', describeSkipped(delayed), { quiet: !isNoteworthy(delayed) }));
}

/** A line for each object that is kept, and for each cause of a wait. Empty if none needs explaining. */
export function describeSkipped(skipped: readonly SkippedDeletion[]): string {
  const lines: string[] = [];
  const waits = new Map<string, string[]>();
  for (const { ref, deletion } of skipped) {
    const { why } = deletion;
    if (!why) continue;
    if (deletion.action === 'wait') {
      getOrInsert(waits, why, () => []).push(formatRef(ref));
    } else if (deletion.claimant)
      lines.push(`${formatRef(ref)} is left to ${deletion.claimant.name}, which still declares it`);
    else lines.push(`${formatRef(ref)} is kept, because ${why}`);
  }
  const limit = formatDuration(MAX_WAIT_MS);
  const delays = [...waits].map(
    ([why, names]) => `${why}. Pruning of ${shortList(names.sort())} waits for it, for up to ${limit}`,
  );
  return shortList([...delays.sort(), ...lines.sort()], MAX_LINES, '\n');
}

/** A wait for an owner that is still working is brief, so it is not reported. */
export function isNoteworthy(skipped: readonly SkippedDeletion[]): boolean {
  return skipped.some(({ deletion }) => deletion.action === 'keep' || deletion.stuck);
}

export function severityOf(skipped: readonly SkippedDeletion[]): 'Normal' | 'Warning' {
  return skipped.some(({ deletion }) => deletion.action === 'keep' && deletion.reason === 'unknown')
    ? 'Warning'
    : 'Normal';
}
