import { conditionOf } from '../../../api/conditions.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { refsIn } from '../../../engine/apply/inventory.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import { isNamespaceName, loadSnapshot, pipelineTypes, workloadTypes } from '../load.ts';
import { Snapshot } from '../snapshot.ts';
import { textAt } from '../summary.ts';

/** An automation's event holds the message of its commit, until Kubernetes drops the event. */
export async function pushMessage(kube: KubeClient, { kind, namespace, name }: Party, commit: string) {
  const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${name}`;
  const events = await unlessForbidden(
    kube.list({ apiVersion: 'v1', kind: 'Event' }, { namespace, fieldSelector }),
  );
  const told = events
    ?.map((event) => textAt(event, 'message'))
    .find((text) => text.startsWith(`pushed commit '${commit.slice(0, 7)}`));
  return told?.split('\n').slice(1).join('\n') || undefined;
}

/** Workloads are most of a cluster, and are read only where a failed health check may point at one. */
export async function loadForTrace(kube: KubeClient, namespaces: readonly string[]) {
  const request = {
    types: pipelineTypes,
    namespaces: namespaces.filter(isNamespaceName),
    everywhere: true,
    follow: true,
  };
  const pipeline = await loadSnapshot(kube, request);
  const unhealthy = pipeline
    .resources(Kustomization)
    .filter(({ status }) => conditionOf(status, 'Ready')?.reason === 'HealthCheckFailed');
  const places = unhealthy.flatMap(({ status }) =>
    refsIn(status.inventory).flatMap((ref) => ref.namespace ?? []),
  );
  const workloads = await loadSnapshot(kube, {
    types: workloadTypes,
    namespaces: [...new Set(places)].filter(isNamespaceName),
  });
  return new Snapshot([...pipeline.objects, ...workloads.objects], {
    ...pipeline.coverage,
    read: [...pipeline.coverage.read, ...workloads.coverage.read],
    forbidden: [...pipeline.coverage.forbidden, ...workloads.coverage.forbidden],
  });
}
