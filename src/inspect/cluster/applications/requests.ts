/** Reconcile, suspend and resume for an Application. Each is an annotation, on the Application or on its report. */
import { annotationKey, REQUESTED_AT } from '../../../api/annotations.ts';
import { Application } from '../../../api/application.ts';
import { isReportOf } from '../../../api/application-report.ts';
import { hasSuspendAnnotation, requestHoldersOf } from '../../../api/application-requests.ts';
import { Failure } from '../../../base/failure.ts';
import { textAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { annotate } from '../actions.ts';
import type { ClusterSnapshot } from '../snapshot.ts';
import { reportOf, updatesOf } from './updates.ts';

const SUSPEND = annotationKey('suspend');

export function notFollowed(application: KubeObject): Failure {
  return new Failure('NotFollowed', `Fairlead follows no image of ${formatRef(refOf(application))}`, {
    fix: "Give it an image-list annotation, or select it with an ImageUpdater. To control its sync, use Argo CD's own commands",
  });
}

/** The objects on which a request would stay, best first. Empty for a generated Application that has no report. */
export function holdersOf(application: KubeObject, snapshot: ClusterSnapshot): ObjectRef[] {
  const hasReport = ownReportOf(application, snapshot) !== undefined;
  return requestHoldersOf(application).filter(({ kind }) => kind === Application.kind || hasReport);
}

/** The objects that hold the Application's own suspension. */
export function suspendersOf(application: KubeObject, snapshot: ClusterSnapshot): ObjectRef[] {
  return [application, ownReportOf(application, snapshot) ?? []]
    .flat()
    .filter(hasSuspendAnnotation)
    .map(refOf);
}

function ownReportOf(application: KubeObject, snapshot: ClusterSnapshot): KubeObject | undefined {
  const report = reportOf(application, snapshot);
  return report && isReportOf(report, application) ? report : undefined;
}

/** Returns the request's value, for `waitForUpdates`. */
export async function requestCheck(
  kube: KubeClient,
  application: KubeObject,
  snapshot: ClusterSnapshot,
): Promise<string> {
  const now = new Date().toISOString();
  // If an ApplicationSet removes the annotation, the first report is an answer all the same.
  const [first = refOf(application), ...others] = holdersOf(application, snapshot);
  await annotateFirst(kube, [first, ...others], { [REQUESTED_AT]: now });
  return now;
}

/** Returns the patched object. */
export async function suspendUpdates(
  kube: KubeClient,
  application: KubeObject,
  snapshot: ClusterSnapshot,
): Promise<KubeObject> {
  const [first, ...others] = holdersOf(application, snapshot);
  if (first) return annotateFirst(kube, [first, ...others], { [SUSPEND]: 'true' });
  const why = 'an ApplicationSet would remove the annotation, and there is no ApplicationReport to hold it';
  throw new Failure('NotSuspended', `${formatRef(refOf(application))} was not suspended: ${why}`, {
    fix: updatesOf(application, snapshot)?.fix ?? `Set ${SUSPEND} in the ApplicationSet's template`,
  });
}

/** Returns the patched objects. */
export async function resumeUpdates(
  kube: KubeClient,
  application: KubeObject,
  snapshot: ClusterSnapshot,
): Promise<KubeObject[]> {
  if (hasSuspendAnnotation(application)) await requireNotInTemplate(kube, application);
  return Promise.all(
    suspendersOf(application, snapshot).map((ref) => annotate(kube, ref, { [SUSPEND]: null })),
  );
}

/** The ApplicationSet would put the annotation back at once. */
async function requireNotInTemplate(kube: KubeClient, application: KubeObject): Promise<void> {
  const { ownerReferences, namespace } = application.metadata;
  const owner = ownerReferences?.find(({ kind }) => kind === 'ApplicationSet');
  const set = owner && (await unlessForbidden(kube.get({ ...owner, namespace })));
  if (!set || !textAt(set.spec, 'template', 'metadata', 'annotations', SUSPEND)) return;
  const message = `${formatRef(refOf(application))} is suspended by the template of ${formatRef(refOf(set))}`;
  throw new Failure('NotResumed', message, { fix: `Remove the annotation ${SUSPEND} there` });
}

async function annotateFirst(
  kube: KubeClient,
  [first, next, ...others]: readonly [ObjectRef, ...ObjectRef[]],
  annotations: Record<string, string>,
): Promise<KubeObject> {
  try {
    return await annotate(kube, first, annotations);
  } catch (error) {
    if (!next || !(error instanceof Failure) || !['Forbidden', 'NotFound'].includes(error.reason))
      throw error;
    return annotateFirst(kube, [next, ...others], annotations);
  }
}
