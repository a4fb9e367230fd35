import { groupOf, type ObjectType } from '../base/objects.ts';
import type { KubeClient } from '../kube/client.ts';
import type { ApiResource } from '../kube/discovery.ts';
import { UnknownKindError } from '../kube/errors.ts';

/** A kind in the given version, or else in one that is still served. Undefined if the whole kind is absent. */
export async function servedAs(type: ObjectType, kube: KubeClient): Promise<ApiResource | undefined> {
  try {
    return await kube.resolve(type);
  } catch (error) {
    if (!(error instanceof UnknownKindError)) throw error;
    return (await kube.discover(groupOf(type.apiVersion))).find(({ kind }) => kind === type.kind);
  }
}
