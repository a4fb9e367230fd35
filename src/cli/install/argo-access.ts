/** Decides what the `argocd` controller gets beyond its watched namespaces: Argo CD's settings, and its CRDs. */
import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { argoConfigRoleName, argoConfigWarnings, readsArgoConfig } from './argo-rbac.ts';
import type { ClusterReader } from './cluster.ts';
import type { Instance } from './instance.ts';
import type { KnownInstance } from './instances.ts';
import { boundNamespaces, type Found, isArgoConfigConfirmed } from './kept-flags.ts';
import type { InstallRequest } from './settings.ts';

interface Circumstances {
  found: Found;
  request: InstallRequest;
  others: readonly KnownInstance[];
}

export async function planArgoAccess(
  kube: ClusterReader,
  instance: Instance,
  { found, request, others }: Circumstances,
) {
  const { argocdNamespace: argo, controllers } = instance.flags;
  const bindsArgo = readsArgoConfig(instance) && isArgoConfigConfirmed(instance, found, request);
  const hadAccess =
    (boundNamespaces(instance, found)?.includes(argo) ?? true) ||
    found.objects.some(({ name, namespace }) => name === argoConfigRoleName(instance) && namespace === argo);
  // Image Updater has only Roles too, and its users have no central instance from which to get the CRDs.
  const standsAlone = servesOnlyArgo(controllers) && others.every(({ boundIn }) => boundIn);
  return {
    bindsArgo,
    bringsCrds: !instance.confinedTo || (standsAlone && (await mayWriteCrds(kube))),
    widenings:
      bindsArgo && found.hasDeployment && !hadAccess ? [`the instance may read the Secrets in ${argo}`] : [],
    findings: bindsArgo ? await missingNamespace(kube, argo) : [],
    warnings: bindsArgo ? [] : argoConfigWarnings(instance),
  };
}

async function mayWriteCrds(kube: ClusterReader): Promise<boolean> {
  const review = await kube.create({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    metadata: { name: '' },
    spec: {
      resourceAttributes: {
        verb: 'patch',
        group: 'apiextensions.k8s.io',
        resource: 'customresourcedefinitions',
      },
    },
  });
  return valueAt(review, 'status', 'allowed') === true;
}

async function missingNamespace(kube: ClusterReader, name: string): Promise<Failure[]> {
  const reading = kube.get({ apiVersion: 'v1', kind: 'Namespace', name });
  if ((await unlessForbidden(reading.then(Boolean))) ?? true) return [];
  const fix = 'Install Argo CD first, or name its namespace with "-- --argocd-namespace=NAME"';
  return [new Failure('ArgoNotFound', `Argo CD's namespace ${name} doesn't exist`, { fix })];
}
