/** Chooses and places the images of one run, and spares the render for those that Argo CD is known to deploy. */
import { fingerprint } from '../../base/digest.ts';
import { asFailure, type Failure } from '../../base/failure.ts';
import { isSameImage } from '../../clients/oci/name.ts';
import { type ArgoApp, type ArgoSource, runningImagesNamed } from '../../engine/argocd/application.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import {
  type ChosenImage,
  describeLocation,
  isRunning,
  type Place,
} from '../../engine/argocd/image-location.ts';
import type { Destination } from '../../engine/argocd/placement/destinations.ts';
import {
  type PlacedImage,
  placeImages,
  type WantedImage,
} from '../../engine/argocd/placement/place-images.ts';
import { tagsInSpec } from '../../engine/argocd/placement/precedence.ts';
import { hasComparedSpec, isOutOfSync, isSyncedToSpec } from '../../engine/argocd/sync-state.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import type { SourceReader } from '../../engine/render/argocd/source-files.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { chooseAgain, chooseVersions } from './choose-images.ts';
import { withArgoFix } from './fixes.ts';
import type { HeldImage } from './rollouts.ts';
import { renderTargetOf } from './source-reader.ts';

const memory = defineMemory(() => ({
  /** By label, the inputs with which the desired state was last found to have the chosen version. */
  found: new Map<string, string>(),
  /** The sources that the last look could read. */
  readable: new Set<string>(),
}));

export interface ChosenPlacement<P extends Place> {
  placed: Array<PlacedImage<P>>;
  /** Images that run as chosen, and for which no place had to be found. */
  unplaced: HeldImage[];
}

export async function placeChosen<P extends Place>(
  run: AppRun,
  listed: readonly FollowedImage[],
  destination: Destination<P>,
  read: SourceReader,
): Promise<ChosenPlacement<P>> {
  const { result, ctx } = run;
  const reads = watchReads(read, run);
  const place = async (chosen: readonly ChosenImage[]) => {
    const images = chosen.map((image) => wantedImageOf(image, listed, run));
    const request = { target: renderTargetOf(run), read: reads.read, destination, images, listed };
    return { images, placement: await placeImages(request) };
  };
  const chosen = await chooseVersions(run, listed);
  const first = await place(chosen);
  const revised = await chooseAgain(run, chosen, first.placement.placed);
  const { images, placement } = revised ? await place(revised) : first;

  for (const { followed, failure } of placement.problems) {
    // Argo CD's report will have the type, and will wake the Application.
    if (failure.reason === 'SourceTypeUnknown' && !hasComparedSpec(run.app)) continue;
    result.fail(followed.label, withArgoFix(failure));
  }
  const placed: Array<PlacedImage<P>> = [];
  const unplaced: HeldImage[] = [];
  const found = new Map<string, string>();
  for (const image of images) {
    const { followed } = image;
    const own = placement.placed.filter((one) => one.followed === followed);
    const writes = own.filter(({ needsWrite }) => needsWrite);
    if (writes.some(({ source }) => awaitsType(source, run.app))) continue;
    // The source that is down may have the image too.
    const outage = writes.length > 0 && reads.outage();
    if (outage) result.fail(followed.label, withArgoFix(outage).wrap("its source can't be read now"));
    if (outage || placement.problems.some((problem) => problem.followed === followed)) continue;
    placed.push(...own);
    if (own.length === 0) unplaced.push({ ...image, rendered: false });
    if (writes.length === 0 && !reads.outage()) found.set(followed.label, inputsOf(image, run));
    result.image(followed.label).location = locationOf(image, own, run);
  }
  ctx.memory(memory).found = found;
  return { placed, unplaced };
}

/** Only Argo CD knows whether a plugin claims a folder, and a helm or kustomize block would take it from the plugin. */
function awaitsType({ type }: ArgoSource, { runningImages, sync }: ArgoApp): boolean {
  return type === undefined && (sync.status === undefined ? runningImages === undefined : !sync.isOfSpec);
}

function inputsOf({ followed, version }: ChosenImage, { app, object, claim }: AppRun): string {
  return fingerprint([
    app.sources,
    app.revisions,
    object.metadata.annotations,
    claim?.version,
    followed.image,
    version,
  ]);
}

/** That an image runs doesn't show that it will stay: the next sync may take it away. */
function wantedImageOf(image: ChosenImage, listed: readonly FollowedImage[], run: AppRun): WantedImage {
  const { app, result, ctx } = run;
  const { followed, version } = image;
  const [wanted, previous] = [formatVersion(version), result.previous(followed.label)];
  const wasOverridden =
    previous?.write?.version === wanted || (previous?.chosen === wanted && previous.location !== undefined);
  const isDoubted =
    isOutOfSync(app) || wasOverridden || tagsInSpec(app, followed).some((tag) => tag !== version.tag);
  const isFound =
    ctx.memory(memory).found.get(followed.label) === inputsOf(image, run) &&
    runningImagesNamed(app, followed.image.name).some(({ tag, digest }) =>
      version.digest ? digest === version.digest : tag === version.tag,
    );
  // The Pods may all be another alias's, as when this one is a CronJob's.
  const isOnlyAlias = !listed.some(
    (other) => other !== followed && isSameImage(other.image.name, followed.image.name),
  );
  const isSettled = isFound || (isOnlyAlias && isRunning(image, app) && (isSyncedToSpec(app) || !isDoubted));
  return { ...image, isSettled, wasOverridden };
}

/** Git isn't read for a settled image, so its file is still the one that was last seen. */
function locationOf(image: WantedImage, own: ReadonlyArray<PlacedImage<Place>>, { result }: AppRun) {
  const known = own.filter(({ isInPlace }) => isInPlace).map(describeLocation);
  if (known.length > 0) return known.join(', ');
  const previous = result.previous(image.followed.label);
  const isUnread = image.isSettled && own.every(({ inGit, rendered }) => inGit && !rendered);
  return isUnread && previous?.chosen === formatVersion(image.version) ? previous.location : undefined;
}

/** A source that Fairlead can't reach at all is written by its layers alone. One that it could read before is waited for. */
function watchReads(read: SourceReader, { app, ctx }: AppRun) {
  const { readable } = ctx.memory(memory);
  const keyOf = ({ repoURL, chart, targetRevision }: ArgoSource) =>
    [repoURL, chart, targetRevision].join(' ');
  const inSpec = app.sources.map(keyOf);
  for (const key of readable) if (!inSpec.includes(key)) readable.delete(key);
  let outage: Failure | undefined;
  return {
    outage: () => outage,
    async read(source: ArgoSource) {
      try {
        const files = await read(source);
        readable.add(keyOf(source));
        return files;
      } catch (error) {
        if (readable.has(keyOf(source))) outage ??= asFailure(error, 'UpdateFailed');
        throw error;
      }
    },
  };
}
