import { FORCE_AT, REQUESTED_AT, RESET_AT } from '../api/annotations.ts';
import type { Kind } from '../api/kind.ts';
import { openApiOf } from '../api/openapi.ts';
import { backoffMs, sleep } from '../base/concurrency.ts';
import { Failure } from '../base/failure.ts';
import { valueAt } from '../base/json.ts';
import { type KubeObject, labelOf, type ObjectName, type ObjectRef, refOf } from '../base/objects.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import { Informer } from '../kube/informer.ts';
import { pendingRequest } from '../runtime/reconcile-context.ts';
import { storedCondition } from '../runtime/status.ts';
import { type Cause, firstCause, isWaiting } from './cause.ts';
import { Graph, type GraphNode } from './graph.ts';
import { loadSnapshot, pipelineTypes } from './load.ts';
import { type Summary, summarize } from './summary.ts';

/** Flux's command line uses this name, and the controller leaves such a manager's fields alone. */
const FIELD_MANAGER = 'flux';

export interface ReconcileOptions {
  /** For a HelmRelease: upgrade even if nothing changed. */
  force?: boolean | undefined;
  /** For a HelmRelease: forget its failures. */
  reset?: boolean | undefined;
}

export function canSuspend(kind: Kind): boolean {
  return openApiOf(kind.spec).properties?.suspend !== undefined;
}

/** Whether its status tells when a request has been handled. */
export function acknowledgesRequests(kind: Kind): boolean {
  return openApiOf(kind.status).properties?.lastHandledReconcileAt !== undefined;
}

export function refTo({ apiVersion, kind }: Kind, { name, namespace }: ObjectName): ObjectRef {
  return { apiVersion, kind, name, namespace };
}

/** Returns the object as the request left it, for `untilSettled`. */
export function requestReconcile(
  kube: KubeClient,
  ref: ObjectRef,
  options: ReconcileOptions = {},
): Promise<KubeObject> {
  const keys = [REQUESTED_AT, ...(options.force ? [FORCE_AT] : []), ...(options.reset ? [RESET_AT] : [])];
  const now = new Date().toISOString();
  return patch(kube, ref, { metadata: { annotations: Object.fromEntries(keys.map((key) => [key, now])) } });
}

/** Resuming removes the field, so that it is Git's to set again. */
export function setSuspended(kube: KubeClient, ref: ObjectRef, suspended: boolean): Promise<KubeObject> {
  return patch(kube, ref, { spec: { suspend: suspended || null } });
}

async function patch(kube: KubeClient, ref: ObjectRef, body: object): Promise<KubeObject> {
  try {
    return await kube.patch(ref, 'merge', body, { fieldManager: FIELD_MANAGER });
  } catch (error) {
    if (hasStatus(error, 404)) throw notFound(ref);
    if (!hasStatus(error, 403)) throw error;
    throw new Failure('Forbidden', `you may not change ${labelOf(ref)}`, {
      fix: 'Ask for the right to patch it',
      cause: error,
    });
  }
}

export function notFound(ref: ObjectName & { kind: string }): Failure {
  return new Failure('NotFound', `${labelOf(ref)} doesn't exist`, {
    fix: `Check the name and the namespace with: fairlead get ${ref.kind.toLowerCase()} -A`,
  });
}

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
export async function untilSettled(
  kube: KubeClient,
  object: KubeObject,
  onProgress: (summary: Summary) => void = () => {},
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
