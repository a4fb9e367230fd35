import { canonicalImageName, joinImage, splitImage } from '../../clients/oci/name.ts';
import type { Assignment } from '../../engine/yaml-edit/set-value.ts';
import type { PathStep } from '../../engine/yaml-edit/yaml-file.ts';
import type { ImageVersion } from './choose-version.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';

/** The scalar at a path of a source or a file. */
export type ScalarReader = (path: readonly PathStep[]) => string | undefined;

/** The field that sets one image, in an Application's source or in a file in Git. */
export interface ImageField {
  /** The field's name in messages. Unique per image within a document. */
  id: string;
  /** The tag and digest that it holds. */
  read(get: ScalarReader): Partial<ImageVersion>;
  /** Whether the field contains this image's name, and not just a tag that could be any image's. */
  namesImage(get: ScalarReader): boolean;
  /** The assignments that set this version. They may include values that are already set. */
  assign(get: ScalarReader, version: ImageVersion): Assignment[];
}

/** Each layout's list in an Application's source, or in a file that overrides it. */
export const overrideLists = {
  Helm: ['helm', 'parameters'],
  Kustomize: ['kustomize', 'images'],
  Plugin: ['plugin', 'env'],
} as const;

export type FieldLayout = keyof typeof overrideLists | 'values' | 'kustomization';

/** `others` are the Application's other images, whose fields must not be used for this one. */
export function imageFieldFor(
  layout: FieldLayout,
  followed: FollowedImage,
  others: readonly FollowedImage[],
): ImageField {
  const layouts: Record<FieldLayout, () => ImageField> = {
    Helm: () => keyedField(helmParameters, helmKeys(followed), followed),
    values: () => keyedField(helmValues, helmKeys(followed), followed),
    Plugin: () => keyedField(pluginVariables, pluginKeys(followed), followed),
    Kustomize: () => kustomizeField(imageStrings, followed, others),
    kustomization: () => kustomizeField(imageEntries, followed, others),
  };
  return layouts[layout]();
}

export function formatVersion({ tag, digest }: Partial<ImageVersion>): string {
  return [tag, digest].filter(Boolean).join('@');
}

/** Keeps an existing digest if the tag is unchanged and the strategy chose no digest. */
function keepPinnedDigest(current: Partial<ImageVersion>, version: ImageVersion): ImageVersion {
  return current.tag === version.tag
    ? { tag: version.tag, digest: version.digest ?? current.digest }
    : version;
}

type ImageKeys = { spec: string } | { name?: string; tag: string };

function helmKeys({ targets: { helm = {} } }: FollowedImage): ImageKeys {
  if (helm.spec) return { spec: helm.spec.trim() };
  // With a custom tag key, `image.name` would be a guess, and likely another image's.
  return {
    name: helm.name || (helm.tag && helm.tag !== 'image.tag' ? undefined : 'image.name'),
    tag: helm.tag || 'image.tag',
  };
}

function pluginKeys({ targets: { plugin = {} } }: FollowedImage): ImageKeys {
  if (plugin.spec) return { spec: plugin.spec };
  if (plugin.tag) return { name: plugin.name, tag: plugin.tag };
  throw invalidSetting(
    'no plugin variable is named for the tag',
    "Set manifestTargets.plugin's spec, or its name and tag, in an ImageUpdater",
  );
}

interface KeyedStore {
  noun: string;
  pathOf(key: string, get: ScalarReader): PathStep[];
  /** Extra assignments to make whenever the value is set. */
  extraAssignments?(key: string, get: ScalarReader): Assignment[];
}

const entryOf = (list: readonly string[], key: string): PathStep[] => [...list, { key: 'name', value: key }];

const pluginVariables: KeyedStore = {
  noun: 'plugin variable',
  pathOf: (key) => [...entryOf(overrideLists.Plugin, key), 'value'],
};

const helmParameters: KeyedStore = {
  noun: 'Helm parameter',
  pathOf: (key) => [...entryOf(overrideLists.Helm, key), 'value'],
  // Else Helm reads a tag like 20310309 as a number. Argo CD Image Updater writes `forcestring` in files.
  extraAssignments(key, get) {
    const field =
      get([...entryOf(overrideLists.Helm, key), 'forcestring']) === undefined ? 'forceString' : 'forcestring';
    return [{ path: [...entryOf(overrideLists.Helm, key), field], value: true }];
  },
};

