import { z } from 'zod';
import { Application } from '../../api/application.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { kindOf } from '../../api/kinds.ts';
import { listAt, textAt, valueAt } from '../../base/json.ts';
import { groupOf, type KubeObject } from '../../base/objects.ts';
import { redact } from '../../base/redact.ts';
import { kstatusOf } from '../../engine/apply/health/kstatus.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { storedGrants } from '../../runtime/access/stored-grants.ts';
import { storedCondition } from '../../runtime/status.ts';
import { objectIdOf } from './snapshot.ts';

/** `failed` is Ready=False, whether or not it will be retried. `suspended` overrides the other three. */
export type SummaryState = 'ready' | 'failed' | 'progressing' | 'suspended';

interface Readiness {
  /** Unknown if the condition is about an earlier generation. */
  ready: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  /** When `ready` last changed. */
  since?: string | undefined;
}

export interface ObjectSummary extends ObjectId, Readiness {
  state: SummaryState;
  suspended: boolean;
  /** What it last fetched, applied, chose or pushed; '' if there is no such thing. */
  revision: string;
  /** The Grants and NamespaceGrants that would end its refusals, if it has any. */
  grants?: KubeObject[];
}

const states = { True: 'ready', False: 'failed', Unknown: 'progressing' } as const;

const revisionFields = [
  ['lastAppliedRevision'],
  ['artifact', 'revision'],
  ['latestRef', 'tag'],
  ['lastPushCommit'],
  ['sync', 'revision'],
];

/** A one-line status of a Flux or Fairlead object, an Application or a workload. */
export function summarize(object: KubeObject): ObjectSummary {
  const isOurs = kindOf(object) !== undefined;
  const readiness = isOurs
    ? readinessFromCondition(object)
    : isApplication(object)
      ? readinessFromArgo(object)
      : readinessFromKstatus(object);
  const suspended = isOurs && isSuspended(object);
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

/** Whether the object only holds settings, so that no controller writes its status. */
export function isStatic(object: KubeObject): boolean {
  if (object.kind === 'HelmRepository') return textAt(object, 'spec', 'type') === 'oci';
  return kindOf(object)?.hasStatus === false;
}

/** Whether the object is one of Flux's or Fairlead's kinds, or an Application. */
export function isPipelineObject(object: KubeObject): boolean {
  return kindOf(object) !== undefined || isApplication(object);
}

export function isApplication({ apiVersion, kind }: KubeObject): boolean {
  return kind === Application.kind && groupOf(apiVersion) === groupOf(Application.apiVersion);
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

const argoConditions = z.array(z.object({ type: z.string(), message: z.string() })).catch([]);

function readinessFromArgo({ status }: KubeObject): Readiness {
  const error = argoConditions
    .parse(valueAt(status, 'conditions'))
    .find(({ type }) => type.endsWith('Error'));
  if (error) return { ready: 'False', reason: error.type, message: error.message };
  const [health, sync] = [textAt(status, 'health', 'status'), textAt(status, 'sync', 'status')];
  if (!health && !sync)
    return { ready: 'Unknown', reason: 'Unseen', message: 'Argo CD has not reported on it' };
  const message = [health, sync, textAt(status, 'health', 'message')].filter(Boolean).join(', ');
  if (health === 'Degraded') return { ready: 'False', reason: health, message };
  if (health !== 'Healthy') return { ready: 'Unknown', reason: health, message };
  return { ready: sync === 'Synced' ? 'True' : 'Unknown', reason: sync, message };
}
