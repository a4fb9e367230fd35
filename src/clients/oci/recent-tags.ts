import { LRUCache } from 'lru-cache';
import { KeyedMutex } from '../../base/concurrency.ts';
import type { RegistryRepository } from './repository.ts';

export interface TagList {
  /** In the registry's order. */
  tags: readonly string[];
  /** When the first page was asked for, by `performance.now()`. */
  startedAt: number;
}

/** Weak references: a list stays cached only while some object's in-memory state still holds it. */
const lists = new LRUCache<string, WeakRef<TagList>>({ max: 20_000 });
const listing = new KeyedMutex();

/** A tag list whose fetch began at `since` or later. Callers with the same identity share it. */
export function recentTags(
  repository: RegistryRepository,
  since: number,
  signal: AbortSignal,
): Promise<TagList> {
  const obtain = async () => {
    const known = lists.get(repository.key)?.deref();
    if (known && known.startedAt >= since) return known;
    const startedAt = performance.now();
    const list = { tags: await repository.tags(signal), startedAt };
    lists.set(repository.key, new WeakRef(list));
    return list;
  };
  return listing.run(repository.key, obtain, signal);
}
