import { isDeepStrictEqual } from 'node:util';
import { abortable, backoffMs, sleep, withAbort } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { type Logger, silentLogger } from '../../base/log.ts';
import { type KubeObject, keyOf, type ObjectName, type ObjectType } from '../../base/objects.ts';
import type { KubeClient, ListOptions } from './client.ts';
import { hasStatus, KubeError, UNREACHABLE, UnknownKindError } from './errors.ts';

const MAX_BACKOFF_MS = 10_000;
/** A watch that lasted this long was healthy, and its end is routine. */
const HEALTHY_WATCH_MS = 1000;

export interface InformerOptions extends ListOptions {
  /** Reduces an object before it is cached. It must keep name, namespace, uid and resourceVersion. */
  trim?: (object: KubeObject) => KubeObject;
  log?: Logger;
  /** The caller can do without the cache, so a missing right is no fault. */
  mayBeForbidden?: boolean | undefined;
  /** Called when the cache may be stale: the server rejects a list or a watch, or can't be reached. */
  onOutage?: ((error: unknown) => void) | undefined;
}

/** `before` is absent for a new object, `after` for a deleted one. */
export type ChangeListener = (before: KubeObject | undefined, after: KubeObject | undefined) => void;

/** Whether `object` was written after `other`. Versions of one kind are increasing integers. */
export function isNewer(object: KubeObject, other: KubeObject): boolean {
  return isLater(object.metadata.resourceVersion, other.metadata.resourceVersion);
}

function isLater(mine = '', theirs = ''): boolean {
  return mine.length === theirs.length ? mine > theirs : mine.length > theirs.length;
}

/**
 * A cache of one kind's objects: lists, then watches, and retries until the client's signal aborts.
 * A kind that isn't installed reads as empty until it is.
 */
export class Informer {
  readonly #kube: KubeClient;
  readonly #type: ObjectType;
  readonly #options: InformerOptions;
  readonly #log: Logger;
  readonly #objects = new Map<string, KubeObject>();
  readonly #listeners = new Set<ChangeListener>();
  /** Settles once the first list has succeeded or failed. */
  readonly #firstAttempt: Promise<void>;
  /** Where the next watch starts. Empty if a list must come first. */
  #version = '';
  #endWatch: (() => void) | undefined;
  #listed = false;
  #installed = true;
  #error: unknown;

  constructor(kube: KubeClient, type: ObjectType, options: InformerOptions = {}) {
    this.#kube = kube;
    this.#type = { apiVersion: type.apiVersion, kind: type.kind };
    this.#options = options;
    this.#log = (options.log ?? silentLogger).child({ watch: type.kind, namespace: options.namespace });
    this.#firstAttempt = new Promise((attempted) => void this.#listAndWatch(attempted));
  }

