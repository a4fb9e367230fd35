/** Waiting that holds no worker. */
import { KeyedMutex } from '../../../base/concurrency.ts';
import { impersonationOf } from '../../../engine/credentials/cluster.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { hasRightsIn } from '../release-claims.ts';
import type { Release } from './release.ts';

const locks = new KeyedMutex();
const lastAllowed = defineMemory<{ question?: string }>(() => ({}));

/** Keeps everyone else in this process away from the release's objects and from its records. */
export async function exclusively<T>(release: Release, task: () => Promise<T>): Promise<T> {
  const { ctx, target, place } = release;
  const keys = [
    `objects ${place.namespace} as ${impersonationOf(target)?.user}`,
    // Or a stranger could name another's release, and hold it up for as long as its own chart waits.
    ...((await belongsInTarget(release)) ? [`objects ${place.namespace}`] : []),
    `records ${place.storageNamespace}`,
  ];
  const holding = ([key, ...rest]: readonly string[], start: () => Promise<T>): Promise<T> =>
    key
      ? locks.run(`${key} ${place.name} ${target.cluster}`, () => holding(rest, start), ctx.signal)
      : start();
  return idleUntilStarted(ctx, (start) => holding(keys, start), task);
}

async function belongsInTarget({ ctx, target, place }: Release): Promise<boolean> {
  if (target.cluster || !target.serviceAccount || place.namespace === ctx.self.namespace) return true;
  const memory = ctx.memory(lastAllowed);
  const question = `${target.serviceAccount.name} ${place.namespace}`;
  if (memory.question === question) return true;
  const allowed = await hasRightsIn(place.namespace, target.kube);
  if (allowed) memory.question = question;
  return allowed;
}

/** Lends the worker until `queue` lets `task` start. */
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
