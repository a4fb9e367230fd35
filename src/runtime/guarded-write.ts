import { backoffMs, sleep } from '../base/concurrency.ts';
import { canonicalJson } from '../base/digest.ts';
import { isRecord } from '../base/json.ts';
import { type KubeObject, refOf } from '../base/objects.ts';
import type { KubeClient, WriteOptions } from '../clients/kube/client.ts';
import { hasStatus, MAX_CONFLICTS } from '../clients/kube/errors.ts';

type MergePatch = Record<string, unknown> | undefined;

/**
 * Merge-patches an object with the result of `change`, guarded by its resourceVersion. No patch means no
 * write. On a conflict (also caused by our own write landing before a connection reset), it reads the object
 * and calls `change` again. Returns the latest object, or undefined if it was deleted or has a new UID.
 */
export async function guardedPatch(
  kube: KubeClient,
  object: KubeObject,
  change: (latest: KubeObject) => MergePatch | Promise<MergePatch>,
  options: WriteOptions,
): Promise<KubeObject | undefined> {
  const ref = refOf(object);
  let latest: KubeObject | undefined = object;
  for (let conflicts = 0; latest && latest.metadata.uid === object.metadata.uid; conflicts++) {
    const patch = await change(latest);
    if (!patch) return latest;
    const metadata = {
      ...(isRecord(patch.metadata) && patch.metadata),
      resourceVersion: latest.metadata.resourceVersion,
    };
    try {
      return await kube.patch(ref, 'merge', { ...patch, metadata }, options);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      if (!hasStatus(error, 409) || conflicts >= MAX_CONFLICTS) throw error;
    }
    // The first conflict is usually only a stale cache.
    if (conflicts > 0) await sleep(backoffMs(conflicts, 10, 1000), kube.signal);
    latest = await kube.get(ref);
  }
  return undefined;
}

/** The JSON merge patch that turns `before` into `after`, or undefined if they are equal. */
export function mergePatchOf(before: unknown, after: unknown): unknown {
  if (before === after) return undefined;
  if (!isRecord(before) || !isRecord(after)) {
    return canonicalJson(before) === canonicalJson(after) ? undefined : (after ?? null);
  }
  const changes = [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .map((key) => [key, mergePatchOf(before[key], after[key])] as const)
    .filter(([, patch]) => patch !== undefined);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}
