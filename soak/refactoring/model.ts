/** What one commit describes, as plain data. */
import type { Random } from '../random.ts';

export const SOURCES = ['direct', 'included', 'generated', 'OCI'] as const;
export const PLACES = ['inline', 'ConfigMap', 'Secret'] as const;
export const ITEM_KINDS = ['PersistentVolumeClaim', 'ConfigMap'] as const;
export const STRATEGIES = ['ChartVersion', 'Revision'] as const;
/** Who applies an owner's source, or its ConfigMap and Secret. */
export const APPLIERS = ['parent', 'sibling'] as const;

export type Source = (typeof SOURCES)[number];
export type Place = (typeof PLACES)[number];

/** The ids of the Kustomizations that apply other owners, or their inputs. Every other owner is an app. */
export const ROOT = 'root';
export const NESTED = 'nested';
export const SIBLING = 'sibling';
/** Starts every item's name. An app takes its first letters from a value or a variable. */
export const STEM = 'ledger';

export interface Owner {
  /** Never changes. It names the chart and the Helm release. */
  id: string;
  kind: 'Kustomization' | 'HelmRelease';
  name: string;
  /** Also names its source, ConfigMap and Secret. */
  folder: string;
  /** The id of the Kustomization that applies it. */
  parent?: string;
  source: Source;
  sourceApplier: (typeof APPLIERS)[number];
  /** `wait: true`, while it has no claim: the lab binds none. */
  waits: boolean;
}

/** An owner with two values or variables: `key`, which holds the start of its items' names, and `note`. */
export interface App extends Owner {
  key: string;
  /** How many letters of `STEM` the key holds. */
  split: number;
  note: string;
  places: { key: Place; note: Place };
  /** It reads a ConfigMap and a Secret even while they are empty, so a value can be missing with no error. */
  readsBoth: boolean;
  inputsApplier: (typeof APPLIERS)[number];
  dependsOnSibling: boolean;
  adopts: boolean;
  /** Its chart takes the list of items from the values, so they move with no new chart. */
  listsItems: boolean;
  strategy: (typeof STRATEGIES)[number];
  chart: { version: string; templates?: string };
}

/** An object that holds data. No name is used twice. */
export interface Item {
  kind: (typeof ITEM_KINDS)[number];
  name: string;
  /** An id. */
  owner: string;
  value: string;
}

export interface Model {
  /** Each comes before the one that applies it. */
  infra: [sibling: Owner, nested: Owner, root: Owner];
  apps: App[];
  items: Item[];
  serial: number;
}

/** A model that is being changed. */
export interface Draft {
  model: Model;
  random: Random;
  sources: readonly Source[];
}

export function firstModel(random: Random, sources: readonly Source[]): Model {
  const infraOwner = (id: string, parent?: string): Owner => ({
    id,
    kind: 'Kustomization',
    name: id,
    folder: id,
    parent,
    source: 'direct',
    sourceApplier: 'parent',
    waits: false,
  });
  const infra: Model['infra'] = [infraOwner(SIBLING, ROOT), infraOwner(NESTED, ROOT), infraOwner(ROOT)];
  const draft: Draft = { model: { infra, apps: [], items: [], serial: 0 }, random, sources };
  for (const kind of ['Kustomization', 'HelmRelease'] as const) {
    const app = addApp(draft, kind);
    for (const itemKind of ITEM_KINDS) addItem(draft, app, itemKind);
  }
  return draft.model;
}

export function addApp(draft: Draft, kind: Owner['kind']): App {
  const { model, random, sources } = draft;
  const id = fresh(draft, 'app-');
  const app: App = {
    id,
    kind,
    name: id,
    folder: id,
    parent: random.pick([ROOT, NESTED]),
    source: random.pick(sources),
    sourceApplier: random.pick(['parent', ...APPLIERS]),
    waits: false,
    key: fresh(draft, 'start'),
    split: 3,
    note: fresh(draft, 'note-'),
    places: { key: random.pick(PLACES), note: random.pick(PLACES) },
    readsBoth: random.oneIn(2),
    inputsApplier: random.pick(APPLIERS),
    dependsOnSibling: random.oneIn(4),
    adopts: false,
    listsItems: random.oneIn(3),
    strategy: random.pick(STRATEGIES),
    chart: { version: '1.0.0' },
  };
  model.apps.push(app);
  return app;
}

export function addItem(draft: Draft, { id }: Owner, kind = draft.random.pick(ITEM_KINDS)): Item {
  const item = { kind, name: fresh(draft, `${STEM}-`), owner: id, value: 'first' };
  draft.model.items.push(item);
  return item;
}

/** A word that the model has never held. */
export function fresh({ model }: Draft, start: string): string {
  return `${start}${++model.serial}`;
}

/** Each comes before those that apply it or its inputs. */
export function ownersOf({ apps, infra }: Model): Owner[] {
  return [...apps, ...infra];
}

export function itemsOf({ items }: Model, { id }: Owner): Item[] {
  return items.filter(({ owner }) => owner === id);
}

export function isApp(owner: Owner): owner is App {
  return 'key' in owner;
}

/** Whether every commit gives its chart a new version. An including source keeps its own revision. */
export function followsCommits({ source, strategy }: App): boolean {
  return source === 'direct' && strategy === 'Revision';
}
