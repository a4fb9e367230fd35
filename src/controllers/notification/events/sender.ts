/** Flux's events carry no credential, so the sender's address is all that says who posted one. */
import { isIP } from 'node:net';
import { textAt, valueAt } from '../../../base/json.ts';
import { groupOf, type KubeObject, type ObjectRef } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { accountMay } from '../../../engine/apply/access-review.ts';

/**
 * False if the address is a Pod's whose account may not write the object's status, as the object's controller
 * does. An address that is no Pod's is left to the NetworkPolicy: a node or a mesh's proxy may have put its own there.
 */
export async function mayReportOn(ref: ObjectRef, address: string, kube: KubeClient): Promise<boolean> {
  const ip = address.replace(/^::ffff:(?=\d+\.)/, '');
  if (!isIP(ip)) return true;
  const fieldSelector = `status.podIP=${ip},status.phase!=Succeeded,status.phase!=Failed`;
  const pods = await unlessForbidden(kube.list({ apiVersion: 'v1', kind: 'Pod' }, { fieldSelector }));
  const { plural: resource } = await kube.resolve(ref);
  const { name, namespace } = ref;
  const action = {
    verb: 'patch',
    group: groupOf(ref.apiVersion),
    resource,
    subresource: 'status',
    name,
    namespace,
  };
  for (const pod of pods?.filter(hasOwnAddress) ?? []) {
    const account = {
      name: textAt(pod.spec, 'serviceAccountName') || 'default',
      namespace: pod.metadata.namespace,
    };
    if (!(await accountMay(kube, account, action))) return false;
  }
  return true;
}

function hasOwnAddress({ spec }: KubeObject): boolean {
  return valueAt(spec, 'hostNetwork') !== true;
}
