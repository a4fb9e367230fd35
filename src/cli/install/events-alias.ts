/**
 * Makes the Service of Flux's notification-controller lead to Fairlead, since the Flux Operator posts its events
 * there. A Service selects Pods only in its own namespace, so it becomes an alias in DNS. It keeps its selector and
 * ports, which take effect again when its type is set back: by `uninstall`, or by Flux's next apply.
 */
import { textAt, valueAt } from '../../base/json.ts';
import { type KubeObject, refOf, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { deploymentFlags, EVENTS_SERVICE, fluxControllerIn } from '../../engine/apply/flux-installation.ts';
import { FLUX_NAMESPACE } from '../../inspect/cluster/running-flux.ts';
import { type Instance, type InstanceName, withInstanceLabels } from './instance.ts';
import type { InstallReport } from './report.ts';
import { eventsPolicy, eventsServiceName, takesEvents } from './workload.ts';

const SERVICE = { apiVersion: 'v1', kind: 'Service' };
const WRITER = { fieldManager: 'fairlead-install' };

/** Where Flux is or would be installed. */
export interface FluxHome {
  namespace: string;
  clusterDomain: string;
  /** Its notification-controller still takes the events. */
  isServed: boolean;
}

/** `deployments` are Flux's real ones. */
export function fluxHomeOf(
  fluxInstances: readonly KubeObject[],
  deployments: readonly KubeObject[],
): FluxHome {
  const [fluxInstance] = fluxInstances;
  const listener = deployments.find((one) => fluxControllerIn(one) === EVENTS_SERVICE);
  const addresses = deployments.map((one) => new Map(deploymentFlags(one)).get('events-addr'));
  const [, domain] = /\.svc\.([a-z\d.-]*[a-z\d])/.exec(addresses.join(' ')) ?? [];
  return {
    namespace: (fluxInstance ?? listener)?.metadata.namespace ?? FLUX_NAMESPACE,
    clusterDomain: textAt(fluxInstance?.spec, 'cluster', 'domain') || domain || 'cluster.local',
    isServed: listener !== undefined && valueAt(listener.spec, 'replicas') !== 0,
  };
}

/** What an instance needs beyond its manifests, which admit only events from flux-system. */
export function eventsManifests(instance: Instance, { namespace }: FluxHome): KubeObject[] {
  return takesEvents(instance) && namespace !== FLUX_NAMESPACE
    ? [withInstanceLabels(instance, eventsPolicy(instance, namespace))]
    : [];
}

/** The start of the host name that stands for Flux's Service. */
function hostOf(instance: InstanceName): string {
  return `${eventsServiceName(instance)}.${instance.namespace}.svc.`;
}

function leadsTo(host: string, { spec }: KubeObject): boolean {
  return textAt(spec, 'type') === 'ExternalName' && textAt(spec, 'externalName').startsWith(host);
}

/** Any other leads to another instance, or has an address or a selector of the user's choice. */
function isAsFluxMadeIt({ spec }: KubeObject): boolean {
  return (
    textAt(spec, 'type') === 'ClusterIP' && textAt(spec, 'selector', 'app') === 'notification-controller'
  );
}

export async function redirectEvents(
  kube: KubeClient,
  instance: InstanceName,
  { namespace, clusterDomain }: FluxHome,
  report: InstallReport,
): Promise<void> {
  const metadata = { name: EVENTS_SERVICE, namespace };
  const ref = refTo(SERVICE, metadata);
  const live = await kube.get(ref);
  const spec = { type: 'ExternalName', externalName: hostOf(instance) + clusterDomain };
  if (!live) {
    const ports = [{ name: 'http', port: 80 }];
    await kube.create({ ...SERVICE, metadata, spec: { ...spec, ports } }, WRITER);
    report.change(ref, 'created');
  } else if (isAsFluxMadeIt(live) || leadsTo(hostOf(instance), live)) {
    await kube.patch(ref, 'merge', { spec }, WRITER);
    report.change(ref, 'redirected');
  } else report.change(ref, 'kept');
}

/** Gives Flux its Service back, or deletes one that `install` has created. */
export async function restoreEvents(
  kube: KubeClient,
  instance: InstanceName,
  report: InstallReport,
  { dryRun }: { dryRun?: boolean },
): Promise<void> {
  const named = await unlessForbidden(
    kube.list(SERVICE, { fieldSelector: `metadata.name=${EVENTS_SERVICE}` }),
  );
  for (const live of named?.filter((one) => leadsTo(hostOf(instance), one)) ?? []) {
    const [ref, wasFlux] = [refOf(live), valueAt(live.spec, 'selector') !== undefined];
    if (!dryRun && wasFlux)
      await kube.patch(ref, 'merge', { spec: { type: 'ClusterIP', externalName: null } }, WRITER);
    else if (!dryRun) await kube.delete(ref);
    report.change(ref, `${dryRun ? 'would be ' : ''}${wasFlux ? 'restored' : 'deleted'}`);
  }
}
