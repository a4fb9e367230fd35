/**
 * Sets apart what a tenant could have written. It gets warnings and never findings, or any tenant could stop every
 * upgrade, and choose the flags that a fix tells the administrator to add.
 */
import { Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { fluxControllerIn } from '../../engine/apply/flux-installation.ts';
import { runsImageUpdater } from '../../inspect/cluster/image-updater/process.ts';
import { FLUX_NAMESPACE, hasClusterRights, withoutLookAlikes } from '../../inspect/cluster/running-flux.ts';
import { instanceScope, scopeMatcher } from '../run/instance-scope.ts';
import type { ClusterReader } from './cluster.ts';
import { isPredecessor } from './flux-findings.ts';
import type { Instance } from './instance.ts';
import { DEPLOYMENT } from './workload.ts';

/** Whoever may write in one of these namespaces can already use the instance's rights, Flux's or Argo CD's. */
export function isTrusted(instance: Instance, namespace = ''): boolean {
  return namespace === instance.flags.argocdNamespace || mayChooseFlags(instance, namespace);
}

function mayChooseFlags({ namespace: own, tenancy }: Instance, namespace = ''): boolean {
  return [own, FLUX_NAMESPACE].includes(namespace) || tenancy.adminNamespaces.matches(namespace);
}

/** Tests for a tenant's object that the installed instance handles already, so that no takeover is at stake. */
export function tenantObjectsOf(installed: Instance | undefined): (object: KubeObject) => boolean {
  if (!installed?.tenancy.crossNamespaceRefsDisabled) return () => false;
  const isHandled = scopeMatcher(instanceScope(installed.flags, installed.namespace));
  return (object) => isHandled(object) && !isTrusted(installed, object.metadata.namespace);
}

export interface Predecessors {
  /** The Deployments of what Fairlead replaces. Undefined if the user may not list them. */
  real: KubeObject[] | undefined;
  /** Those of Flux and Image Updater that no tenant can have made. A doubt may keep a restriction, but must not give a flag. */
  adoptable: KubeObject[];
  /** About those that only have such a name or image. */
  warnings: Failure[];
}

export async function findPredecessors(kube: ClusterReader, instance: Instance): Promise<Predecessors> {
  const all = (await unlessForbidden(kube.list(DEPLOYMENT)))?.filter(isPredecessor);
  if (!all) return { real: undefined, adoptable: [], warnings: [] };
  const real = await withoutLookAlikes(all, kube, (namespace) => isTrusted(instance, namespace));
  const ignored = all.filter(
    (one) => !real.includes(one) && instance.watched.matches(one.metadata.namespace ?? ''),
  );
  const [adoptable, doubtful]: [KubeObject[], KubeObject[]] = [[], []];
  for (const one of real.filter(
    (deployment) => fluxControllerIn(deployment) || runsImageUpdater(deployment),
  )) {
    const mayChoose = runsImageUpdater(one) ? isTrusted : mayChooseFlags;
    const isSure = mayChoose(instance, one.metadata.namespace) || (await hasClusterRights(one, kube));
    (isSure ? adoptable : doubtful).push(one);
  }
  const warnings = [
    ...warningAbout(
      ignored,
      'may run Flux or Argo CD Image Updater, but without rights in the whole cluster, so the checks left that out',
      'If it is a real one that Fairlead replaces, stop it, and compare its flags with docs/migrating.md',
    ),
    ...warningAbout(
      doubtful,
      'may run Flux or Argo CD Image Updater, but nothing shows that it has rights in the whole cluster, so its flags are not adopted',
      'If it is a real one that Fairlead replaces, install as a cluster admin, or give its flags yourself',
    ),
  ];
  return { real, adoptable, warnings };
}

function warningAbout(deployments: readonly KubeObject[], problem: string, fix: string): Failure[] {
  const names = shortList(deployments.map((one) => formatRef(refOf(one))));
  return deployments.length > 0 ? [new Failure('DeploymentIgnored', `${names} ${problem}`, { fix })] : [];
}
