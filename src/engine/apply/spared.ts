/** The objects that an owner meant to delete and didn't, and what it says of them. */
import { labelOf, type ObjectRef } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import { formatDuration } from '../../dialects/duration.ts';
import { waiting } from '../../runtime/outcome.ts';
import { MAX_WAIT_MS } from './ownership/blocker.ts';
import type { Deletion } from './ownership/decide.ts';
import { Waiting } from './ownership/owner-run.ts';
import type { DeletionReview } from './ownership/review.ts';

const MAX_LINES = 20;

export interface Spared {
  ref: ObjectRef;
  deletion: Exclude<Deletion, { action: 'delete' }>;
}

export function staysListed({ deletion }: Spared): boolean {
  return deletion.action === 'wait' || deletion.listed;
}

/** Has the owner run again when what it spared may have to be decided otherwise. */
export function followUp(spared: readonly Spared[], review: DeletionReview): void {
  if (!spared.some(staysListed)) return;
  const deadline = spared.reduce(
    (earliest, { deletion }) => Math.min(earliest, deletion.action === 'wait' ? deletion.until : Infinity),
    Infinity,
  );
  review.wakeOnNews(deadline);
}

/** Ends the run if the deletion of any of these has to wait. */
export function refuseIfDelayed(spared: readonly Spared[]): void {
  const delayed = spared.filter(({ deletion }) => deletion.action === 'wait');
  if (delayed.length > 0)
    throw new Waiting(waiting('PruneDelayed', describeSpared(delayed), { quiet: !isNoteworthy(delayed) }));
}

/** A line for each object that is kept, and for each cause of a wait. Empty if none needs explaining. */
export function describeSpared(spared: readonly Spared[]): string {
  const lines: string[] = [];
  const waits = new Map<string, string[]>();
  for (const { ref, deletion } of spared) {
    const { why } = deletion;
    if (!why) continue;
    if (deletion.action === 'wait') {
      if (!waits.has(why)) waits.set(why, []);
      waits.get(why)?.push(labelOf(ref));
    } else if (deletion.heir)
      lines.push(`${labelOf(ref)} is left to ${labelOf(deletion.heir.owner)}, which still declares it`);
    else lines.push(`${labelOf(ref)} is kept, because ${why}`);
  }
  const limit = formatDuration(MAX_WAIT_MS);
  const delays = [...waits].map(
    ([why, names]) => `${why}. Pruning of ${some(names.sort())} waits for it, for up to ${limit}`,
  );
  return some([...delays.sort(), ...lines.sort()], MAX_LINES, '\n');
}

/** A wait for an owner that is at work ends in a moment. */
export function isNoteworthy(spared: readonly Spared[]): boolean {
  return spared.some(({ deletion }) => deletion.action === 'keep' || deletion.stuck);
}

export function severityOf(spared: readonly Spared[]): 'Normal' | 'Warning' {
  return spared.some(({ deletion }) => deletion.action === 'keep' && deletion.reason === 'unknown')
    ? 'Warning'
    : 'Normal';
}
