import { formatRef, type ObjectRef } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { RevertBackoff, type RevertBackoffOptions, type RevertStatus } from '../../runtime/revert-backoff.ts';
import type { TargetCluster } from '../credentials/cluster.ts';
import type { ApplyConventions } from './conventions.ts';
import { DriftDetector } from './drift.ts';
import type { OwnerRecord } from './ownership/owner-record.ts';
import type { OwnerRun } from './ownership/owner-run.ts';
import type { AppliedWatches } from './watches.ts';

/** How many times drift in one object is corrected before backoff starts. */
const IMMEDIATE_CORRECTIONS = 3;
/** Three sync periods of a HorizontalPodAutoscaler. */
const BACKOFF_RESET_MS = 45_000;

/** One run of one owner, as its tenant. */
export interface ApplyContext {
  ctx: ReconcileContext;
  target: TargetCluster;
  run: OwnerRun;
  state: AppliedState;
}

/** What is remembered, between its runs, of the objects that one owner applies as one tenant. */
export class AppliedState {
  readonly conventions: ApplyConventions;
  readonly watches: AppliedWatches;
  readonly drift: DriftDetector;
  /** By id, the co-owner whose labels we left on an object. */
  readonly coOwners = new Map<string, string>();
  /** By id, when we first wanted to delete an object. */
  readonly deletingSince = new Map<string, number>();
  /** By id, the objects whose corrections keep being undone. */
  readonly reverted = new Map<string, { ref: ObjectRef; digest: string; revertedBy: string }>();
  readonly #record: OwnerRecord;
  readonly #backoff = new RevertBackoff();

  constructor(watches: AppliedWatches, record: OwnerRecord) {
    this.conventions = watches.conventions;
    this.watches = watches;
    this.#record = record;
    this.drift = new DriftDetector(watches, record.wake);
  }

  /** Stops tracking objects that the latest build lacks. */
  keepOnly(ids: ReadonlySet<string>): void {
    this.drift.keepOnly(ids);
    for (const id of this.reverted.keys()) if (!ids.has(id)) this.reverted.delete(id);
    for (const id of this.deletingSince.keys()) if (ids.has(id)) this.deletingSince.delete(id);
  }

  /** Forgets an object. */
  release(id: string): void {
    this.drift.forget(id);
    for (const known of [this.#record.applied, this.coOwners, this.deletingSince]) known.delete(id);
  }

  revertStatus(id: string, digest: string, intervalMs: number): RevertStatus {
    return this.#backoff.statusOf(id, digest, backoffOptions(intervalMs));
  }

  recordCorrection(id: string, digest: string, intervalMs: number): void {
    this.#backoff.recordWrite(id, digest, backoffOptions(intervalMs));
  }

  /** A message about the objects that are still being reverted, and when to check again. */
  describeReverts(intervalMs: number): { message: string; fix: string; recheckMs: number } | undefined {
    const delays: number[] = [];
    for (const [id, { digest }] of this.reverted) {
      const { reverted, delayMs } = this.revertStatus(id, digest, intervalMs);
      if (reverted && this.drift.get(id)?.digest === digest) delays.push(delayMs || BACKOFF_RESET_MS);
      else this.reverted.delete(id);
    }
    if (delays.length === 0) return undefined;
    const lines = [...this.reverted.values()].map(
      ({ ref, revertedBy }) => `${formatRef(ref)} keeps being undone by ${revertedBy}`,
    );
    return {
      message: `${shortList(lines, 5, '; ')}, so it is corrected less and less often`,
      fix: 'Stop the other writer, or leave the field to it: remove the field from the source, or add an ignore rule',
      recheckMs: Math.min(...delays, intervalMs),
    };
  }
}

function backoffOptions(intervalMs: number): RevertBackoffOptions {
  return { freeWrites: IMMEDIATE_CORRECTIONS, maxDelayMs: intervalMs, resetAfterMs: BACKOFF_RESET_MS };
}
