/**
 * A person's requests to an Application, such as a suspension, are annotations. An ApplicationSet strips those that
 * its template lacks, and so does a parent that replaces its children, so they count on the ApplicationReport too.
 */
import { fingerprint } from '../base/digest.ts';
import { type KubeObject, type ObjectMeta, type ObjectRef, refOf, refTo } from '../base/objects.ts';
import { annotationOf, ownAnnotationsOf, REQUESTED_AT } from './annotations.ts';
import { TRACKING_ANNOTATION, TRACKING_LABEL } from './application.ts';
import { ANNOTATION_PREFIX } from './application-annotations.ts';
import { ApplicationReport, isReportOf, type ReportStatus } from './application-report.ts';

const MAX_REQUEST_LENGTH = 256;

/** Where a command can put a request so that it stays, best first. */
export function requestHoldersOf(application: KubeObject): ObjectRef[] {
  const { ownerReferences, annotations, labels } = application.metadata;
  const report = refTo(ApplicationReport, application.metadata);
  if (ownerReferences?.some(({ kind }) => kind === 'ApplicationSet')) return [report];
  const hasParent = annotations?.[TRACKING_ANNOTATION] ?? labels?.[TRACKING_LABEL];
  return hasParent ? [report, refOf(application)] : [refOf(application)];
}

/** The annotations that hold requests. None where the report is an earlier Application's. */
export function requestsOn(report: KubeObject | undefined, application: KubeObject): Record<string, string> {
  if (!report || !isReportOf(report, application)) return {};
  const requestedAt = report.metadata.annotations?.[REQUESTED_AT];
  return { ...ownAnnotationsOf(report), ...(requestedAt && { [REQUESTED_AT]: requestedAt }) };
}

/** Such a report is kept while no instance follows its Application, or a suspension would end unnoticed. */
export function holdsLastingRequest(report: Pick<KubeObject, 'metadata'>): boolean {
  return Object.keys(ownAnnotationsOf(report)).length > 0;
}

/** For an Application, an ApplicationReport or an ImageUpdater. */
export function hasSuspendAnnotation(object: { metadata: Pick<ObjectMeta, 'annotations'> }): boolean {
  return annotationOf(object, 'suspend') === 'true';
}

/** What a report holds once these settings, and these requests on the report, have been checked. */
export function observedInputsOf(application: KubeObject, requests: Record<string, string>) {
  const { annotations = {}, labels = {} } = application.metadata;
  const { [REQUESTED_AT]: requestedAt, ...lasting } = requests;
  const upstream = Object.entries(annotations).filter(([key]) => key.startsWith(ANNOTATION_PREFIX));
  const settings = { ...Object.fromEntries(upstream), ...ownAnnotationsOf(application) };
  const handled = [annotations[REQUESTED_AT], requestedAt].filter((value) => value !== undefined);
  return {
    observedSettings: fingerprint([settings, labels, application.spec, lasting]).slice(0, 16),
    handledRequests:
      handled.length > 0 ? handled.map((value) => value.slice(0, MAX_REQUEST_LENGTH)) : undefined,
  };
}

/** What a report holds as `updater.version` once this state of its ImageUpdater has been checked. */
export function updaterVersionOf(updater: { metadata: ObjectMeta }): string {
  const { uid, generation, annotations } = updater.metadata;
  return fingerprint([uid, generation, annotations?.[REQUESTED_AT], ownAnnotationsOf(updater)]).slice(0, 16);
}

/** False while the Application or the report has settings or requests that have yet to be checked. */
export function reflectsInputs(status: ReportStatus, application: KubeObject, report: KubeObject): boolean {
  const { observedSettings, handledRequests } = observedInputsOf(
    application,
    requestsOn(report, application),
  );
  return (
    status.observedSettings === observedSettings && String(status.handledRequests) === String(handledRequests)
  );
}
