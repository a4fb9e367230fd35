/** Which objects a view shows. */
import { compareText } from '../../base/text.ts';
import type { Item, ItemLink, ItemState } from '../protocol.ts';
import type { Model } from './model.ts';
import type { PageRoute } from './route.ts';
import { APPLY, isAuxiliary, isDrawn, stageOf, WORKLOAD } from './stages.ts';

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
export function filterStateOf({ state }: Item): ItemState {
  return state === 'missing' ? 'failed' : state;
}

/** The items in the selected namespace that contain every search word. */
export function searchItems(model: Model, { q, namespace }: PageRoute): Item[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return [...model.items.values()].filter((item) => {
    if (namespace && item.namespace !== namespace) return false;
    if (words.length === 0) return true;
    const text = [item.id, item.reason, item.message, item.revision, ...item.images, ...(item.versions ?? [])]
      .join(' ')
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function byName(a: Item, b: Item): number {
  return (
    compareText(a.namespace, b.namespace) ||
    compareText(a.name, b.name) ||
    stageOf(a) - stageOf(b) ||
    compareText(a.id, b.id)
  );
}

export function worstFirst(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => urgency.indexOf(a.state) - urgency.indexOf(b.state) || byName(a, b));
}

/** The matches and their neighbours, so that an edge that leaves the filter has both of its ends. */
export function graphItems(model: Model, matches: readonly Item[], route: PageRoute): Item[] {
  if (route.path && model.items.has(route.path)) return model.pick(pathThrough(model, route.path));
  const isWanted = (item: Item) => !isAuxiliary(item) || filterStateOf(item) === 'failed' || route.q !== '';
  const ids = new Set([route.object]);
  for (const { id } of matches.filter(isWanted)) {
    ids.add(id);
    const links = [...model.into(id), ...model.outOf(id)].filter((link) => isDrawn(link, model));
    for (const end of model.pick(links.flatMap(({ from, to }) => [from, to])))
      if (!isAuxiliary(end)) ids.add(end.id);
  }
  return model.pick(ids);
}

/**
 * Everything upstream and downstream of an object. One automation and one repository may serve every team,
 * so policies are matched to workloads by image where possible, and unrelated ones are left out.
 */
export function pathThrough(model: Model, id: string): Set<string> {
  const start = model.items.get(id);
  if (!start) return new Set();
  const after = reachableFrom(model, [id], 'to');
  const workloads = model.pick(after).filter((item) => stageOf(item) === WORKLOAD);
  if (stageOf(start) >= APPLY) {
    const used = new Set(workloads.flatMap(({ images }) => images));
    const isOurs = (policy: Item) =>
      used.size > 0 ? policy.images.some((image) => used.has(image)) : policy.namespace === start.namespace;
    const isForOthers = ({ relation, from }: ItemLink) =>
      relation === 'choice' && !model.pick([from]).some(isOurs);
    return new Set([...reachableFrom(model, [id], 'from', isForOthers), ...after]);
  }
  const users = workloads.filter(({ images }) => images.some((image) => start.images.includes(image)));
  const userIds = users.map((user) => user.id);
  const toUsers = users.length > 0 ? reachableFrom(model, userIds, 'from') : after;
  return new Set([...reachableFrom(model, [id], 'from'), ...[...after].filter((next) => toUsers.has(next))]);
}

function reachableFrom(
  model: Model,
  starts: readonly string[],
  end: 'from' | 'to',
  skips?: (link: ItemLink) => boolean,
) {
  const found = new Set(starts);
  for (const id of found) {
    for (const link of end === 'to' ? model.outOf(id) : model.into(id)) {
      const carries = link.relation !== 'notice' || id === starts[0];
      if (carries && isDrawn(link, model) && !skips?.(link)) found.add(link[end]);
    }
  }
  return found;
}
