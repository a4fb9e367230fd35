import { backoffMs, sleep } from '../../../base/concurrency.ts';
import { groupOf, type ObjectType } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import type { ApiResource } from '../../../clients/kube/discovery.ts';
import { unlessUnknownKind } from '../../../clients/kube/errors.ts';

const DISCOVERY_ATTEMPTS = 8;

/** A kind in the given version, or else in one that is still served. Undefined if the whole kind is absent. */
export async function servedAs(type: ObjectType, kube: KubeClient): Promise<ApiResource | undefined> {
  const exact = await unlessUnknownKind(kube.resolve(type));
  return exact ?? (await kube.discover(groupOf(type.apiVersion))).find(({ kind }) => kind === type.kind);
}

/** Waits a few seconds for discovery to list a new kind. After that, the first request reports the error. */
export async function pollUntilServed(type: ObjectType, kube: KubeClient): Promise<void> {
  for (let attempt = 0; attempt < DISCOVERY_ATTEMPTS && !(await servedAs(type, kube)); attempt++) {
    await sleep(backoffMs(attempt, 25, 1000), kube.signal);
  }
}
