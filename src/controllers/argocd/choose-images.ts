/** The steps that both write-back methods share. An image that fails one is reported and left out. */

import { runningImagesNamed } from '../../engine/argocd/application.ts';
import { type FollowedImage, invalidSetting } from '../../engine/argocd/followed-image.ts';
import {
  type ChosenImage,
  describeLocation,
  type ImageLocation,
} from '../../engine/argocd/image-location.ts';
import { hasListedImages } from '../../engine/argocd/sync-state.ts';
import type { AppRun } from './app-run.ts';
import { chooseFromRegistry } from './registry-lookup.ts';

/** Where each image that is in use is written. `locate` throws if there is no such place. */
export function locateImages<Location extends ImageLocation>(
  run: AppRun,
  images: readonly FollowedImage[],
  locate: (followed: FollowedImage, others: FollowedImage[]) => Location,
): Promise<Location[]> {
  return run.result.attemptEach(
    images,
    ({ label }) => label,
    (followed) => {
      const others = images.filter((other) => other !== followed);
      return isInUse(followed, run) ? locate(followed, others) : undefined;
    },
  );
}

function isInUse({ image, targets, force }: FollowedImage, { app, result }: AppRun): boolean {
  const names = [image.name, targets.kustomize?.name];
  if (force || names.some((name) => name && runningImagesNamed(app, name).length > 0)) return true;
  // Argo CD's next report will wake the Application again.
  if (hasListedImages(app)) result.skipped.push(image.name);
  return false;
}

/** Each location, with the version that it should hold. */
export function chooseVersions<Location extends ImageLocation>(
  run: AppRun,
  locations: readonly Location[],
): Promise<Array<Location & ChosenImage>> {
  return run.result.attemptEach(
    locations,
    ({ followed }) => followed.label,
    async (location) => {
      requireNoConflict(location, locations);
      const { followed, currentTag } = location;
      const running = runningImagesNamed(run.app, followed.image.name).map(({ tag }) => tag);
      const current = [currentTag, ...running].filter((tag) => tag !== undefined);
      return { ...location, ...(await chooseFromRegistry(followed, current, run)) };
    },
  );
}

function requireNoConflict(one: ImageLocation, all: readonly ImageLocation[]): void {
  const conflict = all.find((other) => other !== one && describeLocation(other) === describeLocation(one));
  if (conflict)
    throw invalidSetting(
      `${conflict.followed.label} also claims ${describeLocation(one)}`,
      'Give each alias a target of its own',
    );
}
