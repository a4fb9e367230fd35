import type { HealthCheckExpr } from '../../../api/applier.ts';
import { REVERTED } from '../../../api/conditions.ts';
import { abortable, Semaphore, sleep } from '../../../base/concurrency.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { groupOf, type KubeObject, labelOf, type ObjectRef } from '../../../base/objects.ts';
import { shorten, some } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { Informer, isNewer } from '../../../clients/kube/informer.ts';
import { LimitExceeded } from '../../../dialects/budget.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { storedCondition } from '../../../runtime/status.ts';
import type { ApplyContext } from '../applied-state.ts';
import { labelledOwner } from '../conventions.ts';
import type { Tracked } from '../drift.ts';
import { idOf } from '../inventory.ts';
import { isOwner } from '../ownership/inputs.ts';
import { waitUpTo } from '../wait.ts';
import { compilePredicate } from './expression.ts';
import { type Health, kstatusOf, unobserved } from './kstatus.ts';

const READS_AT_ONCE = 4;
/** For objects that can't be watched. */
const LOOK_AGAIN_MS = 5000;
/** A wait that ends sooner than this is not worth a status write. */
const SLOW_MS = 2000;
const FOUNDATION_WAIT_MS = 60_000;
const RAISE_TIMEOUT = 'Look at the events of those objects, or raise spec.timeout if they only need longer';

export type Judge = (object: KubeObject) => Health;

/** kstatus, or the expressions where they cover an object's kind. An invalid one throws here. */
export function judgeBy(expressions: readonly HealthCheckExpr[] = []): Judge {
  const rules = expressions.map((rule, index) => ({
    group: groupOf(rule.apiVersion),
    kind: rule.kind || undefined,
    tests: (
      [
        ['inProgress', 'InProgress'],
        ['failed', 'Failed'],
        ['current', 'Current'],
      ] as const
    ).flatMap(([field, status]) => {
      const source = rule[field];
      if (!source && field !== 'current') return [];
      return [{ status, holds: compilePredicate(source ?? '', `spec.healthCheckExprs[${index}].${field}`) }];
    }),
  }));
  return (object) => {
    const ofGroup = rules.filter(({ group }) => group === groupOf(object.apiVersion));
    const rule = ofGroup.find(({ kind }) => kind === object.kind) ?? ofGroup.find(({ kind }) => !kind);
    if (!rule) return isFighting(object) ? { status: 'Current' } : kstatusOf(object);
    return (
      unobserved(object) ?? { status: rule.tests.find(({ holds }) => holds(object))?.status ?? 'InProgress' }
    );
  };
}

/** That is the owner's own to report. Its parent would otherwise hold back all that depends on the parent. */
function isFighting(object: KubeObject): boolean {
  const ready = isOwner(object) ? storedCondition(object, 'Ready') : undefined;
  return ready?.reason === REVERTED && ready.observedGeneration === object.metadata.generation;
}

export interface Subject {
  ref: ObjectRef;
  /** A copy from a moment ago, which saves the first read. */
  live?: KubeObject | undefined;
}

export interface HealthOptions {
  timeoutMs: number;
  judge?: Judge;
  /** Called once if the wait turns out not to be short. */
  onSlow?(): Promise<void>;
  /** For a `timeoutMs` that is not spec.timeout. */
  fix?: string;
}

/**
 * Waits, as the tenant and with no worker, until each has been healthy. It throws HealthCheckFailed at the
 * timeout or as soon as one has failed, and ends the run when a change has queued another.
 */
