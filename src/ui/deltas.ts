import type { Call } from './call.ts';
import { itemsOf, linksOf } from './items.ts';
import type { Changes, Delta } from './protocol.ts';
import { turns } from './turns.ts';

/** Everything, and then only what changed. */
export async function* deltas({ cluster, kube }: Call): AsyncGenerator<Delta> {
  const [itemChanges, linkChanges] = [tracker(), tracker()];
  let lastStatus = '';
  for await (const _ of turns([cluster], kube.signal)) {
    const { graph, status } = cluster;
    const [items, links] = [itemChanges(itemsOf(graph)), linkChanges(linksOf(graph))];
    const hasChanges = [items, links].some(({ put, removed }) => put.length + removed.length > 0);
    if (hasChanges || JSON.stringify(status) !== lastStatus) yield { status, items, links };
    lastStatus = JSON.stringify(status);
  }
}

/** Tells how each list that it is given differs from the one before. */
function tracker() {
  let sent = new Map<string, string>();
  return <T extends { id: string }>(entries: readonly T[]): Changes<T> => {
    const before = sent;
    sent = new Map(entries.map((entry) => [entry.id, JSON.stringify(entry)]));
    return {
      put: entries.filter(({ id }) => before.get(id) !== sent.get(id)),
      removed: [...before.keys()].filter((id) => !sent.has(id)),
    };
  };
}
