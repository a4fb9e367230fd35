/** Keeps Fairlead's Pods in the EndpointSlices that `install` has added to Flux's webhook Services. */
import { ENDPOINT_SLICE, INSTANCE_NAMESPACE, MIRROR_OF, SERVICE_NAME } from '../../../api/endpoint-slice.ts';
import { Receiver } from '../../../api/receiver.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { describeError } from '../../../base/failure.ts';
import { listAt, valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { Informer } from '../../../clients/kube/informer.ts';
import type { Environment } from '../../../runtime/environment.ts';
import { WorkQueue } from '../../../runtime/queue.ts';

const RETRY_MS = 10_000;
const ALL = 'all';

export function mirrorEndpoints({ kube, log, settings: { standby } }: Environment): void {
  const home = kube.config.namespace;
  const slices = new Informer(kube, ENDPOINT_SLICE, { labelSelector: `${INSTANCE_NAMESPACE}=${home}`, log });
  const queue = new WorkQueue(1, async () => {
    const all = [...slices.values()];
    const sources = all.filter(({ metadata }) => metadata.namespace === home);
    for (const mirror of all.filter(({ metadata }) => metadata.labels?.[MIRROR_OF])) {
      const ref = refOf(mirror);
      // Flux's own Pods are behind the Service then, and Fairlead would answer 404.
      const metadata = { name: ref.name, namespace: ref.namespace };
      const isFluxRunning = standby.covers({
        apiVersion: Receiver.apiVersion,
        kind: Receiver.kind,
        metadata,
      });
      const endpoints = isFluxRunning ? [] : endpointsFor(mirror, sources);
      if (canonicalJson(endpoints) === canonicalJson(listAt(mirror, 'endpoints'))) continue;
      await kube.patch(ref, 'merge', { endpoints }, { fieldManager: 'fairlead' }).catch((error: unknown) => {
        log.warn({ error: describeError(error) }, `Webhooks may not arrive through ${formatRef(ref)}`);
        queue.addAfter(ALL, RETRY_MS);
      });
    }
  });
  slices.subscribe(() => queue.add(ALL));
  standby.subscribe(() => queue.add(ALL));
  queue.start();
}

/** Without `targetRef`, which proxies look up in the slice's own namespace. */
function endpointsFor(mirror: KubeObject, sources: readonly KubeObject[]): object[] {
  return sources
    .filter(({ metadata }) => metadata.labels?.[SERVICE_NAME] === mirror.metadata.labels?.[MIRROR_OF])
    .filter((source) => valueAt(source, 'addressType') === valueAt(mirror, 'addressType'))
    .flatMap((source) => listAt(source, 'endpoints'))
    .map((endpoint) => {
      const { addresses, conditions, nodeName, zone } = Object(endpoint);
      return { addresses, conditions, nodeName, zone };
    });
}
