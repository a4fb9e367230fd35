/** The RoleBindings that a NamespaceGrant keeps in its namespaces. */

import { z } from 'zod';
import { unlessInvalid } from '../../../base/failure.ts';
import { isDnsLabel, type KubeObject, type ObjectRef } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { expandNamespace } from '../../../runtime/access/grants/grant.ts';
import type { GrantRecord } from '../../../runtime/access/grants/granted-namespace.ts';
import { namesFor, type Requester } from '../../../runtime/access/grants/namespace-grant.ts';
import type { Watchable } from '../../../runtime/caches.ts';
import { guardedPatch } from '../../../runtime/guarded-write.ts';
import { AS_FAIRLEAD } from './managed-objects.ts';

const RBAC = 'rbac.authorization.k8s.io';
export const ACCOUNT_BINDING = 'fairlead-namespace-grant';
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

/** The namespace whose service accounts a subject names, in any of RBAC's three spellings. */
function accountHomeIn({ kind, name, namespace }: Subject): string | undefined {
  if (kind === 'ServiceAccount') return namespace;
  return (kind === 'User' ? /^system:serviceaccount:([^:]+):/ : /^system:serviceaccounts:(.+)/).exec(
    name,
  )?.[1];
}

/**
 * Whether a later namespace with the requester's name would have this subject, or could get it by requesting a
 * namespace. It can't request the `ordinary` ones, which exist and belong to no requester.
 */
export function passesToSuccessor(
  subject: Subject,
  { record, grant }: GrantRecord,
  ordinary: ReadonlySet<string>,
): boolean {
  const { requester } = record;
  const home = accountHomeIn(subject);
  if (home === requester) return true;
  if (home && home !== record.name && !ordinary.has(home))
    return unlessInvalid(() => namesFor(grant.spec.names, requester).matches(home)) ?? false;
  return (grant.spec.subjects ?? []).some(
    ({ kind, name }) =>
      kind === subject.kind && name !== subject.name && expandNamespace(name, requester) === subject.name,
  );
}

/** Takes those subjects out of the RoleBindings that the tenant made itself. Returns what it took out. */
export async function unbindRequester(
  orphan: GrantRecord,
  isOrdinary: (namespace: string) => Promise<boolean>,
  kube: KubeClient,
): Promise<string[]> {
  const bindings = await kube.list(RoleBinding, { namespace: orphan.record.name });
  const subjectsOf = (binding: KubeObject) => subjectList.parse(binding.subjects);
  const ordinary = new Set<string>();
  for (const home of new Set(bindings.flatMap(subjectsOf).map(accountHomeIn)))
    if (home && isDnsLabel(home) && (await isOrdinary(home))) ordinary.add(home);
  const isStale = (subject: Subject) => passesToSuccessor(subject, orphan, ordinary);
  const withoutStale = (binding: KubeObject) =>
    subjectsOf(binding).some(isStale)
      ? { subjects: subjectsOf(binding).filter((one) => !isStale(one)) }
      : undefined;
  const unbound: string[] = [];
  for (const binding of bindings) {
    await guardedPatch(kube, binding, withoutStale, AS_FAIRLEAD);
    for (const { kind, name } of subjectsOf(binding).filter(isStale))
      unbound.push(`${kind} ${name} from RoleBinding/${binding.metadata.name}`);
  }
  return unbound;
}
