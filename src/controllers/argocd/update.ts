import type { UpdateConfig } from '../../api/application-annotations.ts';
import type { Cache } from '../../runtime/caches.ts';
import type { AppRun, ImageWriter } from './app-run.ts';
import { runningImagesNamed } from './application.ts';
import { type FollowedImage, invalidSetting, parseFollowedImage } from './followed-image.ts';
import { conflictsWith, describeLocation, type ImageLocation } from './image-location.ts';
import { chooseFromRegistry } from './registry-lookup.ts';
import { imageLabel, type UpdateResult } from './update-result.ts';
import { applicationWriter } from './write-application.ts';
import { parseWriteBackMethod } from './write-back-method.ts';
import { type GitServices, gitWriter } from './write-git.ts';

export interface UpdateServices extends GitServices {
  applications: Cache;
}

/** Brings one Application's images up to date. No tag list from before `since` is used. */
export async function updateApplication(
  run: AppRun,
  config: UpdateConfig,
  since: number,
  updateResult: UpdateResult,
  services: UpdateServices,
) {
  const images = await mapDefined(config.images, (entry) =>
    updateResult.attempt(entry.alias || entry.imageName, () => parseFollowedImage(entry)),
  );
  const method = parseWriteBackMethod(config.writeBack.method);
  const update = <P extends ImageLocation>(writer: ImageWriter<P>) =>
    updateWith(writer, run, images, since, updateResult);
  return method.type === 'git'
    ? update(gitWriter(run, images, { method, config: config.writeBack.gitConfig ?? {}, services }))
    : update(applicationWriter(run, images, services.applications));
}

async function updateWith<P extends ImageLocation>(
  writer: ImageWriter<P>,
  run: AppRun,
  images: readonly FollowedImage[],
  since: number,
  updateResult: UpdateResult,
) {
  try {
    const locations = await mapDefined(images, (followed) =>
      updateResult.attempt(imageLabel(followed), () =>
        isInUse(followed, run, updateResult) ? writer.locate(followed) : undefined,
      ),
    );
    const targets = await mapDefined(locations, (one) =>
      updateResult.attempt(imageLabel(one.followed), async () => {
        requireNoConflict(one, locations);
        const current = [
          writer.currentTag?.(one),
          ...runningImagesNamed(run.app, one.followed.image.name).map(({ tag }) => tag),
        ];
        return {
          ...one,
          ...(await chooseFromRegistry(
            one.followed,
            { since, current: current.flatMap((tag) => tag ?? []) },
            run,
          )),
        };
      }),
    );
    if (targets.length > 0) await writer.write(targets, updateResult);
  } finally {
    writer.close?.();
  }
}

async function mapDefined<T, R>(
  items: readonly T[],
  task: (item: T) => Promise<R | undefined>,
): Promise<R[]> {
  const results: Array<R | undefined> = await Promise.all(items.map(task));
  return results.filter((result) => result !== undefined);
}

function isInUse(
  { image, targets, force }: FollowedImage,
  { app }: AppRun,
  updateResult: UpdateResult,
): boolean {
  if (
    force ||
    [image.name, targets.kustomize?.name].some((name) => name && runningImagesNamed(app, name).length > 0)
  )
    return true;
  // Argo CD's first report will wake the Application again.
  if (app.runningImages) updateResult.skipped.push(image.name);
  return false;
}

function requireNoConflict(one: ImageLocation, all: readonly ImageLocation[]): void {
  const [conflict] = conflictsWith(one, all);
  if (conflict)
    throw invalidSetting(
      `${imageLabel(conflict.followed)} also claims ${describeLocation(one)}`,
      'Give each alias a target of its own',
    );
}
