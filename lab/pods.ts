import { sleep } from '../src/base/concurrency.ts';
import { messageOf } from '../src/base/failure.ts';
import { timestamp } from '../src/base/objects.ts';
import { isTransientError, type KubeClient, KubeError, type LiveObject } from './kube-client.ts';

/** A Pod annotation that sets its simulated outcome: `ready`, `complete`, `failed` or `pending`. */
export const POD_OUTCOME = 'lab.test/outcome';

interface PodSpec {
  containers: { name: string; image: string }[];
  restartPolicy: string;
  nodeName?: string;
}

interface PodState {
  phase: string;
  ready: boolean;
  container(now: string): object;
}

const exited = (exitCode: number, reason: string) => (now: string) => ({
  terminated: { exitCode, reason, startedAt: now, finishedAt: now },
});

const states: Readonly<Record<string, PodState>> = {
  ready: { phase: 'Running', ready: true, container: (now) => ({ running: { startedAt: now } }) },
  crashing: {
    phase: 'Running',
    ready: false,
    container: () => ({ waiting: { reason: 'CrashLoopBackOff' } }),
  },
  complete: { phase: 'Succeeded', ready: false, container: exited(0, 'Completed') },
  failed: { phase: 'Failed', ready: false, container: exited(1, 'Error') },
};

/** Simulates the kubelet until `signal` aborts. No container ever runs. */
export async function simulatePods(kube: KubeClient, signal: AbortSignal): Promise<void> {
  for await (const { changed } of kube.observe({ apiVersion: 'v1', kind: 'Pod' }, signal)) {
    await Promise.all(changed.map((pod) => advanceWithRetries(kube, pod, signal)));
  }
}

async function advanceWithRetries(kube: KubeClient, pod: LiveObject, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      return await advance(kube, pod);
    } catch (error) {
      // The Pod was deleted or changed, and the watch will report that.
      if (error instanceof KubeError && [404, 409].includes(error.status)) return;
      if (!isTransientError(error))
        return console.error(`The lab could not advance a Pod: ${messageOf(error)}`);
      await sleep(100);
    }
  }
}

async function advance(kube: KubeClient, pod: LiveObject): Promise<void> {
  const spec = pod.spec as unknown as PodSpec;
  if (pod.metadata.deletionTimestamp) {
    // The API server itself finishes deleting a Pod that is on no node.
    if (spec.nodeName)
      await kube.delete(pod, { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } });
    return;
  }
  const state = states[outcomeOf(pod, spec)];
  if (!state || hasReached(pod, state)) return;
  const patch = {
    metadata: { resourceVersion: pod.metadata.resourceVersion },
    status: statusOf(spec, state),
  };
  await kube.patch(pod, patch, { subresource: 'status', fieldManager: 'kubelet' });
}

function outcomeOf(pod: LiveObject, { containers, restartPolicy }: PodSpec): string {
  const imageSays = (word: RegExp) => containers.some(({ image }) => word.test(image));
  const isService = restartPolicy === 'Always';
  let outcome = isService ? 'ready' : 'complete';
  if (imageSays(/\bbroken\b/)) outcome = 'failed';
  if (imageSays(/\bpending\b/)) outcome = 'pending';
  outcome = pod.metadata.annotations?.[POD_OUTCOME] ?? outcome;
  return outcome === 'failed' && isService ? 'crashing' : outcome;
}

function hasReached({ status }: LiveObject, state: PodState): boolean {
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return true;
  const ready = status?.conditions?.some(
    (condition) => condition.type === 'Ready' && condition.status === 'True',
  );
  return status?.phase === state.phase && Boolean(ready) === state.ready;
}

function statusOf({ containers }: PodSpec, { phase, ready, container }: PodState): object {
  const now = timestamp();
  const conditions = { PodScheduled: true, Initialized: true, ContainersReady: ready, Ready: ready };
  return {
    phase,
    startTime: now,
    conditions: Object.entries(conditions).map(([type, holds]) => ({
      type,
      status: holds ? 'True' : 'False',
      lastTransitionTime: now,
    })),
    containerStatuses: containers.map(({ name, image }) => ({
      name,
      image,
      imageID: image,
      ready,
      restartCount: 0,
      state: container(now),
    })),
  };
}