const helmValues: KeyedStore = {
  noun: 'Helm value',
  pathOf(key, get) {
    const nested = key.split(/(?<!\\)\./).flatMap((part): PathStep[] => {
      const [name = '', ...indexes] = part
        .replaceAll('\\.', '.')
        .split(/\[(\d+)\]/)
        .filter(Boolean);
      return [name, ...indexes.map(Number)];
    });
    // A literal key with dots is used if it exists, but is never created.
    return get(nested) === undefined && get([key]) !== undefined ? [key] : nested;
  },
};

function keyedField(store: KeyedStore, keys: ImageKeys, { image }: FollowedImage): ImageField {
  const valueAt = (get: ScalarReader, key: string) => get(store.pathOf(key, get));
  const set = (get: ScalarReader, key: string, value: string): Assignment[] =>
    valueAt(get, key) === value
      ? []
      : [{ path: store.pathOf(key, get), value }, ...(store.extraAssignments?.(key, get) ?? [])];
  /** Accepts an equivalent spelling, and a name without its host, which some charts keep in another value. */
  const isThisImage = (current: string | undefined): current is string =>
    !!current &&
    (canonicalImageName(current) === canonicalImageName(image) || image.name.endsWith(`/${current}`));
  const nameToWrite = (current: string | undefined) => (isThisImage(current) ? current : image.name);

  if ('spec' in keys) {
    const read = (get: ScalarReader) => splitImage(valueAt(get, keys.spec) ?? '');
    return {
      id: `the ${store.noun} ${keys.spec}`,
      read,
      namesImage: (get) => isThisImage(read(get).name),
      assign: (get, version) =>
        set(
          get,
          keys.spec,
          joinImage({ name: nameToWrite(read(get).name), ...keepPinnedDigest(read(get), version) }),
        ),
    };
  }
  const read = (get: ScalarReader) => splitImage(`:${valueAt(get, keys.tag) ?? ''}`);
  return {
    id: `the ${store.noun} ${keys.tag}`,
    read,
    namesImage: (get) => isThisImage(keys.name && valueAt(get, keys.name)),
    assign: (get, version) => [
      ...(keys.name ? set(get, keys.name, nameToWrite(valueAt(get, keys.name))) : []),
      ...set(get, keys.tag, formatVersion(keepPinnedDigest(read(get), version))),
    ],
  };
}

/** One of kustomize's image overrides. */
interface KustomizeImage extends Partial<ImageVersion> {
  name: string;
  newName?: string;
}

interface OverrideStore {
  read(get: ScalarReader, index: number): KustomizeImage | undefined;
  write(index: number, override: KustomizeImage, before: KustomizeImage | undefined): Assignment[];
}

/** `[name=]image[:tag][@digest]`, as an Application lists them. */
const imageStrings: OverrideStore = {
  read(get, index) {
    const [, from, image] = /^(?:([^=]*)=)?(.*)$/s.exec(get([...overrideLists.Kustomize, index]) ?? '') ?? [];
    if (!image) return undefined;
    const { name, ...version } = splitImage(image);
    return from ? { name: from, newName: name, ...version } : { name, ...version };
  },
  write: (index, { name, newName, tag, digest }) => [
    {
      path: [...overrideLists.Kustomize, index],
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

function kustomizeField(
  store: OverrideStore,
  { image, targets }: FollowedImage,
  others: readonly FollowedImage[],
): ImageField {
  const replaces = targets.kustomize?.name;
  const name = replaces ?? image.name;
  const taken = new Set(others.map((other) => other.targets.kustomize?.name));
  const same = (a: string | undefined, b: string) =>
    a !== undefined && canonicalImageName(a) === canonicalImageName(b);
  const find = (get: ScalarReader) => {
    const all: KustomizeImage[] = [];
    for (let next = store.read(get, 0); next; next = store.read(get, all.length)) all.push(next);
    const current =
      all.find((entry) => entry.name === name) ??
      all.find((entry) => !taken.has(entry.name) && same(entry.name, name)) ??
      all.find((entry) => !taken.has(entry.name) && !replaces && same(entry.newName, name));
    return { held: current, index: current ? all.indexOf(current) : all.length };
  };
  return {
    id: `the kustomize image ${name}`,
    read: (get) => find(get).held ?? {},
    namesImage: (get) => find(get).held !== undefined,
    assign(get, version) {
      const { held: current, index } = find(get);
      const renames = replaces !== undefined && !same(current?.newName ?? name, image.name);
      const override = { name: current?.name ?? name, newName: renames ? image.name : current?.newName };
      return store.write(index, { ...override, ...keepPinnedDigest(current ?? {}, version) }, current);
    },
  };
}
