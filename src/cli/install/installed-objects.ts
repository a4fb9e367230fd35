/** Finds and removes the objects of an installed instance, and reports what remains. */
import { selectorOf } from '../../api/selectors.ts';
import { Failure, unlessInvalid } from '../../base/failure.ts';
import { formatRef, isDnsLabel, type KubeObject, type ObjectRef, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { deploymentFlags } from '../../engine/apply/flux-installation.ts';
import { type ClusterReader, waitUntil } from './cluster.ts';
import { namespacesWatchedBy } from './flux-findings.ts';
import { type InstanceName, instanceLabels } from './instance.ts';
import { ROOT_ACCOUNT, ROOT_NAME } from './manifests.ts';
import { applyBindingName } from './rbac.ts';
import { RBAC_API_VERSION } from './rbac-objects.ts';
import type { InstallReport } from './report.ts';

/** In removal order. CRDs and namespaces are excluded, since deleting them would delete users' objects. */
const types = [
  ['apps/v1', 'Deployment'],
  ['policy/v1', 'PodDisruptionBudget'],
  ['v1', 'Service'],
  ['networking.k8s.io/v1', 'NetworkPolicy'],
  ['v1', 'ServiceAccount'],
  [RBAC_API_VERSION, 'RoleBinding'],
  [RBAC_API_VERSION, 'Role'],
  [RBAC_API_VERSION, 'ClusterRoleBinding'],
  [RBAC_API_VERSION, 'ClusterRole'],
] as const;

/** `listFailure` is set if there may be more objects that the user is forbidden to list. */
export async function findInstalled(kube: ClusterReader, instance: InstanceName) {
  const { name, namespace } = instance;
  const labelSelector = selectorOf(instanceLabels(instance));
  const deployment = await kube.get({ apiVersion: 'apps/v1', kind: 'Deployment', name, namespace });
  const confinedTo =
    deployment && unlessInvalid(() => Patterns.parse(namespacesWatchedBy(deployment)).exactNames);
  // It may have a Role in Argo CD's namespace too.
  const argo = (deployment ? deploymentFlags(deployment) : []).flatMap(([flag, value]) =>
    flag === 'argocd-namespace' && isDnsLabel(value) ? value : [],
  );
  const objects: ObjectRef[] = [];
  const forbidden: string[] = [];
  for (const [apiVersion, kind] of types) {
    const list = async (namespace?: string) =>
      (await kube.list({ apiVersion, kind }, { namespace, labelSelector, metadataOnly: true })).map(refOf);
    const found = apiVersion === RBAC_API_VERSION ? await unlessForbidden(list()) : await list(namespace);
    objects.push(...(found ?? []));
    if (found) continue;
    if (!confinedTo) forbidden.push(`${kind}s across the cluster`);
    for (const place of kind.startsWith('Cluster')
      ? []
      : new Set([namespace, ...(confinedTo ?? []), ...argo])) {
      const there = await unlessForbidden(list(place));
      if (there) objects.push(...there);
      else forbidden.push(`${kind}s in ${place}`);
    }
  }
  const message = `you may not list ${shortList(forbidden)}, so rights of this instance may stay there`;
  const fix = 'Run this command again as a cluster admin';
  const listFailure = forbidden.length > 0 ? new Failure('NotChecked', message, { fix }) : undefined;
  return { objects, listFailure, hasDeployment: deployment !== undefined, deployment };
}

/** Removes the instance's `objects`, except those to `keep`, and warns about permissions that are left. */
export async function removeInstalled(
  kube: KubeClient,
  instance: InstanceName,
  objects: readonly ObjectRef[],
  report: InstallReport,
  { keep = [], dryRun }: { keep?: readonly KubeObject[]; dryRun?: boolean },
): Promise<void> {
  const kept = new Set(keep.map((object) => formatRef(refOf(object))));
  const removed = objects.filter((ref) => !kept.has(formatRef(ref)));
  const warnings = await leftoverRootRbac(kube, instance, removed, objects);
  for (const ref of removed) {
    if (!dryRun) await remove(kube, ref);
    report.change(ref, dryRun ? 'would be deleted' : 'deleted');
  }
  for (const warning of warnings) report.warning(warning);
}

/** Waits until the controller is gone: it needs its RBAC to drain, and could recreate what we remove. */
async function remove(kube: KubeClient, ref: ObjectRef): Promise<void> {
  const isController = ref.kind === 'Deployment';
  await kube.delete(ref, { propagationPolicy: isController ? 'Foreground' : 'Background' });
  const isGone = async () => !(await kube.get(ref));
  if (isController)
    await waitUntil(`${formatRef(ref)} is gone`, 'Look at its finalizers and its Pods', isGone);
}

/**
 * Warns about the root service account's bindings wherever the instance's own are removed. They are kept, since
 * another instance or Flux may apply the root. `objects` are all of the instance's, and locate the root.
 */
async function leftoverRootRbac(
  kube: KubeClient,
  instance: InstanceName,
  removed: readonly ObjectRef[],
  objects: readonly ObjectRef[],
): Promise<Failure[]> {
  const isApplyBinding = ({ name }: ObjectRef) => name === applyBindingName(instance);
  const bindings = objects.filter(isApplyBinding);
  const warnings: Failure[] = [];
  for (const scope of bindings) {
    for (const home of bindings) {
      // A root that leaves the instance takes along its rights in the namespaces that stay.
      if (!removed.includes(scope) && !removed.includes(home)) continue;
      const rootNamespace = home.namespace ?? ROOT_NAME;
      const ref = { ...scope, name: applyBindingName({ name: ROOT_ACCOUNT, namespace: rootNamespace }) };
      if (!(await unlessForbidden(kube.get(ref, { metadataOnly: true })))) continue;
      const { namespace, name } = ref;
      const [role, removal] = namespace
        ? [
            `an admin of ${namespace}`,
            `-n ${namespace} delete rolebinding ${name} ${name.replace(/apply$/, 'kinds')}`,
          ]
        : ['a cluster admin', `delete clusterrolebinding ${name}`];
      warnings.push(
        new Failure('RootRightsKept', `the service account ${rootNamespace}/${ROOT_ACCOUNT} stays ${role}`, {
          fix: `Unless something still has to apply the Kustomization ${rootNamespace}/${ROOT_NAME}, run "kubectl ${removal}"`,
        }),
      );
    }
  }
  return warnings;
}
