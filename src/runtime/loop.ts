import { backoffMs } from '../base/concurrency.ts';
import { canonicalJson } from '../base/digest.ts';
import { asFailure, describeError } from '../base/failure.ts';
import { type KubeObject, keyOf, type ObjectName } from '../base/objects.ts';
import type { Cache, Watchable } from './caches.ts';
import { RunContext, type RunParts, Superseded } from './context.ts';
import { type Environment, type RunReport, runsHere } from './environment.ts';
import { Memory } from './memory.ts';
import type { MetricDefinition, ObjectState } from './metrics.ts';
import { Observations } from './observations.ts';
import { type Priority, type QueueStats, type WorkerHandle, WorkQueue } from './queue.ts';

/** So that a run which keeps finding its caches stale doesn't spin. */
const SUPERSEDED: Requeue = { afterMs: 500 };

export type Requeue =
  /** Run again after this long or, without it, only on a change. */
  | { afterMs?: number }
  /** Retry with exponential backoff, kept between these bounds. */
  | { failed: true; atLeastMs?: number; atMostMs?: number };

/**
 * The layer under `defineReconciler`, for objects whose status belongs to someone else. It queues, watches
 * and retries, and writes nothing. `run` builds its context with `new RunContext(parts)`.
 */
export interface LoopDefinition {
  type: Watchable;
  /** Flux's name for the controller, which events and field managers carry. */
  controller: string;
  /** Default: the `--concurrent` flag. */
  concurrency?: number;
  /** Every shard handles these objects, whatever their labels. Each shard needs all Alerts, for example. */
  unsharded?: boolean;
  /** `run` also gets the objects that are left to a rival, and must do no more than report that. */
  reportsStandby?: boolean;
  /** Most clusters lack the kind. Its absence is not logged, and start-up and readiness don't wait for its list. */
  optional?: boolean;
  /** Narrows the objects of this instance further. */
  handles?(object: KubeObject): boolean;
  /** The part of the object whose change triggers a run. Default: `userFieldsOf`. */
  trigger?(object: KubeObject): unknown;
  /** Whether an object that is there at start-up has work pending, and so goes ahead of the others. */
  isPending?(object: KubeObject): boolean;
  /** For the metrics, where the object doesn't hold its own state. Undefined gives it no series. */
  stateOf?(object: KubeObject): ObjectState | undefined;
  metrics?: readonly MetricDefinition[];
  run(parts: RunParts): Promise<Requeue>;
  /** Called when an object without a finalizer is deleted, and so gets no last run. */
  onVanished?(env: Environment): void;
}

/** All that a user can change. The status is left out, so that our own writes trigger no run. */
export function userFieldsOf({ metadata }: KubeObject): unknown {
  const { uid, generation, annotations, labels, deletionTimestamp } = metadata;
  return { uid, generation, annotations, labels, deletionTimestamp };
}

interface TrackedObject {
  uid: string | undefined;
  memory: Memory;
  wake(): void;
  prioritize(): void;
  observations?: Observations;
  failures: number;
  lastError?: string;
}

/** Keeps one kind's objects reconciled. */
export class Loop {
  readonly definition: LoopDefinition;
  readonly #env: Environment;
  readonly #cache: Cache;
  readonly #queue: WorkQueue;
  readonly #tracked = new Map<string, TrackedObject>();

  constructor(definition: LoopDefinition, env: Environment) {
    this.definition = definition;
    this.#env = env;
    this.#cache = env.caches.of(definition.type);
    this.#queue = new WorkQueue(definition.concurrency ?? env.settings.concurrency, (key, worker) =>
      this.#work(key, worker),
    );
    env.queues.register(definition.type.kind, this.#queue);
  }

  get stats(): QueueStats {
    return this.#queue.stats;
  }

  /** The objects that this instance reconciles. */
  objects(): KubeObject[] {
    return this.#cache.list().filter((object) => this.#handles(object));
  }

  /** Waits for the cache, then starts the workers. Rejects while the kind can't be listed; then call it again. */
  async start(): Promise<void> {
    const { type, isPending, optional } = this.definition;
    if (!optional) await this.#cache.synced(this.#env.kube.signal);
    if (!optional && !this.#cache.installed) {
      this.#env.log.warn(
        { kind: type.kind },
        `The cluster has no ${type.kind} kind; it is picked up once its CRD is applied`,
      );
    }
    this.#cache.subscribe({}, (before, after) => this.#onChange(before, after));
    for (const object of this.objects())
      this.#enqueue(object, isPending?.(object) === false ? 'routine' : 'change');
    this.#queue.start();
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  #handles(object: KubeObject): boolean {
    return (
      runsHere(object, this.#env.settings, this.definition) && (this.definition.handles?.(object) ?? true)
    );
  }

