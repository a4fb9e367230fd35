import { kindOf } from '../api/kinds.ts';
import { Failure } from '../base/failure.ts';
import { valueAt } from '../base/json.ts';
import { type KubeObject, refOf } from '../base/objects.ts';
import {
  acknowledgesRequests,
  canSuspend,
  requestReconcile,
  setSuspended,
} from '../inspect/cluster/actions.ts';
import type { Graph } from '../inspect/cluster/graph.ts';
import { isStatic } from '../inspect/cluster/summary.ts';
import type { Call } from './call.ts';
import type { Action } from './protocol.ts';

export function objectAt(graph: Graph, id: string): KubeObject | undefined {
  const node = graph.node(id);
  return node && graph.snapshot.get(node);
}

/** What makes sense for an object as it is now. */
export function actionsFor(object: KubeObject): Action[] {
  const kind = kindOf(object);
  if (!kind) return [];
  if (canSuspend(kind) && valueAt(object, 'spec', 'suspend') === true) return ['resume'];
  const actions: Action[] = acknowledgesRequests(kind) && !isStatic(object) ? ['reconcile'] : [];
  return canSuspend(kind) ? [...actions, 'suspend'] : actions;
}

/** These are the page's only writes. The API server decides whether the user may make them. */
export async function perform(action: Action, { kube, cluster, id }: Call): Promise<void> {
  const object = objectAt(cluster.graph, id);
  if (!object) throw new Failure('NotFound', `${id} doesn't exist, or you may not see it`);
  if (!actionsFor(object).includes(action))
    throw new Failure('InvalidAction', `there is nothing to ${action} in ${id} now`);
  const ref = refOf(object);
  await (action === 'reconcile'
    ? requestReconcile(kube, ref)
    : setSuspended(kube, ref, action === 'suspend'));
}
