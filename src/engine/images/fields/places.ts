import type { ImageRef } from '../../../api/image-policy.ts';
import { canonicalName, isTag, joinImage, splitImage } from '../../../clients/oci/name.ts';
import type { Step, YamlPath } from '../../yaml-edit/yaml-file.ts';
import { type Outline, type Scalar, scalarAt, scalarsUnder } from './scan.ts';

/** One value to keep at a policy's choice. */
export interface Place {
  path: readonly Step[];
  /** The path of the tag, for a digest beside it. */
  place?: readonly Step[];
  field: 'image' | 'tag' | 'digest';
  /** What is there now. */
  found?: Scalar;
  wanted: string;
}

const HELM_VALUES = ['spec', 'values'];

export function isSameImage(text: string | undefined, image: ImageRef): boolean {
  return Boolean(text) && canonicalName(text ?? '') === canonicalName(image.name);
}

/**
 * The entries of a kustomize `images` list that decide the tag of an image; undefined if none names it.
 * `isMeant` says that the user named its policy outright.
 */
export function listedPlaces(
  outline: Outline,
  list: YamlPath,
  image: ImageRef,
  isMeant: boolean,
): Place[] | undefined {
  const entries = scalarsUnder(outline, list)
    .filter(({ path }) => path.length === list.length + 2 && path.at(-1) === 'name')
    .map(({ path, value: name }) => {
      const at = path.slice(0, -1);
      return { at, name, newName: scalarAt(outline, [...at, 'newName'])?.value };
    });
  const producing = entries.filter(({ name, newName }) => isSameImage(newName || name, image));
  const renaming = entries.filter(({ name }) => isSameImage(name, image));
  if (producing.length + renaming.length === 0) return undefined;
  // A mirror's copy keeps the last part of the name, and has the same tags. A replacement has its own.
  const copies = renaming.filter(
    ({ name, newName = '' }) => isMeant || lastPartOf(newName) === lastPartOf(name),
  );
  return (producing.length > 0 ? producing : copies).flatMap(({ at }) => {
    const [tag, digest] = ['newTag', 'digest'].map((key) => scalarAt(outline, [...at, key]));
    return entryPlaces(at, image, { tag, digest });
  });
}

function lastPartOf(image: string): string | undefined {
  return splitImage(image).name.split('/').at(-1);
}

/** `name` must be spelled as the manifests spell it, since kustomize compares text. */
export function newEntryPlaces(list: YamlPath, name: string, image: ImageRef): Place[] {
  return entryPlaces([...list, { key: 'name', value: name }], image, {});
}

function entryPlaces(
  at: readonly Step[],
  image: ImageRef,
  found: { tag?: Scalar; digest?: Scalar },
): Place[] {
  const place = [...at, 'newTag'];
  const tag: Place = { path: place, field: 'tag', found: found.tag, wanted: image.tag };
  // A digest left from another tag would keep the old image running under the new tag's name.
  if (!image.digest && !found.digest?.value) return [tag];
  return [
    tag,
    { path: [...at, 'digest'], place, field: 'digest', found: found.digest, wanted: image.digest ?? '' },
  ];
}

/** Each `name:tag` string, and each `repository` and `tag` pair, of an image in a HelmRelease's values. */
export function valuePlaces(outline: Outline, image: ImageRef): Place[] {
  return scalarsUnder(outline, HELM_VALUES).flatMap((scalar) => {
    if (isReferenceTo(scalar.value, image)) return [wholeImage(scalar, image)];
    if (scalar.path.at(-1) !== 'repository') return [];
    const beside = (key: string) => scalarAt(outline, [...scalar.path.slice(0, -1), key]);
    const [registry, tag] = [beside('registry')?.value, beside('tag')];
    const name = registry ? `${registry}/${scalar.value}` : scalar.value;
    return tag && isSameImage(name, image) ? tagPlaces(outline, tag.path, image) : [];
  });
}

/** The place that `#path` names in a HelmRelease's values, which may not exist yet. */
export function namedPlaces(outline: Outline, within: YamlPath, image: ImageRef): Place[] {
  const path = [...HELM_VALUES, ...within];
  const found = scalarAt(outline, path);
  return found && isReferenceTo(found.value, image)
    ? [wholeImage(found, image)]
    : tagPlaces(outline, path, image);
}

function isReferenceTo(text: string, image: ImageRef): boolean {
  const { tag, digest } = splitImage(text);
  return (tag === undefined ? digest !== undefined : isTag(tag)) && isSameImage(text, image);
}

function wholeImage(found: Scalar, image: ImageRef): Place {
  const { name } = splitImage(found.value);
  return { path: found.path, field: 'image', found, wanted: joinImage({ ...image, name }) };
}

/** Charts also put the tag in labels, where a digest doesn't fit, so one is written only where one is kept. */
function tagPlaces(outline: Outline, path: YamlPath, image: ImageRef): Place[] {
  const found = scalarAt(outline, path);
  const pinned = found?.value.includes('@') && image.digest;
  const tag: Place = {
    path,
    field: 'tag',
    found,
    wanted: pinned ? `${image.tag}@${image.digest}` : image.tag,
  };
  const digest = scalarAt(outline, [...path.slice(0, -1), 'digest']);
  if (!digest || path.at(-1) !== 'tag') return [tag];
  return [
    tag,
    { path: digest.path, place: path, field: 'digest', found: digest, wanted: image.digest ?? '' },
  ];
}
