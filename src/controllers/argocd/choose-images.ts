/** The first step of both write-back methods. An image that fails it is reported and left out. */
import { splitImage } from '../../clients/oci/name.ts';
import { runningImagesNamed } from '../../engine/argocd/application.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import type { ChosenImage } from '../../engine/argocd/image-location.ts';
import { tagsInSpec } from '../../engine/argocd/placement/precedence.ts';
import { hasListedImages } from '../../engine/argocd/sync-state.ts';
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
  // Git isn't read for this, so the last write stands for it.
  const written = inSpec.length > 0 ? undefined : result.image(followed.label).write?.version;
  const running = runningImagesNamed(app, followed.image.name).map(({ tag }) => tag);
  return [...inSpec, written && splitImage(`:${written}`).tag, ...running].filter((tag) => tag !== undefined);
}
