/** An in-process lock for each release. Waiting for it doesn't occupy a worker. */
import { KeyedMutex } from '../../../base/concurrency.ts';
import { impersonationOf } from '../../../engine/credentials/cluster.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { canStoreReleaseIn } from '../release-claims.ts';
import type { Release } from './release.ts';

const locks = new KeyedMutex();
const lastAllowed = defineMemory<{ accessKey?: string }>(() => ({}));

/** Runs `task` with exclusive access, within this process, to the release's objects and records. */
export async function withReleaseLock<T>(release: Release, task: () => Promise<T>): Promise<T> {
  const { ctx, target, place } = release;
  const keys = [
    `objects ${place.namespace} as ${impersonationOf(target)?.user}`,
    // Needs RBAC there. Otherwise a tenant could name another's release and block it while its own chart waits.
    ...((await hasAccessToTarget(release)) ? [`objects ${place.namespace}`] : []),
    `records ${place.storageNamespace}`,
  ];
  let onLocked = () => {};
  const locked = new Promise<void>((resolve) => {
    onLocked = resolve;
  });
  const withLocks = ([key, ...rest]: readonly string[]): Promise<T> => {
    if (key) return locks.run(`${key} ${place.name} ${target.cluster}`, () => withLocks(rest), ctx.signal);
    onLocked();
    return task();
  };
  const done = withLocks(keys);
  await ctx.idle(() => Promise.race([locked, done]));
  return done;
}

async function hasAccessToTarget({ ctx, target, place }: Release): Promise<boolean> {
  if (target.cluster || !target.serviceAccount || place.namespace === ctx.self.namespace) return true;
  const memory = ctx.memory(lastAllowed);
  const accessKey = `${target.serviceAccount.name} ${place.namespace}`;
  if (memory.accessKey === accessKey) return true;
  const allowed = await canStoreReleaseIn(place.namespace, target.kube);
  if (allowed) memory.accessKey = accessKey;
  return allowed;
}
