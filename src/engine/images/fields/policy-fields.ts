import type { ImageRef } from '../../../api/image-policy.ts';
import { isSameImage, isTag, splitImage } from '../../../clients/oci/name.ts';
import type { YamlPath } from '../../yaml-edit/yaml-file.ts';
import {
  entryOf,
  type FieldValue,
  kustomizeEntryField,
  type ScalarReader,
  tagField,
  wholeImageField,
} from './image-field.ts';
import { type DocumentOutline, scalarAt, scalarsUnder } from './scan-file.ts';

const HELM_VALUES = ['spec', 'values'];

/**
 * The entries of a kustomize `images` list that decide the tag of an image; undefined if none names it.
 * `isExact` means that the annotation names the policy exactly, not by a pattern.
 */
export function kustomizeImageFields(
  outline: DocumentOutline,
  list: YamlPath,
  image: ImageRef,
  isExact: boolean,
): FieldValue[] | undefined {
  const entries = scalarsUnder(outline, list)
    .filter(({ path }) => path.length === list.length + 2 && path.at(-1) === 'name')
    .map(({ path, value: name }) => {
      const at = path.slice(0, -1);
      return { at, name, newName: scalarAt(outline, [...at, 'newName'])?.value };
    });
  const producing = entries.filter(({ name, newName }) => isSameImage(newName || name, image.name));
  const renaming = entries.filter(({ name }) => isSameImage(name, image.name));
  if (producing.length + renaming.length === 0) return undefined;
  // A rename that keeps the last path segment counts as a mirror, with the same tags. Other renames don't.
  const mirrors = renaming.filter(
    ({ name, newName = '' }) => isExact || lastPartOf(newName) === lastPartOf(name),
  );
  return (producing.length > 0 ? producing : mirrors).flatMap(({ at }) =>
    kustomizeEntryField(at).write(readerOf(outline), image),
  );
}

function readerOf(outline: DocumentOutline): ScalarReader {
  return (path) => scalarAt(outline, path)?.value;
}

function lastPartOf(image: string): string | undefined {
  return splitImage(image).name.split('/').at(-1);
}

/** `name` must be spelled as the manifests spell it, since kustomize compares text. */
export function newEntryFields(list: YamlPath, name: string, image: ImageRef): FieldValue[] {
  return kustomizeEntryField(entryOf(list, name)).write(() => undefined, image);
}

/** Each `name:tag` string, and each `repository` and `tag` pair, of an image in a HelmRelease's values. */
export function helmValueFields(outline: DocumentOutline, image: ImageRef): FieldValue[] {
  return scalarsUnder(outline, HELM_VALUES).flatMap((scalar) => {
    if (isReferenceTo(scalar.value, image)) return fieldsAt(outline, scalar.path, image);
    if (scalar.path.at(-1) !== 'repository') return [];
    const beside = (key: string) => scalarAt(outline, [...scalar.path.slice(0, -1), key]);
    const [registry, tag] = [beside('registry')?.value, beside('tag')];
    const name = registry ? `${registry}/${scalar.value}` : scalar.value;
    return tag && isSameImage(name, image.name) ? fieldsAt(outline, tag.path, image) : [];
  });
}

/** The field that `#path` names in a HelmRelease's values. It may not exist yet. */
export function helmFieldsAt(outline: DocumentOutline, within: YamlPath, image: ImageRef): FieldValue[] {
  return fieldsAt(outline, [...HELM_VALUES, ...within], image);
}

function isReferenceTo(text: string, image: ImageRef): boolean {
  const { tag, digest } = splitImage(text);
  return (tag === undefined ? digest !== undefined : isTag(tag)) && isSameImage(text, image.name);
}

/** The Helm value at `path`, which is a whole image or a tag, and the digest beside a tag. */
function fieldsAt(outline: DocumentOutline, path: YamlPath, image: ImageRef): FieldValue[] {
  const get = readerOf(outline);
  const current = get(path) ?? '';
  if (isReferenceTo(current, image))
    return wholeImageField(path).write(get, { ...image, name: splitImage(current).name });
  // Charts also use the tag in labels, where a digest is invalid, so one is written only where one exists.
  const tag = tagField(path).write(get, current.includes('@') ? image : { ...image, digest: undefined });
  const digest = [...path.slice(0, -1), 'digest'];
  if (path.at(-1) !== 'tag' || get(digest) === undefined) return tag;
  return [...tag, { path: digest, tagPath: path, part: 'digest', value: image.digest ?? '' }];
}
