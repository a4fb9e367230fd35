import { type FeatureGates, featureGates, type GateValues, parseGates } from '../../api/flux-flags/gates.ts';
import { unlessInvalid } from '../../base/failure.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { TenantView } from '../../engine/tenancy/tenant-view.ts';
import type { TenantViews } from '../../inspect/tenant-views.ts';
import { listInstances } from '../install/instances.ts';
import type { ControllerName } from '../run/options.ts';

/**
 * The gates with which a namespace's Kustomizations and HelmReleases are reconciled, as far as the user may read
 * them: in its TenantReport, or in the installed Deployments. `given` goes first.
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
  const instances = (await listInstances(kube)).flatMap(({ instance }) => instance ?? []);
  const gatesOf = (controller: ControllerName) =>
    instances.find(
      ({ watched, flags }) => watched.matches(namespace) && flags.controllers.includes(controller),
    )?.flags.featureGates;
  return { ...gatesOf('kustomize'), ...gatesOf('helm') };
}
