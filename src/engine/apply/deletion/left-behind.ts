import type { Failure } from '../../../base/failure.ts';
import { formatRef, type ObjectRef } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { hasStatus, unlessForbidden } from '../../../clients/kube/errors.ts';
import { GRANTED_BY } from '../../../runtime/access/grants/granted-namespace.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { EventRecorder } from '../../../runtime/events.ts';
import type { ApplyContext } from '../applied-state.ts';
import { grantedAmong } from '../namespaces/granted-namespaces.ts';
import { namespaceRef, readNamespace } from '../namespaces/namespace-records.ts';

async function terminatingNamespace({ kube, self }: RunContext) {
  const ref = namespaceRef(self.namespace);
  const namespace = await unlessForbidden(readNamespace(ref.name, kube));
  return namespace?.metadata.deletionTimestamp ? { ...ref, uid: namespace.metadata.uid } : undefined;
}

/** Whether the tenant lost its rights because the owner's namespace is being deleted. Retrying can't help. */
export async function lostAccess(failure: Failure, ctx: RunContext): Promise<boolean> {
  return hasStatus(failure.cause, 401, 403) && (await terminatingNamespace(ctx)) !== undefined;
}

/** Of the namespaces in which a deletion failed, those that a NamespaceGrant gave and has taken back. */
export async function withdrawnAmong(
  names: readonly string[],
  failure: Failure,
  { ctx, target }: ApplyContext,
): Promise<string[]> {
  if (target.cluster || !hasStatus(failure.cause, 403)) return [];
  const withdrawn: string[] = [];
  for (const name of new Set(names)) {
    // The annotation outlives a deleted grant's records. Forging it gains no more than `suspend` does.
    const namespace = await unlessForbidden(readNamespace(name, ctx.kube));
    if (!namespace?.metadata.annotations?.[GRANTED_BY]) continue;
    const [ownership] = await grantedAmong([name], ctx);
    if (ownership?.state !== 'granted') withdrawn.push(name);
  }
  return withdrawn;
}

export function describeWithdrawn(names: readonly string[]): string {
  return `no NamespaceGrant gives it the namespace ${shortList(names)} any more`;
}

/** Reports undeleted objects. A terminating namespace accepts no events, so the Namespace gets one too. */
export async function reportLeftBehind(
  refs: readonly ObjectRef[],
  why: string,
  ctx: RunContext,
  events: EventRecorder,
): Promise<void> {
  const namespace = await terminatingNamespace(ctx);
  const left = refs.filter((ref) => !namespace || ref.namespace !== namespace.name);
  if (left.length === 0) return;
  const message = ctx.describe(
    `${formatRef(ctx.self)} could not delete ${shortList(left.map(formatRef), 20)}, because ${why}. Delete them by hand`,
  );
  ctx.event('Warning', 'PruneFailed', message);
  if (namespace)
    events.record({
      object: namespace,
      type: 'Warning',
      reason: 'PruneFailed',
      message,
      metadata: {},
      controller: 'fairlead',
    });
}
