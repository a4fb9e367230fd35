import { sleep, withDeadline } from '../../base/concurrency.ts';
import { type RunContext, Superseded } from '../../runtime/context.ts';

/** Waits without a worker. Throws `timeoutError()` after `ms`, or Superseded if a change queues a new run. */
export async function waitOrThrow<T>(
  ctx: RunContext,
  ms: number,
  timeoutError: () => Error,
  wait: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const ended = new AbortController();
  const end = () => ended.abort(ctx.signal.aborted ? ctx.signal.reason : new Superseded());
  const causes = [ctx.signal, ctx.superseded];
  for (const cause of causes) cause.addEventListener('abort', end);
  if (causes.some(({ aborted }) => aborted)) end();
  try {
    return await ctx.idle(() => withDeadline(ended.signal, ms, timeoutError, wait));
  } finally {
    for (const cause of causes) cause.removeEventListener('abort', end);
  }
}

/** As `waitOrThrow`, but returns at the timeout. Without `wait`, it is a sleep that a change interrupts. */
export async function waitOrContinue(
  ctx: RunContext,
  ms: number,
  wait = (signal: AbortSignal) => sleep(Infinity, signal),
): Promise<void> {
  const timeoutError = new Error('the wait is over');
  await waitOrThrow(ctx, ms, () => timeoutError, wait).catch((error: unknown) => {
    if (error !== timeoutError) throw error;
  });
}
