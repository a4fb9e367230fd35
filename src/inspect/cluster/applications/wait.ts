import { Application } from '../../../api/application.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { abortable, withAbort } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { listAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus } from '../../../clients/kube/errors.ts';
import { storedCondition } from '../../../runtime/status.ts';
import { notFound } from '../actions.ts';
import { type SnapshotRequest, watchSnapshot } from '../load.ts';
import { type ClusterSnapshot, objectIdOf } from '../snapshot.ts';
import { type ObjectSummary, summarize } from '../summary.ts';
import { updatesRequest } from './load.ts';
import { isChecked } from './updater.ts';
import { reportOf, updatesOf } from './updates.ts';

type OnProgress = (summary: ObjectSummary) => void;

/**
 * Watches until the request has been handled and Argo CD has nothing left to roll out, or until it is clear that
 * the result can't be known. `before` is what the user saw before the request.
 */
export function waitForUpdates(
  kube: KubeClient,
  application: KubeObject,
  { requestedAt, before }: { requestedAt: string; before: ClusterSnapshot },
  onProgress: OnProgress,
): Promise<ObjectSummary> {
  const { name, namespace } = objectIdOf(application);
  const request = updatesRequest({ namespaces: [namespace] }, name);
  const types = [{ ...Application, fieldSelector: `metadata.name=${name}` }, ...request.types];
  const earlier = handledRequestsOf(application, before);
  let isHandled = updatesOf(application, before)?.report === 'missing';
  return watchUntil(kube, application, { ...request, types }, onProgress, ({ updates }, live, snapshot) => {
    if (!updates || updates.suspendedBy || ['unreadable', 'uninstalled'].includes(updates.report))
      return true;
    // A later request, by someone else, may have replaced ours.
    isHandled ||= handledRequestsOf(live, snapshot).some((at) => !earlier.includes(at) && at >= requestedAt);
    return isHandled && updates.report === 'current' && updates.reason !== 'Progressing';
  });
}

function handledRequestsOf(application: KubeObject, snapshot: ClusterSnapshot): string[] {
  return listAt(reportOf(application, snapshot), 'status', 'handledRequests').map(String);
}

/** The same for all Applications of an ImageUpdater, which has just been given a request. */
export function waitForUpdater(
  kube: KubeClient,
  updater: KubeObject,
  onProgress: OnProgress,
): Promise<ObjectSummary> {
  const { name, namespace } = objectIdOf(updater);
  const request = {
    types: [{ ...ImageUpdater, fieldSelector: `metadata.name=${name}` }],
    namespaces: [namespace],
  };
  return watchUntil(kube, updater, request, onProgress, ({ suspended, reason }, live) => {
    // An invalid spec stops the run before any Application is checked.
    const isInvalid = storedCondition(live, 'Stalled') !== undefined && reason !== 'AccessDenied';
    return suspended || (reason !== 'Progressing' && (isInvalid || isChecked(live)));
  });
}

function watchUntil(
  kube: KubeClient,
  object: KubeObject,
  request: SnapshotRequest,
  onProgress: OnProgress,
  isSettled: (summary: ObjectSummary, live: KubeObject, snapshot: ClusterSnapshot) => boolean,
): Promise<ObjectSummary> {
  const id = objectIdOf(object);
  const forbidden = () =>
    new Failure('Forbidden', `the request was made, but you may not watch ${formatRef(id)} for the result`, {
      fix: "Ask for the right to list and watch it, and an Application's ApplicationReport",
    });
  return withAbort(kube.signal, async (signal) => {
    const settled = new Promise<ObjectSummary>((resolve, reject) => {
      let current: (() => ClusterSnapshot) | undefined;
      const check = () => {
        const snapshot = current?.();
        if (!snapshot) return;
        if (!snapshot.covers(id)) return reject(forbidden());
        const live = snapshot.get(id);
        if (!live || live.metadata.uid !== object.metadata.uid) return reject(notFound(refOf(object)));
        const summary = summarize(live, snapshot);
        if (isSettled(summary, live, snapshot)) resolve(summary);
        else onProgress(summary);
      };
      const onOutage = (error: unknown) =>
        hasStatus(error, 401, 403) && reject(hasStatus(error, 403) ? forbidden() : error);
      watchSnapshot(kube.withSignal(signal), request, check, onOutage)
        .then((snapshot) => {
          current = snapshot;
          check();
        })
        .catch(reject);
    });
    return abortable(settled, signal);
  });
}
