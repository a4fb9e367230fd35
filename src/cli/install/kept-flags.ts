/** Decides how far an installed instance's Deployment can be believed. */
import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { formatRef, refTo } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { argoConfigRoleName } from './argo-rbac.ts';
import type { findInstalled } from './installed-objects.ts';
import { installedInstance } from './installed-settings.ts';
import type { Instance, InstanceName } from './instance.ts';
import { applyBindingName, isScopeBinding } from './rbac.ts';
import { decides, type InstallRequest } from './settings.ts';
import { DEPLOYMENT } from './workload.ts';

export type Found = Awaited<ReturnType<typeof findInstalled>>;

/** The namespaces in which an instance is bound. Undefined if it is bound in the whole cluster. */
export function boundNamespaces(name: InstanceName, { objects }: Found): string[] | undefined {
  const bindings = objects.filter((ref) => isScopeBinding(name, ref));
  const namespaces = bindings.flatMap(({ namespace }) => namespace ?? []);
  return namespaces.length === bindings.length ? namespaces : undefined;
}

/** Undefined for a new instance. Flags that can't be read are never taken to be absent, except with `--reset`. */
export function readInstalled(
  name: InstanceName,
  found: Found,
  { reset }: InstallRequest,
): Instance | undefined {
  try {
    if (found.deployment) return installedInstance(name, found.deployment);
    if (found.objects.length === 0) return undefined;
    throw new Failure('NotFound', `it is gone, and has left ${shortList(found.objects.map(formatRef), 2)}`);
  } catch (error) {
    if (reset) return undefined;
    const { message } = asFailure(error, 'InstallFailed');
    const fix = `Add "${sameScope(name, found)} --reset", and give --image and every other flag that the instance should have`;
    throw new Failure('FlagsUnreadable', `can't read the flags of ${deploymentOf(name)}: ${message}`, {
      fix,
    });
  }
}

/**
 * What an installed instance becomes that its bindings don't make it now. That must be asked for: a team may be able
 * to edit its instance's Deployment, and what it writes into the flags there must not become a binding.
 */
export function newBindings(instance: Instance, found: Found, request: InstallRequest): string | undefined {
  if (isNew(found)) return undefined;
  const { confinedTo, flags } = instance;
  const bound = boundNamespaces(instance, found);
  const added = confinedTo?.filter((name) => bound && !bound.includes(name));
  const growsInScope = bound !== undefined && added?.length !== 0;
  const applies = !servesOnlyArgo(flags.controllers);
  const bindings = found.objects.filter((ref) => isScopeBinding(instance, ref));
  const startsToApply =
    applies && bindings.length > 0 && !bindings.some(({ name }) => name === applyBindingName(instance));
  if (!growsInScope && !startsToApply) return undefined;

  const places = startsToApply ? confinedTo : added;
  const admin = places ? `an admin of ${shortList(places)}` : 'a cluster admin';
  const role = applies
    ? admin
    : `a reader of the Secrets in ${places ? shortList(places) : 'all namespaces'}`;
  const unconfirmed = (toAdd: string) =>
    new Failure(
      'FlagsUnconfirmed',
      `the flags of ${deploymentOf(instance)} would make it ${role}, which its bindings don't, so someone may have edited them`,
      { fix: `Check the Deployment's other flags, then add ${toAdd}` },
    );
  const setsScope =
    decides(request, 'watch-namespaces') ||
    (decides(request, 'watch-all-namespaces') && !flags.watchNamespaces);
  if (growsInScope && !setsScope)
    throw unconfirmed(
      `"${sameScope(instance, found)}"${bound.length > 0 ? '' : ' and its --watch-namespaces'}`,
    );
  if (startsToApply && !decides(request, 'controllers')) throw unconfirmed('"--controllers=argocd"');
  return role;
}

/** Whether a Role in Argo CD's namespace rests on more than a flag that a team may have put into the Deployment. */
export function isArgoConfigConfirmed(instance: Instance, found: Found, request: InstallRequest): boolean {
  const { argocdNamespace } = instance.flags;
  const hasRole = found.objects.some(
    ({ name, namespace }) => name === argoConfigRoleName(instance) && namespace === argocdNamespace,
  );
  return (
    isNew(found) ||
    hasRole ||
    request.reset ||
    request.given.has('argocd-namespace') ||
    (instance.confinedTo?.concat(instance.namespace).includes(argocdNamespace) ??
      boundNamespaces(instance, found) === undefined)
  );
}

function isNew({ deployment, objects }: Found): boolean {
  return !deployment && objects.length === 0;
}

/** The flags that keep an instance's Roles as they are. */
function sameScope(name: InstanceName, found: Found): string {
  const bound = boundNamespaces(name, found)?.join(',');
  return `-n ${name.namespace}${bound ? ` --watch-namespaces=${bound}` : ''}`;
}

function deploymentOf(name: InstanceName): string {
  return formatRef(refTo(DEPLOYMENT, name));
}
