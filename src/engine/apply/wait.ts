import { sleep, withDeadline } from '../../base/concurrency.ts';
import { type RunContext, Superseded } from '../../runtime/context.ts';

/** Waits with no worker. It ends the run as soon as a change has queued another, and throws `late()` after `ms`. */
export async function waitUpTo<T>(
  ctx: RunContext,
  ms: number,
  late: () => Error,
  wait: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const ended = new AbortController();
  const end = () => ended.abort(ctx.signal.aborted ? ctx.signal.reason : new Superseded());
  const causes = [ctx.signal, ctx.superseded];
  for (const cause of causes) cause.addEventListener('abort', end);
  if (causes.some(({ aborted }) => aborted)) end();
  try {
    return await ctx.idle(() => withDeadline(ended.signal, ms, late, wait));
  } finally {
    for (const cause of causes) cause.removeEventListener('abort', end);
  }
}

/** As `waitUpTo`, but it goes on when the time is over. Without `wait`, it is a pause that a change cuts short. */
export async function waitAtMost(
  ctx: RunContext,
  ms: number,
  wait = (signal: AbortSignal) => sleep(Infinity, signal),
): Promise<void> {
  const late = new Error('the wait is over');
  await waitUpTo(ctx, ms, () => late, wait).catch((error: unknown) => {
    if (error !== late) throw error;
  });
}
