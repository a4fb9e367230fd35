import { getOrInsert } from '../base/collections.ts';
import type { Logger } from '../base/log.ts';
import { type KubeObject, keyOf, type ObjectName, type ObjectType } from '../base/objects.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { type ChangeListener, Informer, type InformerOptions } from '../clients/kube/informer.ts';
import type { Patterns } from '../dialects/patterns.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A kind that can be cached. Every `Kind` of api/ is one. */
export interface Watchable
  extends ObjectType,
    Pick<InformerOptions, 'metadataOnly' | 'trim' | 'mayBeForbidden'> {
  namespaced: boolean;
}

/** One kind's objects in the namespaces that we watch. */
export class Cache {
  /** By namespace, or under '' when one watch spans the cluster. */
  readonly #informers = new Map<string, Informer>();
  readonly #listeners = new Map<string, Set<ChangeListener>>();

  constructor(kube: KubeClient, type: Watchable, namespaces: readonly string[] | undefined, log: Logger) {
    const { metadataOnly, mayBeForbidden, trim = withoutBulkyMetadata } = type;
    for (const namespace of (type.namespaced && namespaces) || ['']) {
      const informer = new Informer(kube, type, {
        namespace: namespace || undefined,
        metadataOnly,
        mayBeForbidden,
        trim,
        log,
      });
      informer.subscribe((before, after) => this.#dispatch(before, after));
      this.#informers.set(namespace, informer);
    }
  }

  get installed(): boolean {
    return [...this.#informers.values()].every((informer) => informer.installed);
  }

  covers(namespace = ''): boolean {
    return this.#informerOf(namespace) !== undefined;
  }

  /** Waits for one namespace, or all. Rejects with the cause while the list fails. */
  async synced(signal: AbortSignal, namespace?: string): Promise<void> {
    const informers = namespace === undefined ? [...this.#informers.values()] : [this.#informerOf(namespace)];
    // Wait for all of them: a caller may tolerate one failed namespace, but then needs the others.
    const results = await Promise.allSettled(informers.map((informer) => informer?.synced(signal)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  get(name: ObjectName): KubeObject | undefined {
    return this.#informerOf(name.namespace)?.get(name);
  }

  list(namespace?: string): KubeObject[] {
    const all = [...this.#informers.values()].flatMap((informer) => [...informer.values()]);
    return namespace === undefined ? all : all.filter((object) => object.metadata.namespace === namespace);
  }

  offer(object: KubeObject): void {
    this.#informerOf(object.metadata.namespace)?.recordWrite(object);
  }

  /** Subscribes to one object, one namespace or, with `{}`, all. Returns the function that unsubscribes. */
  subscribe(scope: Partial<ObjectName>, listener: ChangeListener): () => void {
    const topic = topicOf(scope);
    const listeners = getOrInsert(this.#listeners, topic, () => new Set()).add(listener);
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(topic);
    };
  }

  #informerOf(namespace = ''): Informer | undefined {
    return this.#informers.get('') ?? this.#informers.get(namespace);
  }

  #dispatch(before: KubeObject | undefined, after: KubeObject | undefined): void {
    const { name, namespace } = (after ?? before)?.metadata ?? {};
    for (const topic of new Set([topicOf({ name, namespace }), topicOf({ namespace }), topicOf({})])) {
      for (const listener of this.#listeners.get(topic) ?? []) listener(before, after);
    }
  }
}

/** One watch for each kind, started on first use and shared by every controller. */
export class Caches {
  readonly #caches = new Map<string, Cache>();
  readonly #open: (type: Watchable) => Cache;

  constructor(kube: KubeClient, namespaces: Patterns, log: Logger) {
    // Plain names get a watch each, which Roles can allow. A pattern needs the whole cluster.
    this.#open = (type) => new Cache(kube, type, namespaces.exactNames, log);
  }

  of(type: Watchable): Cache {
    const id = `${type.apiVersion} ${type.kind} ${type.metadataOnly ?? false}`;
    return getOrInsert(this.#caches, id, () => this.#open(type));
  }
}

function topicOf({ name = '*', namespace }: Partial<ObjectName>): string {
  return keyOf({ name, namespace });
}

/** These two fields are often most of an object, and no controller reads them from a cache. */
function withoutBulkyMetadata(object: KubeObject): KubeObject {
  const { managedFields: _managedFields, ...metadata } = object.metadata;
  if (metadata.annotations?.[LAST_APPLIED] === undefined) return { ...object, metadata };
  const { [LAST_APPLIED]: _lastApplied, ...annotations } = metadata.annotations;
  return { ...object, metadata: { ...metadata, annotations } };
}
