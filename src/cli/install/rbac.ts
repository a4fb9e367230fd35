import { ApplicationReport } from '../../api/application-report.ts';
import type { Kind } from '../../api/define-kind.ts';
import { kinds } from '../../api/kinds.ts';
import { TenantReport } from '../../api/tenant-report.ts';
import { groupBy } from '../../base/collections.ts';
import type { KubeObject, ObjectMeta } from '../../base/objects.ts';
import type { Instance, InstanceName } from './instance.ts';
import { sopsRules } from './sops-access.ts';

const GROUP = 'rbac.authorization.k8s.io';
export const RBAC_API_VERSION = `${GROUP}/v1`;

const READ = ['get', 'list', 'watch'];
const WRITE = ['create', 'update', 'patch', 'delete', 'deletecollection'];
const namespacedKinds = kinds.filter(({ namespaced }) => namespaced);

/** Lists each resource by name, since `*` would include `status`, and a forged status can redirect a prune. */
function rulesFor(verbs: readonly string[], subresource = '', of: readonly Kind[] = namespacedKinds) {
  return [...groupBy(of, ({ group }) => group)].map(([group, members]) => ({
    apiGroups: [group],
    resources: members.map(({ plural }) => plural + subresource),
    verbs,
  }));
}

export function serviceAccount(
  { name, namespace }: InstanceName,
  annotations: Instance['accountAnnotations'] = {},
): KubeObject {
  const metadata = { name, namespace, ...(Object.keys(annotations).length > 0 && { annotations }) };
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata };
}

function binding(
  metadata: ObjectMeta,
  role: { kind: string; name: string },
  { name, namespace }: InstanceName,
): KubeObject {
  return {
    apiVersion: RBAC_API_VERSION,
    kind: metadata.namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata,
    roleRef: { apiGroup: GROUP, ...role },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  };
}

function role(metadata: ObjectMeta, rules: readonly object[]): KubeObject {
  return { apiVersion: RBAC_API_VERSION, kind: metadata.namespace ? 'Role' : 'ClusterRole', metadata, rules };
}

function roleWithBinding(
  name: string,
  namespace: string,
  rules: readonly object[],
  account: InstanceName,
): KubeObject[] {
  return [role({ name, namespace }, rules), binding({ name, namespace }, { kind: 'Role', name }, account)];
}

/** Unique in the cluster, since no namespace or account has a colon in its name. */
function qualifiedName({ name, namespace }: InstanceName, purpose: string): string {
  return `${name}:${namespace}:${purpose}`;
}

export function applyBindingName(account: InstanceName): string {
  return qualifiedName(account, 'apply');
}

/** Lets an account apply whatever Git holds: anywhere, or as an admin of some namespaces. */
export function applyRbac(account: InstanceName, confinedTo: Instance['confinedTo']): KubeObject[] {
  const name = applyBindingName(account);
  if (!confinedTo) return [binding({ name }, { kind: 'ClusterRole', name: 'cluster-admin' }, account)];
  // A Role with `*` would also let it relabel the Namespace, and so lift its Pod Security level.
  return confinedTo.flatMap((namespace) => [
    binding({ name, namespace }, { kind: 'ClusterRole', name: 'admin' }, account),
    ...roleWithBinding(qualifiedName(account, 'kinds'), namespace, rulesFor([...READ, ...WRITE]), account),
  ]);
}

/** `editable` are the kinds that Kubernetes' `edit` and `admin` roles get to write. */
export function rbacManifests(instance: Instance, editable: readonly Kind[]): KubeObject[] {
  const { confinedTo } = instance;
  return [
    serviceAccount(instance, instance.accountAnnotations),
    ...applyRbac(instance, confinedTo),
    ...(confinedTo ? controllerRoles(instance, confinedTo) : tenantRoles(instance, editable)),
  ];
}

function controllerRoles(instance: Instance, watched: readonly string[]): KubeObject[] {
  const everywhere = [
    { apiGroups: [''], resources: ['events'], verbs: ['create'] },
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: [...READ, 'create', 'patch'] },
  ];
  const whereWatched = [
    ...rulesFor(['get', 'patch'], '/status'),
    { apiGroups: ['argoproj.io'], resources: ['applications'], verbs: [...READ, 'patch'] },
    { apiGroups: ['argoproj.io'], resources: ['applicationsets'], verbs: READ },
    ...rulesFor([...READ, 'create', 'delete'], '', [ApplicationReport]),
    ...rulesFor(['patch'], '/status', [ApplicationReport]),
  ];
  // Where it watches, `admin` lets it get the token of any account. Here it needs only its own, for Vault and other clusters.
  const ownToken = {
    apiGroups: [''],
    resources: ['serviceaccounts/token'],
    resourceNames: [instance.name],
    verbs: ['create'],
  };
  return [...new Set([...watched, instance.namespace])].flatMap((namespace) => {
    const rules = watched.includes(namespace)
      ? [...everywhere, ...whereWatched]
      : [...everywhere, ownToken, ...sopsRules(instance)];
    return roleWithBinding(qualifiedName(instance, 'controller'), namespace, rules, instance);
  });
}

export function aggregationLabel(role: string): string {
  return `${GROUP}/aggregate-to-${role}`;
}

function addedTo(...roles: string[]): Record<string, string> {
  return Object.fromEntries(roles.map((name) => [aggregationLabel(name), 'true']));
}

export function writeRoleName(instance: InstanceName): string {
  return qualifiedName(instance, 'write');
}

/** Adds our kinds to Kubernetes' own `view`, `edit` and `admin`. NamespaceGrants stay with cluster admins. */
function tenantRoles(instance: Instance, editable: readonly Kind[]): KubeObject[] {
  return [
    role({ name: qualifiedName(instance, 'view'), labels: addedTo('view', 'edit', 'admin') }, rulesFor(READ)),
    editRole(instance, editable),
    // For an administrator to bind to those who may write more than `edit` does.
    role({ name: writeRoleName(instance) }, [
      ...rulesFor([...READ, ...WRITE]),
      // A report's annotations suspend an Application that an ApplicationSet generates.
      ...rulesFor([...READ, 'patch'], '', [ApplicationReport]),
    ]),
    // A report is in the reader's own namespace, so no right has to be withdrawn when a Grant goes.
    role(
      { name: qualifiedName(instance, 'reports'), labels: addedTo('view', 'edit', 'admin') },
      rulesFor(READ, '', [TenantReport, ApplicationReport]),
    ),
  ];
}

/** With no kinds it is empty rather than absent, so that `kubectl apply` of an export also takes rights back. */
export function editRole(instance: InstanceName, editable: readonly Kind[]): KubeObject {
  const labels = editable.length > 0 ? addedTo('edit', 'admin') : {};
  return role({ name: qualifiedName(instance, 'edit'), labels }, rulesFor(WRITE, '', editable));
}
