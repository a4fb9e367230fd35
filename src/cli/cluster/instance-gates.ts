import { adoptFluxFlags } from '../../api/flux-flags/adopt.ts';
import { fluxControllers } from '../../api/flux-flags/controllers.ts';
import { type FeatureGates, featureGates, type GateValues, parseGates } from '../../api/flux-flags/gates.ts';
import { fluxProcessOf } from '../../api/flux-flags/process.ts';
import { unlessInvalid } from '../../base/failure.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { fluxControllerIn } from '../../engine/apply/flux-installation.ts';
import { TenantView } from '../../engine/tenancy/tenant-view.ts';
import { FLUX_NAMESPACE } from '../../inspect/cluster/running-flux.ts';
import type { TenantViews } from '../../inspect/tenant-views.ts';
import { listInstances } from '../install/instances.ts';
import { DEPLOYMENT } from '../install/workload.ts';
import type { ControllerName } from '../run/options.ts';

/**
 * The gates with which a namespace's Kustomizations and HelmReleases are reconciled, as far as the user may read
 * them: in its TenantReport, in the installed Deployments, or before a takeover in Flux's. `given` goes first.
 */
export async function gatesInNamespace(
  kube: KubeClient,
  views: TenantViews,
  namespace: string,
  given: GateValues = {},
): Promise<FeatureGates> {
  const view = await views.of(namespace);
  const reported =
    view instanceof TenantView ? unlessInvalid(() => parseGates(view.featureGates)) : undefined;
  return featureGates({ ...(reported ?? (await installedGates(kube, namespace))), ...given });
}

/** The two kinds may each have an instance of their own. */
async function installedGates(kube: KubeClient, namespace: string): Promise<GateValues> {
  const instances = (await listInstances(kube))
    .flatMap(({ instance }) => instance ?? [])
    .filter(({ watched }) => watched.matches(namespace));
  if (instances.length === 0) return gatesOfFlux(kube);
  const gatesOf = (controller: ControllerName) =>
    instances.find(({ flags }) => flags.controllers.includes(controller))?.flags.featureGates;
  return { ...gatesOf('kustomize'), ...gatesOf('helm') };
}

async function gatesOfFlux(kube: KubeClient): Promise<GateValues> {
  const deployments = await unlessForbidden(kube.list(DEPLOYMENT, { namespace: FLUX_NAMESPACE }));
  const processes = (deployments ?? []).flatMap((deployment) => {
    const controller = fluxControllers.find((name) => name === fluxControllerIn(deployment));
    return controller ? fluxProcessOf(controller, deployment) : [];
  });
  return adoptFluxFlags(processes).gates;
}
