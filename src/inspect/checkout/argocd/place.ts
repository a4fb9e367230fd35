/** The controller's placement, with its problems as findings. */
import type { FollowedImage } from '../../../engine/argocd/followed-image.ts';
import type { GitPlace } from '../../../engine/argocd/git-destination.ts';
import type { ChosenImage, Place } from '../../../engine/argocd/image-location.ts';
import { gitDestination, specDestination } from '../../../engine/argocd/placement/destinations.ts';
import { type PlacedImage, placeImages } from '../../../engine/argocd/placement/place-images.ts';
import type { SourceFiles } from '../../../engine/render/argocd/source-files.ts';
import type { ArgoCheckout } from './argo-checkout.ts';
import { mayRenderInCluster } from './argo-sources.ts';
import type { DeployedImages } from './deployed-images.ts';
import type { FollowedApplication } from './followed.ts';

export type Placed = PlacedImage<Place> | PlacedImage<GitPlace>;

export function isInGit(placed: Placed): placed is PlacedImage<GitPlace> {
  return 'url' in placed;
}

export async function place(
  followed: FollowedApplication,
  images: readonly ChosenImage[],
  deployed: DeployedImages,
  { sources, argoNamespace }: ArgoCheckout,
  checkout: SourceFiles,
): Promise<Placed[]> {
  const { app, writeBack } = followed;
  if (images.length === 0) return [];
  const isComplete = deployed.failures.length === 0;
  const target = sources.targetOf({ ...app, runningImages: isComplete ? deployed.images : undefined });
  const request = { target, read: sources.readerOf(checkout), images };
  const { placed, problems } = await (writeBack.method.type === 'git'
    ? placeImages({ ...request, destination: gitDestination({ config: writeBack.config, argoNamespace }) })
    : placeImages({ ...request, destination: specDestination }));
  for (const { followed: image, failure } of problems) {
    // The controller can read more sources, and Argo CD tells it their types.
    const mayWork =
      mayRenderInCluster(failure) ||
      (!isComplete && ['SourceUnknown', 'SourceTypeUnknown'].includes(failure.reason));
    if (!mayWork) followed.report(image, 'error', failure, targetAnnotationsOf(image, failure.reason));
    // Otherwise the source that wasn't rendered has a note.
    else if (isComplete)
      followed.report(image, 'note', {
        reason: 'NotRendered',
        message: `it was left out: ${failure.message}`,
      });
  }
  return placed;
}

function targetAnnotationsOf({ alias }: FollowedImage, reason: string): string[] {
  const keys = ['helm.image-spec', 'helm.image-tag', 'kustomize.image-name'].map(
    (key) => `${alias.replaceAll('/', '_')}.${key}`,
  );
  if (reason === 'ImageNotRendered') return [];
  return ['NoEffect', 'SideEffect'].includes(reason)
    ? [...keys, 'write-back-target']
    : ['write-back-target', ...keys];
}
