import { getOrInsert } from '../../base/collections.ts';

/** The share of one request, from its first byte until its handler starts. */
export interface PendingBody {
  grow(bytes: number): void;
  release(): void;
}

interface NamespaceBodies {
  bytes: number;
  /** The function that evicts each, oldest first. */
  bodies: Set<() => void>;
}

/**
 * Bounds the memory of the webhooks that are arriving or waiting, and makes none wait for another. When it is
 * full, the oldest body of the namespace that holds most is evicted, so a sender that stalls loses only its own.
 */
export class PendingBodies {
  readonly #namespaces = new Map<string, NamespaceBodies>();
  #freeBytes: number;

  constructor(maxBytes: number) {
    this.#freeBytes = maxBytes;
  }

  add(namespace: string, onEvicted: () => void): PendingBody {
    const own = getOrInsert(this.#namespaces, namespace, () => ({ bytes: 0, bodies: new Set<() => void>() }));
    let held = 0;
    const count = (bytes: number) => {
      held += bytes;
      own.bytes += bytes;
      this.#freeBytes -= bytes;
    };
    const release = () => {
      if (!own.bodies.delete(evict)) return;
      count(-held);
      if (own.bodies.size === 0) this.#namespaces.delete(namespace);
    };
    const evict = () => {
      release();
      onEvicted();
    };
    own.bodies.add(evict);
    const grow = (bytes: number) => {
      if (own.bodies.has(evict)) count(bytes);
      while (this.#freeBytes < 0) this.#evictOne();
    };
    return { grow, release };
  }

  #evictOne(): void {
    const [evict] = [...this.#namespaces.values()].reduce((a, b) => (b.bytes > a.bytes ? b : a)).bodies;
    evict?.();
  }
}
