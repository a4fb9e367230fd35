import { type LabelSelector, matchesSelector } from '../../../api/selectors.ts';
import { getOrInsert } from '../../../base/collections.ts';
import type { KubeObject } from '../../../base/objects.ts';
import type { WatchEvent } from '../../../clients/kube/client.ts';

/** Higher than any version in a real cluster, so that caches take our writes for the newer ones. */
const FIRST_VERSION = 10n ** 18n;

/** Where a request points. */
export interface Address {
  /** Such as `/apis/apps/v1/deployments`. */
  collection: string;
  namespace: string | undefined;
  name: string | undefined;
}

export interface OverlayEntry {
  /** As the cluster has it. Undefined if it doesn't exist there. */
  readonly original: KubeObject | undefined;
  /** Undefined if it is deleted. */
  current: KubeObject | undefined;
  /** The merge patches of its metadata, which the API server's dry runs know nothing of. */
  readonly metadataPatches: object[];
  lastEvent?: WatchEvent;
}

type Watcher = (event: WatchEvent) => void;

/** The objects that a dry run has written, or has to see unchanged, in memory. */
export class Overlay {
  readonly #collections = new Map<string, Map<string, OverlayEntry>>();
  readonly #watchers = new Map<string, Set<Watcher>>();
  #version = FIRST_VERSION;

  covers({ collection }: Address): boolean {
    return this.#collections.has(collection);
  }

  find(address: Address): OverlayEntry | undefined {
    return this.#collections.get(address.collection)?.get(keyOf(address));
  }

  /** The first state that is seen of an object counts. */
  add(address: Address, original: KubeObject | undefined): OverlayEntry {
    const entries = getOrInsert(this.#collections, address.collection, () => new Map<string, OverlayEntry>());
    return getOrInsert(entries, keyOf(address), () => ({ original, current: original, metadataPatches: [] }));
  }

  /** Stores `object` under a new version, and returns that. With `DELETED`, it is the object's last state. */
  write(address: Address, object: KubeObject, type: 'MODIFIED' | 'DELETED' = 'MODIFIED'): KubeObject {
    const entry = this.add(address, undefined);
    const stored = { ...object, metadata: { ...object.metadata, resourceVersion: `${++this.#version}` } };
    entry.current = type === 'DELETED' ? undefined : stored;
    entry.lastEvent = { type, object: stored };
    for (const watcher of this.#watchers.get(address.collection) ?? []) watcher(entry.lastEvent);
    return stored;
  }

  /** Starts with each object's last write, which may have come after the watcher's list. Returns the way to stop. */
  watch({ collection, namespace }: Address, selector: LabelSelector, listener: Watcher): () => void {
    const watcher: Watcher = (event) => {
      const { metadata } = event.object;
      if ((!namespace || namespace === metadata.namespace) && matchesSelector(metadata.labels, selector))
        listener(event);
    };
    for (const { lastEvent } of this.#collections.get(collection)?.values() ?? [])
      if (lastEvent) watcher(lastEvent);
    const watchers = getOrInsert(this.#watchers, collection, () => new Set<Watcher>()).add(watcher);
    return () => void watchers.delete(watcher);
  }
}

function keyOf({ namespace, name }: Address): string {
  return `${namespace ?? ''}/${name}`;
}
