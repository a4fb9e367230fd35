/** Preflight checks for a cluster that runs Flux. */
import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';
import {
  containersOf,
  deploymentFlags,
  fluxControllerIn,
  isFluxItself,
  lockdownFailure,
} from '../../engine/apply/flux-installation.ts';
import { runsImageUpdater } from '../../inspect/cluster/image-updater/process.ts';
import { isRunning } from '../../inspect/cluster/image-updater/running.ts';
import { tenancySettings } from '../../runtime/access/settings.ts';
import { scopeMatcher, watchedNamespaces } from '../run/instance-scope.ts';
import type { ControllerName } from '../run/options.ts';
import type { Instance } from './instance.ts';

/** `objects` are those of our kinds that this instance would handle. */
export function fluxFindings(
  instance: Instance,
  deployments: readonly KubeObject[],
  objects: readonly KubeObject[],
): Failure[] {
  const { flags } = instance;
  const conflicting = deployments.filter((one) => overlapsInstance(one, instance, objects));
  const flux = deployments.filter((one) => isFluxItself(one));
  const lockdown = flags.ignoreFluxLockdown ? undefined : lockdownFailure(flux, tenancySettings(flags));
  return [
    ...objects.filter((one) => isFluxItself(one, objects) && !isSuspended(one)).map(installsFlux),
    ...conflicting.filter(isRunning).map((one) => stillRunning(one, 'would work on the same objects')),
    ...(lockdown ? [lockdown] : []),
  ];
}

function runsImage(deployment: KubeObject, image: RegExp): boolean {
  return containersOf(deployment).some((container) => image.test(String(valueAt(container, 'image'))));
}

export function isOperator(deployment: KubeObject): boolean {
  return runsImage(deployment, /(?:^|\/)flux-operator(?:$|[:@])/);
}

/** Whether a Deployment has the name or the image of something that Fairlead replaces. */
export function isPredecessor(deployment: KubeObject): boolean {
  return isOperator(deployment) || runsImageUpdater(deployment) || counterpartOf(deployment) !== undefined;
}

/** False if the instance is to run beside the Flux of `deployments`, or does none of Flux's work. */
export function replacesFlux(
  instance: Instance,
  deployments: readonly KubeObject[],
  objects: readonly KubeObject[],
): boolean {
  const flux = deployments.filter((one) => isFluxItself(one));
  if (flux.length === 0) return !servesOnlyArgo(instance.flags.controllers);
  return flux.some((one) => overlapsInstance(one, instance, objects));
}

function counterpartOf(deployment: KubeObject): ControllerName | undefined {
  return fluxControllerIn(deployment)?.split('-')[0] as ControllerName | undefined;
}

/** A Deployment limited to a shard or a namespace conflicts only if one of our objects is in that scope. */
function overlapsInstance(
  deployment: KubeObject,
  { flags }: Instance,
  objects: readonly KubeObject[],
): boolean {
  const controller = counterpartOf(deployment);
  if (!controller || !flags.controllers.includes(controller)) return false;
  const namespaces = namespacesWatchedBy(deployment);
  const selector = new Map(deploymentFlags(deployment)).get('watch-label-selector') ?? '';
  if (namespaces === '*' && selector === '') return true;
  return objects.some(scopeMatcher({ controllers: [controller], namespaces, selector }));
}

export function stillRunning(deployment: KubeObject, consequence: string): Failure {
  const { name, namespace } = deployment.metadata;
  return new Failure('StillRunning', `${formatRef(refOf(deployment))} is running, and ${consequence}`, {
    fix: `Stop it with "kubectl -n ${namespace} scale deployment ${name} --replicas=0", and wait for its Pods to go`,
  });
}

/** The HelmRelease is no longer applied from Git, but would still be upgraded and have its drift corrected. */
function installsFlux(release: KubeObject): Failure {
  const { name, namespace } = release.metadata;
  return new Failure('InstallsFlux', `${formatRef(refOf(release))} installs Flux, and would start it again`, {
    fix: `Suspend it with "flux -n ${namespace} suspend helmrelease ${name}"`,
  });
}

export function namespacesWatchedBy(deployment: KubeObject): string {
  const { 'watch-namespaces': watchNamespaces, 'watch-all-namespaces': watchAllNamespaces } =
    Object.fromEntries(deploymentFlags(deployment));
  return watchedNamespaces({ watchNamespaces, watchAllNamespaces }, deployment.metadata.namespace ?? '');
}
