/** The state of an Application's image updates, as far as one user can tell it. */
import { hasImageList } from '../../../api/application-annotations.ts';
import { matchingApplicationRef } from '../../../api/application-refs.ts';
import {
  ApplicationReport,
  type Fault,
  type ImageStatus,
  isBehind,
  type ReportStatus,
} from '../../../api/application-report.ts';
import { hasSuspendAnnotation, requestsOn, updaterVersionOf } from '../../../api/application-requests.ts';
import { conditionOf } from '../../../api/conditions.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { unlessInvalid, withFix } from '../../../base/failure.ts';
import { formatRef, type KubeObject } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { decideAccess, type ObjectId } from '../../../runtime/access/decide.ts';
import { tenancySettings } from '../../../runtime/access/settings.ts';
import type { Readiness } from '../readiness.ts';
import { type ClusterSnapshot, objectIdOf } from '../snapshot.ts';
import { isApplication } from './argo-status.ts';
import { readReport } from './report.ts';

/** `ready` is True only if a current report says that every image that is in use runs at its chosen version. */
export interface ImageUpdates extends Readiness {
  /** The end of `message`, unless that describes faults, which have their own. */
  fix?: string | undefined;
  /** `stale`: the Application or its ImageUpdater has changed since. `uninstalled`: the cluster lacks the CRD. */
  report: 'current' | 'stale' | 'missing' | 'unreadable' | 'uninstalled';
  updater?: ObjectId | undefined;
  /** The Application itself, or its ImageUpdater. */
  suspendedBy?: ObjectId | undefined;
  dryRun: boolean;
  /** Those that aren't one image's. */
  faults: Fault[];
  images: ImageStatus[];
  imagesOmitted?: number | undefined;
}

const MULTI_TENANT_SETTINGS = tenancySettings({ multiTenant: true });

type ReportProblem = (namespace: string) => { reason: string; message: string; fix?: string };

const reportProblems: Record<Exclude<ImageUpdates['report'], 'current'>, ReportProblem> = {
  stale: () => ({ reason: 'Progressing', message: 'its images have not been checked since it changed' }),
  missing: (namespace) => ({
    reason: 'ReportMissing',
    message: 'no controller has reported on its images',
    fix: `Check that Fairlead runs the argocd controller, may write ApplicationReports, and has ${namespace} in --application-namespaces`,
  }),
  unreadable: (namespace) => ({
    reason: 'ReportUnreadable',
    message: 'you may not read the report on its images',
    fix: `Ask for the right to list and watch applicationreports.fairlead.dev in ${namespace}`,
  }),
  uninstalled: () => ({
    reason: 'ReportCRDMissing',
    message: 'the state of its images is unknown, because the cluster lacks the CRD of ApplicationReport',
    fix: 'Run "fairlead install" again',
  }),
};

export function reportOf(application: KubeObject, snapshot: ClusterSnapshot): KubeObject | undefined {
  return snapshot.get({ ...objectIdOf(application), kind: ApplicationReport.kind });
}

/** Undefined for another kind, and for an Application whose images nothing follows. */
export function updatesOf(
  application: KubeObject | undefined,
  snapshot: ClusterSnapshot,
): ImageUpdates | undefined {
  if (!application || !isApplication(application) || application.metadata.deletionTimestamp) return undefined;
  const self = objectIdOf(application);
  const stored = reportOf(application, snapshot);
  const { status, isFresh } = (stored && readReport(application, stored)) ?? {};
  const updater = status ? reportedUpdaterOf(status) : selectingUpdaterOf(application, snapshot);
  const report = status
    ? isFresh && reflectsUpdater(status, snapshot)
      ? 'current'
      : 'stale'
    : absenceOf(self, snapshot);
  const isSuspended = [application.metadata, { annotations: requestsOn(stored, application) }].some(
    (metadata) => hasSuspendAnnotation({ metadata }),
  );
  // Without its report, only a list of all ImageUpdaters shows that none of them selects it.
  const mayBeSelected = report !== 'missing' && !snapshot.covers({ kind: ImageUpdater.kind });
  if (!(status || updater || isSuspended || mayBeSelected || hasImageList(application.metadata.annotations)))
    return undefined;

  const suspendedBy = isSuspended ? self : suspendedUpdater(updater, status, snapshot);
  const { faults = [], images = [], imagesOmitted, dryRun = false } = status ?? {};
  const readiness = suspendedBy
    ? suspension(suspendedBy)
    : report === 'current'
      ? reportedReadiness(status ?? {})
      : unknown(reportProblems[report](self.namespace));
  return { ...readiness, report, updater, suspendedBy, dryRun, faults, images, imagesOmitted };
}

