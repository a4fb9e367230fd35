import { canonicalName, joinImage, splitImage } from '../../clients/oci/name.ts';
import type { Assignment } from '../../engine/yaml-edit/set-value.ts';
import type { Step } from '../../engine/yaml-edit/yaml-file.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import type { Version } from './strategies.ts';

/** The scalar at a path of a source or a file. */
export type Reader = (path: readonly Step[]) => string | undefined;

/** The place where one image is named. The same slot serves an Application's source and a file in Git. */
export interface Slot {
  /** Names it in messages. Two images of one document never share it. */
  id: string;
  /** The tag and digest that it holds. */
  read(get: Reader): Partial<Version>;
  /** Whether it holds this image's own name, and not only a tag that could be any image's. */
  isNamed(get: Reader): boolean;
  /** What it must hold for this version, whether or not it already does. */
  assign(get: Reader, version: Version): Assignment[];
}

/** Each layout's list in an Application's source, or in a file that overrides it. */
export const lists = {
  Helm: ['helm', 'parameters'],
  Kustomize: ['kustomize', 'images'],
  Plugin: ['plugin', 'env'],
} as const;

export type Layout = keyof typeof lists | 'values' | 'kustomization';

/** `others` are the rest of the images, whose places this one must leave alone. */
export function slotFor(layout: Layout, followed: FollowedImage, others: readonly FollowedImage[]): Slot {
  const layouts: Record<Layout, () => Slot> = {
    Helm: () => keyedSlot(helmParameters, helmKeys(followed), followed),
    values: () => keyedSlot(helmValues, helmKeys(followed), followed),
    Plugin: () => keyedSlot(pluginVariables, pluginKeys(followed), followed),
    Kustomize: () => kustomizeSlot(imageStrings, followed, others),
    kustomization: () => kustomizeSlot(imageEntries, followed, others),
  };
  return layouts[layout]();
}

export function textOf({ tag, digest }: Partial<Version>): string {
  return [tag, digest].filter(Boolean).join('@');
}

/** A digest that someone pinned the same tag to stays, unless the strategy has one of its own. */
function keepingPin(held: Partial<Version>, version: Version): Version {
  return held.tag === version.tag ? { tag: version.tag, digest: version.digest ?? held.digest } : version;
}

type Keys = { spec: string } | { name?: string; tag: string };

function helmKeys({ targets: { helm = {} } }: FollowedImage): Keys {
  if (helm.spec) return { spec: helm.spec.trim() };
  // Beside a tag of another name, `image.name` would be a guess, and likely another image's.
  return {
    name: helm.name || (helm.tag && helm.tag !== 'image.tag' ? undefined : 'image.name'),
    tag: helm.tag || 'image.tag',
  };
}

function pluginKeys({ targets: { plugin = {} } }: FollowedImage): Keys {
  if (plugin.spec) return { spec: plugin.spec };
  if (plugin.tag) return { name: plugin.name, tag: plugin.tag };
  throw invalidSetting(
    'no plugin variable is named for the tag',
    "Set manifestTargets.plugin's spec, or its name and tag, in an ImageUpdater",
  );
}

interface KeyedStore {
  noun: string;
  pathOf(key: string, get: Reader): Step[];
  /** What must be set beside the value. */
  besides?(key: string, get: Reader): Assignment[];
}

const entryOf = (list: readonly string[], key: string): Step[] => [...list, { key: 'name', value: key }];

const pluginVariables: KeyedStore = {
  noun: 'plugin variable',
  pathOf: (key) => [...entryOf(lists.Plugin, key), 'value'],
};

const helmParameters: KeyedStore = {
  noun: 'Helm parameter',
  pathOf: (key) => [...entryOf(lists.Helm, key), 'value'],
  // Else Helm would read a tag such as 20310309 as a number. Argo CD Image Updater spells it in lower case in files.
  besides(key, get) {
    const field =
      get([...entryOf(lists.Helm, key), 'forcestring']) === undefined ? 'forceString' : 'forcestring';
    return [{ path: [...entryOf(lists.Helm, key), field], value: true }];
  },
};

const helmValues: KeyedStore = {
  noun: 'Helm value',
  pathOf(key, get) {
    const nested = key.split(/(?<!\\)\./).flatMap((part): Step[] => {
      const [name = '', ...indexes] = part
        .replaceAll('\\.', '.')
        .split(/\[(\d+)\]/)
        .filter(Boolean);
      return [name, ...indexes.map(Number)];
    });
    // Some charts do have a key with dots in it, but one is never made.
    return get(nested) === undefined && get([key]) !== undefined ? [key] : nested;
  },
};

