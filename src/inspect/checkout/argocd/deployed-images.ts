/** What an Application deploys now, which in a cluster Argo CD reports. */

import { groupBy } from '../../../base/collections.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import { shortList } from '../../../base/text.ts';
import { isSameImage, splitImage } from '../../../clients/oci/name.ts';
import type { ArgoApp, ArgoSource } from '../../../engine/argocd/application.ts';
import type { FollowedImage } from '../../../engine/argocd/followed-image.ts';
import type { ImageVersion } from '../../../engine/images/fields/image-field.ts';
import { type RenderedImages, renderedImages } from '../../../engine/render/argocd/render-source.ts';
import type { SourceFiles } from '../../../engine/render/argocd/source-files.ts';
import type { ArgoSources } from './argo-sources.ts';
import type { FollowedApplication } from './followed.ts';

export interface DeployedImages {
  images: string[];
  /** The sources that could not be rendered. */
  failures: { source: ArgoSource; failure: Failure }[];
  /** Whether the controller would skip the image, since nothing could run it. */
  lacks(image: FollowedImage): boolean;
  /** Those of the image's copies, first the ones that it could have chosen. */
  versionsOf(image: FollowedImage): Partial<ImageVersion>[];
}

export async function deployedImages(
  app: ArgoApp,
  sources: ArgoSources,
  checkout: SourceFiles,
): Promise<DeployedImages> {
  const renders: RenderedImages[] = [];
  const failures: DeployedImages['failures'] = [];
  for (const source of app.sources) {
    const render = await orFailure(() =>
      renderedImages(sources.targetOf(app), source, sources.readerOf(checkout)),
    );
    if (!(render instanceof Failure)) renders.push(render);
    else if (render.reason === 'MissingTool') throw render;
    else failures.push({ source, failure: render });
  }
  const images = renders.flatMap((render) => render.images);
  const copiesOf = (name: string | undefined) => images.filter((copy) => name && isSameImage(copy, name));
  return {
    images,
    failures,
    lacks: ({ image, targets, force }) =>
      !force &&
      failures.length === 0 &&
      [image.name, targets.kustomize?.name].flatMap(copiesOf).length === 0 &&
      !renders.some((render) => isNamedElsewhere(image.name, render)),
    versionsOf(followed) {
      const rank = ({ tag = '' }) => Number(followed.admits(tag));
      return [...new Set(copiesOf(followed.image.name))].map(splitImage).sort((a, b) => rank(b) - rank(a));
    },
  };
}

/** An operator may make Pods from a field of any name. A name with no slash is too common a word to tell. */
function isNamedElsewhere(name: string, { images, count }: RenderedImages): boolean {
  const text = name.includes('/') ? name : `${name}:`;
  return count(text) > images.filter((image) => image.includes(text)).length;
}

/** One list may serve many Applications, each of which has only some of its images. */
export function reportUnusedImages(
  all: readonly { followed: FollowedApplication; deployed: DeployedImages }[],
): void {
  for (const sharing of groupBy(all, ({ followed }) => followed.configuredBy).values()) {
    const uses = sharing.flatMap((one) => one.followed.images.map((image) => ({ ...one, image })));
    for (const same of groupBy(uses, ({ image }) => `${image.label} ${image.image.name}`).values()) {
      if (!same.every(({ deployed, image }) => deployed.lacks(image))) continue;
      const [{ followed, deployed, image }] = same;
      const names = shortList([...new Set(deployed.images.map((one) => splitImage(one).name))]);
      followed.report(image, 'warning', {
        reason: 'ImageNotInUse',
        message: `the Application renders no ${image.image.name}, so it is never updated. It renders ${names || 'no image'}`,
        fix: "Correct the image's name. To put it in the place of another, name that one's target and set force-update",
      });
    }
  }
}
