/** Whether a namespace that Fairlead created is deleted, once an owner no longer needs it. */

import { backoffMs, sleep } from '../../../base/concurrency.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, groupKindOf, type KubeObject, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { KubeError } from '../../../clients/kube/errors.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import type { Ownership } from '../../../runtime/access/grants/granted-namespace.ts';
import { impersonationOf, isSameTenant } from '../../credentials/cluster.ts';
import { isMarkedToKeep } from '../../render/helm/manifest.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { hasBehaviour } from '../conventions.ts';
import { idOf, refOfId } from '../inventory.ts';
import { actsForRequester, grantedAmong } from '../namespaces/granted-namespaces.ts';
import { listNamespaceContents } from '../namespaces/namespace-contents.ts';
import { namespaceRef, readNamespace } from '../namespaces/namespace-records.ts';
import { asksFor, CREATED_FOR } from '../namespaces/requested.ts';
import { credibleClaims, isOtherOwner } from '../ownership/claims.ts';
import { ownerKinds } from '../ownership/inputs.ts';
import { inventoryIdsOf } from '../ownership/registry.ts';
import { waitOrContinue } from '../wait.ts';
import { holdsData } from './data-loss.ts';
import { hasOwnLabels } from './prune.ts';

/** Time enough for Pods to end. */
const MAX_EMPTY_WAIT_MS = 120_000;
const MIN_EMPTY_WAIT_MS = 30_000;
const ARGO_CD_TRACKING = 'argocd.argoproj.io/tracking-id';

/** Runs the deletion while no owner creates the same namespace. */
type NamespaceLock = (remove: () => Promise<boolean>) => Promise<boolean>;

/** Reports the result as an event. */
export async function cleanUpNamespace(
  name: string,
  applyCtx: ApplyContext,
  timeoutMs: number,
  lock: NamespaceLock,
): Promise<void> {
  const { ctx, target } = applyCtx;
  const label = formatRef(namespaceRef(name));
  // The owner's own namespace is never empty. Whoever created the owner cleans that up.
  if (name === ctx.self.namespace && !target.cluster) return;
  try {
    if (await deleteIfUnused(name, applyCtx, Math.min(timeoutMs, MAX_EMPTY_WAIT_MS), lock))
      ctx.event('Normal', 'NamespaceDeleted', `${label} deleted`);
  } catch (error) {
    const kept =
      error instanceof KubeError ? new NamespaceKept('Warning', `a request failed: ${error.message}`) : error;
    if (!(kept instanceof NamespaceKept)) throw error;
    ctx.event(kept.type, 'NamespaceKept', `${label} is kept, because ${kept.message}`);
  }
}

async function deleteIfUnused(
  name: string,
  applyCtx: ApplyContext,
  timeoutMs: number,
  lock: NamespaceLock,
): Promise<boolean> {
  const { ctx, target } = applyCtx;
  const ref = namespaceRef(name);
  const reader = target.kube.as(undefined);
  const live = await readNamespace(name, reader);
  if (!live?.metadata.annotations?.[CREATED_FOR] || live.metadata.deletionTimestamp) return false;
  if (isMarkedToStay(live)) throw new NamespaceKept('Normal', 'it is marked not to be pruned');
  const [granted] = target.cluster ? [] : await grantedAmong([name], ctx);
  const deleter = await deleterOf(name, granted, applyCtx);
  await refuseIfWanted(live, granted, applyCtx);
  const { left, problem } = await untilSettled(name, reader, applyCtx, timeoutMs);
  if (granted?.state === 'granted' && granted.grant.spec.cleanup === 'Always')
    await refuseIfProtected(left, granted, applyCtx);
  else if (problem) throw new NamespaceKept('Warning', problem);
  await ctx.confirmCurrent();
  return lock(async () => {
    await refuseIfWanted(live, granted, applyCtx);
    return deleter.delete(ref, { preconditions: { uid: live.metadata.uid } });
  });
}

async function refuseIfWanted(
  live: KubeObject,
  granted: Ownership | undefined,
  applyCtx: ApplyContext,
): Promise<void> {
  const { ctx, run } = applyCtx;
  const { name } = live.metadata;
  const id = idOf(namespaceRef(name));
  const [claim] = await credibleClaims(live, applyCtx);
  if (claim || run.record.declared?.has(id))
    throw new NamespaceKept('Normal', `${run.nameOf(claim?.owner ?? ctx.self)} declares it`);
  for (const cached of run.registry.owners()) {
    const label = formatRef(refOf(cached));
    if (label === formatRef(ctx.self) || !asksFor(cached, name)) continue;
    if (!(await mayRequest(cached, name, granted, applyCtx))) continue;
    // The cached owner may have just been deleted, even by this run.
    if (asksFor(await ctx.kube.get(refOf(cached)), name))
      throw new NamespaceKept('Normal', `${run.nameOf(refOf(cached))} still asks for it`);
  }
}

