import { asFailure, Failure } from '../../base/failure.ts';
import { joinImage } from '../../clients/oci/name.ts';
import { describeLocation, type ImageChange } from '../../engine/argocd/image-location.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { RevertTracker } from '../../engine/writeback/reverts.ts';
import { type RunContext, Superseded } from '../../runtime/context.ts';
import { withArgoFix } from './fixes.ts';

/** A parent Application may revert the value only at its next sync, which can be hours later. */
const BACKOFF_RESET_MS = 24 * 3600_000;

/** What one run of an Application did, and what went wrong. One image's problem never stops another. */
export class UpdateResult {
  readonly problems: Failure[] = [];
  /** Confirmed writes, except those that repeat a reverted write. */
  readonly updates: ImageChange[] = [];
  /** Images that Argo CD doesn't see running. Not an error: the Application may be new, or scaled to zero. */
  readonly skipped: string[] = [];
  /** Time until the first write that is in backoff may be retried. */
  backoffMs: number | undefined;
  readonly reverts: RevertTracker<ImageChange>;

  constructor(ctx: RunContext, intervalMs: number) {
    this.reverts = new RevertTracker<ImageChange>(ctx, {
      keyOf: describeLocation,
      wantedOf: ({ version }) => formatVersion(version),
      freeWrites: 1,
      maxDelayMs: intervalMs,
      resetAfterMs: BACKOFF_RESET_MS,
    });
  }

  /** Runs a step, and records its failure as a problem, prefixed with `subject`. */
  async attempt<T>(subject: string | undefined, step: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      if (error instanceof Superseded) throw error;
      const failure = withArgoFix(asFailure(error, 'UpdateFailed'));
      this.problems.push(subject ? failure.wrap(subject) : failure);
      return undefined;
    }
  }

  /** Attempts a step for all items at once. Leaves out those for which it fails or gives undefined. */
  async attemptEach<T, R>(
    items: readonly T[],
    subjectOf: (item: T) => string,
    step: (item: T) => Promise<R | undefined> | R | undefined,
  ): Promise<R[]> {
    const results = await Promise.all(items.map((item) => this.attempt(subjectOf(item), () => step(item))));
    return results.filter((result) => result !== undefined);
  }

  recordRevert(change: ImageChange, revertedBy: string, fix: string): void {
    const message = `${describeLocation(change)} was set to ${formatVersion(change.version)}, and ${revertedBy} changed it back`;
    this.problems.push(new Failure('Reverted', message, { fix, terminal: true }).wrap(change.followed.label));
    const { delayMs } = this.reverts.statusOf(change);
    if (delayMs > 0) this.backoffMs = Math.min(this.backoffMs ?? delayMs, delayMs);
  }

  recordWrites(changes: readonly ImageChange[]): void {
    this.updates.push(...this.reverts.recordWrites(changes));
  }
}

export function describeChange(change: ImageChange): string {
  const { followed, version, before } = change;
  const was = formatVersion(before) ? ` (was ${formatVersion(before)})` : '';
  return `${describeLocation(change)} to ${joinImage({ name: followed.image.name, ...version })}${was}`;
}
