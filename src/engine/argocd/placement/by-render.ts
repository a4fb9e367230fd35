/** Places an image by trying each way to write it, and rendering the result. */
import { Failure } from '../../../base/failure.ts';
import { splitImage } from '../../../clients/oci/name.ts';
import { helmKeys, type Spelling } from '../../images/fields/manifest-targets.ts';
import { type RenderedImages, renderedImages } from '../../render/argocd/render-source.ts';
import { type ChosenImage, describeLocation, type ImageLocation, type Place } from '../image-location.ts';
import type { DesiredState } from './destinations.ts';
import { keyFix } from './helm-keys.ts';
import { copiesOf, isAtVersion, judgeRenderChange, mirroredCopiesOf } from './render-change.ts';
import { imagesOf, orFailure, type SourceView } from './source-view.ts';
import { helmNames, isKustomize, kustomizeSpellings } from './spellings.ts';
import type { Facts, PlacedImage, SourceTrial } from './trial.ts';

export async function byRender<P extends Place>(
  trial: SourceTrial<P>,
  facts: Facts<P>,
): Promise<PlacedImage<P>> {
  const { view, views, wanted, others, foreign, destination } = trial;
  const plain = facts.at({});
  const before = views.flatMap(imagesOf);
  // A Helm key names one copy, whatever its tag is now. A kustomize override reaches all of them.
  const spared = isKustomize(plain.layout)
    ? foreign
    : foreign.filter((copy) => !imagesOf(view).includes(copy));
  const own = copiesOf(wanted, imagesOf(view)).filter((copy) => !spared.includes(copy));
  const mirrored = mirroredCopiesOf(wanted, others, before);
  const held = async () => {
    const isInPlace = (await orFailure(destination.preview(plain, trial))) === undefined;
    return { ...plain, needsWrite: false, isInPlace, rendered: true };
  };
  if (own.length > 0 && own.every((copy) => isAtVersion(copy, wanted))) return held();
  if (facts.harm) throw facts.harm;

  // A followed image that no `image` field has may be in an argument, or in a template that a ConfigMap holds.
  const inText = new Set(
    [wanted, ...others].flatMap((one) => (copiesOf(one, before)[0] ? [] : one.followed.image.name)),
  );
  const imagesIn = (renders: readonly RenderedImages[]) =>
    renders.flatMap(({ images, referencesTo }) => [
      ...images.filter((image) => !inText.has(splitImage(image).name)),
      ...[...inText].flatMap(referencesTo),
    ]);
  let refusal: Failure | undefined;
  for (const { spelling, renames } of attemptsFor(trial, facts, own.length > 0)) {
    const image = facts.at(spelling);
    const state = await orFailure(destination.preview(image, trial));
    if (state instanceof Failure) throw facts.ignored ?? state;
    if (!state) continue;
    const renders = await orFailure(renderAll(state, trial));
    if (renders instanceof Failure) {
      refusal ??= renders
        .wrap('the Application would no longer render', 'SideEffect')
        .with({ terminal: true });
      continue;
    }
    const verdict = judgeRenderChange({
      before: imagesIn(rendersOf(views)),
      after: imagesIn(renders),
      wanted,
      others,
      mirrored: renames ? [] : mirrored,
      foreign: spared,
      mayReplace: renames,
    });
    // A custom resource may have the version in a field of its own.
    const isNamedElsewhere =
      verdict === 'none' &&
      !renames &&
      own.length === 0 &&
      mentions(renders, wanted) > mentions(rendersOf(views), wanted);
    if (verdict === 'updated' || isNamedElsewhere)
      return { ...image, needsWrite: true, isInPlace: true, rendered: true };
    if (verdict instanceof Failure)
      refusal ??= verdict.with({ fix: verdict.fix ?? targetFix(plain, view, own[0]) });
  }

  const copies = own.length > 0 ? own : mirrored;
  const isThere =
    copies.length > 0
      ? copies.some((copy) => isAtVersion(copy, wanted)) && facts.layersAgree !== false
      : facts.layersAgree && mentions(rendersOf([view]), wanted) > 0;
  if (isThere && !refusal) return held();
  throw (
    refusal?.wrap(`${describeLocation(plain)} is not set`) ?? facts.ignored ?? noEffect(plain, view, copies)
  );
}

/** `renames` marks a write that puts the image in the place of one with another name. The settings must ask for that. */
function attemptsFor<P extends Place>(
  { view, wanted }: SourceTrial<P>,
  facts: Facts<P>,
  isRendered: boolean,
) {
  const { followed } = wanted;
  const { layout } = facts.at({});
  if (isKustomize(layout)) {
    const renames = followed.targets.kustomize?.name !== undefined;
    return kustomizeSpellings(followed, view, facts.isInDocument).map((spelling) => ({ spelling, renames }));
  }
  const named = helmNames(followed, facts.name).map((name) => ({ name }));
  const keys = helmKeys(followed);
  const keeping: Spelling[] = 'spec' in keys ? named : [{}];
  const renaming = !isRendered && followed.force && ('spec' in keys || keys.name) ? named : [];
  return [
    ...renaming.map((spelling) => ({ spelling, renames: true })),
    ...keeping.map((spelling) => ({ spelling, renames: false })),
  ];
}

function rendersOf(views: readonly SourceView[]): RenderedImages[] {
  return views.flatMap(({ render }) => (render instanceof Failure ? [] : [render]));
}

/** A file may feed several sources. Those that the write leaves alone come from the cache. */
function renderAll<P extends Place>({ target, read }: DesiredState, trial: SourceTrial<P>) {
  const rendered = trial.views.filter(({ render }) => !(render instanceof Failure));
  return Promise.all(
    rendered.map(({ source }) =>
      renderedImages(target, target.app.sources[trial.target.app.sources.indexOf(source)] ?? source, read),
    ),
  );
}

function mentions(renders: readonly RenderedImages[], { version }: ChosenImage): number {
  return renders.reduce((sum, render) => sum + render.count(version.digest ?? version.tag), 0);
}

function noEffect(location: ImageLocation, view: SourceView, copies: readonly string[]): Failure {
  const [copy] = copies;
  const what = describeLocation(location);
  if (!copy) {
    return new Failure(
      'ImageNotRendered',
      `the Application renders no ${location.followed.image.name}, with or without ${what}`,
      {
        fix: isKustomize(location.layout)
          ? "Correct the image's name, or give its name in the manifests as kustomize.image-name"
          : "Correct the image's name, or its keys in helm.image-name and helm.image-tag",
        terminal: true,
      },
    );
  }
  return new Failure('NoEffect', `${what} has no effect: with it, the Application still renders ${copy}`, {
    fix: targetFix(location, view, copy),
    terminal: true,
  });
}

function targetFix({ layout, followed }: ImageLocation, view: SourceView, copy: string | undefined): string {
  return isKustomize(layout)
    ? 'Check kustomize.image-name and the write-back target, and look for a replacement or a patch that sets the image again'
    : keyFix(view, followed, copy);
}
