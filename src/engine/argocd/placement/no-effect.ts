/** The faults for a write that a render has shown not to give the version. */
import { Failure } from '../../../base/failure.ts';
import { splitImage } from '../../../clients/oci/name.ts';
import { describeLocation, type ImageLocation } from '../image-location.ts';
import { keyFix, keysWithValue } from './helm-keys.ts';
import type { SourceView } from './source-view.ts';
import { isKustomize } from './spellings.ts';

/** Many charts have a key for the digest, and ignore the tag while it is set. */
export function pinnedByValues(
  location: ImageLocation,
  view: SourceView,
  copy: string | undefined,
): Failure | undefined {
  const { digest } = splitImage(copy ?? '');
  const found = digest && keysWithValue(view, [digest, digest.replace(/^\w+:/, '')]).at(-1);
  if (!found) return undefined;
  return new Failure(
    'Overridden',
    `${describeLocation(location)} has no effect, because ${found.key} in ${found.layer.name} pins ${digest}`,
    {
      fix: `Set ${found.key} to "". Where Fairlead chooses a digest, it writes it with the tag`,
      terminal: true,
    },
  );
}

/** `copy` is the image as it is rendered, if it is. */
export function noEffect(location: ImageLocation, view: SourceView, copy: string | undefined): Failure {
  const what = describeLocation(location);
  if (!copy) {
    return new Failure(
      'ImageNotRendered',
      `the Application renders no ${location.followed.image.name}, with or without ${what}`,
      {
        fix: isKustomize(location.layout)
          ? "Correct the image's name, or give its name in the manifests as kustomize.image-name"
          : "Correct the image's name, or its keys in helm.image-name and helm.image-tag",
        terminal: true,
      },
    );
  }
  return new Failure('NoEffect', `${what} has no effect: with it, the Application still renders ${copy}`, {
    fix: targetFix(location, view, copy),
    terminal: true,
  });
}

export function targetFix(
  { layout, followed }: ImageLocation,
  view: SourceView,
  copy: string | undefined,
): string {
  return isKustomize(layout)
    ? 'Check kustomize.image-name and the write-back target, and look for a replacement or a patch that sets the image again'
    : keyFix(view, followed, copy);
}
