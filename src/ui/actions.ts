import { Failure } from '../base/failure.ts';
import { type KubeObject, type ObjectRef, refOf } from '../base/objects.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import {
  acknowledgesRequests,
  canSuspend,
  requestReconcile,
  setSuspended,
} from '../inspect/cluster/actions.ts';
import { isApplication } from '../inspect/cluster/applications/argo-status.ts';
import {
  holdersOf,
  requestCheck,
  resumeUpdates,
  suspendersOf,
  suspendUpdates,
} from '../inspect/cluster/applications/requests.ts';
import type { ObjectGraph } from '../inspect/cluster/graph.ts';
import type { ClusterSnapshot } from '../inspect/cluster/snapshot.ts';
import { isStatic, summarize } from '../inspect/cluster/summary.ts';
import type { ApiRequest } from './live-cluster.ts';
import type { UiAction } from './protocol.ts';

type Change = (kube: KubeClient, object: KubeObject, snapshot: ClusterSnapshot) => Promise<unknown>;

const changes: Record<UiAction, Change> = {
  reconcile: (kube, object) => requestReconcile(kube, refOf(object)),
  suspend: (kube, object) => setSuspended(kube, refOf(object), true),
  resume: (kube, object) => setSuspended(kube, refOf(object), false),
};

const applicationChanges: Record<UiAction, Change> = {
  reconcile: requestCheck,
  suspend: suspendUpdates,
  resume: resumeUpdates,
};

export function objectAt(graph: ObjectGraph, id: string): KubeObject | undefined {
  const node = graph.node(id);
  return node && graph.snapshot.get(node);
}

/** The actions that apply to an object in its current state. */
export function actionsFor(object: KubeObject, snapshot: ClusterSnapshot): UiAction[] {
  const { suspended, argocd, updates } = summarize(object, snapshot);
  // An ImageUpdater's suspension is ended on the ImageUpdater.
  if (argocd && (!updates || (suspended && updates.suspendedBy?.kind !== object.kind))) return [];
  if (canSuspend(object) && suspended) return ['resume'];
  const actions: UiAction[] = acknowledgesRequests(object) && !isStatic(object) ? ['reconcile'] : [];
  return canSuspend(object) ? [...actions, 'suspend'] : actions;
}

/** The actions need the right to patch one of these. */
export function targetsOf(object: KubeObject, snapshot: ClusterSnapshot): ObjectRef[] {
  const lists = isApplication(object) ? [suspendersOf(object, snapshot), holdersOf(object, snapshot)] : [];
  return lists.find((refs) => refs.length > 0) ?? [refOf(object)];
}

/** These are the page's only writes. The API server decides whether the user may make them. */
export async function performAction(action: UiAction, { kube, cluster, id }: ApiRequest): Promise<void> {
  const { graph } = cluster;
  const object = objectAt(graph, id);
  if (!object) throw new Failure('NotFound', `${id} doesn't exist, or you may not see it`);
  if (!actionsFor(object, graph.snapshot).includes(action))
    throw new Failure('InvalidAction', `there is nothing to ${action} in ${id} now`);
  await (isApplication(object) ? applicationChanges : changes)[action](kube, object, graph.snapshot);
}
