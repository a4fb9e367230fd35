import { setTimeout as sleep } from 'node:timers/promises';
import type { Finding } from './check.ts';

/** Resolves to false if `look` has found nothing new, and still something, for `patienceMs`. */
export async function untilNoDifference(
  look: () => Promise<Finding[]> | Finding[],
  patienceMs: number,
  everyMs: number,
): Promise<boolean> {
  const seen = new Set<string>();
  // For a failure whose message keeps changing.
  const latest = Date.now() + 5 * patienceMs;
  for (let deadline = latest; Date.now() < deadline; await sleep(everyMs)) {
    const differences = await look();
    if (differences.length === 0) return true;
    const state = JSON.stringify(differences);
    if (!seen.has(state)) deadline = Math.min(Date.now() + patienceMs, latest);
    seen.add(state);
  }
  return false;
}
