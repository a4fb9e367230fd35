import type { Kustomization } from '../../api/kustomization.ts';
import { parseDuration } from '../../dialects/duration.ts';

type KustomizationSpec = Kustomization['spec'];

const MIN_DEFAULT_TIMEOUT_MS = 30_000;

export function timeoutMsOf({ timeout, interval }: KustomizationSpec): number {
  if (timeout) return parseDuration(timeout);
  return Math.max(parseDuration(interval) - MIN_DEFAULT_TIMEOUT_MS, MIN_DEFAULT_TIMEOUT_MS);
}
