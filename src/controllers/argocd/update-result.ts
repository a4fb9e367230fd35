import type { ImageStatus, ReportStatus } from '../../api/application-report.ts';
import type { UpdaterImage } from '../../api/image-updater.ts';
import { getOrInsert } from '../../base/collections.ts';
import { asFailure, type Failure } from '../../base/failure.ts';
import { timestamp } from '../../base/objects.ts';
import { truncateMiddle } from '../../base/text.ts';
import { isSameImage, joinImage, splitImage } from '../../clients/oci/name.ts';
import { describeLocation, type ImageChange } from '../../engine/argocd/image-location.ts';
import { undoneWrites } from '../../engine/argocd/write-limit.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { withGrantHint } from '../../runtime/access/access-denied.ts';
import { Superseded } from '../../runtime/context.ts';
import { withArgoFix } from './fixes.ts';
import { type Findings, type FoundFault, type ImageState, stepOf } from './report-status.ts';

/** What one run of an Application did, and what went wrong. One image's problem never stops another. */
export class UpdateResult {
  /** Add to it with `fail`. */
  readonly problems: Failure[] = [];
  /** The writes that were stored. */
  readonly updates: ImageChange[] = [];
  /** Describes each version that this run is the first to see running. */
  readonly deployed: string[] = [];
  /** Normal events, each sent once for as long as it stays the same. */
  readonly notices: Array<{ reason: string; message: string }> = [];
  /** Images that Argo CD doesn't see running. Not an error: the Application may be new, or scaled to zero. */
  readonly skipped: string[] = [];
  /** How soon to run again, where no change will say that it is time. */
  recheckMs: number | undefined;
  readonly #images = new Map<string, ImageState>();
  /** Each problem of an image, without the prefix. */
  readonly #imageFaults = new Map<Failure, FoundFault>();
  readonly #previous: ReportStatus | undefined;

  constructor(previous: ReportStatus | undefined) {
    this.#previous = previous;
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
        ...(before?.image === image && { write: before.write, rollout: before.rollout }),
      });
    }
  }

  /** For a run that can't read its settings. The records of the last writes must outlast that. */
  followAsBefore(running: readonly string[]): void {
    const entries = this.#previous?.images?.map(({ name, image }) => ({ alias: name, imageName: image }));
    this.follow(entries ?? [], running);
  }

  /** This run's state of an image, for each step to fill in. It starts with `current`, and the last `write` and `rollout`. */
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

  hasFault(label: string): boolean {
    return [...this.#imageFaults.values()].some(({ image }) => image === label);
  }

  recheckIn(ms: number): void {
    this.recheckMs = Math.min(this.recheckMs ?? ms, ms);
  }

  recordWrites(changes: readonly ImageChange[], commit?: string): void {
    for (const change of changes) {
      const state = this.image(change.followed.label);
      const isCounted = this.updates.some(({ followed }) => followed.label === state.name);
      this.updates.push(change);
      if (isCounted) continue;
      const version = formatVersion(change.version);
      const undone = undoneWrites(state.write, version, Date.now());
      const inputs = undone > 0 || state.write?.version === version ? state.write?.inputs : undefined;
      const location = describeLocation(change);
      state.write = { version, location, time: timestamp(), commit, attempts: undone + 1, inputs };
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
  const { followed, version, before, notRendered } = change;
  const was = formatVersion(before) ? ` (was ${formatVersion(before)})` : '';
  const unproved = notRendered ? `, without a render: ${truncateMiddle(notRendered.message, 200)}` : '';
  return `${describeLocation(change)} to ${joinImage({ name: followed.image.name, ...version })}${was}${unproved}`;
}
