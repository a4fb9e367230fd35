/** What an upgrade does to the root source and Kustomization, and to the account that applies them. */
import { Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../base/objects.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import type { ClusterReader } from './cluster.ts';
import { installedRoot } from './installed-settings.ts';
import type { Instance } from './instance.ts';
import { type KnownInstance, watchedBy } from './instances.ts';
import { ROOT_ACCOUNT, rootNamespaceOf } from './manifests.ts';
import { applyRbac } from './rbac.ts';
import { KEEP_ROOT } from './root-findings.ts';
import { type InstallRequest, ROOT_FLAGS, type Settings, settingOf } from './settings.ts';

/** The root is left alone unless one of its flags is named. The others then stay as the root has them. */
export async function rootToChange(
  kube: ClusterReader,
  { given, unset }: InstallRequest,
  instance: Instance,
  before: Instance | undefined,
): Promise<{ settings: Settings; findings: Failure[] }> {
  const home = rootNamespaceOf(instance);
  const earlier = before ? [rootNamespaceOf(before), ...(before.confinedTo ?? [])] : [];
  const isNamed = ROOT_FLAGS.some((name) => given.has(name) || unset.includes(name));
  const root = isNamed ? await installedRoot(kube, [home, ...earlier], settingOf(given, 'url')) : undefined;
  if (!root || root.namespace === home) return { settings: root?.settings ?? new Map(), findings: [] };
  // Whoever may edit that root must not choose the branch or the path of one with other rights.
  const message = `the instance has its root in ${root.namespace}, and would get a second one in ${home} from the given flags alone`;
  const fix = instance.confinedTo?.includes(root.namespace)
    ? `Put ${root.namespace} first in --watch-namespaces`
    : KEEP_ROOT;
  return { settings: new Map(), findings: [new Failure('RootChanged', message, { fix })] };
}

/**
 * The instance can act as any account in its namespaces, so a root account that kept its rights would undo a
 * narrowing. They are narrowed too, unless another instance may be the one that applies that root.
 */
export async function narrowedRootRbac(
  kube: ClusterReader,
  { confinedTo, flags }: Instance,
  boundIn: KnownInstance['boundIn'],
  others: readonly KnownInstance[],
): Promise<{ added: KubeObject[]; removed: ObjectRef[] }> {
  const [added, removed]: [KubeObject[], ObjectRef[]] = [[], []];
  if (!flags.controllers.includes('kustomize')) return { added, removed };
  for (const namespace of confinedTo ?? []) {
    if (others.some((other) => watchedBy(other).matches(namespace))) continue;
    const account = { name: ROOT_ACCOUNT, namespace };
    const wanted = applyRbac(account, confinedTo);
    const staying = new Set(wanted.map((object) => formatRef(refOf(object))));
    for (const ref of applyRbac(account, boundIn).map(refOf)) {
      if (staying.has(formatRef(ref)) || !(await unlessForbidden(kube.get(ref, { metadataOnly: true }))))
        continue;
      removed.push(ref);
      if (ref.kind === 'ClusterRoleBinding') added.push(...wanted);
    }
  }
  return { added, removed };
}
