import type { Kustomization } from '../../api/kustomization.ts';
import { parseDuration } from '../../dialects/duration.ts';

const MIN_DEFAULT_TIMEOUT_MS = 30_000;

export function timeoutMsOf({ timeout, interval }: Kustomization['spec']): number {
  if (timeout) return parseDuration(timeout);
  return Math.max(parseDuration(interval) - MIN_DEFAULT_TIMEOUT_MS, MIN_DEFAULT_TIMEOUT_MS);
}
