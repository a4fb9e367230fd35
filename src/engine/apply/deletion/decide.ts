/** Whether an object is deleted, kept or waited for. All functions here are pure. */

import { formatRef, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { type Blocker, deadlineOf, describeBlocker, MAX_WAIT_MS } from '../ownership/blocker.ts';
import { isOwner } from '../ownership/inputs.ts';
import type { Namer } from '../ownership/visible-names.ts';
import { holdsData } from './data-loss.ts';

/**
 * - `prune`: it has left the build or the chart.
 * - `finalize`: its owner is being deleted.
 * - `recreate`: `force` would replace it.
 * - `reinstall`: its release is uninstalled, to be installed under another name, place or chart.
 * - `remediate`: a failed Helm action is rolled back or uninstalled.
 */
export type DeletionCause = 'prune' | 'finalize' | 'recreate' | 'reinstall' | 'remediate';

/** Another owner that wants the object. */
export interface Claimant {
  owner: ObjectId;
  applied: boolean;
  /** False if the only evidence is its inventory, as when it is suspended or runs in another instance. */
  declared: boolean;
  /** Its inventory lists the object. */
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
  /** A declared object that this Namespace or CRD contains, and the other owner that declares it, if any. */
  contains?: { ref: ObjectRef; owner?: ObjectId } | undefined;
  claimants: readonly Claimant[];
  /** Lagging suppliers of this owner's inputs. With any, its build may be a mix of two commits. */
  inputBlockers: readonly Blocker[];
  /** Lagging peers. The object may have moved to one of them, or to an owner that they create. */
  peerBlockers: readonly Blocker[];
  /** When this owner first wanted to delete the object. */
  since: number;
  now: number;
  /** Default: by kind, namespace and name. */
  nameOf?: Namer;
}

export type Blockers = Pick<DeletionFacts, 'inputBlockers' | 'peerBlockers'>;

export type KeepReason = 'moved' | 'foreign' | 'protected' | 'data' | 'preexisting' | 'contains' | 'unknown';

/** `why` is a clause for users. What is `listed` stays in the inventory, and so is decided again. */
export type DeletionDecision =
  | { action: 'delete' }
  | {
      action: 'keep';
      reason: KeepReason;
      listed: boolean;
      why?: string;
      claimant?: Claimant & { name: string };
    }
  | { action: 'wait'; why: string; until: number; stuck: boolean };

/** The facts of an object that this owner owns, and whose deletion nothing prevents. */
export function defaultDeletionFacts(cause: DeletionCause, type: ObjectType, now: number): DeletionFacts {
  const marks = { owned: true, protected: false, forced: false, preexisting: false };
  return {
    cause,
    holdsData: holdsData(type),
    ...marks,
    claimants: [],
    inputBlockers: [],
    peerBlockers: [],
    since: now,
    now,
  };
}

/** An object that is recreated, reinstalled or rolled back is still this owner's, so it has not moved. */
export function mayBeMove(cause: DeletionCause): boolean {
  return cause === 'prune' || cause === 'finalize';
}

/** The blockers that count for a cause. They are given as functions, since each walks the graph of owners. */
export function blockersFor(
  cause: DeletionCause,
  lagging: Record<'awaited' | 'suppliers' | 'peers', () => readonly Blocker[]>,
): Blockers {
  // Remediation undoes only its own work.
  if (cause === 'remediate') return { inputBlockers: [], peerBlockers: [] };
  if (!mayBeMove(cause)) return { inputBlockers: lagging.awaited(), peerBlockers: [] };
  if (cause === 'prune') return { inputBlockers: lagging.suppliers(), peerBlockers: lagging.peers() };
  // A deleted owner builds nothing, but its parents may be about to create its replacement.
  const parents = lagging
    .suppliers()
    .filter((blocker) => isOwner(blocker.ref) && blocker.cause !== 'removal');
  return { inputBlockers: [], peerBlockers: [...parents, ...lagging.peers()] };
}

export function decideDeletion(facts: DeletionFacts): DeletionDecision {
  return facts.cause === 'recreate' ? decideRecreation(facts) : decideRemoval(facts);
}

function decideRecreation(facts: DeletionFacts): DeletionDecision {
  if (facts.protected) return keep('protected', facts, 'it is marked not to be pruned');
  if (facts.holdsData && !facts.forced)
    return keep('data', facts, 'that would destroy the data that it holds');
  return awaitBlockers(facts) ?? { action: 'delete' };
}

function decideRemoval(facts: DeletionFacts): DeletionDecision {
  const { cause, claimants, contains, nameOf = formatRef } = facts;
  const newOwner = claimants.find(({ applied, current }) => applied && current);
  if (newOwner) return leftTo(newOwner, facts);
  if (!facts.owned) return { action: 'keep', reason: 'foreign', listed: false };
  if (facts.protected) return { action: 'keep', reason: 'protected', listed: false };
  if (cause === 'remediate' && facts.preexisting)
    return keep('preexisting', facts, 'it was there before the action that failed');
  if (cause === 'reinstall' && facts.holdsData)
    return keep('data', facts, 'it holds data, and the new release may want it');
  const blocked = awaitBlockers(facts);
  if (blocked) return blocked;

  const until = facts.since + MAX_WAIT_MS;
  const mayWait = mayBeMove(cause) && facts.now < until;
  const claimant = claimants.find(
    ({ applied, declared, listed }) => applied || (listed && !(declared && mayWait)),
  );
  if (claimant) return leftTo(claimant, facts);
  const [awaited] = claimants;
  if (awaited) {
    // The object has our labels until the claimant applies it. If dropped before that, only we would prune it.
    const why = `${nameOf(awaited.owner)} has yet to apply what has moved to it`;
    return mayWait ? { action: 'wait', why, until, stuck: false } : keep('moved', facts, why);
  }
  if (!contains) return { action: 'delete' };
  const whose = contains.owner ? `, which ${nameOf(contains.owner)} declares` : '';
  const why = `deleting it would delete ${formatRef(contains.ref)}${whose}`;
  return { action: 'keep', reason: 'contains', listed: cause !== 'finalize' && whose !== '', why };
}

function awaitBlockers(facts: DeletionFacts): DeletionDecision | undefined {
  const { since, now, nameOf } = facts;
  const blockers = [...facts.inputBlockers, ...facts.peerBlockers];
  const awaited = blockers.filter((blocker) => now < deadlineOf(blocker, since));
  const blocker = awaited.find(({ cause }) => cause !== 'working') ?? awaited[0];
  if (blocker) {
    const stuck = blocker.cause !== 'working';
    return {
      action: 'wait',
      why: describeBlocker(blocker, nameOf),
      until: deadlineOf(blocker, since),
      stuck,
    };
  }
  // A timeout doesn't prove that deleting data is safe. Only peers stuck long before this commit are ignored.
  const doubt = blockers.find((one) => facts.inputBlockers.includes(one) || deadlineOf(one, since) > since);
  return facts.holdsData && doubt
    ? keep('unknown', facts, `${describeBlocker(doubt, nameOf)}, so Git may still want it`)
    : undefined;
}

function leftTo(claimant: Claimant, { nameOf = formatRef }: DeletionFacts): DeletionDecision {
  const name = nameOf(claimant.owner);
  const why = `${name} still declares it`;
  return { action: 'keep', reason: 'moved', listed: false, why, claimant: { ...claimant, name } };
}

function keep(reason: KeepReason, { cause }: DeletionFacts, why: string): DeletionDecision {
  return { action: 'keep', reason, listed: cause !== 'finalize', why };
}
