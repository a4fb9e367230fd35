import { LRUCache } from 'lru-cache';
import { getOrInsert } from '../../base/collections.ts';
import type { Logger } from '../../base/log.ts';
import { type KubeObject, keyOf, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { type ChangeListener, Informer } from '../../clients/kube/informer.ts';
import type { TargetCluster } from '../credentials/cluster.ts';
import { type ApplyConventions, hasBehaviour, labelledOwner } from './conventions.ts';
import { shortDigest } from './ssa/digests.ts';
import { hasOverriddenManagers, ownManagedFields } from './ssa/field-managers.ts';

/**
 * What is cached of an applied object: its name, its version, and three values that ignore its status.
 * - `ownFields` changes when a field that we manage does, since the API server then reassigns that field.
 * - `content` changes with any field. It is used when we don't manage every field that we set.
 * - `hasOverriddenFields` is true if a field manager that we override has added fields.
 */
export function summarizeObject(object: KubeObject, conventions: ApplyConventions): KubeObject {
  const { apiVersion, kind } = object;
  const { name, namespace, uid, resourceVersion, generation, labels, annotations } = object.metadata;
  const own = ownManagedFields(object, conventions);
  const identity = [uid, labelledOwner(object, conventions), hasBehaviour('skip', conventions, object)];
  return {
    apiVersion,
    kind,
    metadata: { name, namespace, uid, resourceVersion },
    ownFields: shortDigest([identity, own?.time, own?.fieldsV1]),
    content: shortDigest([uid, generation ?? resourceVersion, labels, annotations]),
    hasOverriddenFields: hasOverriddenManagers(object, conventions),
  };
}

export interface WatchSubscription {
  /** Undefined if the object is gone, lacks the owner label, is too new to have been seen, or can't be watched. */
  latest(): KubeObject | undefined;
  /** Call when a read from the API server shows that the watch is wrong. */
  relist(): void;
  close(): void;
}

interface SharedWatch {
  informer: Informer;
  listeners: Map<string, Set<ChangeListener>>;
  stop(): void;
}

/** One metadata watch per cluster and kind, on objects with an owner label. It stops when unused. */
export class AppliedWatches {
  readonly conventions: ApplyConventions;
  readonly #stopping: AbortSignal;
  readonly #log: Logger;
  readonly #watches = new Map<string, SharedWatch>();
  readonly #forbidden = new LRUCache<string, true>({ max: 1000 });

  constructor(conventions: ApplyConventions, stopping: AbortSignal, log: Logger) {
    this.conventions = conventions;
    this.#stopping = stopping;
    this.#log = log;
  }

  /** The listener gets summaries. If a cluster-wide watch is forbidden, watches the namespace as the tenant. */
  async subscribe(
    target: TargetCluster,
    ref: ObjectRef,
    listener: ChangeListener,
  ): Promise<WatchSubscription> {
    const everywhere = [target.connection, ref.apiVersion, ref.kind].join(' ');
    if (!this.#forbidden.get(everywhere)) {
      const watch =
        this.#watches.get(everywhere) ?? this.#open(everywhere, target.kube.as(undefined), ref, undefined);
      const subscription = listen(watch, ref, listener);
      if (!hasStatus(await firstListError(watch, target), 403)) return subscription;
      subscription.close();
      this.#forbidden.set(everywhere, true);
    }
    const key = [everywhere, ref.namespace, target.kube.impersonation?.user].join(' ');
    const watch = this.#watches.get(key) ?? this.#open(key, target.kube, ref, ref.namespace);
    const subscription = listen(watch, ref, listener);
    await firstListError(watch, target);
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
      trim: (object) => summarizeObject(object, this.conventions),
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
function firstListError({ informer }: SharedWatch, { kube }: TargetCluster): Promise<unknown> {
  return informer.synced(kube.signal).catch((error: unknown) => error);
}

function listen(
  { informer, listeners, stop }: SharedWatch,
  ref: ObjectRef,
  listener: ChangeListener,
): WatchSubscription {
  const key = keyOf(ref);
  const own: ChangeListener = (before, after) => listener(before, after);
  const all = getOrInsert(listeners, key, () => new Set()).add(own);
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