  /** Resolves once a list has filled the cache. Rejects with the last error while no list has succeeded. */
  async synced(signal?: AbortSignal): Promise<void> {
    if (this.#listed) return;
    await abortable(this.#firstAttempt, signal);
    if (!this.#listed) throw this.#error;
  }

  get installed(): boolean {
    return this.#installed;
  }

  get(name: ObjectName): KubeObject | undefined {
    return this.#objects.get(keyOf(name));
  }

  values(): IterableIterator<KubeObject> {
    return this.#objects.values();
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: ChangeListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Caches the response to our own write, so that the next read doesn't have to wait for the watch. */
  recordWrite(object: KubeObject): void {
    if (this.get(object.metadata)?.metadata.uid === object.metadata.uid) this.#store(this.#trim(object));
  }

  /** Ends the current watch and lists again. For when the watch has missed a change. */
  relist(): void {
    this.#endWatch?.();
  }

  async #listAndWatch(attempted: () => void): Promise<void> {
    const { signal } = this.#kube;
    let failures = 0;
    while (!signal.aborted) {
      let watchedSince = Infinity;
      try {
        if (!this.#version || (await this.#isAheadOfServer())) this.#version = await this.#list();
        attempted();
        watchedSince = performance.now();
        await this.#watch();
      } catch (error) {
        const wasForbidden = hasStatus(this.#error, 403);
        this.#error = error;
        if (error instanceof UnknownKindError) this.#replace([], false);
        const isRoutine = error instanceof UnknownKindError || isExpired(error);
        if (isRoutine || mayHaveBeenDown(error)) this.#version = '';
        if (this.#options.mayBeForbidden && hasStatus(error, 403)) {
          if (!wasForbidden)
            this.#log.info({}, 'With no right to watch these, a change counts from the next run');
        } else if (!isRoutine && !signal.aborted) {
          const level = failures === 0 && this.#listed ? 'debug' : 'warn';
          this.#log[level]({ error: messageOf(error) }, 'The watch failed and will be tried again');
          // Any other error is an interrupted stream, which is routine.
          if (error instanceof KubeError || error instanceof Failure) this.#options.onOutage?.(error);
        }
        attempted();
      }
      if (performance.now() - watchedSince > HEALTHY_WATCH_MS) failures = 0;
      await sleep(backoffMs(failures++, 50, MAX_BACKOFF_MS), signal).catch(() => {});
    }
    this.#error ??= signal.reason;
    attempted();
  }

  async #list(): Promise<string> {
    const objects: KubeObject[] = [];
    let version = '';
    for await (const page of this.#kube.pages(this.#type, this.#options)) {
      for (const item of page.items) objects.push(this.#trim(item));
      version = page.resourceVersion;
    }
    this.#replace(objects, true);
    return version;
  }

  /** Happens after an etcd restore. The server accepts a watch from a future version, but sends nothing. */
  async #isAheadOfServer(): Promise<boolean> {
    // Omit the label selector, which would make the server scan for a matching item.
    const options = { namespace: this.#options.namespace, fieldSelector: this.#options.fieldSelector };
    for await (const page of this.#kube.pages(this.#type, { ...options, metadataOnly: true, limit: 1 }))
      return isLater(this.#version, page.resourceVersion);
    return false;
  }

  #watch(): Promise<void> {
    return withAbort(this.#kube.signal, async (signal, abort) => {
      this.#endWatch = () => {
        this.#version = '';
        abort(new KubeError(410, { message: 'the watch has missed a change' }));
      };
      const events = this.#kube.withSignal(signal).watch(this.#type, this.#version, this.#options);
      for await (const { type, object } of events) {
        signal.throwIfAborted();
        this.#version = object.metadata.resourceVersion ?? this.#version;
        if (type === 'DELETED') this.#remove(keyOf(object.metadata));
        else if (type !== 'BOOKMARK') this.#store(this.#trim(object));
      }
    });
  }

  #replace(objects: readonly KubeObject[], installed: boolean): void {
    const present = new Set(objects.map((object) => keyOf(object.metadata)));
    for (const key of [...this.#objects.keys()]) if (!present.has(key)) this.#remove(key);
    // A list wins even if its versions are no newer than the cached ones, as after an etcd restore.
    for (const object of objects)
      if (!isDeepStrictEqual(this.get(object.metadata), object)) this.#put(object);
    this.#listed = true;
    this.#installed = installed;
  }

  #store(object: KubeObject): void {
    const cached = this.get(object.metadata);
    if (!cached || isNewer(object, cached)) this.#put(object);
  }

  #put(object: KubeObject): void {
    const before = this.get(object.metadata);
    this.#objects.set(keyOf(object.metadata), object);
    this.#notify(before, object);
  }

  #remove(key: string): void {
    const before = this.#objects.get(key);
    if (this.#objects.delete(key)) this.#notify(before, undefined);
  }

  #notify(before: KubeObject | undefined, after: KubeObject | undefined): void {
    for (const listener of this.#listeners) {
      try {
        listener(before, after);
      } catch (error) {
        this.#log.error({ error: messageOf(error) }, 'A watch listener failed');
      }
    }
  }

  #trim(object: KubeObject): KubeObject {
    return this.#options.trim?.(object) ?? object;
  }
}

/** The server no longer has our version (410), or doesn't have it yet, as after etcd was restored. */
function isExpired(error: unknown): boolean {
  return (
    hasStatus(error, 410) || (hasStatus(error, 504) && /too large resource version/i.test(error.message))
  );
}

/** A server that was down may be restored from a snapshot, and reuse resource versions for other changes. */
function mayHaveBeenDown(error: unknown): boolean {
  return (error instanceof Failure && error.reason === UNREACHABLE) || hasStatus(error, 502, 503, 504);
}
