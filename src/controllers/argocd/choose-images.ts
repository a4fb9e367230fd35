/** The first step of both write-back methods. An image that fails it is reported and left out. */
import { splitImage } from '../../clients/oci/name.ts';
import { runningImagesNamed } from '../../engine/argocd/application.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import type { ChosenImage, Place } from '../../engine/argocd/image-location.ts';
import type { PlacedImage } from '../../engine/argocd/placement/place-images.ts';
import { tagsInSpec } from '../../engine/argocd/placement/precedence.ts';
import { hasListedImages } from '../../engine/argocd/sync-state.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import type { AppRun } from './app-run.ts';
import { chooseFromRegistry } from './registry-lookup.ts';

/** Each image that is in use, with the version that it should be at. */
export function chooseVersions(run: AppRun, images: readonly FollowedImage[]): Promise<ChosenImage[]> {
  return run.result.attemptEach(
    images.filter((followed) => isInUse(followed, run)),
    ({ label }) => label,
    (followed) => chooseFromRegistry(followed, currentTagsOf(followed, run), run),
  );
}

/**
 * Git may have a tag that doesn't run yet, and is newer than the tag list. Before a write replaces a tag, the image is
 * chosen again with that tag as the one in use. Undefined if that changes nothing.
 */
export async function chooseAgain(
  run: AppRun,
  chosen: readonly ChosenImage[],
  placed: ReadonlyArray<PlacedImage<Place>>,
): Promise<ChosenImage[] | undefined> {
  const again = await run.result.attemptEach(
    chosen,
    ({ followed }) => followed.label,
    async (image) => {
      const { followed, version } = image;
      const current = currentTagsOf(followed, run);
      const unseen = placed
        .flatMap((one) => (one.followed === followed ? one.tagsBefore : []))
        .filter((tag) => followed.admits(tag) && tag !== version.tag && tag !== current[0]);
      if (unseen.length === 0) return image;
      const next = await chooseFromRegistry(followed, [...new Set([...unseen, ...current])], run);
      return formatVersion(next.version) === formatVersion(version) ? image : next;
    },
  );
  return chosen.every((image, index) => image === again[index]) ? undefined : again;
}

function isInUse({ image, label, targets, force }: FollowedImage, { app, result }: AppRun): boolean {
  const names = [image.name, targets.kustomize?.name];
  if (force || names.some((name) => name && runningImagesNamed(app, name).length > 0)) return true;
  // No Pod shows an image while a Recreate replaces it, or fails to.
  const { rollout } = result.image(label);
  if (rollout && !rollout.hasRun) return true;
  // Argo CD's next report will wake the Application again.
  if (hasListedImages(app)) result.skipped.push(image.name);
  return false;
}

/** What the desired state holds comes first, then what runs. */
function currentTagsOf(followed: FollowedImage, { app, result }: AppRun): string[] {
  const inSpec = tagsInSpec(app, followed);
  const { write } = result.image(followed.label);
  const written = write && splitImage(`:${write.version}`).tag;
  // Git isn't read for this, so the last write stands for it. It also has the v that a chart may add.
  const desired =
    inSpec.length > 0 ? inSpec.map((tag) => (`v${tag}` === written ? written : tag)) : [written];
  const running = runningImagesNamed(app, followed.image.name).map(({ tag }) => tag);
  return [...desired, ...running].filter((tag) => tag !== undefined);
}
