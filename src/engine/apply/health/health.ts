import { REVERTED } from '../../../api/conditions.ts';
import { isPausedInstance } from '../../../api/flux-operator.ts';
import type { HealthCheckExpr } from '../../../api/owner-fields.ts';
import { abortable, Semaphore, sleep } from '../../../base/concurrency.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { formatRef, groupOf, type KubeObject, type ObjectRef } from '../../../base/objects.ts';
import { shortList, truncateMiddle } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { Informer, isNewer } from '../../../clients/kube/informer.ts';
import { LimitExceeded } from '../../../dialects/budget.ts';
import { storedCondition } from '../../../runtime/status.ts';
import type { ApplyContext } from '../applied-state.ts';
import { labelledOwner } from '../conventions.ts';
import type { TrackedObject } from '../drift.ts';
import { idOf } from '../inventory.ts';
import { MAX_CONCURRENT_REQUESTS } from '../order.ts';
import { isOwner } from '../ownership/inputs.ts';
import { waitOrThrow } from '../wait.ts';
import { compilePredicate } from './expression.ts';
import { type Health, kstatusOf, unobservedGeneration } from './kstatus.ts';

/** For objects that can't be watched. */
const POLL_INTERVAL_MS = 5000;
/** A wait that ends sooner than this is not worth a status write. */
const SLOW_MS = 2000;
const PREREQUISITE_TIMEOUT_MS = 60_000;
const RAISE_TIMEOUT = 'Look at the events of those objects, or raise spec.timeout if they only need longer';

export type HealthEvaluator = (object: KubeObject) => Health;

/** The fields of a `healthCheckExprs` entry, in the order in which they are evaluated. */
const expressionFields = [
  ['inProgress', 'InProgress'],
  ['failed', 'Failed'],
  ['current', 'Current'],
] as const;

/** Uses the expressions that cover an object's kind, or else kstatus. Throws on an invalid expression. */
export function healthEvaluator(expressions: readonly HealthCheckExpr[] = []): HealthEvaluator {
  const rules = expressions.map((rule, index) => ({
    group: groupOf(rule.apiVersion),
    kind: rule.kind || undefined,
    tests: expressionFields.flatMap(([field, status]) => {
      const source = rule[field];
      if (!source && field !== 'current') return [];
      return [{ status, holds: compilePredicate(source ?? '', ['spec', 'healthCheckExprs', index, field]) }];
    }),
  }));
  for (const [index, { group, kind }] of rules.entries()) {
    const first = rules.findIndex((other) => other.group === group && other.kind === kind);
    if (first < index) throw repeatedRule(index, first);
  }
  return (object) => {
    const ofGroup = rules.filter(({ group }) => group === groupOf(object.apiVersion));
    const rule = ofGroup.find(({ kind }) => kind === object.kind) ?? ofGroup.find(({ kind }) => !kind);
    if (!rule) return isReverted(object) ? { status: 'Current' } : kstatusOf(object);
    return (
      unobservedGeneration(object) ?? {
        status: rule.tests.find(({ holds }) => holds(object))?.status ?? 'InProgress',
      }
    );
  };
}

function repeatedRule(index: number, first: number): Failure {
  const message = `spec.healthCheckExprs[${index}] covers the same kinds as entry ${first}`;
  return new Failure('InvalidCELExpression', message, {
    field: ['spec', 'healthCheckExprs', index],
    fix: 'Join the two entries',
    terminal: true,
  });
}

/** A Reverted owner reports that itself. Counting it unhealthy would block everything that needs its parent. */
function isReverted(object: KubeObject): boolean {
  const ready = isOwner(object) ? storedCondition(object, 'Ready') : undefined;
  return ready?.reason === REVERTED && ready.observedGeneration === object.metadata.generation;
}

export interface HealthTarget {
  ref: ObjectRef;
  /** A copy from a moment ago, which saves the first read. */
  live?: KubeObject | undefined;
}

export interface HealthOptions {
  timeoutMs: number;
  evaluate?: HealthEvaluator;
  /** Called once if the wait exceeds `SLOW_MS`. */
  onSlow?(): Promise<void>;
  /** If false, a target that has failed ends the wait only once no other is in progress. */
  failFast?: boolean;
  /** For a `timeoutMs` that is not spec.timeout. */
  fix?: string;
}

/**
 * Waits, as the tenant and without a worker, until each target has been healthy. Throws HealthCheckFailed at
 * the timeout or as soon as a target fails, and Superseded if a change queues a new run.
 */
