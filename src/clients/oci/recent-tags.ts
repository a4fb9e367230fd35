import { KeyedMutex } from '../../base/concurrency.ts';
import { Lru } from '../../base/lru.ts';
import type { Repository } from './repository.ts';

export interface TagList {
  /** In the registry's order. */
  tags: readonly string[];
  /** When the first page was asked for, by `performance.now()`. */
  startedAt: number;
}

/** Held weakly: a list lasts while some object's memory holds it, so the cache is as large as its users need. */
const lists = new Lru<string, WeakRef<TagList>>(20_000);
const listing = new KeyedMutex();

/** A tag list that was started at `since` or later. All who ask with one identity share it. */
export function recentTags(repository: Repository, since: number, signal: AbortSignal): Promise<TagList> {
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
