import type { UpdaterImage } from '../../../api/image-updater.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { type ImageName, isSameImage, joinImage, splitImage } from '../../../clients/oci/name.ts';
import type { Assignment } from '../../yaml-edit/set-value.ts';
import type { PathStep } from '../../yaml-edit/yaml-file.ts';
import { parseHelmKey } from './helm-key.ts';
import {
  entryOf,
  type ImageVersion,
  kustomizeEntryField,
  type ScalarReader,
  tagField,
  wholeImageField,
} from './image-field.ts';

/** An image of an Application, with its `manifestTargets`. */
export interface TargetedImage {
  image: ImageName;
  targets: NonNullable<UpdaterImage['manifestTargets']>;
}

/** Finds and sets an image's field by the names in its settings, in an Application's source or in a file. */
export interface ManifestTarget {
  /** The field's name in messages. Unique per image within a document. */
  id: string;
  /** The tag and digest that it holds. */
  read(get: ScalarReader): Partial<ImageVersion>;
  /** The name that stands beside the version, which may be another image's. */
  nameIn(get: ScalarReader): string | undefined;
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

/** The names to write, where those that the document has don't lead to the image. */
export interface Spelling {
  /** The image's name. A field that has the tag apart from it keeps its name unless this is set. */
  name?: string;
  /** The name in the manifests that a kustomize override replaces. */
  replaces?: string;
  /** The part of the tag to write, where a chart adds the rest. */
  tag?: string;
}

/** `others` are the Application's other images, whose fields must not be used for this one. */
export function manifestTargetFor(
  layout: FieldLayout,
  followed: TargetedImage,
  others: readonly TargetedImage[],
  spelling: Spelling = {},
): ManifestTarget {
  if (layout === 'Kustomize') return kustomizeTarget(imageStrings, followed, others, spelling);
  if (layout === 'kustomization') return kustomizeTarget(imageEntries, followed, others, spelling);
  if (layout === 'Plugin') return keyedTarget(pluginVariables, pluginKeys(followed), followed, spelling);
  return keyedTarget(layout === 'Helm' ? helmParameters : helmValues, helmKeys(followed), followed, spelling);
}

/** Whether `name` is the image's, also without its host, which some charts keep in another value. */
export function isNameOf(name: string | undefined, { image }: TargetedImage): name is string {
  return !!name && (isSameImage(name, image.name) || image.name.endsWith(`/${name}`));
}

/** Keeps an existing digest if the tag is unchanged and the strategy chose no digest. */
function keepPinnedDigest(current: Partial<ImageVersion>, version: ImageVersion): ImageVersion {
  return current.tag === version.tag
    ? { tag: version.tag, digest: version.digest ?? current.digest }
    : version;
}

type ImageKeys = { spec: string } | { name?: string; tag: string };

export function helmKeys({ targets: { helm = {} } }: TargetedImage): ImageKeys {
  if (helm.spec) return { spec: helm.spec.trim() };
  // With a custom tag key, `image.name` would be a guess, and likely another image's.
  return {
    name: helm.name || (helm.tag && helm.tag !== 'image.tag' ? undefined : 'image.name'),
    tag: helm.tag || 'image.tag',
  };
}

function pluginKeys({ targets: { plugin = {} } }: TargetedImage): ImageKeys {
  if (plugin.spec) return { spec: plugin.spec };
  if (plugin.tag) return { name: plugin.name, tag: plugin.tag };
  throw new Failure('InvalidSpec', 'no plugin variable is named for the tag', {
    fix: "Set manifestTargets.plugin's spec, or its name and tag, in an ImageUpdater",
    terminal: true,
  });
}

interface KeyedStore {
  noun: string;
  pathOf(key: string, get: ScalarReader): readonly PathStep[];
  /** Extra assignments to make whenever the value is set. */
  extraAssignments?(key: string, get: ScalarReader): Assignment[];
}

const pluginVariables: KeyedStore = {
  noun: 'plugin variable',
  pathOf: (key) => [...entryOf(overrideLists.Plugin, key), 'value'],
};

const helmParameters: KeyedStore = {
  noun: 'Helm parameter',
  pathOf(key) {
    parseHelmKey(key);
    return [...entryOf(overrideLists.Helm, key), 'value'];
  },
  // Else Helm reads a tag like 20310309 as a number. Argo CD Image Updater writes `forcestring` in files.
  extraAssignments(key, get) {
    const entry = entryOf(overrideLists.Helm, key);
    const field = get([...entry, 'forcestring']) === undefined ? 'forceString' : 'forcestring';
    return [{ path: [...entry, field], value: true }];
  },
};

const helmValues: KeyedStore = {
  noun: 'Helm value',
  pathOf(key, get) {
    // A literal key with dots or brackets is used if it exists, but is never created.
    const isLiteral = get([key]) !== undefined && unlessInvalid(() => get(parseHelmKey(key))) === undefined;
    return isLiteral ? [key] : parseHelmKey(key);
  },
};

function keyedTarget(
  store: KeyedStore,
  keys: ImageKeys,
  followed: TargetedImage,
  spelling: Spelling,
): ManifestTarget {
  const [key, nameKey, fieldAt] =
    'spec' in keys ? [keys.spec, undefined, wholeImageField] : [keys.tag, keys.name, tagField];
  const field = (get: ScalarReader) => fieldAt(store.pathOf(key, get));
  const nameIn = (get: ScalarReader) =>
    (nameKey ? get(store.pathOf(nameKey, get)) : field(get).read(get).name) || undefined;
  return {
    id: `the ${store.noun} ${key}`,
    read: (get) => field(get).read(get),
    nameIn,
    assign(get, chosen) {
      const version = { ...chosen, tag: spelling.tag ?? chosen.tag };
      const set = (at: string, { path, value }: Assignment) =>
        get(path) === value
          ? []
          : [{ path, value, needsItems: true }, ...(store.extraAssignments?.(at, get) ?? [])];
      const written = nameIn(get);
      const name = spelling.name ?? (isNameOf(written, followed) ? written : followed.image.name);
      const values = field(get).write(get, { name, ...keepPinnedDigest(field(get).read(get), version) });
      return [
        ...(nameKey && spelling.name ? set(nameKey, { path: store.pathOf(nameKey, get), value: name }) : []),
        ...values.flatMap((value) => set(key, value)),
      ];
    },
  };
}

/** One of kustomize's image overrides. */
interface KustomizeImage extends Partial<ImageVersion> {
  name: string;
  newName?: string;
}

interface OverrideStore {
  read(get: ScalarReader, index: number): KustomizeImage | undefined;
  write(get: ScalarReader, index: number, override: KustomizeImage & ImageVersion): Assignment[];
}

/** `[name=]image[:tag][@digest]`, as an Application lists them. */
const imageStrings: OverrideStore = {
  read(get, index) {
    const [, from, image] = /^(?:([^=]*)=)?(.*)$/s.exec(get([...overrideLists.Kustomize, index]) ?? '') ?? [];
    if (!image) return undefined;
    const { name, ...version } = splitImage(image);
    return from ? { name: from, newName: name, ...version } : { name, ...version };
  },
  write: (_, index, { name, newName, tag, digest }) => [
    {
      path: [...overrideLists.Kustomize, index],
      value: (newName ? `${name}=` : '') + joinImage({ name: newName ?? name, tag, digest }),
    },
  ],
};

/** The `images` of a kustomization file. */
const imageEntries: OverrideStore = {
  read(get, index) {
    const entry = ['images', index];
    const [name, newName] = [get([...entry, 'name']), get([...entry, 'newName']) || undefined];
    return name ? { ...kustomizeEntryField(entry).read(get), name, newName } : undefined;
  },
  write(get, _, override) {
    const entry = entryOf(['images'], override.name);
    const rename = override.newName ? [{ path: [...entry, 'newName'], value: override.newName }] : [];
    return [...rename, ...kustomizeEntryField(entry).write(get, override)];
  },
};

function overridesIn(store: OverrideStore, get: ScalarReader): KustomizeImage[] {
  const all: KustomizeImage[] = [];
  for (let next = store.read(get, 0); next; next = store.read(get, all.length)) all.push(next);
  return all;
}

function kustomizeTarget(
  store: OverrideStore,
  { image, targets }: TargetedImage,
  others: readonly TargetedImage[],
  spelling: Spelling,
): ManifestTarget {
  const replaces = targets.kustomize?.name;
  const name = spelling.replaces ?? replaces ?? image.name;
  const taken = new Set(others.map((other) => other.targets.kustomize?.name));
  const find = (get: ScalarReader) => {
    const all = overridesIn(store, get);
    // kustomize compares names as text, so a spelling that is known to work is never swapped for another.
    const loose = spelling.replaces ? [] : all.filter((entry) => !taken.has(entry.name));
    const current =
      all.find((entry) => entry.name === name) ??
      loose.find((entry) => isSameImage(entry.name, name)) ??
      loose.find((entry) => !replaces && isSameImage(entry.newName, name));
    return { current, index: current ? all.indexOf(current) : all.length };
  };
  return {
    id: `the kustomize image ${replaces ?? image.name}`,
    read: (get) => find(get).current ?? {},
    nameIn: (get) => find(get).current && image.name,
    assign(get, version) {
      const { current, index } = find(get);
      const renames = replaces !== undefined && !isSameImage(current?.newName ?? name, image.name);
      const newName = spelling.name ?? (renames ? image.name : current?.newName);
      const override = { name: current?.name ?? name, newName, ...keepPinnedDigest(current ?? {}, version) };
      return store.write(get, index, override);
    },
  };
}

/** The names in the manifests that a document's kustomize overrides turn into this image. */
export function namesReplacedBy(layout: FieldLayout, get: ScalarReader, name: string): string[] {
  return overridesIn(layout === 'kustomization' ? imageEntries : imageStrings, get)
    .filter(({ newName }) => isSameImage(newName, name))
    .map((entry) => entry.name);
}
