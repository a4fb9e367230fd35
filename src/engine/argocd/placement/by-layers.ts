/** Places an image in a source that can't be rendered, by what its layers show. */
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { isSameImage } from '../../../clients/oci/name.ts';
import { helmKeys, isNameOf, manifestTargetFor } from '../../images/fields/manifest-targets.ts';
import { runningImagesNamed } from '../application.ts';
import { type FollowedImage, invalidSetting } from '../followed-image.ts';
import { describeLocation, type ImageLocation, isRunning, type Place } from '../image-location.ts';
import { keyFix } from './helm-keys.ts';
import { orFailure } from './source-view.ts';
import { isKustomize } from './spellings.ts';
import type { Facts, PlacedImage, SourceTrial } from './trial.ts';

/** The name is left alone wherever the image already runs under it: a chart may add a host to it. */
export async function byLayers<P extends Place>(
  trial: SourceTrial<P>,
  facts: Facts<P>,
): Promise<PlacedImage<P>> {
  const { view, wanted, target, destination } = trial;
  const { followed } = wanted;
  const { layout } = facts.at({});
  const isInUse = runningImagesNamed(target.app, followed.image.name).length > 0;
  const keys = layout === 'Plugin' ? followed.targets.plugin : helmKeys(followed);
  const isNamed = isNameOf(facts.name, followed);
  const writesName = !isKustomize(layout) && keys && ('spec' in keys || (!isInUse && !isNamed));
  const image = facts.at(writesName ? { name: isNamed ? facts.name : followed.image.name } : {});
  const notRendered = view.render instanceof Failure ? view.render : undefined;
  // If the files can't be read, the push finds out whether they have the version.
  const preview = await orFailure(destination.preview(image, trial));
  const isInPlace = preview === undefined;
  const tagBefore = preview instanceof Failure ? undefined : preview?.before.tag;
  const placed = (needsWrite: boolean, isInPlace: boolean) => ({
    ...image,
    needsWrite,
    isInPlace,
    rendered: false,
    notRendered,
    tagsBefore: needsWrite && tagBefore ? [tagBefore] : [],
  });

  const isRunningAsIs = isRunning(wanted, target.app) && !wanted.wasOverridden && facts.layersAgree !== false;
  if (wanted.isSettled || isRunningAsIs || (facts.layersAgree && facts.ignored))
    return placed(false, isInPlace);
  const refusal = facts.harm ?? facts.ignored;
  if (refusal) throw refusal;
  const other = facts.name;
  if (isInUse && other && !isNamed && target.app.runningImages?.some((one) => isSameImage(one, other))) {
    throw new Failure('SideEffect', `${describeLocation(image)} belongs to ${other}`, {
      fix: keyFix(view, followed, undefined),
      terminal: true,
    });
  }
  const rival = trial.neighbours.find(
    (one) =>
      trial.views.length === 1 &&
      !trial.others.some((chosen) => chosen.followed === one) &&
      runningImagesNamed(target.app, one.image.name).length > 0 &&
      unlessInvalid(() => manifestTargetFor(layout, one, []).id) === image.field.id,
  );
  if (rival) throw sharedTarget(rival, image);
  return placed(!isInPlace, true);
}

export function sharedTarget(rival: FollowedImage, location: ImageLocation): Failure {
  return invalidSetting(
    `${rival.label} also claims ${describeLocation(location)}`,
    'Give each alias a target of its own',
  );
}
