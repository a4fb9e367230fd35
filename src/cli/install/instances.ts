/** The instances in a cluster, and which of them a command line means. */
import { groupBy } from '../../base/collections.ts';
import { Failure, unlessInvalid, usageError } from '../../base/failure.ts';
import { keyOf, type ObjectType, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import type { ClusterReader } from './cluster.ts';
import { installedInstance } from './installed-settings.ts';
import { defaultPlacement, type Instance, type InstanceName, instanceNamedBy } from './instance.ts';
import { isScopeBinding } from './rbac.ts';
import { RBAC_API_VERSION } from './rbac-objects.ts';
import { decides, type InstallRequest } from './settings.ts';
import { DEPLOYMENT } from './workload.ts';

export interface KnownInstance extends InstanceName {
  /** The namespaces in which it is bound. Undefined if it is bound in the whole cluster. */
  boundIn: readonly string[] | undefined;
  /** Undefined if its Deployment is missing or can't be read. */
  instance: Instance | undefined;
}

/** Instances are found by their bindings, since any editor can create a Deployment that looks like one. */
export async function listInstances(kube: ClusterReader): Promise<KnownInstance[]> {
  const labelSelector = 'app.kubernetes.io/name=fairlead';
  const list = async (type: ObjectType) => (await unlessForbidden(kube.list(type, { labelSelector }))) ?? [];
  const [deployments, ...bindings] = await Promise.all([
    list(DEPLOYMENT),
    list({ apiVersion: RBAC_API_VERSION, kind: 'ClusterRoleBinding' }),
    list({ apiVersion: RBAC_API_VERSION, kind: 'RoleBinding' }),
  ]);
  const bound = bindings.flat().flatMap((binding) => {
    const name = instanceNamedBy(binding);
    const where = binding.metadata.namespace;
    return name && isScopeBinding(name, refOf(binding)) ? [{ name, where }] : [];
  });
  return [...groupBy(bound, ({ name }) => keyOf(name))].map(([key, group]) => {
    const [{ name }] = group;
    const deployment = deployments.find(({ metadata }) => keyOf(metadata) === key);
    const namespaces = group.flatMap(({ where }) => where ?? []);
    return {
      ...name,
      boundIn: namespaces.length === group.length ? namespaces : undefined,
      instance: deployment && unlessInvalid(() => installedInstance(name, deployment)),
    };
  });
}

/**
 * `--namespace` and `--name` also stay as they are when they aren't given. Where the request could mean either an
 * installed instance or a new one beside it, a guess could widen rights, so it is refused.
 */
export function chooseInstance(request: InstallRequest, known: readonly KnownInstance[]): InstanceName {
  const { watched, ...byDefault } = defaultPlacement(request);
  if (known.some((one) => keyOf(one) === keyOf(byDefault))) return byDefault;
  const setsScope = decides(request, 'watch-namespaces') || request.given.has('watch-all-namespaces');
  const candidates = known.filter(
    (one) =>
      (request.name ?? one.name) === one.name &&
      (request.namespace ?? one.namespace) === one.namespace &&
      (!setsScope || mayOverlap(watchedBy(one), watched)),
  );
  const [first, second] = candidates;
  if (!first) return byDefault;
  // Roles in more namespaces, or another kind of binding, may well be meant for a new instance.
  const keepsScope = first.boundIn
    ? watched.exactNames?.every((name) => first.boundIn?.includes(name))
    : !watched.exactNames;
  if (!second && first.name === byDefault.name && (!setsScope || keepsScope))
    return { name: first.name, namespace: first.namespace };
  const flagsFor = ({ name, namespace }: InstanceName) => `"-n ${namespace} --name ${name}"`;
  throw usageError(
    `this could change the installed instance ${shortList(candidates.map(keyOf), 5, ' or ')}, or add one that handles the same namespaces`,
    `Add ${flagsFor(first)} to change ${keyOf(first)}, or ${flagsFor(byDefault)} to add an instance`,
  );
}

/** Only where the flags prove it. The running instances report any other overlap, as an event. */
export function overlapWarnings({ flags, watched }: Instance, others: readonly KnownInstance[]): Failure[] {
  return others.flatMap(({ instance: other }) => {
    if (!other?.flags.controllers.some((name) => flags.controllers.includes(name))) return [];
    if (flags.watchLabelSelector && other.flags.watchLabelSelector) return [];
    const names = watched.exactNames ?? other.watched.exactNames ?? [];
    const shared = names.filter((name) => watched.matches(name) && other.watched.matches(name));
    if (shared.length === 0) return [];
    return new Failure('InstancesOverlap', `the instance ${keyOf(other)} also handles ${shortList(shared)}`, {
      fix: `Leave ${shared.length > 1 ? 'them' : 'it'} out of one instance's --watch-namespaces`,
    });
  });
}

export function watchedBy({ boundIn, instance }: KnownInstance): Patterns {
  return boundIn ? new Patterns(boundIn) : (instance?.watched ?? new Patterns(['*']));
}

/** Two lists that both have globs can't be compared. */
function mayOverlap(a: Patterns, b: Patterns): boolean {
  return (
    a.exactNames?.some((name) => b.matches(name)) ?? b.exactNames?.some((name) => a.matches(name)) ?? true
  );
}
