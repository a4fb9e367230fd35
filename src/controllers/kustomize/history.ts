import type { Kustomization } from '../../api/kustomization.ts';
import { canonicalJson } from '../../base/digest.ts';
import { timestamp } from '../../base/objects.ts';
import { formatDuration } from '../../dialects/duration.ts';

type History = NonNullable<Kustomization['status']['history']>;

const MAX_SNAPSHOTS = 5;

interface Attempt {
  digest: string;
  reason: string;
  metadata: Record<string, string>;
  tookMs: number;
  /** The run wrote to the cluster, or was requested by a user. */
  noteworthy: boolean;
}

/** As in Flux, except that a run which only repeats the newest entry isn't counted, to save a status write. */
export function withAttempt(
  history: History = [],
  { digest, reason, metadata, tookMs, noteworthy }: Attempt,
): History {
  const earlier = history.find((entry) => entry.digest === digest && entry.lastReconciledStatus === reason);
  const isRepeat =
    earlier && earlier === history[0] && canonicalJson(earlier.metadata) === canonicalJson(metadata);
  if (isRepeat && !noteworthy) return history;
  const now = timestamp();
  const snapshot = {
    digest,
    firstReconciled: earlier?.firstReconciled ?? now,
    lastReconciled: now,
    lastReconciledDuration: formatDuration(Math.round(tookMs)),
    lastReconciledStatus: reason,
    totalReconciliations: (earlier?.totalReconciliations ?? 0) + 1,
    metadata,
  };
  return [snapshot, ...history.filter((entry) => entry !== earlier)].slice(0, MAX_SNAPSHOTS);
}
