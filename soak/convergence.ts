import { setTimeout as sleep } from 'node:timers/promises';
import type { Finding } from './check.ts';

/** Polls until there are no differences. Resolves to false after `stallTimeoutMs` without progress. */
export async function untilNoDifference(
  poll: () => Promise<Finding[]> | Finding[],
  stallTimeoutMs: number,
  everyMs: number,
): Promise<boolean> {
  const seen = new Set<string>();
  // A failure whose message keeps changing looks like progress, so there is an overall limit too.
  const latest = Date.now() + 5 * stallTimeoutMs;
  for (let deadline = latest; Date.now() < deadline; await sleep(everyMs)) {
    const differences = await poll();
    if (differences.length === 0) return true;
    const state = JSON.stringify(differences);
    if (!seen.has(state)) deadline = Math.min(Date.now() + stallTimeoutMs, latest);
    seen.add(state);
  }
  return false;
}
