import { conditionOf } from '../../../api/conditions.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { textAt } from '../../../base/json.ts';
import { isDnsLabel } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { refsIn } from '../../../engine/apply/inventory.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { loadSnapshot, pipelineTypes, workloadTypes } from '../load.ts';
import { ClusterSnapshot } from '../snapshot.ts';

/** An automation's event holds the message of its commit, until Kubernetes drops the event. */
export async function findPushMessage(kube: KubeClient, { kind, namespace, name }: ObjectId, commit: string) {
  const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${name}`;
  const events = await unlessForbidden(
    kube.list({ apiVersion: 'v1', kind: 'Event' }, { namespace, fieldSelector }),
  );
  const pushEvent = events
    ?.map((event) => textAt(event, 'message'))
    .find((text) => text.startsWith(`pushed commit '${commit.slice(0, 7)}`));
  return pushEvent?.split('\n').slice(1).join('\n') || undefined;
}

/** Workloads are numerous, so they are listed only in namespaces with a failed health check. */
export async function loadForTrace(kube: KubeClient, namespaces: readonly string[]) {
  const request = { types: pipelineTypes, everywhere: true, follow: true };
  const pipeline = await loadSnapshot(kube, { ...request, namespaces: namespaces.filter(isDnsLabel) });
  const unhealthy = pipeline
    .resources(Kustomization)
    .filter(({ status }) => conditionOf(status, 'Ready')?.reason === 'HealthCheckFailed');
  const workloadNamespaces = unhealthy.flatMap(({ status }) =>
    refsIn(status.inventory).flatMap((ref) => ref.namespace ?? []),
  );
  const workloads = await loadSnapshot(kube, {
    types: workloadTypes,
    namespaces: [...new Set(workloadNamespaces)].filter(isDnsLabel),
  });
  return new ClusterSnapshot([...pipeline.objects, ...workloads.objects], {
    ...pipeline.coverage,
    read: [...pipeline.coverage.read, ...workloads.coverage.read],
    forbidden: [...pipeline.coverage.forbidden, ...workloads.coverage.forbidden],
  });
}
