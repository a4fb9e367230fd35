import { groupBy } from '../../base/collections.ts';
import type { Delta, Item, ItemLink, ListChanges } from '../protocol.ts';

/** The page's view of the cluster. Immutable: applying a delta returns a new Model. */
export class Model {
  readonly items: ReadonlyMap<string, Item>;
  readonly links: ReadonlyMap<string, ItemLink>;
  readonly #into: ReadonlyMap<string, readonly ItemLink[]>;
  readonly #outOf: ReadonlyMap<string, readonly ItemLink[]>;

  constructor(items = new Map<string, Item>(), links = new Map<string, ItemLink>()) {
    this.items = items;
    this.links = links;
    this.#into = groupBy(links.values(), ({ to }) => to);
    this.#outOf = groupBy(links.values(), ({ from }) => from);
  }

  withDelta({ items, links }: Delta): Model {
    return new Model(applyChanges(this.items, items), applyChanges(this.links, links));
  }

  into(id: string): readonly ItemLink[] {
    return this.#into.get(id) ?? [];
  }

  outOf(id: string): readonly ItemLink[] {
    return this.#outOf.get(id) ?? [];
  }

  /** The items with these ids. Unknown ids are skipped. */
  pick(ids: Iterable<string>): Item[] {
    return [...ids].flatMap((id) => this.items.get(id) ?? []);
  }
}

function applyChanges<T extends { id: string }>(
  before: ReadonlyMap<string, T>,
  { put, removed }: ListChanges<T>,
) {
  const after = new Map(before);
  for (const id of removed) after.delete(id);
  for (const entry of put) after.set(entry.id, entry);
  return after;
}
