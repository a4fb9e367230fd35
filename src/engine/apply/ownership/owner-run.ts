import { timerMs } from '../../../base/concurrency.ts';
import { codeOf, Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { type ObjectRef, refOf } from '../../../base/objects.ts';
import { KubeError, UNREACHABLE } from '../../../clients/kube/errors.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { type Outcome, progressing, waiting } from '../../../runtime/outcome.ts';
import { waitAtMost } from '../wait.ts';
import { type Blocker, describeBlocker, MAX_WAIT_MS, QUIET_WAIT_MS } from './blocker.ts';
import { decideInputs } from './decide.ts';
import { inputsOf, isData } from './inputs.ts';
import { inputVersionsOf } from './progress.ts';
import { areSameVersions, keyOfVersions, type OwnerRecord } from './record.ts';
import type { OwnerRegistry } from './registry.ts';
import { Survey } from './survey.ts';

const TRANSIENT_REASONS = ['Timeout', 'GitOperationFailed', 'StorageOperationFailed', UNREACHABLE];

/** Ends a run that can't go on yet with this outcome. It passes through every step that lets `Superseded` pass. */
export class Waiting extends Superseded {
  readonly outcome: Outcome;
  /** What those who wait for this owner are told. */
  readonly lag: Blocker['cause'];

  constructor(outcome: Outcome, lag: Blocker['cause'] = 'outage') {
    super(outcome.message);
    this.outcome = outcome;
    this.lag = lag;
  }
}

interface Remembered {
  close?(): void;
  record?: OwnerRecord;
  /** Since when its inputs have been unsettled. */
  waitingSince?: number | undefined;
  supplyAtReady?: string | undefined;
  readonly alarms: Array<() => void>;
}

const remembered = defineMemory<Remembered>(
  () => ({ alarms: [] }),
  ({ close, alarms }) => {
    for (const cancel of alarms) cancel();
    close?.();
  },
);

/** One run of a Kustomization or HelmRelease, as the other owners see it and as it waits for them. */
export class OwnerRun {
  readonly ref: ObjectRef;
  readonly registry: OwnerRegistry;
  readonly record: OwnerRecord;
  readonly #ctx: RunContext;
  readonly #memory: Remembered;
  readonly #isUnchanged: boolean;
  /** A supplier was stuck when the inputs were read. */
  #isInDoubt = false;
  /** The versions of all that other owners can supply, as this run read them. */
  #supply: string | undefined;

  private constructor(ctx: RunContext, registry: OwnerRegistry) {
    this.ref = refOf(ctx.object);
    this.registry = registry;
    this.#ctx = ctx;
    this.#memory = ctx.memory(remembered);
    this.record = this.#memory.record ?? openRecord(this.#memory, registry, ctx);
    for (const cancel of this.#memory.alarms.splice(0)) cancel();
    const versions = inputVersionsOf(ctx.object, registry);
    this.#isUnchanged = areSameVersions(this.record.built, versions);
    if (areSameVersions(this.record.attempted, versions)) return;
    Object.assign(this.record, { attempted: versions, stuck: false });
    // A wait that has run out was for the last commit. This one gets its own.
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
    for (const input of inputsOf(ctx.object)) await registry.listing(input);
    const run = new OwnerRun(ctx, registry);
    try {
      const outcome = await steps(run);
      if (outcome?.state === 'ready') run.#memory.supplyAtReady = run.#supply;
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

  /** Whether another owner waits to hear what this one's present inputs give. */
  static isAwaited({ object }: RunContext, registry: OwnerRegistry): boolean {
    return registry.wasExpedited(refOf(object), keyOfVersions(inputVersionsOf(object, registry)));
  }

  get survey(): Survey {
    return Survey.of(this.registry);
  }

  /** Reads the inputs at a moment when they are all of one commit. */
  async settled<T>(read: () => Promise<T>): Promise<T> {
    // The status would name those who apply them.
    for (const input of inputsOf(this.#ctx.object).filter(isData)) await this.#ctx.access(input);
    await this.#untilSettled({ dropsObjects: false });
    this.#noteSupply();
    try {
      return await read();
    } finally {
      this.#confirmSettled();
    }
  }

  /** Call before applying a build that lacks an object which the last one had. A mix of two commits often does. */
  async beforeDropping(): Promise<void> {
    if (!this.#isInDoubt) return;
    await this.#untilSettled({ dropsObjects: true });
    this.#confirmSettled();
  }

  /** Waits a short while, with no worker, for those who are at work. */
  untilQuiet(blockers: () => readonly Blocker[], since = Date.now()): Promise<void> {
    return this.#waitQuietly(() => {
      const working = blockers().filter(({ cause }) => cause === 'working');
      this.survey.expedite(working);
      return working.some((one) => this.survey.isOwnWrite(this.ref, one)) ? undefined : working[0];
    }, since);
  }

  /** Runs this owner again once `test` passes, or at `deadline`. The next run cancels that. */
  wakeWhen(test: () => boolean, deadline = Infinity): void {
    const { wake } = this.#ctx;
    const timer = setTimeout(wake, timerMs(test() ? 0 : deadline - Date.now())).unref();
    this.#memory.alarms.push(this.registry.changes.when(test, wake), () => clearTimeout(timer));
  }

  /** Says that its inputs give what it declared last or, before any build, what its inventory lists. */
  declareUnchanged(): void {
    if (!areSameVersions(this.record.built, this.record.attempted))
      this.registry.declare(this.record, undefined);
  }

  /** Its dependencies are met, so what it has built is about to be applied. */
  resume(): void {
    if (this.record.trouble?.cause !== 'dependency') return;
    Object.assign(this.record, { trouble: undefined, stuck: false });
    this.registry.changes.notify();
  }

  /** A failure that will pass, or that a missing input explains, says nothing of what the commit holds. */
  lagAfter(error: unknown): Blocker['cause'] {
    if (error instanceof Waiting) return error.lag;
    return isTransient(error) || this.survey.lacksInput(this.ref, { required: true }) ? 'outage' : 'failure';
  }

  #noteSupply(): void {
    const { record, survey, ref } = this;
    const sources = [...survey.graph.readBy(survey.graph.node(ref))].filter((node) => !isData(node.ref));
    const specs = sources.map(({ object }) => `${object?.metadata.uid} ${object?.metadata.generation}`);
    this.#supply = [record.attempted?.rest, ...specs].join();
    record.hasSameSupply = this.#supply === this.#memory.supplyAtReady;
    record.repositories = survey.repositoriesOf(ref);
  }

  async #untilSettled({ dropsObjects }: { dropsObjects: boolean }): Promise<void> {
    const memory = this.#memory;
    if (!this.#hold(dropsObjects, Date.now())) {
      memory.waitingSince = undefined;
      return;
    }
    memory.waitingSince ??= Date.now();
    const since = memory.waitingSince;
    const isAtWork = (blocker?: Blocker) => blocker?.cause === 'working' || blocker?.cause === 'removal';
    await this.#waitQuietly(() => [this.#hold(dropsObjects, since)?.blocker].find(isAtWork), since);
    const hold = this.#hold(dropsObjects, since);
    if (!hold) {
      if (!this.#hold(dropsObjects, Date.now())) memory.waitingSince = undefined;
      return;
    }
    this.wakeWhen(() => !this.#hold(dropsObjects, since), hold.until);
    const limit = formatDuration(MAX_WAIT_MS);
    const message = `${describeBlocker(hold.blocker)}. This waits for up to ${limit}, so as not to apply a mix of two commits`;
    throw new Waiting(isAtWork(hold.blocker) ? progressing(message) : waiting('DependencyNotReady', message));
  }

  #hold(dropsObjects: boolean, since: number) {
    const { survey, ref } = this;
    const { metadata, status } = this.#ctx.object;
    // Only for a new spec, or each commit would wait for all others wherever an optional input is left out.
    const isNewSpec = valueAt(status, 'observedGeneration') !== metadata.generation && !this.#isUnchanged;
    const blockers = [...survey.awaitedBy(ref), ...(isNewSpec ? survey.peers.possibleSuppliers(ref) : [])];
    survey.expedite(blockers);
    return decideInputs({ blockers, unchanged: this.#isUnchanged, dropsObjects, since, now: Date.now() });
  }

  #confirmSettled(): void {
    const since = this.#memory.waitingSince ?? Date.now();
    const latest = this.registry.get(this.ref);
    const isCurrent =
      latest && areSameVersions(this.record.attempted, inputVersionsOf(latest, this.registry));
    this.#isInDoubt = this.#hold(true, since) !== undefined;
    if (isCurrent && !(this.#isInDoubt && this.#hold(false, since))) return;
    this.#ctx.wake();
    throw new Superseded();
  }

  async #waitQuietly(awaited: () => Blocker | undefined, since: number): Promise<void> {
    let last: string | undefined;
    const isOver = () => {
      const blocker = awaited();
      const message = blocker && `Waiting: ${describeBlocker(blocker)}`;
      if (message && message !== last) this.#ctx.log.debug({}, message);
      last = message;
      return !blocker;
    };
    const leftMs = since + QUIET_WAIT_MS - Date.now();
    if (isOver() || leftMs <= 0) return;
    await waitAtMost(this.#ctx, leftMs, (signal) => this.registry.changes.until(isOver, signal));
  }

  /** `lag` counts only if the run has left its build unknown or unapplied. */
  #end(lag: Blocker['cause']): void {
    const { record } = this;
    const isApplied = [...record.pending.values()].every(({ written }) => written);
    const isThrough = isApplied && areSameVersions(record.built, record.attempted);
    if (isThrough) record.trouble = undefined;
    else if (record.trouble?.cause !== lag) record.trouble = { cause: lag, since: Date.now() };
    if (record.stuck || !isThrough) this.registry.changes.notify();
    record.stuck = !isThrough;
  }
}

/** What this makes outlives the run, so it is made where it can't capture the run's context and secrets. */
function openRecord(memory: Remembered, registry: OwnerRegistry, { self, wake, object }: RunContext) {
  const record = registry.open(self, object.metadata.uid, wake);
  Object.assign(memory, { record, close: () => registry.close(record) });
  return record;
}

/** Whether the disk, the network or the API server failed. */
function isTransient(error: unknown): boolean {
  if (error instanceof KubeError) return error.status === 429 || error.status >= 500;
  if (error instanceof Failure && TRANSIENT_REASONS.includes(error.reason)) return true;
  return error instanceof Error && (codeOf(error) !== undefined || isTransient(error.cause));
}
