import { hasSuspendAnnotation } from '../../api/application-requests.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { kindOf } from '../../api/kinds.ts';
import { withFix } from '../../base/failure.ts';
import { listAt, textAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { redact } from '../../base/redact.ts';
import { kstatusOf } from '../../engine/apply/health/kstatus.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { storedGrants } from '../../runtime/access/stored-grants.ts';
import { storedCondition } from '../../runtime/status.ts';
import {
  type ArgoStatus,
  argoStatusOf,
  isApplication,
  syncedRevisionOf,
} from './applications/argo-status.ts';
import { applicationDenialsOf } from './applications/denials.ts';
import { updaterReadiness } from './applications/updater.ts';
import { type ImageUpdates, updatesOf } from './applications/updates.ts';
import type { Readiness } from './readiness.ts';
import { type ClusterSnapshot, EMPTY_SNAPSHOT, objectIdOf } from './snapshot.ts';

/** `failed` is Ready=False, whether or not it will be retried. `suspended` overrides the other three. */
export type SummaryState = 'ready' | 'failed' | 'progressing' | 'suspended';

export interface ObjectSummary extends ObjectId, Readiness {
  state: SummaryState;
  suspended: boolean;
  /** What it last fetched, applied, chose or pushed; '' if there is no such thing. */
  revision: string;
  /** The Grants and NamespaceGrants that would end its refusals, if it has any. */
  grants?: KubeObject[];
  /** For an Application, the two halves of its state. It has no `updates` if nothing follows its images. */
  argocd?: ArgoStatus;
  updates?: ImageUpdates | undefined;
}

const states = { True: 'ready', False: 'failed', Unknown: 'progressing' } as const;

const revisionFields = [
  ['lastAppliedRevision'],
  ['artifact', 'revision'],
  ['latestRef', 'tag'],
  ['lastPushCommit'],
];

/** A one-line status of a Flux or Fairlead object, a workload, or an Application, whose report is in `snapshot`. */
export function summarize(object: KubeObject, snapshot = EMPTY_SNAPSHOT): ObjectSummary {
  if (isApplication(object)) return summarizeApplication(object, snapshot);
  const kind = kindOf(object);
  const own = kind ? readinessFromCondition(object) : readinessFromKstatus(object);
  const readiness = kind === ImageUpdater ? updaterReadiness(object, own) : own;
  const suspended =
    kind === ImageUpdater ? hasSuspendAnnotation(object) : kind !== undefined && isSuspended(object);
  const { forReady = [], others } = storedGrants(object);
  const grants = [forReady, others].flat();
  return {
    ...objectIdOf(object),
    state: suspended ? 'suspended' : states[readiness.ready],
    ...readiness,
    message: redact(readiness.message),
    suspended,
    revision: isPipelineObject(object) ? revisionOf(object) : '',
    ...(grants.length > 0 && { grants }),
  };
}

function summarizeApplication(application: KubeObject, snapshot: ClusterSnapshot): ObjectSummary {
  const [argocd, updates] = [argoStatusOf(application), updatesOf(application, snapshot)];
  const { ready, reason, message, since } = updates ? worseOf(argocd, updates) : argocd;
  const suspended = updates?.suspendedBy !== undefined;
  const grants = applicationDenialsOf(application, snapshot).flatMap(({ grant }) => grant ?? []);
  return {
    ...objectIdOf(application),
    state: suspended ? 'suspended' : states[ready],
    ready,
    reason,
    message,
    since,
    suspended,
    revision: syncedRevisionOf(application),
    ...(grants.length > 0 && { grants }),
    argocd,
    updates,
  };
}

/** In a tie the updates go first, since Argo CD shows its own troubles and nothing else would show these. */
export function updatesDecide(argocd: Readiness, updates: Readiness): boolean {
  return updates.ready === 'False' || (updates.ready === 'Unknown' && argocd.ready !== 'False');
}

function worseOf(argocd: Readiness, updates: Readiness): Readiness {
  if (updatesDecide(argocd, updates)) return updates;
  return updates.ready === 'True' ? { ...argocd, message: withFix(argocd.message, updates.message) } : argocd;
}

/** Whether the object only holds settings, so that no controller writes its status. */
export function isStatic(object: KubeObject): boolean {
  if (object.kind === 'HelmRepository') return textAt(object, 'spec', 'type') === 'oci';
  return kindOf(object)?.hasStatus === false;
}

/** Whether the object is one of Flux's or Fairlead's kinds, or an Application. */
export function isPipelineObject(object: KubeObject): boolean {
  return kindOf(object) !== undefined || isApplication(object);
}

function revisionOf({ status }: KubeObject): string {
  const chartVersion = textAt(listAt(status, 'history')[0], 'chartVersion');
  return chartVersion || (revisionFields.map((path) => textAt(status, ...path)).find(Boolean) ?? '');
}

function readinessFromCondition(object: KubeObject): Readiness {
  const condition = storedCondition(object, 'Ready');
  // An Alert or a Provider has conditions only while it fails.
  const hasFailed = condition !== undefined && kindOf(object)?.hasStatus === false;
  if (isStatic(object) && !hasFailed)
    return { ready: 'True', reason: 'Static', message: 'holds only settings' };
  if (!condition?.status) {
    const message = 'no controller has reported on it. Check that Fairlead runs and watches this namespace';
    return { ready: 'Unknown', reason: 'Unseen', message };
  }
  const { status, reason = '', message = '', lastTransitionTime, observedGeneration } = condition;
  const isStale = (observedGeneration ?? Infinity) < (object.metadata.generation ?? 0);
  // Suspending also raises the generation, and a suspended object never observes it.
  if (isStale && !isSuspended(object) && !object.metadata.deletionTimestamp)
    return { ready: 'Unknown', reason: 'Progressing', message: 'its new spec has yet to be reconciled' };
  return { ready: status, reason, message, since: lastTransitionTime };
}

function readinessFromKstatus(object: KubeObject): Readiness {
  const { status, detail = '' } = kstatusOf(object);
  const ready = status === 'Current' ? 'True' : status === 'Failed' ? 'False' : 'Unknown';
  return { ready, reason: status, message: detail };
}
