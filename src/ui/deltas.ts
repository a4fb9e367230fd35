import { itemsOf, linksOf } from './items.ts';
import type { ApiRequest } from './live-cluster.ts';
import type { Delta, ListChanges } from './protocol.ts';
import { throttledChanges } from './throttle.ts';

/** Yields the full state first, and then only changes. */
export async function* streamDeltas({ cluster, kube }: ApiRequest): AsyncGenerator<Delta> {
  const [itemChanges, linkChanges] = [changeTracker(), changeTracker()];
  let lastStatus = '';
  for await (const _ of throttledChanges([cluster], kube.signal)) {
    const { graph, status } = cluster;
    const [items, links] = [itemChanges(itemsOf(graph)), linkChanges(linksOf(graph))];
    const hasChanges = [items, links].some(({ put, removed }) => put.length + removed.length > 0);
    if (hasChanges || JSON.stringify(status) !== lastStatus) yield { status, items, links };
    lastStatus = JSON.stringify(status);
  }
}

/** Returns a function that diffs each list against the previous one. */
function changeTracker() {
  let sent = new Map<string, string>();
  return <T extends { id: string }>(entries: readonly T[]): ListChanges<T> => {
    const before = sent;
    sent = new Map(entries.map((entry) => [entry.id, JSON.stringify(entry)]));
    return {
      put: entries.filter(({ id }) => before.get(id) !== sent.get(id)),
      removed: [...before.keys()].filter((id) => !sent.has(id)),
    };
  };
}
