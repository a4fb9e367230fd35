/** Whether a namespace that Fairlead created is deleted, once an owner no longer needs it. */

import { backoffMs, sleep } from '../../../base/concurrency.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { KubeError } from '../../../clients/kube/errors.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { hasBehaviour } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { type GrantRecord, grantedAmong, originalRequester } from '../namespaces/granted-namespaces.ts';
import { listNamespaceContents } from '../namespaces/namespace-contents.ts';
import { namespaceRef, readNamespace } from '../namespaces/namespace-records.ts';
import { asksFor, CREATED_FOR } from '../namespaces/requested.ts';
import { credibleClaims } from '../ownership/claims.ts';
import { waitOrThrow } from '../wait.ts';

/** Time enough for Pods to end. */
const MAX_EMPTY_WAIT_MS = 120_000;
const MIN_EMPTY_WAIT_MS = 30_000;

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
  if (hasBehaviour('keep', applyCtx.state.conventions, live))
    throw new NamespaceKept('Normal', 'it is marked not to be pruned');
  const [granted] = target.cluster ? [] : await grantedAmong([name], ctx);
  const deleter = await deleterOf(name, granted, applyCtx);
  await refuseIfWanted(live, granted, applyCtx);
  await untilEmpty(name, reader, applyCtx, timeoutMs);
  await ctx.confirmCurrent();
  return lock(async () => {
    await refuseIfWanted(live, granted, applyCtx);
    return deleter.delete(ref, { preconditions: { uid: live.metadata.uid } });
  });
}

async function refuseIfWanted(
  live: KubeObject,
  granted: GrantRecord | undefined,
  applyCtx: ApplyContext,
): Promise<void> {
  const { ctx, target, run } = applyCtx;
  const { name } = live.metadata;
  const id = idOf(namespaceRef(name));
  const [claim] = await credibleClaims(live, applyCtx);
  if (claim || run.record.declared?.has(id))
    throw new NamespaceKept('Normal', `${formatRef(claim?.owner ?? ctx.self)} declares it`);
  for (const cached of run.registry.owners()) {
    const label = formatRef(refOf(cached));
    if (label === formatRef(ctx.self) || !asksFor(cached, name)) continue;
    const { cluster } = run.registry.identityOf(cached);
    // Ignore other tenants: they are denied this namespace, and must not use up the requester's limit.
    if (granted && granted.requester !== (await originalRequester(cached.metadata.namespace ?? '', ctx)))
      continue;
    // The cached owner may have just been deleted, even by this run.
    if (cluster === target.cluster && asksFor(await ctx.kube.get(refOf(cached)), name)) {
      throw new NamespaceKept('Normal', `${label} still asks for it`);
    }
  }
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
  granted: GrantRecord | undefined,
  { ctx, target }: ApplyContext,
): Promise<KubeClient> {
  if (granted && granted.requester === (await originalRequester(ctx.self.namespace, ctx))) return ctx.kube;
  if (granted) throw new NamespaceKept('Warning', 'it was created for another tenant');
  if (await canI(target.kube, 'delete', namespaceRef(name))) return target.kube;
  throw new NamespaceKept(
    'Warning',
    'the service account may not delete it, and no NamespaceGrant records it',
  );
}

/** Waits for terminating objects before deciding, since their deletion may cascade to other objects. */
async function untilEmpty(
  name: string,
  kube: KubeClient,
  { ctx }: ApplyContext,
  timeoutMs: number,
): Promise<void> {
  let left: KubeObject[] = [];
  const waitMs = Math.max(timeoutMs, MIN_EMPTY_WAIT_MS);
  const holds = () =>
    `it still holds ${shortList(left.map((object) => `${object.kind}/${object.metadata.name}`))}`;
  const timeoutError = () => {
    const problem = left.length > 0 ? holds() : 'what it holds was not yet listed';
    return new NamespaceKept(
      'Warning',
      `${problem} after ${formatDuration(waitMs)}. Delete it yourself once it is empty`,
    );
  };
  await waitOrThrow(ctx, waitMs, timeoutError, async (signal) => {
    for (let attempt = 0, wasSettled = false; ; attempt++) {
      const { terminating, staying } = await listNamespaceContents(name, kube.withSignal(signal));
      const uids = new Set(staying.map(({ metadata }) => metadata.uid));
      const hasLostNone = wasSettled && left.every(({ metadata }) => uids.has(metadata.uid));
      left = [...staying, ...terminating];
      wasSettled = terminating.length === 0;
      // Kinds are listed one by one, so an object and its owner may both be deleted during one pass.
      if (wasSettled && (left.length === 0 || hasLostNone)) return;
      if (!wasSettled) await sleep(backoffMs(attempt, 250, 5000), signal);
    }
  });
  if (left.length > 0) throw new NamespaceKept('Warning', holds());
}
