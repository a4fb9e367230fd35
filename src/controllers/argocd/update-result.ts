import type { ImageStatus, ReportStatus } from '../../api/application-report.ts';
import type { UpdaterImage } from '../../api/image-updater.ts';
import { getOrInsert } from '../../base/collections.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { timestamp } from '../../base/objects.ts';
import { isSameImage, joinImage, splitImage } from '../../clients/oci/name.ts';
import { describeLocation, type ImageChange } from '../../engine/argocd/image-location.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { RevertTracker } from '../../engine/writeback/reverts.ts';
import { withGrantHint } from '../../runtime/access/access-denied.ts';
import { type RunContext, Superseded } from '../../runtime/context.ts';
import { withArgoFix } from './fixes.ts';
import { type Findings, type FoundFault, type ImageState, stepOf } from './report-status.ts';

/** A parent Application may revert the value only at its next sync, which can be hours later. */
const BACKOFF_RESET_MS = 24 * 3600_000;

/** What one run of an Application did, and what went wrong. One image's problem never stops another. */
export class UpdateResult {
  /** Add to it with `fail`. */
  readonly problems: Failure[] = [];
  /** Confirmed writes, except those that repeat a reverted write. */
  readonly updates: ImageChange[] = [];
  /** Images that Argo CD doesn't see running. Not an error: the Application may be new, or scaled to zero. */
  readonly skipped: string[] = [];
  /** Time until the first write that is in backoff may be retried. */
  backoffMs: number | undefined;
  readonly reverts: RevertTracker<ImageChange>;
  readonly #images = new Map<string, ImageState>();
  /** Each problem of an image, without the prefix. */
  readonly #imageFaults = new Map<Failure, FoundFault>();
  readonly #previous: ReportStatus | undefined;

  constructor(ctx: RunContext, intervalMs: number, previous: ReportStatus | undefined) {
    this.#previous = previous;
    this.reverts = new RevertTracker<ImageChange>(ctx, {
      keyOf: describeLocation,
      wantedOf: ({ version }) => formatVersion(version),
      freeWrites: 1,
      maxDelayMs: intervalMs,
      resetAfterMs: BACKOFF_RESET_MS,
    });
  }

  /** Starts the state of each image, so that also one with invalid settings has it. `running`: as Argo CD reports. */
  follow(entries: readonly UpdaterImage[], running: readonly string[]): void {
    for (const entry of entries) {
      const [name, { name: image }] = [labelOf(entry), splitImage(entry.imageName.trim())];
      const versions = running
        .filter((one) => isSameImage(one, image))
        .map((one) => formatVersion(splitImage(one)));
      const current = [...new Set(versions)].filter(Boolean).sort().join(', ') || undefined;
      const before = this.previous(name);
      this.#images.set(name, {
        name,
        image,
        current,
        write: before?.image === image ? before.write : undefined,
      });
    }
  }

  /** This run's state of an image, for each step to fill in. It starts with `current`, and the last `write`. */
  image(label: string): ImageState {
    return getOrInsert(this.#images, label, () => ({ name: label, image: label }));
  }

  /** The state that the last run left, also before a restart. It is no source of rights. */
  previous(label: string): ImageStatus | undefined {
    return this.#previous?.images?.find(({ name }) => name === label);
  }

  /** Records a problem, prefixed with `subject`. If that is an image's label, it is that image's fault. */
  fail(subject: string | undefined, failure: Failure): void {
    const problem = subject ? failure.wrap(subject) : failure;
    this.problems.push(problem);
    const image = subject === undefined ? undefined : this.#images.get(subject);
    if (image) this.#imageFaults.set(problem, { ...faultOf(failure, [image]), image: image.name });
  }

  get findings(): Findings {
    const images = [...this.#images.values()].map((state) =>
      this.skipped.some((name) => isSameImage(name, state.image)) && !state.phase && !state.chosen
        ? { ...state, phase: 'Skipped' as const }
        : state,
    );
    return { images, faults: this.problems.map((one) => this.#imageFaults.get(one) ?? faultOf(one, images)) };
  }

  /** Runs a step, and records its failure as a problem, prefixed with `subject`. */
  async attempt<T>(subject: string | undefined, step: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      if (error instanceof Superseded) throw error;
      this.fail(subject, withArgoFix(asFailure(error, 'UpdateFailed')));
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
    this.fail(change.followed.label, new Failure('Reverted', message, { fix, terminal: true }));
    const { delayMs } = this.reverts.statusOf(change);
    if (delayMs > 0) this.backoffMs = Math.min(this.backoffMs ?? delayMs, delayMs);
  }

  recordWrites(changes: readonly ImageChange[]): void {
    for (const change of this.reverts.recordWrites(changes)) {
      this.updates.push(change);
      const write = { version: formatVersion(change.version), location: describeLocation(change) };
      this.image(change.followed.label).write = { ...write, time: timestamp() };
    }
  }
}

/** The `label` that the entry has once it is parsed. */
export function labelOf({ alias, imageName }: UpdaterImage): string {
  return alias || splitImage(imageName.trim()).name;
}

/** Whether a retry before the next interval may end a problem. */
export function isPassing({ terminal, reason }: Failure): boolean {
  return !terminal && reason !== 'NoMatchingTag';
}

function faultOf(failure: Failure, images: readonly ImageState[]): FoundFault {
  const { reason, message, fix, grant } = withGrantHint(failure);
  return {
    reason,
    message,
    fix,
    grant,
    step: stepOf(images),
    image: undefined,
    isPassing: isPassing(failure),
  };
}

export function describeChange(change: ImageChange): string {
  const { followed, version, before } = change;
  const was = formatVersion(before) ? ` (was ${formatVersion(before)})` : '';
  return `${describeLocation(change)} to ${joinImage({ name: followed.image.name, ...version })}${was}`;
}
