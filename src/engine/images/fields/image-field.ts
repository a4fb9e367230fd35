import { joinImage, splitImage } from '../../../clients/oci/name.ts';
import type { PathStep } from '../../yaml-edit/yaml-file.ts';

export interface ImageVersion {
  tag: string;
  digest?: string;
}

/** The scalar at a path of a file or an object. */
export type ScalarReader = (path: readonly PathStep[]) => string | undefined;

/** One scalar to write, and the part of the image that it holds. */
export interface FieldValue {
  path: readonly PathStep[];
  part: 'image' | 'tag' | 'digest';
  value: string;
  /** For a digest, the path of its tag. */
  tagPath?: readonly PathStep[];
}

/** One way in which a manifest holds an image's version. */
export interface ImageField {
  /** `name` is set only if the field holds the whole image. */
  read(get: ScalarReader): Partial<ImageVersion> & { name?: string };
  /** The values that set this version. They may include some that are already set. */
  write(get: ScalarReader, image: ImageVersion & { name: string }): FieldValue[];
}

export function formatVersion({ tag, digest }: Partial<ImageVersion>): string {
  return [tag, digest].filter(Boolean).join('@');
}

/** `name:tag[@digest]` in one value. */
export function wholeImageField(path: readonly PathStep[]): ImageField {
  return {
    read: (get) => splitImage(get(path) ?? ''),
    write: (_, image) => [{ path, part: 'image', value: joinImage(image) }],
  };
}

/** `tag[@digest]` in one value. */
export function tagField(path: readonly PathStep[]): ImageField {
  return {
    read: (get) => splitImage(`:${get(path) ?? ''}`),
    write: (_, image) => [{ path, part: 'tag', value: formatVersion(image) }],
  };
}

/** The entry of a list that has this `name`. */
export function entryOf(list: readonly PathStep[], name: string): PathStep[] {
  return [...list, { key: 'name', value: name }];
}

/** `newTag` and `digest` in an entry of kustomize's `images`. */
export function kustomizeEntryField(entry: readonly PathStep[]): ImageField {
  const tag = [...entry, 'newTag'];
  const digest = [...entry, 'digest'];
  return {
    read: (get) => ({ tag: get(tag) || undefined, digest: get(digest) || undefined }),
    write(get, image) {
      const values: FieldValue[] = [{ path: tag, part: 'tag', value: image.tag }];
      // kustomize prefers a digest to the tag, so an old one would keep the old image running.
      if (image.digest || get(digest))
        values.push({ path: digest, tagPath: tag, part: 'digest', value: image.digest ?? '' });
      return values;
    },
  };
}
