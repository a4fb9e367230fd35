import type { Failure } from '../../../base/failure.ts';
import { formatRef, type ObjectRef } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { hasStatus, unlessForbidden } from '../../../clients/kube/errors.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { EventRecorder } from '../../../runtime/events.ts';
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
