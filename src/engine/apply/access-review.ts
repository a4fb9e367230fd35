import { groupBy } from '../../base/collections.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { valueAt } from '../../base/json.ts';
import { groupKindOf, groupOf, type ObjectName, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';

const MAX_CONCURRENT_REVIEWS = 4;

/** Asks the API server whether the client's identity may do something to an object. */
export async function canI(
  kube: KubeClient,
  verb: string,
  ref: Omit<ObjectRef, 'name'> & { name?: string },
): Promise<boolean> {
  const { plural: resource } = await kube.resolve(ref);
  const { name } = ref;
  const namespace = rbacNamespaceOf(ref);
  const review = await kube.create({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    metadata: { name: '' },
    spec: { resourceAttributes: { verb, group: groupOf(ref.apiVersion), resource, name, namespace } },
  });
  return valueAt(review, 'status', 'allowed') === true;
}

/** Whether a service account may do something. Undefined if we may not ask. */
export async function accountMay(
  kube: Pick<KubeClient, 'create'>,
  { name, namespace }: ObjectName,
  resourceAttributes: object,
): Promise<boolean | undefined> {
  const review = kube.create({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    metadata: { name: '' },
    spec: {
      user: `system:serviceaccount:${namespace}:${name}`,
      groups: ['system:serviceaccounts', `system:serviceaccounts:${namespace}`],
      resourceAttributes,
    },
  });
  const answer = await unlessForbidden(review);
  return answer && valueAt(answer, 'status', 'allowed') === true;
}

/** The API server takes a Namespace to be inside itself. */
function rbacNamespaceOf(ref: Parameters<typeof canI>[2]): string | undefined {
  return groupKindOf(ref) === 'Namespace' ? ref.name : ref.namespace;
}

/** The objects of one kind in one namespace. Most RBAC rules treat them alike. */
export function byKindAndNamespace(refs: readonly ObjectRef[]): ObjectRef[][] {
  return [...groupBy(refs, (ref) => `${rbacNamespaceOf(ref)} ${groupKindOf(ref)}`).values()];
}

/** Whether the client may patch the object. Undefined if the cluster has no such kind. */
export function canPatch(kube: KubeClient, ref: Parameters<typeof canI>[2]): Promise<boolean | undefined> {
  return unlessUnknownKind(unlessForbidden(canI(kube, 'patch', ref)).then((allowed) => allowed === true));
}

/** Those of `refs` that the client may patch. It asks by name only where no rule covers the whole kind. */
export async function patchableAmong(kube: KubeClient, refs: readonly ObjectRef[]): Promise<ObjectRef[]> {
  const narrow = async (some: readonly ObjectRef[]): Promise<readonly ObjectRef[]> => {
    const [first] = some;
    if (!first) return [];
    const groups = byKindAndNamespace(some);
    const namespace = groups.length === 1 ? first.namespace : undefined;
    const name = some.length === 1 ? first.name : undefined;
    if (await canPatch(kube, { ...first, namespace, name })) return some;
    if (some.length === 1) return [];
    const parts = groups.length > 1 ? groups : some.map((ref) => [ref]);
    return (await mapLimited(parts, MAX_CONCURRENT_REVIEWS, narrow)).flat();
  };
  return (await mapLimited([...groupBy(refs, groupKindOf).values()], 1, narrow)).flat();
}
