/** Decides how far an installed instance's Deployment can be believed. */
import { asFailure, Failure } from '../../base/failure.ts';
import { formatRef, refTo } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { findInstalled } from './installed-objects.ts';
import { installedInstance } from './installed-settings.ts';
import type { Instance, InstanceName } from './instance.ts';
import { applyBindingName } from './rbac.ts';
import { decides, type InstallRequest } from './settings.ts';
import { DEPLOYMENT } from './workload.ts';

export type Found = Awaited<ReturnType<typeof findInstalled>>;

/** The namespaces in which an instance is bound. Undefined if it is a cluster admin. */
export function boundNamespaces(name: InstanceName, { objects }: Found): string[] | undefined {
  const bindings = objects.filter((ref) => ref.name === applyBindingName(name));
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
 * to edit its instance's Deployment, and what it writes into `--watch-namespaces` there must not become a binding.
 */
export function newBindings(instance: Instance, found: Found, request: InstallRequest): string | undefined {
  const bound = boundNamespaces(instance, found);
  if (!bound || (!found.deployment && found.objects.length === 0)) return undefined;
  const added = instance.confinedTo?.filter((name) => !bound.includes(name));
  if (added?.length === 0) return undefined;
  const role = added ? `an admin of ${shortList(added)}` : 'a cluster admin';
  if (decides(request, 'watch-namespaces')) return role;
  if (decides(request, 'watch-all-namespaces') && !instance.flags.watchNamespaces) return role;
  const message = `the flags of ${deploymentOf(instance)} would make it ${role}, which its bindings don't, so someone may have edited them`;
  const scope = `"${sameScope(instance, found)}"${bound.length > 0 ? '' : ' and its --watch-namespaces'}`;
  throw new Failure('FlagsUnconfirmed', message, {
    fix: `Check the Deployment's other flags, then add ${scope}`,
  });
}

/** The flags that keep an instance's Roles as they are. */
function sameScope(name: InstanceName, found: Found): string {
  const bound = boundNamespaces(name, found)?.join(',');
  return `-n ${name.namespace}${bound ? ` --watch-namespaces=${bound}` : ''}`;
}

function deploymentOf(name: InstanceName): string {
  return formatRef(refTo(DEPLOYMENT, name));
}
