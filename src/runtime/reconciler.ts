import { FINALIZER } from '../api/annotations.ts';
import { isSuspended } from '../api/common-fields.ts';
import type { Kind, Resource } from '../api/define-kind.ts';
import { asFailure, type Failure } from '../base/failure.ts';
import { valueAt } from '../base/json.ts';
import { type KubeObject, refOf } from '../base/objects.ts';
import { KubeError } from '../clients/kube/errors.ts';
import { formatDuration } from '../dialects/duration.ts';
import { type RunParts, Superseded } from './context.ts';
import { crdDeletionNotice, crdDeletionReporter, isCrdBeingDeleted } from './crd-deletion.ts';
import { guardedPatch } from './guarded-write.ts';
import { parseInterval } from './interval.ts';
import type { LoopDefinition, Requeue } from './loop.ts';
import { defineMemory } from './memory.ts';
import { parseCached } from './observations.ts';
import type { Outcome } from './outcome.ts';
import { pendingRequest, ReconcileContext } from './reconcile-context.ts';
import { Reporter } from './reporter.ts';
import { StatusDraft, storedCondition } from './status.ts';
import { suspensionOf } from './suspension.ts';
import { generalFailuresOf, specErrorsOf, type Validate } from './validation.ts';

/** Keeps objects that were created together from always running together. */
const JITTER = 0.05;

/** Long enough for an uninstaller to strip finalizers and then delete the CRDs and namespaces. */
const FINALIZER_RESTORE_DELAY_MS = 10 * 60_000;

const finalizerRemoval = defineMemory<{ at?: number }>(() => ({}));

export interface Reconciler<Spec, Status> {
  /** Flux's name for the controller, such as `source-controller`. */
  controller: string;
  /** Default: `controller`. */
  statusManager?: string;
  concurrency?: number;
  /** Default: `spec.interval`. Without an interval, only changes and retries trigger a run. */
  interval?(object: Resource<Spec, Status>): string | undefined;
  /** The longest wait after a failure. Default: `spec.retryInterval`, or else the interval. */
  retryInterval?(object: Resource<Spec, Status>): string | undefined;
  /** Default: Flux's usual finalizer. */
  finalizer?: string;
  /** Whether the object gets the finalizer. Default: true. A finalizer that Flux left is always released. */
  needsFinalizer?(object: KubeObject): boolean;
  /** Whether the finalizer would delete anything. If so, a stripped finalizer is restored after a delay. */
  hasDeployed?(object: Resource<Spec, Status>): boolean;
  /** Runs first. An object with a blocking error isn't reconciled, and one with any error isn't Ready. */
  validate: Validate;
  /** Runs in place of `reconcile` for an object with a blocking error, to record it elsewhere. It must throw. */
  whileInvalid?(
    object: Resource<Spec, Status>,
    ctx: ReconcileContext<Status>,
    failure: Failure,
  ): Promise<Outcome>;
  /** Throws a Failure to fail. A terminal Failure sets Stalled, and is not retried with backoff. */
  reconcile(object: Resource<Spec, Status>, ctx: ReconcileContext<Status>): Promise<Outcome>;
  /** Runs in place of `reconcile`. Nothing that it records or throws reaches the status. */
  whileSuspended?(object: Resource<Spec, Status>, ctx: ReconcileContext<Status>): Promise<unknown>;
  /**
   * Cleans up after a deleted object, freshly read from the API server. Returning an outcome keeps the
   * finalizer. Skipped if the object is suspended, as in Flux, or if the CRD is being deleted.
   * `ctx.memory` is disposed either way.
   */
  finalize?(object: Resource<Spec, Status>, ctx: ReconcileContext<Status>): Promise<Outcome | undefined>;
}

