import type { Logger } from '../../base/log.ts';
import { Lru } from '../../base/lru.ts';
import { type KubeObject, keyOf, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { type ChangeListener, Informer } from '../../clients/kube/informer.ts';
import type { Target } from '../credentials/cluster.ts';
import { asksTo, type Conventions, labelledOwner } from './conventions.ts';
import { hasOverriddenManagers, ownEntry } from './ssa/field-managers.ts';
import { stamp } from './ssa/stamps.ts';

/**
 * All that is kept of an applied object: its name and version, and three marks that its status doesn't move.
 * - `ownFields` changes when a field that we hold does, since the API server then takes that field from us.
 * - `content` changes with any field. It stands in where we don't hold all that we set.
 * - `untidy` says that a manager we override has added fields.
 */
export function sightingOf(object: KubeObject, conventions: Conventions): KubeObject {
  const { apiVersion, kind } = object;
  const { name, namespace, uid, resourceVersion, generation, labels, annotations } = object.metadata;
  const own = ownEntry(object, conventions);
  const standing = [uid, labelledOwner(object, conventions), asksTo('skip', conventions, object)];
  return {
    apiVersion,
    kind,
    metadata: { name, namespace, uid, resourceVersion },
    ownFields: stamp([standing, own?.time, own?.fieldsV1]),
    content: stamp([uid, generation ?? resourceVersion, labels, annotations]),
    untidy: hasOverriddenManagers(object, conventions),
  };
}

export interface Subscription {
  /** Undefined if the object is gone, lacks the owner label, is too new to have been seen, or can't be watched. */
  latest(): KubeObject | undefined;
  /** For when the API server has shown the watch to be wrong. */
  relist(): void;
  close(): void;
}

interface SharedWatch {
  informer: Informer;
  listeners: Map<string, Set<ChangeListener>>;
  stop(): void;
}

/** One watch for each cluster and kind, on the metadata of objects that have an owner label. It ends with its last user. */
export class Watches {
  readonly conventions: Conventions;
  readonly #stopping: AbortSignal;
  readonly #log: Logger;
  readonly #watches = new Map<string, SharedWatch>();
  readonly #forbidden = new Lru<string, true>(1000);

  constructor(conventions: Conventions, stopping: AbortSignal, log: Logger) {
    this.conventions = conventions;
    this.#stopping = stopping;
    this.#log = log;
  }

  /** The listener is given sightings. Where we may not watch the whole cluster, the tenant watches the namespace. */
  async subscribe(target: Target, ref: ObjectRef, listener: ChangeListener): Promise<Subscription> {
    const everywhere = [target.connection, ref.apiVersion, ref.kind].join(' ');
    if (!this.#forbidden.get(everywhere)) {
      const watch =
        this.#watches.get(everywhere) ?? this.#open(everywhere, target.kube.as(undefined), ref, undefined);
      const subscription = listen(watch, ref, listener);
      if (!hasStatus(await firstFault(watch, target), 403)) return subscription;
      subscription.close();
      this.#forbidden.set(everywhere, true);
    }
    const key = [everywhere, ref.namespace, target.kube.impersonation?.user].join(' ');
    const watch = this.#watches.get(key) ?? this.#open(key, target.kube, ref, ref.namespace);
    const subscription = listen(watch, ref, listener);
    await firstFault(watch, target);
    return subscription;
  }

  #open(key: string, kube: KubeClient, type: ObjectRef, namespace: string | undefined): SharedWatch {
    const running = new AbortController();
    const stop = () => {
      this.#watches.delete(key);
      this.#stopping.removeEventListener('abort', stop);
      running.abort();
    };
    this.#stopping.addEventListener('abort', stop);
    const informer = new Informer(kube.withSignal(running.signal), type, {
      namespace,
      labelSelector: `${this.conventions.group}/name`,
      metadataOnly: true,
      trim: (object) => sightingOf(object, this.conventions),
      log: this.#log,
    });
    const watch: SharedWatch = { informer, listeners: new Map(), stop };
    informer.subscribe((before, after) => {
      const object = after ?? before;
      for (const listener of (object && watch.listeners.get(keyOf(object.metadata))) ?? [])
        listener(before, after);
    });
    this.#watches.set(key, watch);
    return watch;
  }
}

/** Waits for the first list. A watch that fails keeps trying, and meanwhile its objects are read at each interval. */
function firstFault({ informer }: SharedWatch, { kube }: Target): Promise<unknown> {
  return informer.synced(kube.signal).catch((error: unknown) => error);
}

function listen(
  { informer, listeners, stop }: SharedWatch,
  ref: ObjectRef,
  listener: ChangeListener,
): Subscription {
  const key = keyOf(ref);
  const own: ChangeListener = (before, after) => listener(before, after);
  const all = (listeners.get(key) ?? new Set()).add(own);
  listeners.set(key, all);
  return {
    latest: () => informer.get(ref),
    relist: () => informer.relist(),
    close() {
      if (!all.delete(own)) return;
      if (all.size === 0) listeners.delete(key);
      if (listeners.size === 0) stop();
    },
  };
}
