/** The RoleBindings that a NamespaceGrant keeps in its namespaces. */

import { z } from 'zod';
import type { KubeObject, ObjectRef } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { expandNamespace } from '../../../runtime/access/grants/grant.ts';
import type { GrantRecord } from '../../../runtime/access/grants/granted-namespace.ts';
import type { Requester } from '../../../runtime/access/grants/namespace-grant.ts';
import type { Watchable } from '../../../runtime/caches.ts';
import { guardedPatch } from '../../../runtime/guarded-write.ts';
import { AS_FAIRLEAD } from './managed-objects.ts';

const RBAC = 'rbac.authorization.k8s.io';
const ACCOUNT_BINDING = 'fairlead-namespace-grant';
const SUBJECTS_BINDING = 'fairlead-namespace-grant-subjects';

export const GRANT_BINDINGS = [ACCOUNT_BINDING, SUBJECTS_BINDING];

export const RoleBinding: Watchable = {
  apiVersion: `${RBAC}/v1`,
  kind: 'RoleBinding',
  namespaced: true,
  metadataOnly: true,
};

const subjectList = z
  .array(z.looseObject({ kind: z.string(), name: z.string(), namespace: z.string().optional() }))
  .catch([]);
type Subject = z.infer<typeof subjectList>[number];

export function bindingRef(name: string, namespace: string): ObjectRef {
  return { apiVersion: RoleBinding.apiVersion, kind: RoleBinding.kind, name, namespace };
}

/** `accountHome` is the service account's namespace, if that still belongs to the requester. */
export function wantedBindings(
  { record, grant }: GrantRecord,
  requester: Requester,
  accountHome: Requester | undefined,
): KubeObject[] {
  const { clusterRole, subjects = [] } = grant.spec;
  if (!clusterRole) return [];
  // Subjects are only names. With this owner, Kubernetes deletes the binding even while Fairlead is down.
  const binding = (name: string, owner: Requester, bound: Subject[]): KubeObject => ({
    apiVersion: RoleBinding.apiVersion,
    kind: RoleBinding.kind,
    metadata: {
      name,
      namespace: record.name,
      ownerReferences: [{ apiVersion: 'v1', kind: 'Namespace', name: owner.name, uid: owner.uid ?? '' }],
    },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: clusterRole },
    subjects: bound,
  });
  const [, account] = record.serviceAccount?.split('/') ?? [];
  const people = subjects.map(({ kind, name }) => ({
    apiGroup: RBAC,
    kind,
    name: expandNamespace(name, requester.name),
  }));
  return [
    ...(account && accountHome
      ? [
          binding(ACCOUNT_BINDING, accountHome, [
            { kind: 'ServiceAccount', name: account, namespace: accountHome.name },
          ]),
        ]
      : []),
    ...(people.length > 0 ? [binding(SUBJECTS_BINDING, requester, people)] : []),
  ];
}

export function bindingContentOf({ metadata, roleRef, subjects }: KubeObject): object {
  return { metadata: { ownerReferences: metadata.ownerReferences }, roleRef, subjects };
}

/** Whether a later namespace with the requester's name would have this subject. */
export function isNamedAfterRequester(subject: Subject, { record, grant }: GrantRecord): boolean {
  const { kind, name, namespace } = subject;
  const { requester } = record;
  return (
    (kind === 'ServiceAccount' && namespace === requester) ||
    (kind === 'User' && name.startsWith(`system:serviceaccount:${requester}:`)) ||
    (kind === 'Group' && name === `system:serviceaccounts:${requester}`) ||
    (grant.spec.subjects ?? []).some(
      (own) => own.kind === kind && own.name !== name && expandNamespace(own.name, requester) === name,
    )
  );
}

/** Takes those subjects out of the RoleBindings that the tenant made itself. Returns what it took out. */
export async function unbindRequester(orphan: GrantRecord, kube: KubeClient): Promise<string[]> {
  const unbound: string[] = [];
  const staleIn = (binding: KubeObject) =>
    subjectList.parse(binding.subjects).filter((subject) => isNamedAfterRequester(subject, orphan));
  const withoutStale = (binding: KubeObject) => {
    const subjects = subjectList.parse(binding.subjects).filter((one) => !isNamedAfterRequester(one, orphan));
    return staleIn(binding).length > 0 ? { subjects } : undefined;
  };
  for (const binding of await kube.list(RoleBinding, { namespace: orphan.record.name })) {
    await guardedPatch(kube, binding, withoutStale, AS_FAIRLEAD);
    for (const { kind, name } of staleIn(binding))
      unbound.push(`${kind} ${name} from RoleBinding/${binding.metadata.name}`);
  }
  return unbound;
}
