import { type Blocker, deadlineOf, IN_RUN_WAIT_MS, MAX_WAIT_MS } from './blocker.ts';

export interface InputFacts {
  /** Suppliers of this owner's spec, source or values that have not processed the latest commit. */
  blockers: readonly Blocker[];
  /** The inputs are the same as in the last build. */
  unchanged: boolean;
  /** The new build lacks an object that the previous build had. */
  dropsObjects: boolean;
  /** When it began to wait. */
  since: number;
  now: number;
}

/**
 * The blocker that an owner must wait for before it applies, if any, and until when. If a supplier's build is
 * unknown, the inputs probably still match Git, and one broken folder must not block all others. So only a
 * build that drops objects waits for such a supplier.
 */
export function decideInputWait(facts: InputFacts): { blocker: Blocker; until: number } | undefined {
  const { unchanged, dropsObjects, since, now } = facts;
  const holds = ({ cause, pending }: Blocker) => {
    if (cause === 'working' || cause === 'removal' || dropsObjects) return true;
    return !unchanged && (pending !== undefined || cause === 'outage');
  };
  const deadline = (blocker: Blocker) => {
    if (unchanged && blocker.cause === 'working') return since + IN_RUN_WAIT_MS;
    return blocker.pending ? since + MAX_WAIT_MS : deadlineOf(blocker, since);
  };
  const waits = facts.blockers
    .filter(holds)
    .map((blocker) => ({ blocker, until: deadline(blocker) }))
    .filter(({ until }) => now < until);
  return waits.find(({ blocker }) => blocker.cause !== 'working') ?? waits[0];
}
