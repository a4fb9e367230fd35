import { listAt, valueAt } from '../../../base/json.ts';
import { CRD, groupKindOf, type KubeObject } from '../../../base/objects.ts';

/** The statuses and rules follow kstatus. */
export interface Health {
  status: 'Current' | 'InProgress' | 'Failed' | 'Terminating' | 'NotFound' | 'Unknown';
  detail?: string;
}

const current: Health = { status: 'Current' };
const inProgress = (detail: string): Health => ({ status: 'InProgress', detail });
const failed = (detail: string): Health => ({ status: 'Failed', detail });

/** Kubernetes' way to say that a Deployment has no deadline. */
const NO_DEADLINE = 2 ** 31 - 1;
const SCHEDULING_WINDOW_MS = 15_000;

export function kstatusOf(object: KubeObject): Health {
  if (object.metadata.deletionTimestamp) return { status: 'Terminating' };
  const reconciling = conditionIs(object, 'Reconciling', 'True');
  const stalled = conditionIs(object, 'Stalled', 'True');
  return (
    unobservedGeneration(object) ??
    (reconciling && inProgress(reconciling.message)) ??
    (stalled && failed(stalled.message)) ??
    (rules[groupKindOf(object)] ?? byReadyCondition)(object)
  );
}

export function unobservedGeneration({ metadata, status }: KubeObject): Health | undefined {
  const observed = valueAt(status, 'observedGeneration');
  const isBehind =
    typeof observed === 'number' && metadata.generation !== undefined && observed !== metadata.generation;
  return isBehind ? inProgress('its controller has not seen the latest generation') : undefined;
}

function conditionIs({ status: all }: KubeObject, type: string, status: string) {
  const entry = listAt(all, 'conditions').find(
    (one) => valueAt(one, 'type') === type && valueAt(one, 'status') === status,
  );
  if (!entry) return undefined;
  const reason = String(valueAt(entry, 'reason') ?? '');
  return { reason, message: String(valueAt(entry, 'message') || reason || type) };
}

function numberAt(value: unknown, field: string, fallback = 0): number {
  const number = valueAt(value, field);
  return typeof number === 'number' ? number : fallback;
}

/** The first of these counts in the status that is below `wanted`. */
function shortOf({ status }: KubeObject, wanted: number, ...fields: string[]): Health | undefined {
  const short = fields.find((field) => numberAt(status, field) < wanted);
  return short === undefined ? undefined : inProgress(`${short}: ${numberAt(status, short)} of ${wanted}`);
}

function surplus({ status }: KubeObject, wanted: number): Health | undefined {
  const extra = numberAt(status, 'replicas') - wanted;
  return extra > 0 ? inProgress(`replicas pending termination: ${extra}`) : undefined;
}

function byReadyCondition(object: KubeObject): Health {
  const notReady = conditionIs(object, 'Ready', 'False') ?? conditionIs(object, 'Ready', 'Unknown');
  return notReady ? inProgress(notReady.message) : current;
}

function deployment(object: KubeObject): Health {
  const stuck = conditionIs(object, 'Progressing', 'False');
  if (stuck?.reason === 'ProgressDeadlineExceeded') return failed(stuck.message);
  const wanted = numberAt(object.spec, 'replicas', 1);
  const hasRolledOut =
    numberAt(object.spec, 'progressDeadlineSeconds', NO_DEADLINE) === NO_DEADLINE ||
    conditionIs(object, 'Progressing', 'True')?.reason === 'NewReplicaSetAvailable';
  return (
    shortOf(object, wanted, 'replicas', 'updatedReplicas') ??
    surplus(object, wanted) ??
    shortOf(object, wanted, 'availableReplicas', 'readyReplicas') ??
    (hasRolledOut && conditionIs(object, 'Available', 'True')
      ? current
      : inProgress('it is not available yet'))
  );
}

