import { ApplicationReport } from '../../api/application-report.ts';
import { kindsNeededBy, servesOnlyArgo } from '../../api/argo-kinds.ts';
import type { Kind } from '../../api/define-kind.ts';
import { kinds } from '../../api/kinds.ts';
import type { KubeObject, ObjectRef } from '../../base/objects.ts';
import { applicationRules, argoBindingName, argoRbac } from './argo-rbac.ts';
import type { Instance, InstanceName } from './instance.ts';
import { binding, qualifiedName, RBAC_GROUP, READ, role, roleWithBinding, rulesFor } from './rbac-objects.ts';
import { sopsRules } from './sops-access.ts';

const WRITE = ['create', 'update', 'patch', 'delete', 'deletecollection'];
const namespacedKinds = kinds.filter(({ namespaced }) => namespaced);

export function serviceAccount(
  { name, namespace }: InstanceName,
  annotations: Instance['accountAnnotations'] = {},
): KubeObject {
  const metadata = { name, namespace, ...(Object.keys(annotations).length > 0 && { annotations }) };
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata };
}

export function applyBindingName(account: InstanceName): string {
  return qualifiedName(account, 'apply');
}

/** Whether an object is one of the bindings that show where an instance has its rights. */
export function isScopeBinding(instance: InstanceName, { kind, name }: ObjectRef): boolean {
  return (
    kind.endsWith('RoleBinding') && [applyBindingName(instance), argoBindingName(instance)].includes(name)
  );
}

/** Lets an account apply whatever Git holds: anywhere, or as an admin of some namespaces. */
export function applyRbac(account: InstanceName, confinedTo: Instance['confinedTo']): KubeObject[] {
  const name = applyBindingName(account);
  if (!confinedTo) return [binding({ name }, { kind: 'ClusterRole', name: 'cluster-admin' }, account)];
  const rules = rulesFor([...READ, ...WRITE], namespacedKinds);
  // A Role with `*` would also let it relabel the Namespace, and so lift its Pod Security level.
  return confinedTo.flatMap((namespace) => [
    binding({ name, namespace }, { kind: 'ClusterRole', name: 'admin' }, account),
    ...roleWithBinding(qualifiedName(account, 'kinds'), namespace, rules, account),
  ]);
}

/** `editable` are the kinds that Kubernetes' `edit` and `admin` roles get to write. */
export function rbacManifests(instance: Instance, editable: readonly Kind[]): KubeObject[] {
  const { confinedTo, flags } = instance;
  const own = servesOnlyArgo(flags.controllers)
    ? [...argoRbac(instance), ...controllerRoles(instance, [])]
    : [...applyRbac(instance, confinedTo), ...(confinedTo ? controllerRoles(instance, confinedTo) : [])];
  return [
    serviceAccount(instance, instance.accountAnnotations),
    ...own,
    ...(confinedTo ? [] : tenantRoles(instance, editable)),
  ];
}

/** `adminOf` are the namespaces in which the instance is an admin. */
function controllerRoles(instance: Instance, adminOf: readonly string[]): KubeObject[] {
  const everywhere = [
    { apiGroups: [''], resources: ['events'], verbs: ['create'] },
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: [...READ, 'create', 'patch'] },
  ];
  const whereWatched = [...rulesFor(['get', 'patch'], namespacedKinds, '/status'), ...applicationRules];
  // `admin` lets it get the token of any account. Here it needs only its own, for clouds, Vault and other clusters.
  const ownToken = {
    apiGroups: [''],
    resources: ['serviceaccounts/token'],
    resourceNames: [instance.name],
    verbs: ['create'],
  };
  return [...new Set([...adminOf, instance.namespace])].flatMap((namespace) => {
    const rules = adminOf.includes(namespace)
      ? [...everywhere, ...whereWatched]
      : [...everywhere, ownToken, ...sopsRules(instance)];
    return roleWithBinding(qualifiedName(instance, 'controller'), namespace, rules, instance);
  });
}

export function aggregationLabel(role: string): string {
  return `${RBAC_GROUP}/aggregate-to-${role}`;
}

function addedTo(...roles: string[]): Record<string, string> {
  return Object.fromEntries(roles.map((name) => [aggregationLabel(name), 'true']));
}

export function writeRoleName(instance: InstanceName): string {
  return qualifiedName(instance, 'write');
}

/** Adds our kinds to Kubernetes' own `view`, `edit` and `admin`. NamespaceGrants stay with cluster admins. */
function tenantRoles(instance: Instance, editable: readonly Kind[]): KubeObject[] {
  const needed = kindsNeededBy(instance.flags.controllers);
  const written = namespacedKinds.filter((kind) => needed.includes(kind));
  const reports = needed.filter((kind) => !kinds.includes(kind));
  const labels = addedTo('view', 'edit', 'admin');
  return [
    role({ name: qualifiedName(instance, 'view'), labels }, rulesFor(READ, written)),
    editRole(instance, editable),
    // For an administrator to bind to those who may write more than `edit` does.
    role({ name: writeRoleName(instance) }, [
      ...rulesFor([...READ, ...WRITE], written),
      // A report's annotations suspend an Application that an ApplicationSet generates.
      ...rulesFor([...READ, 'patch'], [ApplicationReport]),
    ]),
    // A report is in the reader's own namespace, so no right has to be withdrawn when a Grant goes.
    role({ name: qualifiedName(instance, 'reports'), labels }, rulesFor(READ, reports)),
  ];
}

/** With no kinds it is empty rather than absent, so that `kubectl apply` of an export also takes rights back. */
export function editRole(instance: InstanceName, editable: readonly Kind[]): KubeObject {
  const labels = editable.length > 0 ? addedTo('edit', 'admin') : {};
  return role({ name: qualifiedName(instance, 'edit'), labels }, rulesFor(WRITE, editable));
}
