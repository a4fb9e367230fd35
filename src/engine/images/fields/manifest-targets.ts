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
export function manifestTargetFor(
  layout: FieldLayout,
  followed: TargetedImage,
  others: readonly TargetedImage[],
): ManifestTarget {
  if (layout === 'Kustomize') return kustomizeTarget(imageStrings, followed, others);
  if (layout === 'kustomization') return kustomizeTarget(imageEntries, followed, others);
  if (layout === 'Plugin') return keyedTarget(pluginVariables, pluginKeys(followed), followed);
  return keyedTarget(layout === 'Helm' ? helmParameters : helmValues, helmKeys(followed), followed);
}

/** Keeps an existing digest if the tag is unchanged and the strategy chose no digest. */
function keepPinnedDigest(current: Partial<ImageVersion>, version: ImageVersion): ImageVersion {
  return current.tag === version.tag
    ? { tag: version.tag, digest: version.digest ?? current.digest }
    : version;
}

type ImageKeys = { spec: string } | { name?: string; tag: string };

function helmKeys({ targets: { helm = {} } }: TargetedImage): ImageKeys {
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

function keyedTarget(store: KeyedStore, keys: ImageKeys, { image }: TargetedImage): ManifestTarget {
  const [key, nameKey, fieldAt] =
    'spec' in keys ? [keys.spec, undefined, wholeImageField] : [keys.tag, keys.name, tagField];
  const field = (get: ScalarReader) => fieldAt(store.pathOf(key, get));
  /** The image's name as it is written. Some charts keep its host in another value. */
  const spelling = (get: ScalarReader) => {
    const name = nameKey ? get(store.pathOf(nameKey, get)) : field(get).read(get).name;
    return name && (isSameImage(name, image.name) || image.name.endsWith(`/${name}`)) ? name : undefined;
  };
  return {
    id: `the ${store.noun} ${key}`,
    read: (get) => field(get).read(get),
    namesImage: (get) => spelling(get) !== undefined,
    assign(get, version) {
      const set = (at: string, { path, value }: Assignment) =>
        get(path) === value
          ? []
          : [{ path, value, needsItems: true }, ...(store.extraAssignments?.(at, get) ?? [])];
      const name = spelling(get) ?? image.name;
      const values = field(get).write(get, { name, ...keepPinnedDigest(field(get).read(get), version) });
      return [
        ...(nameKey ? set(nameKey, { path: store.pathOf(nameKey, get), value: name }) : []),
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

function kustomizeTarget(
  store: OverrideStore,
  { image, targets }: TargetedImage,
  others: readonly TargetedImage[],
): ManifestTarget {
  const replaces = targets.kustomize?.name;
  const name = replaces ?? image.name;
  const taken = new Set(others.map((other) => other.targets.kustomize?.name));
  const find = (get: ScalarReader) => {
    const all: KustomizeImage[] = [];
    for (let next = store.read(get, 0); next; next = store.read(get, all.length)) all.push(next);
    const current =
      all.find((entry) => entry.name === name) ??
      all.find((entry) => !taken.has(entry.name) && isSameImage(entry.name, name)) ??
      all.find((entry) => !taken.has(entry.name) && !replaces && isSameImage(entry.newName, name));
    return { current, index: current ? all.indexOf(current) : all.length };
  };
  return {
    id: `the kustomize image ${name}`,
    read: (get) => find(get).current ?? {},
    namesImage: (get) => find(get).current !== undefined,
    assign(get, version) {
      const { current, index } = find(get);
      const renames = replaces !== undefined && !isSameImage(current?.newName ?? name, image.name);
      const override = { name: current?.name ?? name, newName: renames ? image.name : current?.newName };
      return store.write(get, index, { ...override, ...keepPinnedDigest(current ?? {}, version) });
    },
  };
}
