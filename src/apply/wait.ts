import { sleep, withDeadline } from '../base/concurrency.ts';
import { type RunContext, Superseded } from '../runtime/context.ts';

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

const GLANCE_MS = 25;

/** Gives something in memory up to `ms` to come true, and goes on either way. */
export async function allowFor(ctx: RunContext, ms: number, isDone: () => boolean): Promise<void> {
  if (isDone()) return;
  const late = new Error('the wait is over');
  const watch = async (signal: AbortSignal) => {
    for (let glances = 1; !isDone(); glances++) await sleep(GLANCE_MS * Math.min(glances, 10), signal);
  };
  await waitUpTo(ctx, ms, () => late, watch).catch((error: unknown) => {
    if (error !== late) throw error;
  });
}