/** Wraps a reconciler with the shared handling of finalizers, suspend, conditions, events and retries. */
export function defineReconciler<Spec, Status>(
  kind: Kind<Spec, Status>,
  reconciler: Reconciler<Spec, Status>,
): LoopDefinition {
  return {
    type: kind,
    controller: reconciler.controller,
    concurrency: reconciler.concurrency,
    isPending: (object) =>
      object.metadata.deletionTimestamp !== undefined ||
      pendingRequest(object) !== undefined ||
      storedCondition(object, 'Ready')?.observedGeneration !== object.metadata.generation,
    run: (parts) => new Reconciliation(kind, reconciler, parts).run(),
    onVanished: reconciler.hasDeployed && crdDeletionReporter(kind),
  };
}

/** One run of one object. */
class Reconciliation<Spec, Status> {
  readonly #kind: Kind<Spec, Status>;
  readonly #reconciler: Reconciler<Spec, Status>;
  readonly #parts: RunParts;
  readonly #statusManager: string;
  readonly #draft: StatusDraft;
  readonly #ctx: ReconcileContext<Status>;
  readonly #reporter: Reporter<Spec, Status>;
  #intervalMs: number | undefined;
  #retryIntervalMs: number | undefined;

  constructor(kind: Kind<Spec, Status>, reconciler: Reconciler<Spec, Status>, parts: RunParts) {
    const { env, object } = parts;
    this.#kind = kind;
    this.#reconciler = reconciler;
    this.#parts = parts;
    this.#statusManager = reconciler.statusManager ?? reconciler.controller;
    this.#draft = new StatusDraft(env.kube, env.caches.of(kind), object, this.#statusManager);
    this.#ctx = new ReconcileContext(parts, this.#draft);
    this.#reporter = new Reporter(kind, this.#ctx, this.#draft);
  }

