/** An in-process lock for each release. Waiting for it doesn't occupy a worker. */
import { KeyedMutex } from '../../../base/concurrency.ts';
import { impersonationOf } from '../../../engine/credentials/cluster.ts';
import type { RunContext } from '../../../runtime/context.ts';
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
  const withLocks = ([key, ...rest]: readonly string[], start: () => Promise<T>): Promise<T> =>
    key
      ? locks.run(`${key} ${place.name} ${target.cluster}`, () => withLocks(rest, start), ctx.signal)
      : start();
  return idleUntilStarted(ctx, (start) => withLocks(keys, start), task);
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

/** Frees the worker until `queue` starts `task`. */
export async function idleUntilStarted<T>(
  ctx: RunContext,
  queue: (start: () => Promise<T>) => Promise<T>,
  task: () => Promise<T>,
): Promise<T> {
  let onStart = () => {};
  const started = new Promise<void>((resolve) => {
    onStart = resolve;
  });
  const done = queue(() => {
    onStart();
    return task();
  });
  await ctx.idle(() => Promise.race([started, done]));
  return done;
}
