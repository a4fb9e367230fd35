import { REQUESTED_AT } from '../../api/annotations.ts';
import { abortable, backoffMs, sleep, withAbort } from '../../base/concurrency.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { Informer } from '../../clients/kube/informer.ts';
import { pendingRequest } from '../../runtime/reconcile-context.ts';
import { storedCondition, storedFix } from '../../runtime/status.ts';
import { notFound } from './actions.ts';
import { type GraphNode, ObjectGraph } from './graph.ts';
import { loadSnapshot, pipelineTypes } from './load.ts';
import { findRootCause, isWaitingForInput, type RootCause } from './root-cause.ts';
import { type ObjectSummary, summarize } from './summary.ts';

/** Like `waitUntilHandled`, but also waits for a source or dependency. If that is stuck, `cause` says why. */
export async function waitForReconcile(
  kube: KubeClient,
  object: KubeObject,
  onProgress: (summary: ObjectSummary) => void,
): Promise<{ summary: ObjectSummary; cause?: RootCause }> {
  for (let attempt = 0; ; attempt++) {
    const summary = await waitUntilHandled(kube, object, onProgress);
    if (summary.state !== 'failed' || !isWaitingForInput(summary)) return { summary };
    onProgress(summary);
    const request = { types: pipelineTypes, namespaces: [summary.namespace], follow: true };
    const graph = new ObjectGraph(await loadSnapshot(kube, request));
    const cause = findRootCause(graph, graph.nodeOf(summary));
    if (cause?.chain.some((node) => isStuck(node, graph))) return { summary, cause };
    await sleep(backoffMs(attempt, 250, 3000), kube.signal);
  }
}

function isStuck(node: GraphNode, { snapshot }: ObjectGraph): boolean {
  const { summary } = node;
  const object = snapshot.get(node);
  if (!summary || !object || summary.suspended) return true;
  // A path that the artifact lacks has the same reason as a wait for the artifact, but only the failure has a fix.
  const isOwnFault = summary.reason === 'ArtifactFailed' && storedFix(object) !== undefined;
  return (
    summary.state === 'failed' &&
    (!isWaitingForInput(summary) || isOwnFault || storedCondition(object, 'Stalled') !== undefined)
  );
}

/** Watches until the controller has handled the object's spec and request, with either outcome. */
function waitUntilHandled(
  kube: KubeClient,
  object: KubeObject,
  onProgress: (summary: ObjectSummary) => void,
): Promise<ObjectSummary> {
  const { name, namespace, uid } = object.metadata;
  return withAbort(kube.signal, async (signal) => {
    const fieldSelector = `metadata.name=${name}`;
    const informer = new Informer(kube.withSignal(signal), object, { namespace, fieldSelector });
    await informer.synced(signal);
    const handled = new Promise<ObjectSummary>((resolve, reject) => {
      const check = () => {
        const live = informer.get(object.metadata);
        if (!live || live.metadata.uid !== uid) return reject(notFound(refOf(object)));
        const summary = summarize(live);
        const isHandled = !pendingRequest(live) || isOwnRequestHandled(live, object);
        if (summary.suspended || (isHandled && summary.ready !== 'Unknown')) resolve(summary);
        else if (isHandled || summary.ready === 'Unknown') onProgress(summary);
      };
      informer.subscribe(check);
      check();
    });
    return abortable(handled, signal);
  });
}

/** A later request, by someone else, must not keep us waiting once ours is handled. */
function isOwnRequestHandled(live: KubeObject, requested: KubeObject): boolean {
  return valueAt(live, 'status', 'lastHandledReconcileAt') === requested.metadata.annotations?.[REQUESTED_AT];
}
