/**
 * Makes the name `notification-controller` in Flux's namespace lead to Fairlead, since other controllers post their
 * events there. A Service selects Pods only in its own namespace, so Flux's becomes an alias in DNS. It keeps its
 * selector and ports, which take effect again when its type is set back: by `uninstall`, or by Flux's next apply.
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

function aliasPrefix(instance: InstanceName): string {
  return `${eventsServiceName(instance)}.${instance.namespace}.svc.`;
}

function aliasOf({ spec }: KubeObject): string | undefined {
  return textAt(spec, 'type') === 'ExternalName' ? textAt(spec, 'externalName') : undefined;
}

export async function redirectEvents(
  kube: KubeClient,
  instance: Instance,
  { namespace, clusterDomain, isServed }: FluxHome,
  report: InstallReport,
): Promise<void> {
  if (!takesEvents(instance)) return restoreEvents(kube, instance, report, {});
  if (isServed || !(await kube.get({ apiVersion: 'v1', kind: 'Namespace', name: namespace }))) return;
  const ref = refTo(SERVICE, { name: EVENTS_SERVICE, namespace });
  const live = await kube.get(ref);
  // It leads to another instance, or to a place of the user's choice.
  if (live && aliasOf(live)?.startsWith(aliasPrefix(instance)) === false) return report.change(ref, 'kept');
  const spec = { type: 'ExternalName', externalName: aliasPrefix(instance) + clusterDomain };
  if (live) await kube.patch(ref, 'merge', { spec }, WRITER);
  else await kube.create({ ...SERVICE, metadata: { name: ref.name, namespace }, spec }, WRITER);
  report.change(ref, live ? 'redirected' : 'created');
}

/** Gives Flux its Service back, and deletes one that `install` has created. */
export async function restoreEvents(
  kube: KubeClient,
  instance: InstanceName,
  report: InstallReport,
  { dryRun }: { dryRun?: boolean },
): Promise<void> {
  const named = await unlessForbidden(
    kube.list(SERVICE, { fieldSelector: `metadata.name=${EVENTS_SERVICE}` }),
  );
  for (const live of named?.filter((one) => aliasOf(one)?.startsWith(aliasPrefix(instance))) ?? []) {
    const [ref, wasFlux] = [refOf(live), valueAt(live.spec, 'selector') !== undefined];
    if (!dryRun && wasFlux)
      await kube.patch(ref, 'merge', { spec: { type: 'ClusterIP', externalName: null } }, WRITER);
    else if (!dryRun) await kube.delete(ref);
    report.change(ref, `${dryRun ? 'would be ' : ''}${wasFlux ? 'restored' : 'deleted'}`);
  }
}
