/**
 * Sets apart what a tenant could have written. It gets warnings and never findings, or any tenant could stop every
 * upgrade, and choose the flags that a fix tells the administrator to add.
 */
import { Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { FLUX_NAMESPACE, withoutLookAlikes } from '../../inspect/cluster/running-flux.ts';
import { instanceScope, scopeMatcher } from '../run/instance-scope.ts';
import type { ClusterReader } from './cluster.ts';
import { isPredecessor } from './flux-findings.ts';
import type { Instance } from './instance.ts';
import { DEPLOYMENT } from './workload.ts';

/** Whoever may write in one of these namespaces can already use the instance's rights, Flux's or Argo CD's. */
export function isTrusted({ namespace: own, flags, tenancy }: Instance, namespace = ''): boolean {
  return (
    [own, FLUX_NAMESPACE, flags.argocdNamespace].includes(namespace) ||
    tenancy.adminNamespaces.matches(namespace)
  );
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
  /** About those that only have such a name or image. */
  warnings: Failure[];
}

export async function findPredecessors(kube: ClusterReader, instance: Instance): Promise<Predecessors> {
  const all = (await unlessForbidden(kube.list(DEPLOYMENT)))?.filter(isPredecessor);
  if (!all) return { real: undefined, warnings: [] };
  const real = await withoutLookAlikes(all, kube, (namespace) => isTrusted(instance, namespace));
  const ignored = all.filter(
    (one) => !real.includes(one) && instance.watched.matches(one.metadata.namespace ?? ''),
  );
  if (ignored.length === 0) return { real, warnings: [] };
  const names = shortList(ignored.map((one) => formatRef(refOf(one))));
  const message = `${names} may run Flux or Argo CD Image Updater, but without rights in the whole cluster, so the checks left that out`;
  const fix =
    'If it is a real one that Fairlead replaces, stop it, and compare its flags with docs/migrating.md';
  return { real, warnings: [new Failure('DeploymentIgnored', message, { fix })] };
}
