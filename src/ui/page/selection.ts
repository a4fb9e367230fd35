/** Which objects a view shows. */
import type { Item, ItemState, Link } from '../protocol.ts';
import type { Model } from './model.ts';
import type { Route } from './route.ts';
import { APPLY, isAside, isDrawn, stageOf, WORKLOAD } from './stages.ts';

const urgency: readonly ItemState[] = [
  'failed',
  'missing',
  'progressing',
  'suspended',
  'ready',
  'unseen',
  'external',
];

/** Something that is referred to and doesn't exist counts as failing. */
export function tallyOf({ state }: Item): ItemState {
  return state === 'missing' ? 'failed' : state;
}

/** Those that hold every word of the search, in the chosen namespace. */
export function searched(model: Model, { q, namespace }: Route): Item[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return [...model.items.values()].filter((item) => {
    if (namespace && item.namespace !== namespace) return false;
    if (words.length === 0) return true;
    const text = [item.id, item.reason, item.message, item.revision, ...item.images].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function byName(a: Item, b: Item): number {
  return (
    compare(a.namespace, b.namespace) ||
    compare(a.name, b.name) ||
    stageOf(a) - stageOf(b) ||
    compare(a.id, b.id)
  );
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function worstFirst(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => urgency.indexOf(a.state) - urgency.indexOf(b.state) || byName(a, b));
}

/** The matches, and what they touch, so that an edge out of the namespace or the search has both its ends. */
export function graphed(model: Model, matches: readonly Item[], route: Route): Item[] {
  if (route.path && model.items.has(route.path)) return model.pick(pathThrough(model, route.path));
  const isWanted = (item: Item) => !isAside(item) || tallyOf(item) === 'failed' || route.q !== '';
  const ids = new Set([route.object]);
  for (const { id } of matches.filter(isWanted)) {
    ids.add(id);
    const links = [...model.into(id), ...model.outOf(id)].filter((link) => isDrawn(link, model));
    for (const end of model.pick(links.flatMap(({ from, to }) => [from, to])))
      if (!isAside(end)) ids.add(end.id);
  }
  return model.pick(ids);
}

/**
 * All that leads to an object, and all that follows from it. One automation and one repository may serve
 * every team, so where images tell which policy belongs to which workload, the others are left out.
 */
export function pathThrough(model: Model, id: string): Set<string> {
  const start = model.items.get(id);
  if (!start) return new Set();
  const after = reach(model, [id], 'to');
  const workloads = model.pick(after).filter((item) => stageOf(item) === WORKLOAD);
  if (stageOf(start) >= APPLY) {
    const used = new Set(workloads.flatMap(({ images }) => images));
    const isOurs = (policy: Item) =>
      used.size > 0 ? policy.images.some((image) => used.has(image)) : policy.namespace === start.namespace;
    const isForOthers = ({ relation, from }: Link) =>
      relation === 'choice' && !model.pick([from]).some(isOurs);
    return new Set([...reach(model, [id], 'from', isForOthers), ...after]);
  }
  const users = workloads.filter(({ images }) => images.some((image) => start.images.includes(image)));
  const toUsers =
    users.length > 0
      ? reach(
          model,
          users.map((user) => user.id),
          'from',
        )
      : after;
  return new Set([...reach(model, [id], 'from'), ...[...after].filter((next) => toUsers.has(next))]);
}

function reach(model: Model, starts: readonly string[], end: 'from' | 'to', skips?: (link: Link) => boolean) {
  const found = new Set(starts);
  for (const id of found) {
    for (const link of end === 'to' ? model.outOf(id) : model.into(id)) {
      const carries = link.relation !== 'notice' || id === starts[0];
      if (carries && isDrawn(link, model) && !skips?.(link)) found.add(link[end]);
    }
  }
  return found;
}