function keyedSlot(store: KeyedStore, keys: Keys, { image }: FollowedImage): Slot {
  const valueAt = (get: Reader, key: string) => get(store.pathOf(key, get));
  const set = (get: Reader, key: string, value: string): Assignment[] =>
    valueAt(get, key) === value
      ? []
      : [{ path: store.pathOf(key, get), value }, ...(store.besides?.(key, get) ?? [])];
  /** Another spelling of the name stays, and so does a name without its host, which a chart keeps in a value of its own. */
  const isOurs = (held: string | undefined): held is string =>
    !!held && (canonicalName(held) === canonicalName(image) || image.name.endsWith(`/${held}`));
  const spelling = (held: string | undefined) => (isOurs(held) ? held : image.name);

  if ('spec' in keys) {
    const read = (get: Reader) => splitImage(valueAt(get, keys.spec) ?? '');
    return {
      id: `the ${store.noun} ${keys.spec}`,
      read,
      isNamed: (get) => isOurs(read(get).name),
      assign: (get, version) =>
        set(get, keys.spec, joinImage({ name: spelling(read(get).name), ...keepingPin(read(get), version) })),
    };
  }
  const read = (get: Reader) => splitImage(`:${valueAt(get, keys.tag) ?? ''}`);
  return {
    id: `the ${store.noun} ${keys.tag}`,
    read,
    isNamed: (get) => isOurs(keys.name && valueAt(get, keys.name)),
    assign: (get, version) => [
      ...(keys.name ? set(get, keys.name, spelling(valueAt(get, keys.name))) : []),
      ...set(get, keys.tag, textOf(keepingPin(read(get), version))),
    ],
  };
}

/** One of kustomize's image overrides. */
interface Override extends Partial<Version> {
  name: string;
  newName?: string;
}

interface OverrideStore {
  read(get: Reader, index: number): Override | undefined;
  write(index: number, override: Override, before: Override | undefined): Assignment[];
}

/** `[name=]image[:tag][@digest]`, as an Application lists them. */
const imageStrings: OverrideStore = {
  read(get, index) {
    const [, from, image] = /^(?:([^=]*)=)?(.*)$/s.exec(get([...lists.Kustomize, index]) ?? '') ?? [];
    if (!image) return undefined;
    const { name, ...version } = splitImage(image);
    return from ? { name: from, newName: name, ...version } : { name, ...version };
  },
  write: (index, { name, newName, tag, digest }) => [
    {
      path: [...lists.Kustomize, index],
      value: (newName ? `${name}=` : '') + joinImage({ name: newName ?? name, tag, digest }),
    },
  ],
};

/** The `images` of a kustomization file. */
const imageEntries: OverrideStore = {
  read(get, index) {
    const field = (key: string) => get(['images', index, key]) || undefined;
    const name = field('name');
    return name
      ? { name, newName: field('newName'), tag: field('newTag'), digest: field('digest') }
      : undefined;
  },
  write(_index, { name, newName, tag, digest }, before) {
    // kustomize prefers a digest to the tag, so an old one is emptied.
    const fields = { newName, newTag: tag, digest: digest ?? (before?.digest && '') };
    return Object.entries(fields).flatMap(([key, value]) =>
      value === undefined ? [] : [{ path: [...entryOf(['images'], name), key], value }],
    );
  },
};

function kustomizeSlot(
  store: OverrideStore,
  { image, targets }: FollowedImage,
  others: readonly FollowedImage[],
): Slot {
  const replaces = targets.kustomize?.name;
  const name = replaces ?? image.name;
  const taken = new Set(others.map((other) => other.targets.kustomize?.name));
  const same = (a: string | undefined, b: string) => a !== undefined && canonicalName(a) === canonicalName(b);
  const find = (get: Reader) => {
    const all: Override[] = [];
    for (let next = store.read(get, 0); next; next = store.read(get, all.length)) all.push(next);
    const held =
      all.find((entry) => entry.name === name) ??
      all.find((entry) => !taken.has(entry.name) && same(entry.name, name)) ??
      all.find((entry) => !taken.has(entry.name) && !replaces && same(entry.newName, name));
    return { held, index: held ? all.indexOf(held) : all.length };
  };
  return {
    id: `the kustomize image ${name}`,
    read: (get) => find(get).held ?? {},
    isNamed: (get) => find(get).held !== undefined,
    assign(get, version) {
      const { held, index } = find(get);
      const renames = replaces !== undefined && !same(held?.newName ?? name, image.name);
      const override = { name: held?.name ?? name, newName: renames ? image.name : held?.newName };
      return store.write(index, { ...override, ...keepingPin(held ?? {}, version) }, held);
    },
  };
}
