/** Judges a write by the images that an Application renders before and after it. */
import { posix } from 'node:path';
import { Failure } from '../../../base/failure.ts';
import { shortList } from '../../../base/text.ts';
import { isSameImage, splitImage } from '../../../clients/oci/name.ts';
import type { ChosenImage } from '../image-location.ts';

type Wanted = Pick<ChosenImage, 'followed' | 'version'>;

export interface RenderChange {
  before: readonly string[];
  after: readonly string[];
  wanted: Wanted;
  /** The Application's other images. They may move too, but only to their own chosen versions. */
  others: readonly Wanted[];
  /** Copies under another name that count as the image. */
  mirrored: readonly string[];
  /** The copies of the image that must stay as they are. */
  foreign: readonly string[];
  /** Whether the settings ask to put this image in the place of one with another name. */
  mayReplace: boolean;
}

export function isAtVersion(image: string, { version }: Pick<Wanted, 'version'>): boolean {
  const { tag, digest } = splitImage(image);
  return version.digest ? digest === version.digest : tag === version.tag;
}

export function hasVersion(image: string): boolean {
  return splitImage(image).name !== image;
}

export function copiesOf({ followed }: Pick<Wanted, 'followed'>, images: readonly string[]): string[] {
  return images.filter((image) => isSameImage(image, followed.image.name));
}

/** The copies under another host or path, as from a mirror, if the render has one such name and not the image's own. */
export function mirroredCopiesOf(
  wanted: Wanted,
  others: readonly Wanted[],
  images: readonly string[],
): string[] {
  if (copiesOf(wanted, images).length > 0) return [];
  const namesakes = images.filter(
    (image) =>
      posix.basename(splitImage(image).name) === posix.basename(wanted.followed.image.name) &&
      !others.some((other) => isSameImage(image, other.followed.image.name)),
  );
  return new Set(namesakes.map((image) => splitImage(image).name)).size === 1 ? namesakes : [];
}

/** `updated` if the image arrives and nothing else changes, `none` if no image changes, or what else would happen. */
export function judgeRenderChange(change: RenderChange): 'updated' | 'none' | Failure {
  const { before, after, wanted, others, mirrored, foreign, mayReplace } = change;
  const [removed, added] = [without(before, after), without(after, before)];
  if (removed.length + added.length === 0) return 'none';

  const isOurs = (image: string) =>
    isSameImage(image, wanted.followed.image.name) || mirrored.some((copy) => isSameImage(image, copy));
  const arrived = added.filter((image) => isOurs(image) && isAtVersion(image, wanted));
  const pinned = arrived.find((image) => !wanted.version.digest && splitImage(image).digest);
  if (pinned) {
    return new Failure(
      'Overridden',
      `it would give ${pinned}, where the old digest still decides what runs`,
      {
        fix: 'Remove the digest from the chart or its values. Where Fairlead chooses a digest, it writes it with the tag',
        terminal: true,
      },
    );
  }

  const extended = added.find(
    (image) =>
      isOurs(image) && !isAtVersion(image, wanted) && splitImage(image).tag?.includes(wanted.version.tag),
  );
  if (extended && !wanted.version.digest) {
    return new Failure('SideEffect', `it would give ${extended}, since the chart adds to the tag`, {
      fix: 'Follow tags of that form, with allow-tags and, for a suffix under semver, a constraint such as >=0.0.0-0',
      terminal: true,
    });
  }

  const companions = added.filter((image) =>
    others.some(
      (other) => !isOurs(image) && isSameImage(image, other.followed.image.name) && isAtVersion(image, other),
    ),
  );
  const strays = without(added, [...arrived, ...companions]);
  const successors = [...arrived, ...companions];
  const lost = removed.filter((image) => {
    const index = successors.findIndex((one) => isSameImage(one, image));
    if (index >= 0) successors.splice(index, 1);
    return index < 0 || foreign.includes(image);
  });
  const isFollowed = (image: string) =>
    others.some(({ followed }) => isSameImage(image, followed.image.name));
  const isReplaced =
    mayReplace &&
    lost.length <= successors.length &&
    !lost.some((image) => isFollowed(image) || foreign.includes(image));
  if (arrived.length > 0 && strays.length === 0 && (lost.length === 0 || isReplaced)) return 'updated';
  return sideEffect(
    lost.length + strays.length > 0 ? { from: lost, to: strays } : { from: removed, to: added },
    {
      arrives: arrived.length > 0,
      isOwnCopy: lost.length > 0 && lost.every((image) => foreign.includes(image)),
    },
  );
}

function sideEffect(
  { from, to }: { from: readonly string[]; to: readonly string[] },
  { arrives, isOwnCopy }: { arrives: boolean; isOwnCopy: boolean },
): Failure {
  const list = (images: readonly string[]) => shortList([...new Set(images)], 3);
  const also = arrives ? 'also ' : '';
  const effect =
    to.length === 0
      ? `${also}replace or remove ${list(from)}`
      : from.length === 0
        ? `${also}add ${list(to)}`
        : `${also}change ${list(from)} to ${list(to)}`;
  const fix = isOwnCopy
    ? "Give the followed use a placeholder as its image, map it to the present image in the kustomization's images, and set kustomize.image-name to it"
    : arrives && from.length > 0 && to.length > 0
      ? 'If they share a tag, follow them all with this target, so that a tag is written once it is the choice for each. Otherwise give each a key of its own'
      : undefined;
  return new Failure('SideEffect', `it would ${effect}`, { fix, terminal: true });
}

/** Takes one copy away for each item of `taken`. */
function without(items: readonly string[], taken: readonly string[]): string[] {
  const rest = [...taken];
  return items.filter((item) => {
    const index = rest.indexOf(item);
    if (index >= 0) rest.splice(index, 1);
    return index < 0;
  });
}
