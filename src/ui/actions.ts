import { isSuspended } from '../api/common-fields.ts';
import { kindOf } from '../api/kinds.ts';
import { Failure } from '../base/failure.ts';
import { type KubeObject, refOf } from '../base/objects.ts';
import {
  acknowledgesRequests,
  canSuspend,
  requestReconcile,
  setSuspended,
} from '../inspect/cluster/actions.ts';
import type { ObjectGraph } from '../inspect/cluster/graph.ts';
import { isStatic } from '../inspect/cluster/summary.ts';
import type { ApiRequest } from './live-cluster.ts';
import type { UiAction } from './protocol.ts';

export function objectAt(graph: ObjectGraph, id: string): KubeObject | undefined {
  const node = graph.node(id);
  return node && graph.snapshot.get(node);
}

/** The actions that apply to an object in its current state. */
export function actionsFor(object: KubeObject): UiAction[] {
  const kind = kindOf(object);
  if (!kind) return [];
  if (canSuspend(kind) && isSuspended(object)) return ['resume'];
  const actions: UiAction[] = acknowledgesRequests(kind) && !isStatic(object) ? ['reconcile'] : [];
  return canSuspend(kind) ? [...actions, 'suspend'] : actions;
}

/** These are the page's only writes. The API server decides whether the user may make them. */
export async function performAction(action: UiAction, { kube, cluster, id }: ApiRequest): Promise<void> {
  const object = objectAt(cluster.graph, id);
  if (!object) throw new Failure('NotFound', `${id} doesn't exist, or you may not see it`);
  if (!actionsFor(object).includes(action))
    throw new Failure('InvalidAction', `there is nothing to ${action} in ${id} now`);
  const ref = refOf(object);
  await (action === 'reconcile'
    ? requestReconcile(kube, ref)
    : setSuspended(kube, ref, action === 'suspend'));
}
