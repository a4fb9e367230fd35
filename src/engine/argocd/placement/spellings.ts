/** The names under which an image may have to be written, the likeliest first. A render decides among them. */
import { isSameImage, splitImage } from '../../../clients/oci/name.ts';
import {
  type FieldLayout,
  isNameOf,
  namesReplacedBy,
  type Spelling,
} from '../../images/fields/manifest-targets.ts';
import { jsonReaderOf } from '../../yaml-edit/json-path.ts';
import type { FollowedImage } from '../followed-image.ts';
import { imagesOf, type SourceView } from './source-view.ts';

export function isKustomize(layout: FieldLayout): boolean {
  return layout === 'Kustomize' || layout === 'kustomization';
}

/** kustomize matches the name that an image has when the override is applied, which its own `images` may have changed. */
export function kustomizeSpellings(
  followed: FollowedImage,
  view: SourceView,
  isInDocument: boolean,
): Spelling[] {
  const { name } = followed.image;
  const rendered = imagesOf(view).filter((image) => isSameImage(image, name));
  const names = [...new Set(rendered.map((image) => splitImage(image).name))];
  const replaced = view.layers.all.flatMap(({ layout, content }) =>
    isKustomize(layout) ? namesReplacedBy(layout, jsonReaderOf(content), name) : [],
  );
  const found = [
    ...names.map((replaces) => ({ replaces })),
    ...[...new Set(replaced)].map((replaces) => ({ replaces, name: names[0] ?? name })),
  ];
  // Another name would reach the copies of another alias.
  if (followed.targets.kustomize?.name) return [{}];
  return isInDocument ? [{}, ...found] : [...found, {}];
}

/** The names to try in a Helm value. `current` is the one that the layers give. */
export function helmNames(followed: FollowedImage, current: string | undefined): string[] {
  const { name, repository } = followed.image;
  return [...new Set([...(isNameOf(current, followed) ? [current] : []), name, repository])];
}

/** Where a chart has put text around `tag` that the tag has itself, as in `vv1.2.0`, the part to write. */
export function tagWithoutAffixes(tag: string, rendered: readonly string[]): string | undefined {
  for (const image of rendered) {
    const [prefix = '', suffix] = (splitImage(image).tag ?? '').split(tag);
    if (suffix === undefined || !(prefix || suffix) || !tag.startsWith(prefix) || !tag.endsWith(suffix))
      continue;
    return tag.slice(prefix.length, tag.length - suffix.length) || undefined;
  }
  return undefined;
}
