/** Decides where each chosen version must be written for Argo CD to deploy it, and proves it with a render. */
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { isSameImage } from '../../../clients/oci/name.ts';
import { deploysNothing } from '../../render/argocd/resolve-source.ts';
import type { FollowedImage } from '../followed-image.ts';
import { describeLocation, type Place } from '../image-location.ts';
import { sharedTarget } from './by-layers.ts';
import { chooseSources, foreignCopies } from './choose-sources.ts';
import type { DesiredState, Destination } from './destinations.ts';
import { placeInSource } from './place-in-source.ts';
import { orFailure, type SourceView, viewOfSpec, viewSource } from './source-view.ts';
import type { PlacedImage, WantedImage } from './trial.ts';

export type { PlacedImage, WantedImage } from './trial.ts';

export interface PlacementRequest<P extends Place> extends DesiredState {
  destination: Destination<P>;
  images: readonly WantedImage[];
  /** The whole image list, if some of its entries have no chosen version. Their places must be left alone. */
  listed?: readonly FollowedImage[];
}

export interface Placement<P extends Place> {
  /** An image has one for each source that it goes to. */
  placed: Array<PlacedImage<P>>;
  /** One image's problem never stops another. */
  problems: Array<{ followed: FollowedImage; failure: Failure }>;
}

const NOT_NEEDED = new Failure('NotRendered', 'no image has an update');

/** Writes nothing. If every image is settled, it also reads and renders nothing. */
export async function placeImages<P extends Place>(request: PlacementRequest<P>): Promise<Placement<P>> {
  const { target, images } = request;
  const isIdle = images.every(({ isSettled }) => isSettled);
  const read = isIdle ? () => Promise.reject(NOT_NEEDED) : request.read;
  const views = await Promise.all(
    target.app.sources
      .filter((source) => !deploysNothing(source))
      .map((source) => (isIdle ? viewOfSpec(source, NOT_NEEDED) : viewSource(target, source, read))),
  );
  const results = await Promise.all(
    images.map(async (wanted) => ({
      wanted,
      result: await orFailure(placeImage(wanted, views, { ...request, read })),
    })),
  );

  const all = results.flatMap(({ result }) => (result instanceof Failure ? [] : result));
  const placement: Placement<P> = { placed: [], problems: [] };
  for (const { wanted, result } of results) {
    const outcome = result instanceof Failure ? result : (conflictOf(result, all) ?? result);
    if (!(outcome instanceof Failure)) placement.placed.push(...outcome);
    // A settled image runs as it should. Of several sources, which is its own is only a guess without a render.
    else if (!wanted.isSettled || (outcome.reason === 'InvalidSpec' && views.length <= 1))
      placement.problems.push({ followed: wanted.followed, failure: outcome });
  }
  return placement;
}

async function placeImage<P extends Place>(
  wanted: WantedImage,
  views: readonly SourceView[],
  request: PlacementRequest<P>,
): Promise<Array<PlacedImage<P>>> {
  const others = request.images.filter((other) => other !== wanted);
  const listed = request.listed ?? request.images.map(({ followed }) => followed);
  const neighbours = listed.filter((other) => other !== wanted.followed);
  const choice = {
    app: request.target.app,
    followed: wanted.followed,
    tag: wanted.version.tag,
    others: neighbours,
    views,
    types: request.destination.types,
  };
  const foreign = foreignCopies(choice);
  const results = await Promise.all(
    chooseSources(choice).map((view) =>
      orFailure(placeInSource({ ...request, view, views, wanted, others, neighbours, foreign })),
    ),
  );
  const placed = results.flatMap((result) => (result instanceof Failure ? [] : [result]));
  const failures = results.filter((result) => result instanceof Failure);
  // A source whose chart has the image under another key is no fault, if the key is for one of the others.
  const failure =
    failures.find(({ reason }) => reason === 'Overridden') ?? (placed[0] ? undefined : failures[0]);
  if (failure) throw failure;
  return placed;
}

/** Two images may share a field only if they agree on it. A render shows that for different images, but not for two aliases of one. */
function conflictOf<P extends Place>(own: ReadonlyArray<PlacedImage<P>>, all: ReadonlyArray<PlacedImage<P>>) {
  const valuesOf = ({ field, version }: PlacedImage<P>) =>
    canonicalJson(field.assign(() => undefined, version));
  for (const one of own) {
    const rival = all.find(
      (other) =>
        other.followed !== one.followed &&
        describeLocation(other) === describeLocation(one) &&
        other.inGit?.source?.repoURL === one.inGit?.source?.repoURL &&
        (!one.rendered || isSameImage(other.followed.image.name, one.followed.image.name)) &&
        valuesOf(other) !== valuesOf(one),
    );
    if (rival) return sharedTarget(rival.followed, one);
  }
  return undefined;
}
