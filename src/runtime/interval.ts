import { timerMs } from '../base/concurrency.ts';
import { parseDuration } from '../dialects/duration.ts';

/** The CRDs allow `1ms`, which must not become a hot loop. */
export const SHORTEST_INTERVAL_MS = 100;

/** The pause that a spec's interval stands for. As in Flux, zero asks for no routine runs, so it is the longest. */
export function parseInterval(text: string): number {
  return timerMs(Math.max(parseDuration(text) || Infinity, SHORTEST_INTERVAL_MS));
}
