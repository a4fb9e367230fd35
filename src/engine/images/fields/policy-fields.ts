import type { ImageRef } from '../../../api/image-policy.ts';
import { canonicalImageName, isTag, joinImage, splitImage } from '../../../clients/oci/name.ts';
import type { PathStep, YamlPath } from '../../yaml-edit/yaml-file.ts';
import { type DocumentOutline, type OutlineScalar, scalarAt, scalarsUnder } from './scan-file.ts';

/** A YAML value that a policy keeps up to date. */
export interface PolicyField {
  path: readonly PathStep[];
  /** The path of the tag, for a digest beside it. */
  tagPath?: readonly PathStep[];
  field: 'image' | 'tag' | 'digest';
  /** The current value. */
  found?: OutlineScalar;
  wanted: string;
}

const HELM_VALUES = ['spec', 'values'];

export function isSameImage(text: string | undefined, image: ImageRef): boolean {
  return Boolean(text) && canonicalImageName(text ?? '') === canonicalImageName(image.name);
}

/**
 * The entries of a kustomize `images` list that decide the tag of an image; undefined if none names it.
 * `isExact` means that the annotation names the policy exactly, not by a pattern.
 */
export function kustomizeImageFields(
  outline: DocumentOutline,
  list: YamlPath,
  image: ImageRef,
  isExact: boolean,
): PolicyField[] | undefined {
  const entries = scalarsUnder(outline, list)
    .filter(({ path }) => path.length === list.length + 2 && path.at(-1) === 'name')
    .map(({ path, value: name }) => {
      const at = path.slice(0, -1);
      return { at, name, newName: scalarAt(outline, [...at, 'newName'])?.value };
    });
  const producing = entries.filter(({ name, newName }) => isSameImage(newName || name, image));
  const renaming = entries.filter(({ name }) => isSameImage(name, image));
  if (producing.length + renaming.length === 0) return undefined;
  // A rename that keeps the last path segment counts as a mirror, with the same tags. Other renames don't.
  const mirrors = renaming.filter(
    ({ name, newName = '' }) => isExact || lastPartOf(newName) === lastPartOf(name),
  );
  return (producing.length > 0 ? producing : mirrors).flatMap(({ at }) => {
    const [tag, digest] = ['newTag', 'digest'].map((key) => scalarAt(outline, [...at, key]));
    return entryFields(at, image, { tag, digest });
  });
}

function lastPartOf(image: string): string | undefined {
  return splitImage(image).name.split('/').at(-1);
}

/** `name` must be spelled as the manifests spell it, since kustomize compares text. */
export function newEntryFields(list: YamlPath, name: string, image: ImageRef): PolicyField[] {
  return entryFields([...list, { key: 'name', value: name }], image, {});
}

function entryFields(
  at: readonly PathStep[],
  image: ImageRef,
  found: { tag?: OutlineScalar; digest?: OutlineScalar },
): PolicyField[] {
  const tagPath = [...at, 'newTag'];
  const tag: PolicyField = { path: tagPath, field: 'tag', found: found.tag, wanted: image.tag };
  // A digest left from another tag would keep the old image running under the new tag's name.
  if (!image.digest && !found.digest?.value) return [tag];
  return [
    tag,
    { path: [...at, 'digest'], tagPath, field: 'digest', found: found.digest, wanted: image.digest ?? '' },
  ];
}

/** Each `name:tag` string, and each `repository` and `tag` pair, of an image in a HelmRelease's values. */
export function helmValueFields(outline: DocumentOutline, image: ImageRef): PolicyField[] {
  return scalarsUnder(outline, HELM_VALUES).flatMap((scalar) => {
    if (isReferenceTo(scalar.value, image)) return [wholeImage(scalar, image)];
    if (scalar.path.at(-1) !== 'repository') return [];
    const beside = (key: string) => scalarAt(outline, [...scalar.path.slice(0, -1), key]);
    const [registry, tag] = [beside('registry')?.value, beside('tag')];
    const name = registry ? `${registry}/${scalar.value}` : scalar.value;
    return tag && isSameImage(name, image) ? tagFields(outline, tag.path, image) : [];
  });
}

/** The field that `#path` names in a HelmRelease's values. It may not exist yet. */
export function helmFieldsAt(outline: DocumentOutline, within: YamlPath, image: ImageRef): PolicyField[] {
  const path = [...HELM_VALUES, ...within];
  const found = scalarAt(outline, path);
  return found && isReferenceTo(found.value, image)
    ? [wholeImage(found, image)]
    : tagFields(outline, path, image);
}

function isReferenceTo(text: string, image: ImageRef): boolean {
  const { tag, digest } = splitImage(text);
  return (tag === undefined ? digest !== undefined : isTag(tag)) && isSameImage(text, image);
}

function wholeImage(found: OutlineScalar, image: ImageRef): PolicyField {
  const { name } = splitImage(found.value);
  return { path: found.path, field: 'image', found, wanted: joinImage({ ...image, name }) };
}

/** Charts also use the tag in labels, where a digest is invalid, so one is written only where one exists. */
function tagFields(outline: DocumentOutline, path: YamlPath, image: ImageRef): PolicyField[] {
  const found = scalarAt(outline, path);
  const pinned = found?.value.includes('@') && image.digest;
  const tag: PolicyField = {
    path,
    field: 'tag',
    found,
    wanted: pinned ? `${image.tag}@${image.digest}` : image.tag,
  };
  const digest = scalarAt(outline, [...path.slice(0, -1), 'digest']);
  if (!digest || path.at(-1) !== 'tag') return [tag];
  return [
    tag,
    { path: digest.path, tagPath: path, field: 'digest', found: digest, wanted: image.digest ?? '' },
  ];
}
