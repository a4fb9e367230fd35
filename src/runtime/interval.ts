import { clampTimerMs } from '../base/concurrency.ts';
import { parseDuration } from '../dialects/duration.ts';

/** The CRDs allow `1ms`, which must not become a hot loop. */
export const MIN_INTERVAL_MS = 100;

/** A spec's interval in ms. As in Flux, zero means no routine runs, so it gives the maximum delay. */
export function parseInterval(text: string): number {
  return clampTimerMs(Math.max(parseDuration(text) || Infinity, MIN_INTERVAL_MS));
}
