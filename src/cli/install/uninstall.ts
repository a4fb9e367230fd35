import { Failure } from '../../base/failure.ts';
import { labelOf, type ObjectRef, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../kube/client.ts';
import { unlessForbidden } from '../../kube/errors.ts';
import { waitUntil, withCluster } from './cluster.ts';
import { type InstanceName, labelsOf } from './instance.ts';
import type { UninstallFlags } from './options.ts';
import { RBAC } from './rbac.ts';
import { Report } from './report.ts';

/** In the order of removal. Deleting a CRD or a namespace would delete what users keep in it, so those aren't here. */
const types = [
  ['apps/v1', 'Deployment'],
  ['policy/v1', 'PodDisruptionBudget'],
  ['v1', 'Service'],
  ['networking.k8s.io/v1', 'NetworkPolicy'],
  ['v1', 'ServiceAccount'],
  [RBAC, 'RoleBinding'],
  [RBAC, 'Role'],
  [RBAC, 'ClusterRoleBinding'],
  [RBAC, 'ClusterRole'],
] as const;

export async function installedParts(kube: KubeClient, instance: InstanceName): Promise<ObjectRef[]> {
  const labelSelector = Object.entries(labelsOf(instance))
    .map((label) => label.join('='))
    .join();
  const parts: ObjectRef[] = [];
  for (const [apiVersion, kind] of types) {
    const list = (namespace?: string) =>
      kube.list({ apiVersion, kind }, { namespace, labelSelector, metadataOnly: true });
    const found =
      (apiVersion === RBAC ? await unlessForbidden(list()) : undefined) ??
      (kind.startsWith('Cluster') ? [] : await list(instance.namespace));
    parts.push(...found.map(refOf));
  }
  return parts;
}

export async function remove(kube: KubeClient, refs: readonly ObjectRef[], report: Report): Promise<void> {
  for (const ref of refs) {
    // The controller must be gone first: it finishes its work with its rights, and can't put back what we remove.
    const isController = ref.kind === 'Deployment';
    await kube.delete(ref, { propagationPolicy: isController ? 'Foreground' : 'Background' });
    if (isController) await waitUntil(`${labelOf(ref)} is gone`, async () => !(await kube.get(ref)));
    report.change(ref, 'deleted');
  }
}

export function uninstall(flags: UninstallFlags): Promise<void> {
  const report = new Report(flags.json);
  return withCluster(flags, async (kube) => {
    const parts = await installedParts(kube, flags);
    if (parts.length === 0) {
      throw new Failure('NotFound', `no instance named ${flags.name} is installed in ${flags.namespace}`, {
        fix: 'Choose one with --namespace and --name',
      });
    }
    if (flags.dryRun) for (const ref of parts) report.change(ref, 'would be deleted');
    else await remove(kube, parts, report);
    report.close(
      'Workloads, namespaces, CRDs and their objects stay; docs/operations.md says how to remove those.',
    );
  });
}
