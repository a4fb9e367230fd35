/** The pieces that an instance's RBAC is made of. */
import type { Kind } from '../../api/define-kind.ts';
import { groupBy } from '../../base/collections.ts';
import type { KubeObject, ObjectMeta } from '../../base/objects.ts';
import type { InstanceName } from './instance.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
export const RBAC_API_VERSION = `${RBAC_GROUP}/v1`;

export const READ = ['get', 'list', 'watch'];

/** Lists each resource by name, since `*` would include `status`, and a forged status can redirect a prune. */
export function rulesFor(verbs: readonly string[], of: readonly Kind[], subresource = ''): object[] {
  return [...groupBy(of, ({ group }) => group)].map(([group, members]) => ({
    apiGroups: [group],
    resources: members.map(({ plural }) => plural + subresource),
    verbs,
  }));
}

export function binding(
  metadata: ObjectMeta,
  role: { kind: string; name: string },
  { name, namespace }: InstanceName,
): KubeObject {
  return {
    apiVersion: RBAC_API_VERSION,
    kind: metadata.namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata,
    roleRef: { apiGroup: RBAC_GROUP, ...role },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  };
}

export function role(metadata: ObjectMeta, rules: readonly object[]): KubeObject {
  return { apiVersion: RBAC_API_VERSION, kind: metadata.namespace ? 'Role' : 'ClusterRole', metadata, rules };
}

/** With no namespace, a ClusterRole and a ClusterRoleBinding. */
export function roleWithBinding(
  name: string,
  namespace: string | undefined,
  rules: readonly object[],
  account: InstanceName,
): KubeObject[] {
  const metadata = { name, ...(namespace && { namespace }) };
  const made = role(metadata, rules);
  return [made, binding(metadata, { kind: made.kind, name }, account)];
}

/** Unique in the cluster, since no namespace or account has a colon in its name. */
export function qualifiedName({ name, namespace }: InstanceName, purpose: string): string {
  return `${name}:${namespace}:${purpose}`;
}
