import type { Kind, Resource } from '../api/define-kind.ts';
import { parseResource } from '../api/parse.ts';
import { getOrInsert } from '../base/collections.ts';
import { canonicalJson } from '../base/digest.ts';
import { unlessInvalid, withSubject } from '../base/failure.ts';
import {
  formatRef,
  type KubeObject,
  keyOf,
  type ObjectName,
  type ObjectRef,
  refOf,
  refTo,
} from '../base/objects.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { unlessUnknownKind } from '../clients/kube/errors.ts';
import { isNewer } from '../clients/kube/informer.ts';
import type { Caches, Watchable } from './caches.ts';

/** Picks the part of an object that a run depends on, as plain JSON. Must be pure: each change calls it. */
export type ObjectView<T> = (object: KubeObject | undefined) => T;

const parsed = new WeakMap<KubeObject, Resource>();

/** Parses a cached object once, however many runs read it. */
export function parseCached<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject,
): Resource<Spec, Status> {
  return getOrInsert(parsed, object, () => parseResource(kind, object)) as Resource<Spec, Status>;
}

/** Undefined for another kind, or for an invalid spec, which the object's own reconcile reports. */
export function tryParse<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject | undefined,
): Resource<Spec, Status> | undefined {
  return object?.kind === kind.kind ? unlessInvalid(() => parseCached(kind, object)) : undefined;
}

/** Parses an object that a run refers to. A parse error names that object. */
export function parseReferent<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject,
): Resource<Spec, Status> {
  return withSubject(formatRef(refOf(object)), 'InvalidSpec', () => parseCached(kind, object));
}

/**
 * Records what one run has read. Reading subscribes: when any of it is created, changed or deleted, the
 * run's object is woken. So controllers need no separate list of their dependencies.
 */
export class Observations {
  readonly #caches: Caches;
  readonly #kube: KubeClient;
  readonly #wake: () => void;
  readonly #unsubscribes: Array<() => void> = [];
  readonly #seen: Array<{ ref: ObjectRef; view: ObjectView<unknown>; summary: string }> = [];
  #closed = false;

  constructor(caches: Caches, kube: KubeClient, wake: () => void) {
    this.#caches = caches;
    this.#kube = kube;
    this.#wake = wake;
  }

  /** Reads from the cache. Outside the watched namespaces it reads live, and does not subscribe. */
  async one<T>(type: Watchable, name: ObjectName, view: ObjectView<T>): Promise<T> {
    const cache = this.#caches.of(type);
    const ref = refTo(type, name);
    if (!cache.covers(name.namespace)) return view(await this.#kube.get(ref, type));
    await cache.synced(this.#kube.signal, name.namespace ?? '');
    this.#subscribe(type, name, view);
    const object = cache.get(name);
    if (!type.trim) this.#seen.push({ ref, view, summary: summarize(view, object) });
    return view(object);
  }

  /** In key order. An object whose view is undefined is left out. */
  async all<T>(
    type: Watchable,
    namespace: string | undefined,
    view: (object: KubeObject) => T | undefined,
  ): Promise<T[]> {
    const cache = this.#caches.of(type);
    const views = (objects: KubeObject[]) =>
      objects
        .map((object) => ({ key: keyOf(object.metadata), viewed: view(object) }))
        .sort((a, b) => (a.key < b.key ? -1 : 1))
        .flatMap(({ viewed }) => (viewed === undefined ? [] : [viewed]));
    if (namespace !== undefined && !cache.covers(namespace)) {
      const listing = this.#kube.list(type, { namespace, metadataOnly: type.metadataOnly });
      return views((await unlessUnknownKind(listing)) ?? []);
    }
    await cache.synced(this.#kube.signal, namespace);
    this.#subscribe(type, { namespace }, (object) => object && view(object));
    return views(cache.list(namespace));
  }

  /** Reads from the API server, and subscribes to later versions. For content that must not be cached. */
  async live(type: Watchable, name: ObjectName): Promise<KubeObject | undefined> {
    const cache = this.#caches.of(type);
    // Without the right to watch the kind, a change is still picked up at the next interval.
    await cache.synced(this.#kube.signal, name.namespace ?? '').catch(() => {});
    // Subscribe first, so that a change during the read isn't missed. Only the version is kept.
    let read: KubeObject | undefined;
    if (!this.#closed) {
      this.#unsubscribes.push(
        cache.subscribe(name, (_before, after) => {
          if (!after || !read || isNewer(after, read)) this.#wake();
        }),
      );
    }
    const object = await this.#kube.get(refTo(type, name));
    read = object && (type.trim?.(object) ?? object);
    this.#seen.push({ ref: refTo(type, name), view: versionOf, summary: summarize(versionOf, read) });
    return object;
  }

  /** Whether the API server still agrees with each single object that was read. */
  async areCurrent(): Promise<boolean> {
    for (const { ref, view, summary } of this.#seen) {
      if (summarize(view, await this.#kube.get(ref, { metadataOnly: view === versionOf })) !== summary)
        return false;
    }
    return true;
  }

  close(): void {
    this.#closed = true;
    for (const unsubscribe of this.#unsubscribes.splice(0)) unsubscribe();
  }

  #subscribe(type: Watchable, scope: Partial<ObjectName>, view: ObjectView<unknown>): void {
    if (this.#closed) return;
    this.#unsubscribes.push(
      this.#caches.of(type).subscribe(scope, (before, after) => {
        if (summarize(view, before) !== summarize(view, after)) this.#wake();
      }),
    );
  }
}

const versionOf: ObjectView<unknown> = (object) => object?.metadata.resourceVersion ?? null;

function summarize(view: ObjectView<unknown>, object: KubeObject | undefined): string {
  try {
    return canonicalJson(view(object));
  } catch {
    // The woken run gets the same error, and reports it.
    return `unreadable at ${object?.metadata.resourceVersion}`;
  }
}
