import { clampTimerMs } from '../../../base/concurrency.ts';
import { errorCode, Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { type ObjectRef, refOf } from '../../../base/objects.ts';
import { KubeError, UNREACHABLE } from '../../../clients/kube/errors.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { type Outcome, progressing } from '../../../runtime/outcome.ts';
import { waitingForDependency } from '../health/depends-on.ts';
import { waitOrContinue } from '../wait.ts';
import { type Blocker, describeBlocker, IN_RUN_WAIT_MS, MAX_WAIT_MS } from './blocker.ts';
import { CommitProgress } from './commit-progress.ts';
import { decideInputWait } from './input-wait.ts';
import { inputsOf, isConfigMapOrSecret } from './inputs.ts';
import { inputVersionsOf } from './lag.ts';
import { areSameVersions, keyOfVersions, type OwnerRecord } from './owner-record.ts';
import type { OwnerRegistry } from './registry.ts';
import { type Namer, namerFor } from './visible-names.ts';

const TRANSIENT_REASONS = ['Timeout', 'GitOperationFailed', 'StorageOperationFailed', UNREACHABLE];

/** Ends a run that can't continue yet with `outcome`. Every step that rethrows `Superseded` rethrows this. */
export class Waiting extends Superseded {
  readonly outcome: Outcome;
  /** The cause reported to owners that wait for this one. */
  readonly lag: Blocker['cause'];

  constructor(outcome: Outcome, lag: Blocker['cause'] = 'outage') {
    super(outcome.message);
    this.outcome = outcome;
    this.lag = lag;
  }
}

interface OwnerMemory {
  close?(): void;
  record?: OwnerRecord;
  /** When the wait for settled inputs began. */
  waitingSince?: number | undefined;
  configAtReady?: string | undefined;
  readonly wakeCancellers: Array<() => void>;
}

const ownerMemory = defineMemory<OwnerMemory>(
  () => ({ wakeCancellers: [] }),
  ({ close, wakeCancellers }) => {
    for (const cancel of wakeCancellers) cancel();
    close?.();
  },
);

/** One run of a Kustomization or HelmRelease. It publishes its progress to other owners, and waits for them. */
export class OwnerRun {
  readonly ref: ObjectRef;
  readonly registry: OwnerRegistry;
  readonly record: OwnerRecord;
  /** For messages that mention other owners, or their inputs. */
  readonly nameOf: Namer;
  readonly #ctx: RunContext;
  readonly #memory: OwnerMemory;
  readonly #isUnchanged: boolean;
  /** A supplier was stuck when the inputs were read. */
  #hasStuckSupplier = false;
  /** The versions of all that other owners can supply, as this run read them. */
  #config: string | undefined;

  private constructor(ctx: RunContext, registry: OwnerRegistry) {
    this.ref = refOf(ctx.object);
    this.registry = registry;
    this.nameOf = namerFor(ctx.object, ctx.tenancy);
    this.#ctx = ctx;
    this.#memory = ctx.memory(ownerMemory);
    this.record = this.#memory.record ?? openRecord(this.#memory, registry, ctx);
    for (const cancel of this.#memory.wakeCancellers.splice(0)) cancel();
    const versions = inputVersionsOf(ctx.object, registry);
    this.#isUnchanged = areSameVersions(this.record.built, versions);
    if (areSameVersions(this.record.attempted, versions)) return;
    Object.assign(this.record, { attempted: versions, stuck: false });
    // An expired wait belonged to the previous commit. The new commit gets a new deadline.
    if (Date.now() >= (this.#memory.waitingSince ?? 0) + MAX_WAIT_MS) this.#memory.waitingSince = undefined;
    if (!this.#isUnchanged || this.record.pending.size > 0) registry.changes.notify();
  }

  /** Runs a reconcile or a finalizer, and tells the registry how far it got. */
  static async around<Result extends Outcome | undefined>(
    ctx: RunContext,
    registry: OwnerRegistry,
    steps: (run: OwnerRun) => Promise<Result>,
  ): Promise<Result | Outcome> {
    await registry.synced();
    for (const input of inputsOf(ctx.object)) await registry.initialList(input);
    const run = new OwnerRun(ctx, registry);
    try {
      const outcome = await steps(run);
      if (outcome?.state === 'ready') run.#memory.configAtReady = run.#config;
      if (outcome && outcome.state !== 'progressing')
        run.#end(outcome.reason === 'DependencyNotReady' ? 'dependency' : 'outage');
      return outcome;
    } catch (error) {
      if (error instanceof Waiting) {
        run.#end(error.lag);
        return error.outcome;
      }
      if (!(error instanceof Superseded)) run.#end(run.lagAfter(error));
      throw error;
    }
  }

  /** Whether another owner is waiting for this owner to build its current inputs. */
  static isAwaited({ object }: RunContext, registry: OwnerRegistry): boolean {
    return registry.wasExpedited(refOf(object), keyOfVersions(inputVersionsOf(object, registry)));
  }

  get progress(): CommitProgress {
    return CommitProgress.of(this.registry);
  }

  /** Reads the inputs once they all come from the same commit. */
  async settled<T>(read: () => Promise<T>): Promise<T> {
    // Check access first: the wait's status message would name the owners that apply these inputs.
    for (const input of inputsOf(this.#ctx.object).filter(isConfigMapOrSecret)) await this.#ctx.access(input);
    await this.#untilSettled({ dropsObjects: false });
    this.#recordConfig();
    try {
      return await read();
    } finally {
      this.#confirmSettled();
    }
  }

  /** Call before applying a build that drops an object, which a mix of two commits often does. */
  async beforeDropping(): Promise<void> {
    if (!this.#hasStuckSupplier) return;
    await this.#untilSettled({ dropsObjects: true });
    this.#confirmSettled();
  }

  /** Waits up to `IN_RUN_WAIT_MS`, without a worker, for the blockers that are still working. */
  waitForWorkingBlockers(blockers: () => readonly Blocker[], since = Date.now()): Promise<void> {
    return this.#waitInRun(() => {
      const working = blockers().filter(({ cause }) => cause === 'working');
      this.progress.expedite(working);
      return working.some((one) => this.progress.isOwnWrite(this.ref, one)) ? undefined : working[0];
    }, since);
  }

  /** Runs this owner again once `test` passes, or at `deadline`. The next run cancels that. */
  wakeWhen(test: () => boolean, deadline = Infinity): void {
    const { wake } = this.#ctx;
    const timer = setTimeout(wake, clampTimerMs(test() ? 0 : deadline - Date.now())).unref();
    this.#memory.wakeCancellers.push(this.registry.changes.when(test, wake), () => clearTimeout(timer));
  }

  /** Declares the same objects as the last build or, before any build, as the inventory. */
  declareUnchanged(): void {
    if (!areSameVersions(this.record.built, this.record.attempted))
      this.registry.declare(this.record, undefined);
  }

  /** Call when the dependencies are met, and the build is about to be applied. */
  resume(): void {
    if (this.record.lastLag?.cause !== 'dependency') return;
    Object.assign(this.record, { lastLag: undefined, stuck: false });
    this.registry.changes.notify();
  }

  /** A transient failure or a missing input is an `outage`: it says nothing about the commit's content. */
  lagAfter(error: unknown): Blocker['cause'] {
    if (error instanceof Waiting) return error.lag;
    return isTransient(error) || this.progress.lacksInput(this.ref, { required: true })
      ? 'outage'
      : 'failure';
  }

  #recordConfig(): void {
    const { record, progress, ref } = this;
    const { graph } = progress;
    const sources = [...graph.readBy(graph.node(ref))].filter((node) => !isConfigMapOrSecret(node.ref));
    const specs = sources.map(({ object }) => `${object?.metadata.uid} ${object?.metadata.generation}`);
    this.#config = [record.attempted?.rest, ...specs].join();
    record.hasSameConfig = this.#config === this.#memory.configAtReady;
    record.repositories = progress.repositoriesOf(ref);
  }

  async #untilSettled({ dropsObjects }: { dropsObjects: boolean }): Promise<void> {
    const memory = this.#memory;
    if (!this.#inputWait(dropsObjects, Date.now())) {
      memory.waitingSince = undefined;
      return;
    }
    memory.waitingSince ??= Date.now();
    const since = memory.waitingSince;
    const isWorking = (blocker?: Blocker) => blocker?.cause === 'working' || blocker?.cause === 'removal';
    await this.#waitInRun(() => [this.#inputWait(dropsObjects, since)?.blocker].find(isWorking), since);
    const wait = this.#inputWait(dropsObjects, since);
    if (!wait) {
      if (!this.#inputWait(dropsObjects, Date.now())) memory.waitingSince = undefined;
      return;
    }
    this.wakeWhen(() => !this.#inputWait(dropsObjects, since), wait.until);
    const limit = formatDuration(MAX_WAIT_MS);
    const message = `${describeBlocker(wait.blocker, this.nameOf)}. This waits for up to ${limit}, so as not to apply a mix of two commits`;
    throw new Waiting(isWorking(wait.blocker) ? progressing(message) : waitingForDependency(message));
  }

  #inputWait(dropsObjects: boolean, since: number) {
    const { progress, ref } = this;
    const { metadata, status } = this.#ctx.object;
    // Only for a new spec. Otherwise an absent optional input would make every commit wait for all peers.
    const isNewSpec = valueAt(status, 'observedGeneration') !== metadata.generation && !this.#isUnchanged;
    const blockers = [
      ...progress.awaitedBy(ref),
      ...(isNewSpec ? progress.peers.possibleSuppliers(ref) : []),
    ];
    progress.expedite(blockers);
    return decideInputWait({ blockers, unchanged: this.#isUnchanged, dropsObjects, since, now: Date.now() });
  }

  #confirmSettled(): void {
    const since = this.#memory.waitingSince ?? Date.now();
    const latest = this.registry.get(this.ref);
    const isCurrent =
      latest && areSameVersions(this.record.attempted, inputVersionsOf(latest, this.registry));
    this.#hasStuckSupplier = this.#inputWait(true, since) !== undefined;
    if (isCurrent && !(this.#hasStuckSupplier && this.#inputWait(false, since))) return;
    this.#ctx.wake();
    throw new Superseded();
  }

  async #waitInRun(awaited: () => Blocker | undefined, since: number): Promise<void> {
    let last: string | undefined;
    const isOver = () => {
      const blocker = awaited();
      const message = blocker && `Waiting: ${describeBlocker(blocker)}`;
      if (message && message !== last) this.#ctx.log.debug({}, message);
      last = message;
      return !blocker;
    };
    const leftMs = since + IN_RUN_WAIT_MS - Date.now();
    if (isOver() || leftMs <= 0) return;
    await waitOrContinue(this.#ctx, leftMs, (signal) => this.registry.changes.until(isOver, signal));
  }

  /** `lag` counts only if the run has left its build unknown or unapplied. */
  #end(lag: Blocker['cause']): void {
    const { record } = this;
    const isApplied = [...record.pending.values()].every(({ written }) => written);
    const isDone = isApplied && areSameVersions(record.built, record.attempted);
    if (isDone) record.lastLag = undefined;
    else if (record.lastLag?.cause !== lag) record.lastLag = { cause: lag, since: Date.now() };
    if (record.stuck || !isDone) this.registry.changes.notify();
    record.stuck = !isDone;
  }
}

/** The closure outlives the run. It is defined here so that it can't capture the context and secrets. */
function openRecord(memory: OwnerMemory, registry: OwnerRegistry, { self, wake, object }: RunContext) {
  const record = registry.open(self, object.metadata.uid, wake);
  Object.assign(memory, { record, close: () => registry.close(record) });
  return record;
}

/** Whether the disk, the network or the API server failed. */
function isTransient(error: unknown): boolean {
  if (error instanceof KubeError) return error.status === 429 || error.status >= 500;
  if (error instanceof Failure && TRANSIENT_REASONS.includes(error.reason)) return true;
  return error instanceof Error && (errorCode(error) !== undefined || isTransient(error.cause));
}