export async function untilHealthy(
  subjects: readonly Subject[],
  acting: ApplyContext,
  options: HealthOptions,
): Promise<void> {
  const { timeoutMs, judge = kstatusOf, onSlow, fix = RAISE_TIMEOUT } = options;
  const probes = subjects.map((subject) => new Probe(subject, acting, judge));
  const reads = new Semaphore(READS_AT_ONCE);
  const lookAtAll = (signal: AbortSignal) =>
    Promise.all(
      probes.filter(({ stale }) => stale).map((probe) => reads.run(() => probe.look(signal), signal)),
    );
  const unhealthy = () => probes.filter(({ health }) => health.status !== 'Current');

  const wait = async (signal: AbortSignal) => {
    const alarm = new Alarm();
    const following = new AbortController();
    const startedAt = performance.now();
    let announce = onSlow;
    try {
      for (let waiting = unhealthy(); waiting.length > 0; waiting = unhealthy()) {
        const broken = waiting.filter(({ health }) => health.status === 'Failed');
        if (broken.length > 0) throw failureOf('health check failed', broken, fix);
        for (const probe of waiting) await probe.follow(() => alarm.ring(), following.signal);
        const slowInMs = SLOW_MS - (performance.now() - startedAt);
        if (announce && slowInMs <= 0) {
          await announce();
          announce = undefined;
        }
        const rang = await alarm.wait(announce ? slowInMs : LOOK_AGAIN_MS, signal);
        if (!rang && !announce) for (const probe of waiting) probe.stale = true;
        await lookAtAll(signal);
      }
    } finally {
      following.abort();
    }
  };

  await lookAtAll(acting.ctx.signal);
  if (unhealthy().length === 0) return;
  const late = () => failureOf(`health check timed out after ${formatDuration(timeoutMs)}`, unhealthy(), fix);
  await waitUpTo(acting.ctx, timeoutMs, late, wait).catch((error: unknown) => {
    if (error instanceof Failure) for (const probe of unhealthy()) probe.wakeOwnerOnChange();
    throw error;
  });
}

/** For what other objects can't be applied without: CRDs, Namespaces and classes. */
export function untilUsable(subjects: readonly Subject[], acting: ApplyContext): Promise<void> {
  return untilHealthy(subjects, acting, {
    timeoutMs: FOUNDATION_WAIT_MS,
    fix: 'Look at the status of those objects: the rest is applied only once they are ready',
  });
}

function failureOf(what: string, probes: readonly Probe[], fix: string): Failure {
  const lines = probes.map(
    ({ ref, health: { status, detail } }) =>
      `${labelOf(ref)} is ${status}${detail ? ` (${shorten(detail, 300)})` : ''}`,
  );
  return new Failure('HealthCheckFailed', `${what}: ${some(lines, 5, '; ')}`, { fix });
}

/** The health of one object, read again only when it has changed. */
class Probe {
  readonly ref: ObjectRef;
  health: Health = { status: 'Current' };
  stale = false;
  readonly #acting: ApplyContext;
  readonly #judge: Judge;
  readonly #tracked: Tracked | undefined;
  #live: KubeObject | undefined;
  #following = false;

  constructor({ ref, live }: Subject, acting: ApplyContext, judge: Judge) {
    this.ref = ref;
    this.#acting = acting;
    this.#judge = judge;
    this.#tracked = acting.state.drift.get(idOf(ref));
    if (this.#tracked) this.#tracked.unhealthy = false;
    if (live) this.#see(live);
    else
      this.stale = this.#tracked?.version === undefined || this.#tracked.healthyAt !== this.#tracked.version;
  }

  async look(signal: AbortSignal): Promise<void> {
    this.stale = false;
    try {
      this.#see(await this.#acting.target.kube.withSignal(signal).get(this.ref));
    } catch (error) {
      signal.throwIfAborted();
      this.health = { status: 'Unknown', detail: messageOf(error) };
    }
  }

  /** One of our own objects is in a shared watch already. Any other gets a watch of its own, as the tenant. */
  async follow(ring: () => void, until: AbortSignal): Promise<void> {
    if (this.#following) return;
    this.#following = true;
    const { target, state } = this.#acting;
    const onChange = (_before: KubeObject | undefined, after: KubeObject | undefined) => {
      if (after && this.#live && !isNewer(after, this.#live)) return;
      this.stale = true;
      ring();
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

  #see(live: KubeObject | undefined): void {
    this.#live = live && { apiVersion: live.apiVersion, kind: live.kind, metadata: live.metadata };
    try {
      this.health = live ? this.#judge(live) : { status: this.#tracked?.expires ? 'Current' : 'NotFound' };
    } catch (error) {
      // A missing field may yet appear, but waiting doesn't help an expression that runs away.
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

/** A ring is kept until someone waits for it. */
class Alarm {
  #rung = false;
  #ringing = new AbortController();

  ring(): void {
    this.#rung = true;
    this.#ringing.abort();
  }

  /** False if `ms` passed with no ring. */
  async wait(ms: number, signal: AbortSignal): Promise<boolean> {
    await abortable(
      sleep(ms, this.#ringing.signal).catch(() => {}),
      signal,
    );
    const rung = this.#rung;
    this.#rung = false;
    this.#ringing = new AbortController();
    return rung;
  }
}
