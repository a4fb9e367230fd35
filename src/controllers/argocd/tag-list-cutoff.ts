/** Applications that run within this time of each other share a tag list. */
const TAG_LIST_TTL_MS = 10_000;

export interface CutoffMemory {
  /** The last seen reconcile request and claim version. `requestedAt` is when they changed. */
  requests?: string;
  requestedAt: number;
  /** The settings and the interval of the last run, and the oldest tag list that they may use. */
  check?: { occasion: string; cutoff: number };
}

/**
 * The `performance.now()` time of the oldest tag list that a run may use. Argo CD's status changes with each
 * commit and each sync, which is no reason to ask a registry again.
 */
export function tagListCutoff(
  state: CutoffMemory,
  { requests, settings }: { requests: string; settings: string | undefined },
  intervalMs: number,
  { now, date } = { now: performance.now(), date: Date.now() },
): number {
  if (state.requests !== undefined && state.requests !== requests) state.requestedAt = now;
  state.requests = requests;
  const occasion = [settings, Math.floor(date / intervalMs)].join();
  if (state.check?.occasion !== occasion)
    state.check = { occasion, cutoff: now - Math.min(TAG_LIST_TTL_MS, intervalMs / 2) };
  return Math.max(state.requestedAt, state.check.cutoff);
}
