import { LRUCache } from 'lru-cache';
import { Alert, type EventSource, eventSourcesOf, namespacePatternOf } from '../../../api/alert.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { getOrInsert, groupBy } from '../../../base/collections.ts';
import { unlessInvalid } from '../../../base/failure.ts';
import { type KubeObject, keyOf, timestamp } from '../../../base/objects.ts';
import { matchesPattern } from '../../../dialects/patterns.ts';
import type { Cache } from '../../../runtime/caches.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { ObjectEvent } from '../../../runtime/events.ts';
import { tryParse } from '../../../runtime/observations.ts';
import type { TimedEvent } from '../notification.ts';
import { Outbox } from './outbox.ts';

/** For each namespace, so that one can't use up the room of another. */
const MAX_EARLY_EVENTS = 5000;

interface AlertSubscription {
  alert: Alert;
  source: EventSource;
}

/** Puts each event in the outbox of every Alert that names its object. It does no I/O, and reads no message. */
export class AlertRouter {
  readonly #env: Environment;
  readonly #cache: Cache;
  readonly #repeatAfterMs: number;
  readonly #outboxes = new Map<string, Outbox>();
  /** Rebuilt after any Alert changes. */
  #subscriptions: SubscriptionIndex | undefined;
  /** Buffers events by namespace until the Alert cache has synced. */
  #early: Map<string | undefined, TimedEvent[]> | undefined = new Map();

  constructor(env: Environment, repeatAfterMs: number) {
    this.#env = env;
    this.#cache = env.caches.of(Alert);
    this.#repeatAfterMs = repeatAfterMs;
    this.#cache.subscribe({}, (before, after) => {
      this.#subscriptions = undefined;
      if (before && before.metadata.uid !== after?.metadata.uid)
        this.#outboxes.delete(before.metadata.uid ?? '');
    });
    env.events.subscribe((untimed) => {
      const event = { ...untimed, timestamp: timestamp() };
      const early = this.#early && getOrInsert(this.#early, event.object.namespace, () => []);
      if (!early) this.#route(event);
      else if (early.length < MAX_EARLY_EVENTS) early.push(event);
    });
    // If the cache fails to sync, the Alert loop reports the error.
    const flushEarly = () => {
      for (const event of [...(this.#early?.values() ?? [])].flat()) this.#route(event);
      this.#early = undefined;
    };
    this.#cache.synced(env.kube.signal).then(flushEarly, flushEarly);
  }

  outboxOf({ metadata: { uid = '' } }: Alert): Outbox {
    return getOrInsert(this.#outboxes, uid, () => new Outbox(this.#repeatAfterMs));
  }

  #route(event: TimedEvent): void {
    const { kind, namespace } = event.object;
    this.#subscriptions ??= indexed(this.#cache.list().flatMap((object) => this.#subscriptionsOf(object)));
    const matching = this.#subscriptions(kind, namespace).filter((one) => matches(one, event));
    for (const alert of new Set(matching.map((one) => one.alert))) this.outboxOf(alert).add(event);
  }

  #subscriptionsOf(object: KubeObject): AlertSubscription[] {
    if (!this.#env.settings.namespaces.matches(object.metadata.namespace ?? '')) return [];
    // The Alert's own run reports an invalid spec.
    const alert = tryParse(Alert, object);
    return !alert || alert.spec.suspend ? [] : eventSourcesOf(alert).map((source) => ({ alert, source }));
  }
}

type SubscriptionIndex = (kind: string, namespace?: string) => AlertSubscription[];

/** A pattern is tried once for each namespace, and not for each event. */
function indexed(all: readonly AlertSubscription[]): SubscriptionIndex {
  const byKey = groupBy(all, ({ alert, source }) => {
    const namespace = namespacePatternOf(source) ? '*' : source.namespace || alert.metadata.namespace;
    return keyOf({ namespace, name: source.kind });
  });
  const listed = (kind: string, namespace: string) => byKey.get(keyOf({ namespace, name: kind })) ?? [];
  const found = new LRUCache<string, AlertSubscription[]>({ maxSize: 10_000, sizeCalculation: () => 1 });
  return (kind, namespace = '') => {
    const key = keyOf({ namespace, name: kind });
    const subscriptions = found.get(key) ?? [
      ...listed(kind, namespace),
      ...listed(kind, '*').filter(({ source }) =>
        unlessInvalid(() => matchesPattern(source.namespace ?? '', namespace)),
      ),
    ];
    found.set(key, subscriptions);
    return subscriptions;
  };
}

function matches(
  { alert, source: { name, matchLabels } }: AlertSubscription,
  { type, object }: ObjectEvent,
): boolean {
  return (
    (type === 'Warning' || alert.spec.eventSeverity === 'info') &&
    (name === '*' || name === object.name) &&
    matchesSelector(object.labels, { matchLabels })
  );
}