/** Anyone can name any namespace. Only an owner that could use this one, or create it again, keeps it. */
async function mayRequest(
  owner: KubeObject,
  name: string,
  granted: Ownership | undefined,
  { ctx, target, run }: ApplyContext,
): Promise<boolean> {
  const identity = run.registry.identityOf(owner);
  if (identity.cluster !== target.cluster) return false;
  if (granted) return actsForRequester(owner.metadata.namespace ?? '', granted, ctx);
  if (isSameTenant(identity, target) || owner.metadata.namespace === ctx.self.namespace) return true;
  const kube = target.kube.as(impersonationOf(identity));
  return (
    (await canI(kube, 'create', { apiVersion: 'v1', kind: 'ConfigMap', namespace: name })) ||
    canI(kube, 'create', { ...namespaceRef(name), name: undefined })
  );
}

function isMarkedToStay(object: KubeObject): boolean {
  return isMarkedToKeep(object) || ownerKinds.some((kind) => hasBehaviour('keep', kind, object));
}

/** `cleanup: Always` deletes leftovers, but nothing that a prune would keep. */
async function refuseIfProtected(
  left: readonly KubeObject[],
  granted: Ownership,
  applyCtx: ApplyContext,
): Promise<void> {
  const { ctx, run } = applyCtx;
  for (const object of left.filter(({ metadata }) => !metadata.deletionTimestamp)) {
    const kept = (why: string) => new NamespaceKept('Normal', `it holds ${nameOf(object)}, ${why}`);
    if (isMarkedToStay(object)) throw kept('which is marked not to be pruned');
    if (holdsData(object) && hasOwnLabels(object, applyCtx)) throw kept('which pruning kept');
    if (ownerKinds.some((kind) => groupKindOf(kind) === groupKindOf(object)))
      throw kept('whose objects would go with it');
    if (object.metadata.annotations?.[ARGO_CD_TRACKING]) throw kept('which Argo CD manages');
    const [claim] = await credibleClaims(object, applyCtx);
    if (claim) throw kept(`which ${run.nameOf(claim.owner)} declares`);
  }
  for (const owner of run.registry.owners()) {
    if (!usesNamespace(owner, granted.record.name, applyCtx) || !isOtherOwner(owner, applyCtx)) continue;
    const home = owner.metadata.namespace ?? '';
    const isCredible =
      ctx.tenancy.adminNamespaces.matches(home) || (await actsForRequester(home, granted, ctx));
    if (isCredible) throw new NamespaceKept('Normal', `${run.nameOf(refOf(owner))} still uses it`);
  }
}

/** A renamed owner may not have applied or requested anything yet, and Helm's records are in no inventory. */
function usesNamespace(owner: KubeObject, name: string, { run }: ApplyContext): boolean {
  if (valueAt(owner, 'status', 'storageNamespace') === name) return true;
  if (owner.metadata.deletionTimestamp) return false;
  const ids = [...(run.registry.recordOf(owner)?.declared ?? inventoryIdsOf(owner))];
  return valueAt(owner.spec, 'targetNamespace') === name || ids.some((id) => refOfId(id)?.namespace === name);
}

function nameOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

class NamespaceKept extends Error {
  readonly type: 'Normal' | 'Warning';

  constructor(type: 'Normal' | 'Warning', because: string) {
    super(because);
    this.type = type;
  }
}

/** The controller's rights are used only for a namespace that a NamespaceGrant records for this tenant. */
async function deleterOf(
  name: string,
  granted: Ownership | undefined,
  { ctx, target }: ApplyContext,
): Promise<KubeClient> {
  if (granted && (await actsForRequester(ctx.self.namespace, granted, ctx))) return ctx.kube;
  if (granted) throw new NamespaceKept('Warning', 'it was created for another tenant');
  if (await canI(target.kube, 'delete', namespaceRef(name))) return target.kube;
  throw new NamespaceKept(
    'Warning',
    'the service account may not delete it, and no NamespaceGrant records it',
  );
}

/**
 * Waits for terminating objects before deciding, since their deletion may cascade to other objects.
 * `problem` says why the namespace isn't empty.
 */
async function untilSettled(
  name: string,
  kube: KubeClient,
  { ctx }: ApplyContext,
  timeoutMs: number,
): Promise<{ left: KubeObject[]; problem?: string }> {
  const waitMs = Math.max(timeoutMs, MIN_EMPTY_WAIT_MS);
  const seen: { left?: KubeObject[]; isSettled?: boolean } = {};
  await waitOrContinue(ctx, waitMs, async (signal) => {
    for (let attempt = 0, wasSettled = false; !seen.isSettled; attempt++) {
      const { terminating, staying } = await listNamespaceContents(name, kube.withSignal(signal));
      const uids = new Set(staying.map(({ metadata }) => metadata.uid));
      const hasLostNone = wasSettled && seen.left?.every(({ metadata }) => uids.has(metadata.uid));
      seen.left = [...staying, ...terminating];
      wasSettled = terminating.length === 0;
      // Kinds are listed one by one, so an object and its owner may both be deleted during one pass.
      seen.isSettled = wasSettled && (staying.length === 0 || hasLostNone);
      if (!wasSettled) await sleep(backoffMs(attempt, 250, 5000), signal);
    }
  });
  const { left, isSettled } = seen;
  const timeout = ` after ${formatDuration(waitMs)}. Delete it yourself once it is empty`;
  if (!left) throw new NamespaceKept('Warning', `what it holds was not yet listed${timeout}`);
  if (left.length === 0) return { left };
  return { left, problem: `it still holds ${shortList(left.map(nameOf))}${isSettled ? '' : timeout}` };
}
