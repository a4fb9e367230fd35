import { asFailure, Failure } from '../../base/failure.ts';
import { joinImage } from '../../clients/oci/name.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { type RunContext, Superseded } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { RevertBackoff, type RevertBackoffOptions } from '../../runtime/revert-backoff.ts';
import { withArgoFix } from './advice.ts';
import type { FollowedImage } from './followed-image.ts';
import { describeLocation, type ImageChange } from './image-location.ts';

/** A parent Application may revert the value only at its next sync, which can be hours later. */
const BACKOFF_RESET_MS = 24 * 3600_000;

const backoffMemory = defineMemory(() => new RevertBackoff());

/** What one run of an Application did, and what went wrong. One image's problem never stops another. */
export class UpdateResult {
  readonly problems: Failure[] = [];
  /** Confirmed writes, except those that repeat a reverted write. */
  readonly updates: ImageChange[] = [];
  /** Images that Argo CD doesn't see running. Not an error: the Application may be new, or scaled to zero. */
  readonly skipped: string[] = [];
  /** Time until the first write that is in backoff may be retried. */
  backoffMs: number | undefined;
  readonly #backoff: RevertBackoff;
  readonly #rules: RevertBackoffOptions;

  constructor(ctx: RunContext, intervalMs: number) {
    this.#backoff = ctx.memory(backoffMemory);
    this.#rules = { freeWrites: 1, maxDelayMs: intervalMs, resetAfterMs: BACKOFF_RESET_MS };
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

  /** Whether this same change was already written, and so has been reverted since. */
  wasReverted(change: ImageChange): boolean {
    return this.#backoffState(change).reverted;
  }

  isInBackoff(change: ImageChange): boolean {
    return this.#backoffState(change).delayMs > 0;
  }

  recordRevert(change: ImageChange, revertedBy: string, fix: string): void {
    const message = `${describeLocation(change)} was set to ${formatVersion(change.version)}, and ${revertedBy} changed it back`;
    this.problems.push(
      new Failure('Reverted', message, { fix, terminal: true }).wrap(imageLabel(change.followed)),
    );
    const { delayMs: holdMs } = this.#backoffState(change);
    if (holdMs > 0) this.backoffMs = Math.min(this.backoffMs ?? holdMs, holdMs);
  }

  recordWrite(change: ImageChange): void {
    if (!this.wasReverted(change)) this.updates.push(change);
    this.#backoff.recordWrite(describeLocation(change), formatVersion(change.version), this.#rules);
  }

  #backoffState(change: ImageChange) {
    return this.#backoff.statusOf(describeLocation(change), formatVersion(change.version), this.#rules);
  }
}

export function imageLabel({ alias, image }: Pick<FollowedImage, 'alias' | 'image'>): string {
  return alias || image.name;
}

export function describeChange(change: ImageChange): string {
  const { followed, version, before } = change;
  const was = formatVersion(before) ? ` (was ${formatVersion(before)})` : '';
  return `${describeLocation(change)} to ${joinImage({ name: followed.image.name, ...version })}${was}`;
}
