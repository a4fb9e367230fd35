/** The refactorings, and the history that a seed makes of them. */
import type { Random } from '../random.ts';
import {
  APPLIERS,
  type App,
  addApp,
  addItem,
  type Draft,
  firstModel,
  followsCommits,
  fresh,
  itemsOf,
  type Model,
  NESTED,
  type Owner,
  ownersOf,
  PLACES,
  ROOT,
  SOURCES,
  type Source,
  STRATEGIES,
} from './model.ts';
import { templatesOf } from './templates.ts';

const MIN_APPS = 2;
const MAX_APPS = 4;
const MIN_ITEMS = 3;
const MAX_ITEMS = 8;
const MAX_OPERATIONS = 3;
const MAX_DRAWS = 100;

interface Operation {
  /** How often it is drawn, against the others. */
  weight: number;
  /** Says what it did, or nothing if it doesn't apply. */
  apply(draft: Draft, app: App): string | undefined;
}

const operations: Readonly<Record<string, Operation>> = {
  'move-object': {
    weight: 5,
    apply({ model, random }, app) {
      const item = random.pick(model.items);
      const from = ownersOf(model).find(({ id }) => id === item.owner);
      const to = from === app ? other(random, [...model.apps, ...ownersOf(model)], from) : app;
      item.owner = to.id;
      return `${item.kind}/${item.name} from ${from && label(from)} to ${label(to)}`;
    },
  },
  'rename-object': {
    weight: 1,
    apply(draft) {
      const item = draft.random.pick(draft.model.items);
      return `${item.kind} ${set(item, 'name', fresh(draft, item.name.replace(/\d+$/, '')))}`;
    },
  },
  'add-object': {
    weight: 1,
    apply: (draft, app) =>
      draft.model.items.length < MAX_ITEMS ? `${addItem(draft, app).name} to ${label(app)}` : undefined,
  },
  'remove-object': {
    weight: 1,
    apply: ({ model: { items }, random }) =>
      items.length > MIN_ITEMS ? items.splice(random.below(items.length), 1)[0]?.name : undefined,
  },
  'edit-objects': {
    weight: 1,
    apply(draft, app) {
      for (const item of itemsOf(draft.model, app)) item.value = fresh(draft, 'value-');
      return `those of ${label(app)}`;
    },
  },
  'edit-value': {
    weight: 1,
    apply: (draft, app) => `${label(app)} ${set(app, 'note', fresh(draft, 'note-'))}`,
  },
  'rename-value': {
    weight: 3,
    apply: (draft, app) => `${label(app)} ${set(app, 'key', fresh(draft, 'start'))}`,
  },
  // The value and the manifests change together, and the names stay.
  'resplit-names': {
    weight: 2,
    apply: ({ random }, app) =>
      `${label(app)} ${set(app, 'split', other(random, [1, 2, 3, 4, 5], app.split))}`,
  },
  'move-value': {
    weight: 3,
    apply({ random }, app) {
      const value = random.pick(['key', 'key', 'note'] as const);
      return `${label(app)} ${set(app.places, value, other(random, PLACES, app.places[value]))}`;
    },
  },
  'move-inputs': {
    weight: 1,
    apply({ random }, app) {
      const applier = random.pick(['inputsApplier', 'sourceApplier'] as const);
      return `${label(app)} ${set(app, applier, other(random, APPLIERS, app[applier]))}`;
    },
  },
  'rename-owner': {
    weight: 3,
    apply(draft, app) {
      const owner = appOrInfra(draft, app);
      const renamed = `${owner.kind} ${set(owner, 'name', fresh(draft, `${owner.id}-as-`))}`;
      return draft.random.oneIn(2) ? renamed : `${renamed}, ${set(owner, 'folder', owner.name)}`;
    },
  },
  'move-owner': {
    weight: 2,
    apply({ model: { infra }, random }, app) {
      const owner = random.oneIn(4) ? infra[0] : app;
      return `${label(owner)} ${set(owner, 'parent', other(random, [ROOT, NESTED], owner.parent))}`;
    },
  },
  'add-owner': {
    weight: 1,
    apply(draft) {
      const { model, random } = draft;
      if (model.apps.length >= MAX_APPS) return undefined;
      const app = addApp(draft, random.pick(['Kustomization', 'HelmRelease']));
      const item = random.pick(model.items);
      item.owner = app.id;
      return `${label(app)}, which takes ${item.name}`;
    },
  },
  'remove-owner': {
    weight: 2,
    apply({ model, random }, app) {
      if (model.apps.length <= MIN_APPS) return undefined;
      model.apps = model.apps.filter((one) => one !== app);
      const outcomes = itemsOf(model, app).map((item) => {
        if (model.items.length > MIN_ITEMS && random.oneIn(3)) {
          model.items = model.items.filter((one) => one !== item);
          return `${item.name} goes too`;
        }
        const newOwner = random.pick(ownersOf(model));
        item.owner = newOwner.id;
        return `${item.name} moves to ${label(newOwner)}`;
      });
      return [label(app), ...outcomes].join(', ');
    },
  },
  'swap-kind': {
    weight: 3,
    apply({ random }, app) {
      app.adopts = random.oneIn(2);
      const kind = set(app, 'kind', app.kind === 'HelmRelease' ? 'Kustomization' : 'HelmRelease');
      return `${app.name} ${kind}, ${app.adopts ? 'with' : 'without'} adopt`;
    },
  },
  'change-source': {
    weight: 3,
    apply(draft, app) {
      const owner = appOrInfra(draft, app);
      if (draft.sources.every((source) => source === owner.source)) return undefined;
      return `${label(owner)} ${set(owner, 'source', other(draft.random, draft.sources, owner.source))}`;
    },
  },
  'change-strategy': {
    weight: 1,
    apply: ({ random }, app) =>
      app.kind === 'HelmRelease' && ['direct', 'included'].includes(app.source)
        ? `${label(app)} ${set(app, 'strategy', other(random, STRATEGIES, app.strategy))}`
        : undefined,
  },
  'change-wait': {
    weight: 1,
    apply: ({ model: { infra } }) => `${label(infra[1])} ${set(infra[1], 'waits', !infra[1].waits)}`,
  },
};

