/** Finds and removes what an instance consists of, and says what stays. */
import { Failure } from '../../base/failure.ts';
import { labelOf, type ObjectRef, refOf } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { waitUntil } from './cluster.ts';
import { flagsOf } from './flux.ts';
import { type InstanceName, labelsOf } from './instance.ts';
import { ROOT, ROOT_ACCOUNT } from './manifests.ts';
import { applyBindingName, RBAC } from './rbac.ts';
import type { Report } from './report.ts';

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

export interface Installed {
  parts: ObjectRef[];
  /** Set if it may have more parts, where the user may not look. */
  unseen: Failure | undefined;
  hasDeployment: boolean;
}

export async function installedParts(kube: KubeClient, instance: InstanceName): Promise<Installed> {
  const { name, namespace } = instance;
  const labelSelector = Object.entries(labelsOf(instance))
    .map((label) => label.join('='))
    .join();
  const deployment = await kube.get({ apiVersion: 'apps/v1', kind: 'Deployment', name, namespace });
  const confinedTo = deployment && confinementOf(new Map(flagsOf(deployment)), namespace);
  const parts: ObjectRef[] = [];
  const hidden: string[] = [];
  for (const [apiVersion, kind] of types) {
    const list = async (namespace?: string) =>
      (await kube.list({ apiVersion, kind }, { namespace, labelSelector, metadataOnly: true })).map(refOf);
    const found = apiVersion === RBAC ? await unlessForbidden(list()) : await list(namespace);
    parts.push(...(found ?? []));
    if (found) continue;
    if (!confinedTo) hidden.push(`${kind}s across the cluster`);
    for (const place of kind.startsWith('Cluster') ? [] : new Set([namespace, ...(confinedTo ?? [])])) {
      const there = await unlessForbidden(list(place));
      if (there) parts.push(...there);
      else hidden.push(`${kind}s in ${place}`);
    }
  }
  const unseen =
    hidden.length > 0
      ? new Failure(
          'NotChecked',
          `you may not list ${some(hidden)}, so rights of this instance may stay there`,
          {
            fix: 'Run this command again as a cluster admin',
          },
        )
      : undefined;
  return { parts, unseen, hasDeployment: deployment !== undefined };
}

function confinementOf(flags: ReadonlyMap<string, string>, own: string): readonly string[] | undefined {
  const watched =
    flags.get('watch-namespaces') || (flags.get('watch-all-namespaces') === 'false' ? own : '*');
  return Patterns.parse(watched).exactNames;
}

export async function remove(kube: KubeClient, refs: readonly ObjectRef[], report: Report): Promise<void> {
  for (const ref of refs) {
    // The controller must be gone first: it finishes its work with its rights, and can't put back what we remove.
    const isController = ref.kind === 'Deployment';
    await kube.delete(ref, { propagationPolicy: isController ? 'Foreground' : 'Background' });
    if (isController)
      await waitUntil(
        `${labelOf(ref)} is gone`,
        'Look at its finalizers and its Pods',
        async () => !(await kube.get(ref)),
      );
    report.change(ref, 'deleted');
  }
}

/**
 * The root's rights where the instance loses its own. They aren't removed: another instance, or Flux, may
 * apply the root. `parts` are all that the instance had, among whose namespaces is that of its root.
 */
export async function rootRightsLeft(
  kube: KubeClient,
  instance: InstanceName,
  removed: readonly ObjectRef[],
  parts: readonly ObjectRef[],
): Promise<Failure[]> {
  const isToApply = ({ name }: ObjectRef) => name === applyBindingName(instance);
  const homes = parts.filter(isToApply).map(({ namespace }) => namespace ?? ROOT);
  const warnings: Failure[] = [];
  for (const scope of removed.filter(isToApply)) {
    for (const home of new Set(homes)) {
      const ref = { ...scope, name: applyBindingName({ name: ROOT_ACCOUNT, namespace: home }) };
      if (!(await unlessForbidden(kube.get(ref, { metadataOnly: true })))) continue;
      const { namespace, name } = ref;
      const [role, removal] = namespace
        ? [
            `an admin of ${namespace}`,
            `-n ${namespace} delete rolebinding ${name} ${name.replace(/apply$/, 'kinds')}`,
          ]
        : ['a cluster admin', `delete clusterrolebinding ${name}`];
      warnings.push(
        new Failure('RootRightsKept', `the service account ${home}/${ROOT_ACCOUNT} stays ${role}`, {
          fix: `Unless something is still to apply the Kustomization ${home}/${ROOT}, run "kubectl ${removal}"`,
        }),
      );
    }
  }
  return warnings;
}
