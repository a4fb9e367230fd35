/** The decisions that come before an apply and before a deletion. Nothing here has an effect. */
import { labelOf, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import { type Blocker, deadlineOf, describeBlocker, MAX_WAIT_MS, QUIET_WAIT_MS } from './blocker.ts';
import { holdsData } from './data.ts';

/**
 * - `prune`: it has left the build or the chart.
 * - `finalize`: its owner is being deleted.
 * - `recreate`: `force` would replace it.
 * - `reinstall`: its release is uninstalled, to be installed under another name, place or chart.
 * - `remediate`: a failed Helm action is rolled back or uninstalled.
 */
export type DeletionCause = 'prune' | 'finalize' | 'recreate' | 'reinstall' | 'remediate';

/** Another owner that wants the object. */
export interface Heir {
  owner: Party;
  applied: boolean;
  /** False if only its inventory says that it wants it, as when it is suspended or another instance's. */
  declared: boolean;
  /** Its inventory has it. */
  listed: boolean;
  /** It has built the latest commit. */
  current: boolean;
}

export interface DeletionFacts {
  cause: DeletionCause;
  holdsData: boolean;
  /** The live object names this owner. */
  owned: boolean;
  /** It is marked not to be deleted, as by `prune: disabled`. */
  protected: boolean;
  /** It has `force: enabled` itself. */
  forced: boolean;
  /** It was there before the Helm action that failed. */
  preexisting: boolean;
  /** A wanted object that would go with this Namespace or CRD, and the other owner that wants it, if any. */
  contains?: { ref: ObjectRef; owner?: Party } | undefined;
  heirs: readonly Heir[];
  /** They supply this owner's inputs, so its own build may be of no commit. */
  inputBlockers: readonly Blocker[];
  /** The object may have moved to them, or to an owner that they create. */
  peerBlockers: readonly Blocker[];
  /** When this owner first meant to delete it. */
  since: number;
  now: number;
}

export type KeepReason = 'moved' | 'foreign' | 'protected' | 'data' | 'preexisting' | 'contains' | 'unknown';

/** `why` is a clause for users. What is `listed` stays in the inventory, and so is decided again. */
export type Deletion =
  | { action: 'delete' }
  | { action: 'keep'; reason: KeepReason; listed: boolean; why?: string; heir?: Heir }
  | { action: 'wait'; why: string; until: number; stuck: boolean };

/** The facts of an object that is this owner's, and that nothing speaks for. */
export function unhindered(cause: DeletionCause, type: ObjectType, now: number): DeletionFacts {
  const marks = { owned: true, protected: false, forced: false, preexisting: false };
  return {
    cause,
    holdsData: holdsData(type),
    ...marks,
    heirs: [],
    inputBlockers: [],
    peerBlockers: [],
    since: now,
    now,
  };
}

export function decideDeletion(facts: DeletionFacts): Deletion {
  return facts.cause === 'recreate' ? decideRecreation(facts) : decideRemoval(facts);
}

function decideRecreation(facts: DeletionFacts): Deletion {
  if (facts.protected) return keep('protected', facts, 'it is marked not to be pruned');
  if (facts.holdsData && !facts.forced)
    return keep('data', facts, 'that would destroy the data that it holds');
  return awaitBlockers(facts) ?? { action: 'delete' };
}

function decideRemoval(facts: DeletionFacts): Deletion {
  const { cause, heirs, contains } = facts;
  const successor = heirs.find(({ applied, current }) => applied && current);
  if (successor) return leftTo(successor);
  if (!facts.owned) return { action: 'keep', reason: 'foreign', listed: false };
  if (facts.protected) return { action: 'keep', reason: 'protected', listed: false };
  if (cause === 'remediate' && facts.preexisting)
    return keep('preexisting', facts, 'it was there before the action that failed');
  if (cause === 'reinstall' && facts.holdsData)
    return keep('data', facts, 'it holds data, and the new release may want it');
  const blocked = awaitBlockers(facts);
  if (blocked) return blocked;

  const until = facts.since + MAX_WAIT_MS;
  const mayWait = (cause === 'prune' || cause === 'finalize') && facts.now < until;
  const heir = heirs.find(({ applied, declared, listed }) => applied || (listed && !(declared && mayWait)));
  if (heir) return leftTo(heir);
  const [awaited] = heirs;
  if (awaited) {
    // Until its heir has applied it, it has our labels: if the heir then dropped it, nobody else would prune it.
    const why = `${labelOf(awaited.owner)} has yet to apply what has moved to it`;
    return mayWait ? { action: 'wait', why, until, stuck: false } : keep('moved', facts, why);
  }
  if (!contains) return { action: 'delete' };
  const whose = contains.owner ? `, which ${labelOf(contains.owner)} declares` : '';
  const why = `deleting it would delete ${labelOf(contains.ref)}${whose}`;
  return { action: 'keep', reason: 'contains', listed: cause !== 'finalize' && whose !== '', why };
}

/** A remedy undoes only its own work. What is recreated or reinstalled is still wanted here, so it has not moved. */
function blockersFor({ cause, inputBlockers, peerBlockers }: DeletionFacts): readonly Blocker[] {
  if (cause === 'remediate') return [];
  return cause === 'prune' || cause === 'finalize' ? [...inputBlockers, ...peerBlockers] : inputBlockers;
}

function awaitBlockers(facts: DeletionFacts): Deletion | undefined {
  const { since, now } = facts;
  const blockers = blockersFor(facts);
  const awaited = blockers.filter((blocker) => now < deadlineOf(blocker, since));
  const blocker = awaited.find(({ cause }) => cause !== 'working') ?? awaited[0];
  if (blocker) {
    const stuck = blocker.cause !== 'working';
    return { action: 'wait', why: describeBlocker(blocker), until: deadlineOf(blocker, since), stuck };
  }
  // The wait is over, but time proves nothing. Only a peer that was stuck long before this commit is passed over.
  const doubt = blockers.find((one) => facts.inputBlockers.includes(one) || deadlineOf(one, since) > since);
  return facts.holdsData && doubt
    ? keep('unknown', facts, `${describeBlocker(doubt)}, so Git may still want it`)
    : undefined;
}

function leftTo(heir: Heir): Deletion {
  const why = `${labelOf(heir.owner)} still declares it`;
  return { action: 'keep', reason: 'moved', listed: false, why, heir };
}

function keep(reason: KeepReason, { cause }: DeletionFacts, why: string): Deletion {
  return { action: 'keep', reason, listed: cause !== 'finalize', why };
}

export interface InputFacts {
  /** They supply this owner's spec, source or values, and have not got through the latest commit. */
  blockers: readonly Blocker[];
  /** Its inputs are those that it built last. */
  unchanged: boolean;
  /** The build is known, and lacks an object that the one before had. */
  dropsObjects: boolean;
  /** When it began to wait. */
  since: number;
  now: number;
}

/**
 * The blocker that an owner must wait for before it applies, if any, and until when. Where a supplier's build is
 * unknown, the inputs are probably as Git has them, and one broken folder must not stop all others. So only a build
 * that drops objects waits for that.
 */
export function decideInputs(facts: InputFacts): { blocker: Blocker; until: number } | undefined {
  const { unchanged, dropsObjects, since, now } = facts;
  const holds = ({ cause, pending }: Blocker) => {
    if (cause === 'working' || cause === 'removal' || dropsObjects) return true;
    return !unchanged && (pending !== undefined || cause === 'outage');
  };
  const deadline = (blocker: Blocker) => {
    if (unchanged && blocker.cause === 'working') return since + QUIET_WAIT_MS;
    return blocker.pending ? since + MAX_WAIT_MS : deadlineOf(blocker, since);
  };
  const waits = facts.blockers
    .filter(holds)
    .map((blocker) => ({ blocker, until: deadline(blocker) }))
    .filter(({ until }) => now < until);
  return waits.find(({ blocker }) => blocker.cause !== 'working') ?? waits[0];
}