export const OPERATIONS = Object.keys(operations);

/** Narrows what a history may hold. */
export interface Scope {
  /** A pattern for the operations' names. */
  operations?: string;
  sources?: readonly Source[];
}

export interface Step {
  /** The first commit, which refactors nothing, is 0. */
  number: number;
  operations: string[];
  model: Model;
}

/** An endless history. It depends on the seed and the scope alone, so a replay can start at any step. */
export function* history(seed: Random, scope: Scope = {}): Generator<Step, never> {
  const { sources = SOURCES, operations: pattern = '' } = scope;
  const pool = Object.entries(operations)
    .filter(([name]) => name.match(pattern))
    .flatMap((entry) => Array<typeof entry>(entry[1].weight).fill(entry));
  if (pool.length === 0)
    throw new Error(`No operation matches ${pattern}. There are: ${OPERATIONS.join(', ')}`);
  let model = firstModel(seed.fork('first'), sources);
  versionCharts(model, model);
  yield { number: 0, operations: [], model };
  for (let number = 1; ; number++) {
    const random = seed.fork(`step ${number}`);
    const draft = { model: structuredClone(model), random, sources };
    const wanted = 1 + random.below(MAX_OPERATIONS);
    const done: string[] = [];
    let app: App | undefined;
    for (let draws = 0; done.length < wanted && draws < MAX_DRAWS; draws++) {
      // Operations on one app are those that get in each other's way.
      if (!app || !draft.model.apps.includes(app) || random.oneIn(3)) app = random.pick(draft.model.apps);
      const [name, { apply }] = random.pick(pool);
      const what = apply(draft, app);
      if (what) done.push(`${name}: ${what}`);
    }
    versionCharts(model, draft.model);
    model = draft.model;
    yield { number, operations: done, model };
  }
}

/** The first commit of a history, and that many refactorings. */
export function stepsOf(seed: Random, count: number, scope?: Scope): Step[] {
  const steps = history(seed, scope);
  return Array.from({ length: count + 1 }, () => steps.next().value);
}

/** A chart that has changed gets a new version, unless the commit's hash stands in for one. */
function versionCharts(before: Model, after: Model): void {
  for (const app of after.apps) {
    const templates = templatesOf(after, app);
    const wasFollowing = before.apps.some((old) => old.id === app.id && followsCommits(old));
    if (templates === app.chart.templates || (wasFollowing && followsCommits(app))) continue;
    app.chart = { version: `1.${++after.serial}.0`, templates };
  }
}

function appOrInfra({ model: { infra }, random }: Draft, app: App): Owner {
  return random.oneIn(4) ? random.pick([infra[0], infra[1]]) : app;
}

function other<T>(random: Random, choices: readonly T[], current: T | undefined): T {
  return random.pick(choices.filter((choice) => choice !== current));
}

/** Returns the change in words. */
function set<T, Field extends keyof T & string>(target: T, field: Field, value: T[Field]): string {
  const change = `${field} ${target[field]} -> ${value}`;
  target[field] = value;
  return change;
}

function label({ kind, name }: Owner): string {
  return `${kind}/${name}`;
}
