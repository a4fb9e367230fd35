import { mapLimited } from '../base/concurrency.ts';
import { asFailure, Failure } from '../base/failure.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../base/objects.ts';
import { some } from '../base/text.ts';
import type { DeleteOptions, KubeClient } from '../kube/client.ts';
import type { Change } from './change-set.ts';
import { asksTo, labelledOwner } from './conventions.ts';
import { about } from './errors.ts';
import { idOf } from './inventory.ts';
import { byKind, CRD, groupKindOf } from './order.ts';
import { type Acting, credibleClaims } from './ownership.ts';
import { definedKind } from './prepare.ts';
import { servedAs } from './served.ts';
import { unlessConflict } from './write.ts';

const REQUESTS_AT_ONCE = 4;
const MOST_CONFLICTS = 8;
/** How long an object waits for an owner who has built it, but can't apply it yet. */
export const HANDOVER_MS = 10 * 60_000;

export interface PruneOptions extends Pick<DeleteOptions, 'propagationPolicy'> {
  /** A further reason to leave a live object. */
  spares?(live: KubeObject): boolean;
  /** What the owner goes on applying. A Namespace or CRD that would take any of it along is kept. */
  staying?: readonly ObjectRef[];
  /** The owner is going, so nothing can wait in its inventory: what another has built is left to it. */
  final?: boolean;
}

export interface Pruned {
  changes: Array<Change & { uid?: string | undefined }>;
  /** What must stay in the inventory: it could not be deleted, or waits for its next owner. */
  remaining: ObjectRef[];
  /** A sentence for each object that was left to another owner, or for the sake of another object. */
  shielded: string[];
  failure: Failure | undefined;
}

type Verdict = {
  action: 'deleted' | 'skipped' | 'gone' | 'waiting';
  uid?: string | undefined;
  note?: string;
};

/** Deletes objects in reverse order, as the tenant, once the API server confirms that the run's inputs are current. */
export async function prune(
  refs: readonly ObjectRef[],
  acting: Acting,
  options: PruneOptions = {},
): Promise<Pruned> {
  const pruned: Pruned = { changes: [], remaining: [], shielded: [], failure: undefined };
  if (refs.length === 0) return pruned;
  await acting.ctx.confirmCurrent();
  const failures: Failure[] = [];
  const pruneOne = async ({ ref }: { ref: ObjectRef }) => {
    try {
      const { action, uid, note } = await about(ref, () => remove(ref, acting, options));
      if (action === 'waiting') return void pruned.remaining.push(ref);
      acting.holdings.release(idOf(ref));
      if (action !== 'gone') pruned.changes.push({ ref, action, uid });
      if (note) pruned.shielded.push(note);
    } catch (error) {
      acting.ctx.signal.throwIfAborted();
      pruned.remaining.push(ref);
      failures.push(asFailure(error, 'PruneFailed'));
    }
  };
  for (const batch of byKind(refs.map((ref) => ({ ref }))).reverse())
    await mapLimited(batch, REQUESTS_AT_ONCE, pruneOne);
  const [first] = failures;
  if (first) {
    const causes = some(failures.map(({ message }) => message).sort(), 3, '; ');
    pruned.failure = new Failure('PruneFailed', `cannot delete ${causes}`, {
      fix: first.fix,
      cause: first.cause,
    });
  }
  return pruned;
}

async function remove(listed: ObjectRef, acting: Acting, options: PruneOptions): Promise<Verdict> {
  const { kube } = acting.target;
  const ref = await inServedVersion(listed, kube);
  for (let conflicts = 0; conflicts <= MOST_CONFLICTS; conflicts++) {
    const live = ref && (await kube.get(ref));
    if (!live) return { action: 'gone' };
    const verdict = await reasonToLeave(live, acting, options);
    if (verdict) return verdict;
    const { uid, resourceVersion } = live.metadata;
    const how = { preconditions: { uid, resourceVersion }, propagationPolicy: options.propagationPolicy };
    const deleted = await unlessConflict(() => kube.delete(ref, how));
    if (deleted !== undefined) return { action: deleted ? 'deleted' : 'gone', uid };
  }
  throw new Failure(
    'PruneFailed',
    `${labelOf(listed)}: it changed each time between our reading and deleting it`,
  );
}

/** An object outlives the API version that the inventory names. Undefined if its whole kind is gone. */
async function inServedVersion(ref: ObjectRef, kube: KubeClient): Promise<ObjectRef | undefined> {
  const resource = await servedAs(ref, kube);
  if (!resource || (resource.namespaced && !ref.namespace)) return undefined;
  return { ...ref, apiVersion: resource.apiVersion };
}

/** One of `refs` that would go with this Namespace or CRD. */
export function dependentOf(live: KubeObject, refs: readonly ObjectRef[]): ObjectRef | undefined {
  if (groupKindOf(live) === 'Namespace')
    return refs.find(({ namespace }) => namespace === live.metadata.name);
  return groupKindOf(live) === CRD ? refs.find((ref) => groupKindOf(ref) === definedKind(live)) : undefined;
}

async function reasonToLeave(
  live: KubeObject,
  acting: Acting,
  options: PruneOptions,
): Promise<Verdict | undefined> {
  const { ctx, holdings } = acting;
  const id = idOf(refOf(live));
  // An entry may be another spelling of an object that is still wanted.
  if (holdings.ledger.declared?.has(id) || holdings.drift.hasUid(live.metadata.uid))
    return { action: 'gone' };
  const named = labelledOwner(live, holdings.conventions);
  const label = named && labelOf({ kind: holdings.conventions.kind, ...named });
  const isOurs = label !== undefined && (label === labelOf(ctx.self) || label === holdings.borrowed.get(id));
  if (!isOurs || asksTo('keep', holdings.conventions, live) || options.spares?.(live))
    return { action: 'skipped' };
  const dependent = dependentOf(live, options.staying ?? []);
  if (dependent) {
    const note = `${labelOf(refOf(live))} is kept, because deleting it would delete ${labelOf(dependent)}`;
    return { action: 'skipped', note };
  }

  const claims = await credibleClaims(live, acting);
  const since = holdings.leaving.get(id) ?? Date.now();
  const mayWait = !options.final && Date.now() - since < HANDOVER_MS;
  const heir = claims.find(
    ({ proven, listed, declared }) => proven || (declared ? options.final || (listed && !mayWait) : listed),
  );
  if (heir)
    return {
      action: 'skipped',
      note: `${labelOf(refOf(live))} is left to ${labelOf(heir.owner)}, which still declares it`,
    };
  if (claims.length === 0 || !mayWait) return undefined;
  holdings.leaving.set(id, since);
  return { action: 'waiting' };
}
