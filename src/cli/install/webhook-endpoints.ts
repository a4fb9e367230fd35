/**
 * Makes the Services that select Flux's webhook port lead to Fairlead, since routes in Git name them. Gateways refuse
 * an alias in DNS, so each gets one more EndpointSlice, which the controller fills. The Services stay as they are.
 */
import { ENDPOINT_SLICE, MIRROR_OF, SERVICE_NAME } from '../../api/endpoint-slice.ts';
import { matchesSelector, selectorOf } from '../../api/selectors.ts';
import { listAt, textAt, valueAt } from '../../base/json.ts';
import { type KubeObject, keyOf, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { EVENTS_SERVICE, WEBHOOKS_SERVICE } from '../../engine/apply/flux-installation.ts';
import { defaultPorts } from '../run/servers.ts';
import { type InstanceName, instanceLabels, withInstanceLabels } from './instance.ts';
import type { InstallReport } from './report.ts';
import { webhooksServiceName } from './workload.ts';

const SERVICE = { apiVersion: 'v1', kind: 'Service' };
const WRITER = { fieldManager: 'fairlead-install', force: true };
/** Not the instance's labels: an upgrade removes what has those and is not among its manifests. */
const CREATED_FOR = 'fairlead.dev/created-for';
/** The number and the name of the port on which notification-controller takes webhooks. */
const FLUX_PORT: unknown[] = [9292, 'http-webhook'];

export async function addWebhookEndpoints(
  kube: KubeClient,
  instance: InstanceName,
  namespace: string,
  report: InstallReport,
): Promise<void> {
  const services = await kube.list(SERVICE, { namespace });
  if (!services.some(({ metadata }) => metadata.name === WEBHOOKS_SERVICE)) {
    const spec = { ports: [{ name: 'http', port: 80, targetPort: 'http-webhook' }] };
    const metadata = { name: WEBHOOKS_SERVICE, namespace, annotations: { [CREATED_FOR]: keyOf(instance) } };
    const { object } = await kube.apply({ ...SERVICE, metadata, spec }, WRITER);
    services.push(object);
    report.change(refOf(object), 'created');
  }
  for (const slice of services.flatMap((service) => sliceFor(service, instance) ?? [])) {
    const live = await kube.get(refOf(slice));
    const isOthers =
      live && !matchesSelector(live.metadata.labels, { matchLabels: instanceLabels(instance) });
    if (!isOthers) await kube.apply(slice, WRITER);
    report.change(refOf(slice), isOthers ? 'kept' : live ? 'applied' : 'created');
  }
}

function sliceFor({ metadata, spec }: KubeObject, instance: InstanceName): KubeObject | undefined {
  const selectsFlux = valueAt(spec, 'selector')
    ? textAt(spec, 'selector', 'app') === EVENTS_SERVICE
    : metadata.name === WEBHOOKS_SERVICE;
  const ports = listAt(spec, 'ports')
    .filter((port) => FLUX_PORT.includes(valueAt(port, 'targetPort')))
    .map((port) => ({ name: textAt(port, 'name'), port: defaultPorts.receiver }));
  const [addressType] = listAt(spec, 'ipFamilies');
  if (!selectsFlux || ports.length === 0 || !addressType) return undefined;
  const labels = {
    [SERVICE_NAME]: metadata.name,
    [MIRROR_OF]: webhooksServiceName(instance),
    'endpointslice.kubernetes.io/managed-by': 'fairlead.dev',
  };
  const name = `${metadata.name}.fairlead`;
  const slice = {
    ...ENDPOINT_SLICE,
    metadata: { name, namespace: metadata.namespace, labels },
    addressType,
    ports,
  };
  return withInstanceLabels(instance, slice);
}

/** A Service that `install` has created goes too, unless Flux's manifests have since given it a selector. */
export async function removeWebhookEndpoints(
  kube: KubeClient,
  instance: InstanceName,
  report: InstallReport,
  { dryRun }: { dryRun?: boolean },
): Promise<void> {
  const labelSelector = `${selectorOf(instanceLabels(instance))},${MIRROR_OF}`;
  const slices = await unlessForbidden(kube.list(ENDPOINT_SLICE, { labelSelector }));
  const named = await unlessForbidden(
    kube.list(SERVICE, { fieldSelector: `metadata.name=${WEBHOOKS_SERVICE}` }),
  );
  const created = named?.filter(
    ({ metadata, spec }) =>
      metadata.annotations?.[CREATED_FOR] === keyOf(instance) && !valueAt(spec, 'selector'),
  );
  for (const live of [...(slices ?? []), ...(created ?? [])]) {
    if (!dryRun) await kube.delete(refOf(live));
    report.change(refOf(live), dryRun ? 'would be deleted' : 'deleted');
  }
}