function absenceOf({ namespace }: ObjectId, snapshot: ClusterSnapshot): ImageUpdates['report'] {
  const { kind } = ApplicationReport;
  if (snapshot.coverage.uninstalled?.has(kind)) return 'uninstalled';
  return snapshot.covers({ kind, namespace }) ? 'missing' : 'unreadable';
}

function reportedUpdaterOf({ updater }: ReportStatus): ObjectId | undefined {
  return updater && { kind: ImageUpdater.kind, namespace: updater.namespace, name: updater.name };
}

function selectingUpdaterOf(application: KubeObject, snapshot: ClusterSnapshot): ObjectId | undefined {
  const to = objectIdOf(application);
  return snapshot
    .resources(ImageUpdater)
    .filter((updater) => unlessInvalid(() => matchingApplicationRef(updater, application.metadata)))
    .map(objectIdOf)
    .find((from) => decideAccess({ from, to, use: 'write' }, MULTI_TENANT_SETTINGS, snapshot).allowed);
}

/** An ImageUpdater that the user can't see counts as unchanged. */
function reflectsUpdater(status: ReportStatus, snapshot: ClusterSnapshot): boolean {
  const id = reportedUpdaterOf(status);
  if (!id) return true;
  const live = snapshot.get(id);
  return live ? updaterVersionOf(live) === status.updater?.version : !snapshot.covers(id);
}

function suspendedUpdater(
  id: ObjectId | undefined,
  status: ReportStatus | undefined,
  snapshot: ClusterSnapshot,
): ObjectId | undefined {
  if (!id) return undefined;
  const live = snapshot.get(id);
  const wasSuspended = status?.suspendedBy === ImageUpdater.kind && !snapshot.covers(id);
  return (live ? hasSuspendAnnotation(live) : wasSuspended) ? id : undefined;
}

function suspension(by: ObjectId): Readiness {
  const holder = by.kind === ImageUpdater.kind ? ` by ${formatRef(by)}` : '';
  return unknown({ reason: 'Suspended', message: `its image updates are suspended${holder}` });
}

function unknown({ reason, message, fix }: ReturnType<ReportProblem>): Readiness & { fix?: string } {
  return { ready: 'Unknown', reason, message: withFix(message, fix), ...(fix && { fix }) };
}

/** A report is Ready once Fairlead has done its part, as with a dry run or a pull request. The image may not run. */
function reportedReadiness(status: ReportStatus): Readiness {
  const {
    status: ready = 'Unknown',
    reason = '',
    message = '',
    lastTransitionTime: since,
  } = conditionOf(status, 'Ready') ?? {};
  if (ready !== 'True') return { ready, reason, message, since };
  if (isBehind(status)) return { ready: 'Unknown', reason, message };
  // An ImageUpdater lists the images of many Applications, but an Application's own list should be in use.
  const unused = status.updater ? [] : (status.images ?? []).filter(({ phase }) => phase === 'Skipped');
  if (unused.length === 0) return { ready, reason, message, since };
  return unknown({
    reason: 'ImageNotInUse',
    message: `Argo CD doesn't report ${shortList(unused.map(({ image }) => image))} as running, so it isn't updated`,
    fix: 'Correct the name in image-list, or set force-update if no Pod shows it, as for a CronJob',
  });
}
