import { randomBytes } from 'node:crypto';
import { Semaphore } from '../base/concurrency.ts';
import { messageOf } from '../base/failure.ts';
import type { Logger } from '../base/log.ts';
import {
  formatRef,
  groupOf,
  type KubeObject,
  type ObjectMeta,
  type ObjectRef,
  timestamp,
} from '../base/objects.ts';
import { truncateMiddle } from '../base/text.ts';
import type { KubeClient } from '../clients/kube/client.ts';

export const EVENT_METADATA_PREFIX = 'event.toolkit.fluxcd.io/';
const MAX_PENDING = 5000;
const MAX_MESSAGE_LENGTH = 4000;

/** Kubernetes deletes an event after an hour, so a lasting failure is reported again before then. */
export const REPEAT_WARNING_MS = 30 * 60_000;

export interface ObjectEvent {
  object: ObjectRef & Pick<ObjectMeta, 'uid' | 'resourceVersion' | 'labels' | 'annotations'>;
  /** A Trace is stored as Normal, but goes to no Alert. */
  type: 'Normal' | 'Warning' | 'Trace';
  reason: string;
  /** With secrets already removed. */
  message: string;
  /** The message for those who may not read the object's files and commits. Default: they get only the reason. */
  summary?: string | undefined;
  /** The object's spec at the time, which says whose files the message can quote. */
  spec?: unknown;
  /** Such as `revision`. Stored as annotations under the object's API group, as Flux does. */
  metadata: Readonly<Record<string, string>>;
  controller: string;
  /** The same failure again, after a retry. Only subscribers get it. */
  repeat?: boolean;
}

/** The metadata that the object's own annotations add to each of its events. */
export function annotatedMetadata({ object: { annotations = {} } }: ObjectEvent): [string, string][] {
  return Object.entries(annotations)
    .filter(([key]) => key.startsWith(EVENT_METADATA_PREFIX))
    .map(([key, value]) => [key.slice(EVENT_METADATA_PREFIX.length), value]);
}

/** Logs events, stores them in Kubernetes and passes them to subscribers. It never blocks the caller. */
export class EventRecorder {
  readonly #kube: KubeClient;
  readonly #log: Logger;
  readonly #listeners = new Set<(event: ObjectEvent) => void>();
  readonly #writers = new Semaphore(4);
  readonly #pending = new Set<Promise<void>>();

  constructor(kube: KubeClient, log: Logger) {
    this.#kube = kube;
    this.#log = log;
  }

  /** The listener must return at once and not throw. */
  subscribe(listener: (event: ObjectEvent) => void): void {
    this.#listeners.add(listener);
  }

  /** Only passes the event to the subscribers. For one that another controller has logged and stored. */
  publish(event: ObjectEvent): void {
    if (event.type !== 'Trace') for (const listener of this.#listeners) listener(event);
  }

  record(event: ObjectEvent): void {
    this.publish(event);
    if (event.repeat) return;
    const fields = { controller: event.controller, object: formatRef(event.object), reason: event.reason };
    this.#log[event.type === 'Warning' ? 'error' : 'info'](fields, event.message);
    if (this.#pending.size >= MAX_PENDING) {
      this.#log.warn(fields, 'The event was not stored, because the API server is too far behind');
      return;
    }
    const stored = toKubeEvent(event);
    const write = this.#writers
      .run(() => this.#kube.create(stored))
      .then(
        () => {},
        (error: unknown) =>
          this.#log.warn({ ...fields, error: messageOf(error) }, 'The event was not stored'),
      )
      .finally(() => this.#pending.delete(write));
    this.#pending.add(write);
  }

  async flush(): Promise<void> {
    await Promise.all(this.#pending);
  }
}

function toKubeEvent(event: ObjectEvent): KubeObject {
  const { object, type, reason, message, metadata, controller } = event;
  const { apiVersion, kind, name, namespace, uid } = object;
  const now = timestamp();
  const qualified = (key: string) => (key.includes('/') ? key : `${groupOf(apiVersion)}/${key}`);
  // The time comes first, so that a listing by name is in order also within one second.
  const moment = Math.round((performance.timeOrigin + performance.now()) * 1000).toString(16);
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: {
      name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${moment}${randomBytes(2).toString('hex')}`,
      namespace: namespace || 'default',
      annotations: Object.fromEntries([
        ...annotatedMetadata(event).map(([key, value]) => [EVENT_METADATA_PREFIX + key, value]),
        ...Object.entries(metadata).map(([key, value]) => [qualified(key), value]),
      ]),
    },
    involvedObject: { apiVersion, kind, name, namespace, uid },
    type: type === 'Trace' ? 'Normal' : type,
    reason,
    message: truncateMiddle(message, MAX_MESSAGE_LENGTH),
    source: { component: controller },
    reportingComponent: controller,
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}
