import { formatRef, type ObjectRef } from '../../../base/objects.ts';
import type { Namer } from './visible-names.ts';

/** The longest that one owner waits for another, whatever it waits for. */
export const MAX_WAIT_MS = 10 * 60_000;
/** For this long, a wait for working blockers happens inside the run, and doesn't show in the status. */
export const IN_RUN_WAIT_MS = 30_000;

const CAUSES = {
  working: 'has not caught up with the latest change',
  dependency: 'waits for a dependency',
  outage: 'cannot go on for now',
  failure: 'fails to build or apply',
  suspended: 'is suspended, and has not built the latest change',
  removal: 'no longer declares',
};

/** An owner or source that has not processed the latest commit, so part of the desired state is unknown. */
export interface Blocker {
  ref: ObjectRef;
  cause: keyof typeof CAUSES;
  /** When it became stuck. Absent while it is working. */
  since?: number | undefined;
  /** An input, or another owner, that it is known to be about to change, create or delete. */
  pending?: ObjectRef | undefined;
}

/** The deadline of a wait that began at `startedAt`. A blocker that was stuck earlier expires earlier. */
export function deadlineOf({ since = Infinity }: Blocker, startedAt: number): number {
  return Math.min(since, startedAt) + MAX_WAIT_MS;
}

/** A clause such as `Kustomization/apps/root fails to build or apply`. */
export function describeBlocker({ ref, cause, pending }: Blocker, nameOf: Namer = formatRef): string {
  if (!pending) return `${nameOf(ref)} ${CAUSES[cause]}`;
  if (cause === 'removal') return `${nameOf(ref)} ${CAUSES[cause]} ${nameOf(pending)}`;
  const unapplied = `has yet to apply ${nameOf(pending)}`;
  return `${nameOf(ref)} ${cause === 'working' ? unapplied : `${CAUSES[cause]}, and ${unapplied}`}`;
}
