import { groupBy } from '../../base/collections.ts';
import type { Changes, Delta, Item, Link } from '../protocol.ts';

/** All that the page knows of the cluster. It never changes: a delta makes the next one. */
export class Model {
  readonly items: ReadonlyMap<string, Item>;
  readonly links: ReadonlyMap<string, Link>;
  readonly #into: ReadonlyMap<string, readonly Link[]>;
  readonly #outOf: ReadonlyMap<string, readonly Link[]>;

  constructor(items: ReadonlyMap<string, Item> = new Map(), links: ReadonlyMap<string, Link> = new Map()) {
    this.items = items;
    this.links = links;
    this.#into = groupBy(links.values(), ({ to }) => to);
    this.#outOf = groupBy(links.values(), ({ from }) => from);
  }

  after({ items, links }: Delta): Model {
    return new Model(changed(this.items, items), changed(this.links, links));
  }

  into(id: string): readonly Link[] {
    return this.#into.get(id) ?? [];
  }

  outOf(id: string): readonly Link[] {
    return this.#outOf.get(id) ?? [];
  }

  /** Those of the ids that are known. */
  pick(ids: Iterable<string>): Item[] {
    return [...ids].flatMap((id) => this.items.get(id) ?? []);
  }
}

function changed<T extends { id: string }>(before: ReadonlyMap<string, T>, { put, removed }: Changes<T>) {
  const after = new Map(before);
  for (const id of removed) after.delete(id);
  for (const entry of put) after.set(entry.id, entry);
  return after;
}
