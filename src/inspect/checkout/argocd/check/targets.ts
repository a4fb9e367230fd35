/** Tries each image's target with a made-up version. */
import { sha256 } from '../../../../base/digest.ts';
import type { FollowedImage } from '../../../../engine/argocd/followed-image.ts';
import type { ChosenImage } from '../../../../engine/argocd/image-location.ts';
import type { ArgoCheckout } from '../argo-checkout.ts';
import type { DeployedImages } from '../deployed-images.ts';
import type { FollowedApplication } from '../followed.ts';
import { type Placed, place } from '../place.ts';

/** Resolves with the places that would be written. */
export function tryTargets(
  followed: FollowedApplication,
  deployed: DeployedImages,
  argo: ArgoCheckout,
): Promise<Placed[]> {
  const images = followed.images
    .filter((image) => !deployed.lacks(image))
    .map((image) => ({ followed: image, version: madeUpVersion(image, deployed), labels: async () => ({}) }));
  return place(followed, images, deployed, argo, argo.workingTree);
}

/** It looks like the present version, since a chart may parse the tag. */
function madeUpVersion(image: FollowedImage, deployed: DeployedImages): ChosenImage['version'] {
  if (image.strategy === 'digest')
    return { tag: image.constraint, digest: `sha256:${sha256(image.image.name)}` };
  const current = deployed.versionsOf(image)[0]?.tag ?? '';
  const [, release, rest] = /^(v?\d+\.\d+\.)\d+(.*)$/.exec(current) ?? [];
  return { tag: release ? `${release}9173${rest}` : '9173.0.0' };
}
