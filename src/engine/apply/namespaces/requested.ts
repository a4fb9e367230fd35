/** How an owner records the namespaces that it asks for with `create-namespace`. */

import { wantsNamespaces } from '../../../api/annotations.ts';
import { type CommonStatus, conditionOf } from '../../../api/conditions.ts';
import { valueAt } from '../../../base/json.ts';
import { isDnsLabel, type KubeObject } from '../../../base/objects.ts';
import type { ReconcileContext } from '../../../runtime/reconcile-context.ts';
import { storedCondition } from '../../../runtime/status.ts';

/** Marks a Namespace that Fairlead created and may delete. The value names the owner that requested it. */
export const CREATED_FOR = 'fairlead.dev/created-for';
const REQUESTED = 'NamespacesRequested';

/** The namespaces that an owner requested and may have to clean up. Editable, so it proves no right. */
export function requestedNamespaces(status: CommonStatus): string[] {
  return namesIn(conditionOf(status, REQUESTED)?.message);
}

/** Persist this before creating the namespaces, so that a crash leaks none. */
export function recordRequested(
  ctx: Pick<ReconcileContext, 'condition' | 'clearCondition'>,
  names: readonly string[],
): void {
  if (names.length === 0) ctx.clearCondition(REQUESTED);
  else ctx.condition(REQUESTED, 'True', 'CreateNamespace', [...new Set(names)].sort().join(', '));
}

function namesIn(message = ''): string[] {
  return message.split(', ').filter(isDnsLabel);
}

/** As `requestedNamespaces`, for an owner that has not been parsed. */
export function requestedBy(owner: KubeObject): string[] {
  return namesIn(storedCondition(owner, REQUESTED)?.message);
}

export function asksFor(owner: KubeObject | undefined, name: string): boolean {
  if (!owner || owner.metadata.deletionTimestamp || !wantsNamespaces(owner)) return false;
  return valueAt(owner.spec, 'targetNamespace') === name || requestedBy(owner).includes(name);
}