export async function untilHealthy(
  targets: readonly HealthTarget[],
  applyCtx: ApplyContext,
  options: HealthOptions,
): Promise<void> {
  // A dry run's writes are discarded, so nothing would become healthy.
  if (applyCtx.ctx.dryRun) return;
  const { timeoutMs, evaluate = kstatusOf, onSlow, failFast = true, fix = RAISE_TIMEOUT } = options;
  const probes = targets.map((target) => new HealthProbe(target, applyCtx, evaluate));
  const reads = new Semaphore(MAX_CONCURRENT_REQUESTS);
  const refreshAll = (signal: AbortSignal) =>
    Promise.all(
      probes.filter(({ stale }) => stale).map((probe) => reads.run(() => probe.refresh(signal), signal)),
    );
  const unhealthy = () => probes.filter(({ health }) => health.status !== 'Current');

  const wait = async (signal: AbortSignal) => {
    // A change that arrives during a read aborts the next pause, and so is not missed.
    let changed = new AbortController();
    const following = new AbortController();
    const startedAt = performance.now();
    let announce = onSlow;
    try {
      for (let waiting = unhealthy(); waiting.length > 0; waiting = unhealthy()) {
        const broken = waiting.filter(({ health }) => health.status === 'Failed');
        if (broken.length >= (failFast ? 1 : waiting.length))
          throw failureOf('failed early due to stalled resources', broken, fix);
        for (const probe of waiting) await probe.watch(() => changed.abort(), following.signal);
        const slowInMs = SLOW_MS - (performance.now() - startedAt);
        if (announce && slowInMs <= 0) {
          await announce();
          announce = undefined;
        }
        const pause = sleep(announce ? slowInMs : POLL_INTERVAL_MS, changed.signal).catch(() => {});
        await abortable(pause, signal);
        if (!changed.signal.aborted && !announce) for (const probe of waiting) probe.stale = true;
        changed = new AbortController();
        await refreshAll(signal);
      }
    } finally {
      following.abort();
    }
  };

  await refreshAll(applyCtx.ctx.signal);
  if (unhealthy().length === 0) return;
  const timeoutError = () => failureOf('timeout waiting for', unhealthy(), fix).with({ code: 'TimedOut' });
  await waitOrThrow(applyCtx.ctx, timeoutMs, timeoutError, wait).catch((error: unknown) => {
    if (error instanceof Failure) for (const probe of unhealthy()) probe.wakeOwnerOnChange();
    throw error;
  });
}

/** Waits for the prerequisites of other objects: CRDs, Namespaces and classes. */
export function untilUsable(targets: readonly HealthTarget[], applyCtx: ApplyContext): Promise<void> {
  return untilHealthy(targets, applyCtx, {
    timeoutMs: PREREQUISITE_TIMEOUT_MS,
    fix: 'Look at the status of those objects: the rest is applied only once they are ready',
  }).catch((error: unknown) => {
    throw error instanceof Failure ? error.with({ reason: 'ReconciliationFailed' }) : error;
  });
}

function failureOf(what: string, probes: readonly HealthProbe[], fix: string): Failure {
  const lines = probes.map(
    ({ ref, health: { status, detail } }) =>
      `${formatRef(ref)} status: '${status}'${detail ? ` (${truncateMiddle(detail, 300)})` : ''}`,
  );
  return new Failure('HealthCheckFailed', `${what}: [${shortList(lines, 5)}]`, { fix });
}

/** The health of one object, read again only when it has changed. */
class HealthProbe {
  readonly ref: ObjectRef;
  health: Health = { status: 'Current' };
  stale = false;
  readonly #applyCtx: ApplyContext;
  readonly #evaluate: HealthEvaluator;
  readonly #tracked: TrackedObject | undefined;
  #live: KubeObject | undefined;
  #following = false;

  constructor({ ref, live }: HealthTarget, applyCtx: ApplyContext, evaluate: HealthEvaluator) {
    this.ref = ref;
    this.#applyCtx = applyCtx;
    this.#evaluate = evaluate;
    this.#tracked = applyCtx.state.drift.get(idOf(ref));
    if (this.#tracked) this.#tracked.unhealthy = false;
    if (live) this.#update(live);
    else
      this.stale = this.#tracked?.version === undefined || this.#tracked.healthyAt !== this.#tracked.version;
  }

  async refresh(signal: AbortSignal): Promise<void> {
    this.stale = false;
    try {
      this.#update(await this.#applyCtx.target.kube.withSignal(signal).get(this.ref));
    } catch (error) {
      signal.throwIfAborted();
      this.health = { status: 'Unknown', detail: messageOf(error) };
    }
  }

  /** An object with our owner label uses the shared watch. Any other gets its own watch, as the tenant. */
  async watch(notify: () => void, until: AbortSignal): Promise<void> {
    if (this.#following) return;
    this.#following = true;
    const { target, state } = this.#applyCtx;
    const onChange = (_before: KubeObject | undefined, after: KubeObject | undefined) => {
      if (after && this.#live && !isNewer(after, this.#live)) return;
      this.stale = true;
      notify();
    };
    if (!this.#live || !labelledOwner(this.#live, state.conventions)) {
      return void watchOne(this.ref, target.kube.withSignal(until)).subscribe(onChange);
    }
    const subscription = await state.watches.subscribe(target, this.ref, onChange);
    until.addEventListener('abort', subscription.close);
    const latest = subscription.latest();
    if (latest) onChange(undefined, latest);
  }

  wakeOwnerOnChange(): void {
    this.#tracked?.wakeOnChangeFrom(this.#live);
  }

  #update(live: KubeObject | undefined): void {
    this.#live = live && { apiVersion: live.apiVersion, kind: live.kind, metadata: live.metadata };
    try {
      if (!live) this.health = { status: this.#tracked?.expires ? 'Current' : 'NotFound' };
      // Its status stays as it was when it was paused, and Fairlead stands in for the Flux that it describes.
      else if (isPausedInstance(live) && !this.#applyCtx.target.cluster) this.health = { status: 'Current' };
      else this.health = this.#evaluate(live);
    } catch (error) {
      // A missing field may still appear, but waiting doesn't help an expression that exceeds its limit.
      const isRunaway = error instanceof Failure && error.cause instanceof LimitExceeded;
      this.health = { status: isRunaway ? 'Failed' : 'Unknown', detail: messageOf(error) };
    }
    if (this.#tracked)
      this.#tracked.healthyAt = this.health.status === 'Current' ? live?.metadata.resourceVersion : undefined;
  }
}

function watchOne(ref: ObjectRef, kube: KubeClient): Informer {
  const fieldSelector = `metadata.name=${ref.name.replace(/[\\,=]/g, '\\$&')}`;
  return new Informer(kube, ref, { namespace: ref.namespace, fieldSelector, metadataOnly: true });
}
