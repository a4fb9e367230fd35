/** What the charts that install Flux make of their values. */
import type { FluxControllerName } from '../../../../api/flux-flags/controllers.ts';
import type { HelmRelease } from '../../../../api/helm-release.ts';
import { parseQualifiedName } from '../../../../api/spec-references.ts';
import { listAt, textAt, valueAt } from '../../../../base/json.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import { composeValues } from '../../../../engine/render/helm/values/compose.ts';
import { dataOf } from '../../../../runtime/core-kinds.ts';
import type { DeclaredCluster } from '../cluster.ts';

/** Without the entries of `valuesFrom` that only the cluster has, which `isComplete` tells of. */
export async function declaredValues({ metadata, spec }: HelmRelease, cluster: DeclaredCluster) {
  const find = (name: string) =>
    cluster.find({ group: '', kind: 'ConfigMap' }, parseQualifiedName(name, metadata.namespace))?.object;
  const all = spec.valuesFrom ?? [];
  const valuesFrom = all.filter(({ kind, name }) => kind === 'ConfigMap' && find(name));
  const sharedData = async (_kind: string, name: string) => {
    const object = find(name);
    return object && dataOf(object);
  };
  const values = await composeValues({ values: spec.values, valuesFrom }, { sharedData, conceal() {} });
  return { values, isComplete: valuesFrom.length === all.length };
}

/** The key of each controller in the values of the chart flux2. */
const VALUES_KEYS: Record<FluxControllerName, string> = {
  'source-controller': 'sourceController',
  'source-watcher': 'sourceWatcher',
  'kustomize-controller': 'kustomizeController',
  'helm-controller': 'helmController',
  'image-reflector-controller': 'imageReflectionController',
  'image-automation-controller': 'imageAutomationController',
  'notification-controller': 'notificationController',
};

/** Stand-ins for the Deployments of the chart flux2, with the arguments and variables that the values give. */
export function deploymentsOfFluxChart(values: unknown, namespace: string): KubeObject[] {
  const isMultiTenant = valueAt(values, 'multitenancy', 'enabled') === true;
  const account = textAt(values, 'multitenancy', 'defaultServiceAccount') || 'default';
  return Object.entries(VALUES_KEYS).flatMap(([name, key]) => {
    const own = valueAt(values, key);
    if (!(valueAt(own, 'create') ?? name !== 'source-watcher')) return [];
    const applies = name === 'kustomize-controller' || name === 'helm-controller';
    const args = [
      ...(isMultiTenant && name !== 'source-controller' ? ['--no-cross-namespace-refs=true'] : []),
      ...(isMultiTenant && applies ? [`--default-service-account=${account}`] : []),
      `--watch-all-namespaces=${valueAt(values, 'watchAllNamespaces') ?? true}`,
      ...listAt(own, 'container', 'additionalArgs'),
    ];
    const image = `fluxcd/${name}:${textAt(own, 'tag')}`;
    const containers = [{ name: 'manager', image, args, env: listAt(own, 'extraEnv') }];
    const metadata = { name, namespace };
    return {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { template: { spec: { containers } } },
    };
  });
}
