import { REQUESTED_AT } from '../../api/annotations.ts';
import { backoffMs, sleep } from '../../base/concurrency.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { Informer } from '../../clients/kube/informer.ts';
import { pendingRequest } from '../../runtime/reconcile-context.ts';
import { storedCondition } from '../../runtime/status.ts';
import { notFound } from './actions.ts';
import { type Cause, firstCause, isWaiting } from './cause.ts';
import { Graph, type GraphNode } from './graph.ts';
import { loadSnapshot, pipelineTypes } from './load.ts';
import { type Summary, summarize } from './summary.ts';

export interface Conclusion {
  summary: Summary;
  /** Of a wait that would not end by itself. */
  cause?: Cause | undefined;
}

/** As `untilSettled`, but an object that waits for another is waited for too, for as long as that can end well. */
export async function untilConcluded(
  kube: KubeClient,
  object: KubeObject,
  onProgress: (summary: Summary) => void,
): Promise<Conclusion> {
  for (let attempt = 0; ; attempt++) {
    const summary = await untilSettled(kube, object, onProgress);
    if (summary.state !== 'failed' || !isWaiting(summary)) return { summary };
    onProgress(summary);
    const request = { types: pipelineTypes, namespaces: [summary.namespace], follow: true };
    const graph = new Graph(await loadSnapshot(kube, request));
    const cause = firstCause(graph, graph.nodeOf(summary));
    if (cause?.chain.some((node) => isStuck(node, graph))) return { summary, cause };
    await sleep(backoffMs(attempt, 250, 3000), kube.signal);
  }
}

function isStuck(node: GraphNode, { snapshot }: Graph): boolean {
  const { summary } = node;
  const object = snapshot.get(node);
  if (!summary || !object || summary.suspended) return true;
  return (
    summary.state === 'failed' && (!isWaiting(summary) || storedCondition(object, 'Stalled') !== undefined)
  );
}

/** Watches until the controller has handled the object's spec and request, with either outcome. */
async function untilSettled(
  kube: KubeClient,
  object: KubeObject,
  onProgress: (summary: Summary) => void,
): Promise<Summary> {
  const { name, namespace, uid } = object.metadata;
  const stop = new AbortController();
  const informer = new Informer(kube.withSignal(stop.signal), object, {
    namespace,
    fieldSelector: `metadata.name=${name}`,
  });
  const { signal } = kube;
  try {
    await informer.synced(signal);
    return await new Promise<Summary>((resolve, reject) => {
      const look = () => {
        const live = informer.get(object.metadata);
        if (!live || live.metadata.uid !== uid) return reject(notFound(refOf(object)));
        const summary = summarize(live);
        const isHandled = !pendingRequest(live) || isAnswered(live, object);
        if (summary.suspended || (isHandled && summary.ready !== 'Unknown')) resolve(summary);
        else if (isHandled || summary.ready === 'Unknown') onProgress(summary);
      };
      signal.throwIfAborted();
      signal.addEventListener('abort', () => reject(signal.reason), { signal: stop.signal });
      informer.subscribe(look);
      look();
    });
  } finally {
    stop.abort();
  }
}

/** A later request, by someone else, must not keep us waiting once ours is handled. */
function isAnswered(live: KubeObject, requested: KubeObject): boolean {
  return valueAt(live, 'status', 'lastHandledReconcileAt') === requested.metadata.annotations?.[REQUESTED_AT];
}