  #onChange(before: KubeObject | undefined, after: KubeObject | undefined): void {
    const { trigger = userFieldsOf } = this.definition;
    const [was, is] = [before, after].map((object) => (object && this.#handles(object) ? object : undefined));
    const object = is ?? was;
    if (!object || (was && is && canonicalJson(trigger(was)) === canonicalJson(trigger(is)))) return;
    if (!after && !object.metadata.deletionTimestamp) this.definition.onVanished?.(this.#env);
    const tracked = this.#tracked.get(keyOf(object.metadata));
    if (tracked) tracked.failures = 0;
    this.#enqueue(object, 'change');
  }

  #enqueue(object: KubeObject, priority: Priority): void {
    this.#queue.add(keyOf(object.metadata), priority);
  }

  async #work(key: string, worker: WorkerHandle): Promise<void> {
    const object = this.#cache.get(nameOf(key));
    if (this.#tracked.get(key)?.uid !== object?.metadata.uid) this.#forget(key);
    if (!object || !this.#handles(object)) return this.#forget(key);

    const tracked = this.#tracked.get(key) ?? this.#track(key, object.metadata.uid);
    tracked.observations?.close();
    const observations = new Observations(this.#env.caches, this.#env.kube, tracked.wake);
    tracked.observations = observations;

    const startedAt = performance.now();
    const { controller, type } = this.definition;
    const { memory, wake, prioritize } = tracked;
    const parts = { env: this.#env, controller, object, worker, observations, memory, wake, prioritize };
    const next = await this.#attempt(parts, tracked);
    const seconds = (performance.now() - startedAt) / 1000;
    const { name, namespace = '' } = object.metadata;
    const { queuedSeconds } = worker;
    this.#env.onRun?.({ kind: type.kind, name, namespace, seconds, queuedSeconds, result: resultOf(next) });
    this.#schedule(key, tracked, next);
  }

  /** A thrown error is in no status, so it becomes a Warning event. A repeat is only logged. */
  async #attempt(parts: RunParts, tracked: TrackedObject): Promise<Requeue> {
    const previousError = tracked.lastError;
    tracked.lastError = undefined;
    try {
      return await this.definition.run(parts);
    } catch (error) {
      if (error instanceof Superseded || this.#env.kube.signal.aborted) return SUPERSEDED;
      const ctx = new RunContext(parts);
      tracked.lastError = describeError(error);
      if (tracked.lastError === previousError) ctx.log.error({}, tracked.lastError);
      else ctx.event('Warning', asFailure(error, 'ReconciliationFailed').reason, tracked.lastError);
      return { failed: true };
    }
  }

  #schedule(key: string, tracked: TrackedObject, next: Requeue): void {
    if ('failed' in next) {
      const { minRetryMs, maxRetryMs } = this.#env.settings;
      const maxMs = Math.min(next.atMostMs ?? Infinity, maxRetryMs);
      const backoff = backoffMs(tracked.failures++, minRetryMs, maxMs);
      this.#queue.addAfter(key, Math.max(backoff, next.atLeastMs ?? 0));
      return;
    }
    tracked.failures = 0;
    if (next.afterMs !== undefined) this.#queue.addAfter(key, next.afterMs);
  }

  #track(key: string, uid: string | undefined): TrackedObject {
    const tracked = {
      uid,
      memory: new Memory(),
      wake: () => this.#queue.add(key),
      prioritize: () => this.#queue.prioritize(key),
      failures: 0,
    };
    this.#tracked.set(key, tracked);
    return tracked;
  }

  #forget(key: string): void {
    const tracked = this.#tracked.get(key);
    this.#tracked.delete(key);
    tracked?.observations?.close();
    tracked?.memory.dispose();
  }
}

function resultOf(next: Requeue): RunReport['result'] {
  if ('failed' in next) return 'error';
  if (next === SUPERSEDED) return 'requeue';
  return next.afterMs === undefined ? 'success' : 'requeue_after';
}

function nameOf(key: string): ObjectName {
  const slash = key.indexOf('/');
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}