  async run(): Promise<Requeue> {
    const { object } = this.#parts;
    const deleted = object.metadata.deletionTimestamp !== undefined;
    if (deleted && !this.#hasFinalizer(object)) return {};
    if (!deleted && isSuspended(object)) return this.#runSuspended();
    let result: Outcome | Failure | undefined;
    try {
      result = await (deleted ? this.#finalize() : this.#reconcile());
    } catch (error) {
      if (this.#ctx.signal.aborted) throw error;
      if (
        error instanceof Superseded ||
        (this.#ctx.superseded.aborted && error === this.#ctx.superseded.reason)
      ) {
        await this.#draft.write();
        throw error instanceof Superseded ? error : new Superseded();
      }
      result = asFailure(error, 'ReconciliationFailed');
    }
    if (!result) return {};
    try {
      await ('state' in result ? this.#reporter.outcome(result) : this.#reporter.failure(result));
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      result = await this.#reporter.refusal(error);
    }
    return this.#requeueAfter(result);
  }

  async #runSuspended(): Promise<Requeue> {
    const { object } = this.#parts;
    // One that has run and has no finalizer lost it to someone who means to delete it.
    if (!storedCondition(object, 'Ready') && (this.#reconciler.needsFinalizer?.(object) ?? true))
      await this.#setFinalizer(object, true);
    await this.#reporter.suspension(suspensionOf(object, this.#reconciler.controller));
    try {
      await this.#reconciler.whileSuspended?.(parseCached(this.#kind, object), this.#ctx);
    } catch (error) {
      // Errors of a suspended object are not reported.
      if (error instanceof Superseded) throw error;
    }
    return {};
  }

  async #reconcile(): Promise<Outcome> {
    const { object } = this.#parts;
    const resource = parseCached(this.#kind, object);
    const interval = this.#reconciler.interval
      ? this.#reconciler.interval(resource)
      : valueAt(resource.spec, 'interval');
    if (typeof interval === 'string') this.#intervalMs = parseInterval(interval);
    const retryInterval =
      this.#reconciler.retryInterval?.(resource) ?? valueAt(resource.spec, 'retryInterval');
    if (typeof retryInterval === 'string') this.#retryIntervalMs = parseInterval(retryInterval);
    const [general] = generalFailuresOf(this.#kind, object);
    if (general) throw general;
    const restoreDelayMs = this.#finalizerRestoreDelayMs(resource);
    if (restoreDelayMs > 0) this.#intervalMs = Math.min(this.#intervalMs ?? Infinity, restoreDelayMs);
    else await this.#setFinalizer(object, this.#reconciler.needsFinalizer?.(object) ?? true);
    const errors = specErrorsOf(this.#kind, object, this.#reconciler.validate);
    const failure = errors.find(({ blocking }) => blocking)?.failure;
    if (failure)
      return this.#reconciler.whileInvalid?.(resource, this.#ctx, failure) ?? Promise.reject(failure);
    const outcome = await this.#reconciler.reconcile(resource, this.#ctx);
    if (errors[0] && outcome.state === 'ready') throw errors[0].failure;
    return outcome;
  }

  /** Whoever strips a finalizer means to delete the object and keep what it deployed. */
  #finalizerRestoreDelayMs(resource: Resource<Spec, Status>): number {
    const wasStripped = !this.#hasFinalizer(this.#parts.object) && this.#reconciler.hasDeployed?.(resource);
    const memory = this.#ctx.memory(finalizerRemoval);
    if (!wasStripped) {
      memory.at = undefined;
      return 0;
    }
    if (memory.at === undefined) {
      memory.at = Date.now();
      const message = `Its finalizer was removed, so deleting it now leaves what it deployed. The finalizer is put back in ${formatDuration(FINALIZER_RESTORE_DELAY_MS)}`;
      this.#ctx.event('Normal', 'FinalizerRemoved', message);
    }
    return memory.at + FINALIZER_RESTORE_DELAY_MS - Date.now();
  }

  async #finalize(): Promise<Outcome | undefined> {
    const { object } = this.#parts;
    const live = await this.#ctx.kube.get(refOf(object));
    if (!live || live.metadata.uid !== object.metadata.uid || !this.#hasFinalizer(live)) return undefined;
    if (this.#reconciler.finalize && !isSuspended(live)) {
      if (await isCrdBeingDeleted(this.#kind, this.#ctx.kube))
        this.#ctx.event('Warning', 'CRDDeleted', crdDeletionNotice(this.#kind));
      else {
        const outcome = await this.#reconciler.finalize(parseCached(this.#kind, live), this.#ctx);
        if (outcome) return outcome;
      }
    }
    await this.#setFinalizer(live, false);
    return undefined;
  }

  get #finalizer(): string {
    return this.#reconciler.finalizer ?? FINALIZER;
  }

  #hasFinalizer(object: KubeObject): boolean {
    return object.metadata.finalizers?.includes(this.#finalizer) ?? false;
  }

  async #setFinalizer(object: KubeObject, wanted: boolean): Promise<void> {
    const { env } = this.#parts;
    const change = (latest: KubeObject) => {
      if (wanted && latest.metadata.deletionTimestamp) throw new Superseded();
      if (this.#hasFinalizer(latest) === wanted) return undefined;
      const others = (latest.metadata.finalizers ?? []).filter((name) => name !== this.#finalizer);
      return { metadata: { finalizers: wanted ? [...others, this.#finalizer] : others } };
    };
    // Not the apply's field manager, or an object that applies itself would remove its own finalizer.
    const stored = await guardedPatch(env.kube, object, change, { fieldManager: this.#statusManager });
    if (stored) env.caches.of(this.#kind).offer(stored);
    else if (wanted) throw new Superseded();
  }

  #requeueAfter(result: Outcome | Failure): Requeue {
    if ('state' in result) return { afterMs: result.requeueAfterMs ?? this.#jitteredInterval() };
    // A stalled object still runs at its interval, since some inputs are not watched.
    if (result.terminal && !this.#parts.object.metadata.deletionTimestamp)
      return { afterMs: this.#jitteredInterval() };
    return {
      failed: true,
      atLeastMs: result.retryAfterMs,
      atMostMs: this.#retryIntervalMs ?? this.#intervalMs,
    };
  }

  #jitteredInterval(): number | undefined {
    return this.#intervalMs && this.#intervalMs * (1 + Math.random() * JITTER);
  }
}
