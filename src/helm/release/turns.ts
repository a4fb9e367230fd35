/** Waiting that holds no worker. */
import { KeyedMutex } from '../../base/concurrency.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { Release } from './release.ts';

const locks = new KeyedMutex();

/** Keeps everyone else in this process away from the release's objects and from its records. */
export function exclusively<T>({ ctx, target, place }: Release, task: () => Promise<T>): Promise<T> {
  const holding = <R>(key: string, inner: () => Promise<R>) =>
    locks.run(`${key} ${place.name} ${target.cluster}`, inner, ctx.signal);
  return idleUntilStarted(
    ctx,
    (start) =>
      holding(`objects ${place.namespace}`, () => holding(`records ${place.storageNamespace}`, start)),
    task,
  );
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
