import type { Kind, Resource } from '../api/kind.ts';
import { parseResource } from '../api/parse.ts';
import { canonicalJson } from '../base/digest.ts';
import { asFailure } from '../base/failure.ts';
import { type KubeObject, keyOf, labelOf, type ObjectName, type ObjectRef, refOf } from '../base/objects.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { UnknownKindError } from '../clients/kube/errors.ts';
import { isNewer } from '../clients/kube/informer.ts';
import type { Caches, Watchable } from './caches.ts';

/** The part of an object that a run depends on, as plain JSON. It must be pure, since changes are run through it. */
export type View<T> = (object: KubeObject | undefined) => T;

const parsed = new WeakMap<KubeObject, Resource>();

/** Parses a cached object once, however many runs read it. */
export function parseCached<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject,
): Resource<Spec, Status> {
  const resource = (parsed.get(object) as Resource<Spec, Status> | undefined) ?? parseResource(kind, object);
  parsed.set(object, resource);
  return resource;
}

/** Parses an object that a run refers to, so that its faults are reported under its name. */
export function parseReferent<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject,
): Resource<Spec, Status> {
  try {
    return parseCached(kind, object);
  } catch (error) {
    throw asFailure(error, 'InvalidSpec').within(labelOf(refOf(object)));
  }
}

/**
 * What one run has read. Reading subscribes: when any of it changes, appears or goes, the object is woken.
 * So no controller keeps a list of what it depends on, and no such list can be wrong.
 */
export class Observations {
  readonly #caches: Caches;
  readonly #kube: KubeClient;
  readonly #wake: () => void;
  readonly #unsubscribes: Array<() => void> = [];
  readonly #seen: Array<{ ref: ObjectRef; view: View<unknown>; summary: string }> = [];
  #closed = false;

  constructor(caches: Caches, kube: KubeClient, wake: () => void) {
    this.#caches = caches;
    this.#kube = kube;
    this.#wake = wake;
  }

  /** From the cache. Outside the watched namespaces it is read live, and then nothing wakes us. */
  async one<T>(type: Watchable, name: ObjectName, view: View<T>): Promise<T> {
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
    if (namespace !== undefined && !cache.covers(namespace))
      return views(await this.#listLive(type, namespace));
    await cache.synced(this.#kube.signal, namespace);
    this.#subscribe(type, { namespace }, (object) => object && view(object));
    return views(cache.list(namespace));
  }

  /** Reads from the API server, and is woken by any later version. For content that no cache should hold. */
  async live(type: Watchable, name: ObjectName): Promise<KubeObject | undefined> {
    const cache = this.#caches.of(type);
    // Without the right to watch the kind, a change is still picked up at the next interval.
    await cache.synced(this.#kube.signal, name.namespace ?? '').catch(() => {});
    // Subscribed first, so that a change during the read isn't missed; only the version is held on to.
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
  async stillHold(): Promise<boolean> {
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

  #subscribe(type: Watchable, scope: Partial<ObjectName>, view: View<unknown>): void {
    if (this.#closed) return;
    this.#unsubscribes.push(
      this.#caches.of(type).subscribe(scope, (before, after) => {
        if (summarize(view, before) !== summarize(view, after)) this.#wake();
      }),
    );
  }

  async #listLive(type: Watchable, namespace: string): Promise<KubeObject[]> {
    try {
      return await this.#kube.list(type, { namespace, metadataOnly: type.metadataOnly });
    } catch (error) {
      if (error instanceof UnknownKindError) return [];
      throw error;
    }
  }
}

const versionOf: View<unknown> = (object) => object?.metadata.resourceVersion ?? null;

function refTo({ apiVersion, kind }: Watchable, { name, namespace }: ObjectName): ObjectRef {
  return { apiVersion, kind, name, namespace };
}

function summarize(view: View<unknown>, object: KubeObject | undefined): string {
  try {
    return canonicalJson(view(object));
  } catch {
    // The run that is woken meets the same error, and reports it.
    return `unreadable at ${object?.metadata.resourceVersion}`;
  }
}
