import { labelOf, type ObjectRef } from '../../../base/objects.ts';

/** The longest that one owner waits for another, whatever it waits for. */
export const MAX_WAIT_MS = 10 * 60_000;
/** A wait for those who are at work stays inside the run, and out of the status, for this long. */
export const QUIET_WAIT_MS = 30_000;

const CAUSES = {
  working: 'has not caught up with the latest change',
  dependency: 'waits for a dependency',
  outage: 'cannot go on for now',
  failure: 'fails to build or apply',
  suspended: 'is suspended, and has not built the latest change',
  removal: 'no longer declares',
};

/** An owner or source that has not got through the latest commit, so that part of what Git says is unknown. */
export interface Blocker {
  ref: ObjectRef;
  cause: keyof typeof CAUSES;
  /** When it became stuck. Absent while it is at work. */
  since?: number | undefined;
  /** An input, or another owner, that it is known to be about to change, create or delete. */
  pending?: ObjectRef | undefined;
}

/** When a wait that began at `startedAt` stops. One that has been stuck for long holds nothing up anew. */
export function deadlineOf({ since = Infinity }: Blocker, startedAt: number): number {
  return Math.min(since, startedAt) + MAX_WAIT_MS;
}

/** A clause such as `Kustomization/apps/root fails to build or apply`. */
export function describeBlocker({ ref, cause, pending }: Blocker): string {
  if (!pending) return `${labelOf(ref)} ${CAUSES[cause]}`;
  if (cause === 'removal') return `${labelOf(ref)} ${CAUSES[cause]} ${labelOf(pending)}`;
  const unapplied = `has yet to apply ${labelOf(pending)}`;
  return `${labelOf(ref)} ${cause === 'working' ? unapplied : `${CAUSES[cause]}, and ${unapplied}`}`;
}
