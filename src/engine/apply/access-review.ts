import { valueAt } from '../../base/json.ts';
import { groupKindOf, groupOf, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';

/** Asks the API server whether the client's identity may do something to an object. */
export async function canI(
  kube: KubeClient,
  verb: string,
  ref: Omit<ObjectRef, 'name'> & { name?: string },
): Promise<boolean> {
  const { plural: resource } = await kube.resolve(ref);
  const { name } = ref;
  // The API server takes a Namespace to be inside itself.
  const namespace = groupKindOf(ref) === 'Namespace' ? name : ref.namespace;
  const review = await kube.create({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    metadata: { name: '' },
    spec: { resourceAttributes: { verb, group: groupOf(ref.apiVersion), resource, name, namespace } },
  });
  return valueAt(review, 'status', 'allowed') === true;
}