function statefulSet(object: KubeObject): Health {
  const { spec, status } = object;
  if (valueAt(spec, 'updateStrategy', 'type') === 'OnDelete') return current;
  const wanted = numberAt(spec, 'replicas', 1);
  const behind = shortOf(object, wanted, 'replicas', 'readyReplicas') ?? surplus(object, wanted);
  if (behind) return behind;
  const partition = valueAt(spec, 'updateStrategy', 'rollingUpdate', 'partition');
  if (typeof partition === 'number') return shortOf(object, wanted - partition, 'updatedReplicas') ?? current;
  const isUpdated = valueAt(status, 'currentRevision') === valueAt(status, 'updateRevision');
  return (
    shortOf(object, wanted, 'currentReplicas') ?? (isUpdated ? current : inProgress('it is being updated'))
  );
}

function daemonSet(object: KubeObject): Health {
  const wanted = numberAt(object.status, 'desiredNumberScheduled', -1);
  if (wanted < 0 || valueAt(object.status, 'observedGeneration') === undefined)
    return inProgress('it has no status yet');
  const counts = ['currentNumberScheduled', 'updatedNumberScheduled', 'numberAvailable', 'numberReady'];
  return shortOf(object, wanted, ...counts) ?? current;
}

function replicaSet(object: KubeObject): Health {
  const failure = conditionIs(object, 'ReplicaFailure', 'True');
  if (failure) return inProgress(failure.message);
  const wanted = numberAt(object.spec, 'replicas', 1);
  return (
    shortOf(object, wanted, 'fullyLabeledReplicas', 'availableReplicas', 'readyReplicas') ??
    surplus(object, wanted) ??
    current
  );
}

function pod(object: KubeObject): Health {
  const phase = valueAt(object.status, 'phase');
  // To kstatus, a Pod that has ended has nothing left to wait for, however it ended.
  if (phase === 'Succeeded' || phase === 'Failed') return current;
  if (phase === 'Running' && conditionIs(object, 'Ready', 'True')) return current;
  const isCrashing = listAt(object.status, 'containerStatuses').some(
    (container) => valueAt(container, 'state', 'waiting', 'reason') === 'CrashLoopBackOff',
  );
  if (phase === 'Running' && isCrashing) return failed('a container keeps crashing');
  const unscheduled = conditionIs(object, 'PodScheduled', 'False');
  const ageMs = Date.now() - Date.parse(object.metadata.creationTimestamp ?? '');
  if (unscheduled?.reason === 'Unschedulable' && ageMs > SCHEDULING_WINDOW_MS)
    return failed(unscheduled.message);
  return inProgress('it is not ready');
}

/** Flux waits for a Job to complete, unless it is suspended, whereas kstatus only waits for it to start. */
function job(object: KubeObject): Health {
  if (valueAt(object.spec, 'suspend') === true || conditionIs(object, 'Complete', 'True')) return current;
  const failure = conditionIs(object, 'Failed', 'True');
  return failure ? failed(failure.message) : inProgress('it has not completed');
}

function customResourceDefinition(object: KubeObject): Health {
  const refused =
    conditionIs(object, 'NamesAccepted', 'False') ?? conditionIs(object, 'Established', 'False');
  if (refused && refused.reason !== 'Installing') return failed(refused.message);
  return conditionIs(object, 'Established', 'True') ? current : inProgress('it is not established');
}

const rules: Record<string, (object: KubeObject) => Health> = {
  'apps/Deployment': deployment,
  'apps/StatefulSet': statefulSet,
  'apps/DaemonSet': daemonSet,
  'apps/ReplicaSet': replicaSet,
  'batch/Job': job,
  [CRD]: customResourceDefinition,
  Pod: pod,
  PersistentVolumeClaim: ({ status }) =>
    valueAt(status, 'phase') === 'Bound' ? current : inProgress('it is not bound'),
  Service: ({ spec }) =>
    valueAt(spec, 'type') === 'LoadBalancer' && !valueAt(spec, 'clusterIP')
      ? inProgress('it has no cluster IP')
      : current,
};
