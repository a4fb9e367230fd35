/** Places an image by trying each way to write it, and rendering the result. */
import { Failure } from '../../../base/failure.ts';
import { splitImage } from '../../../clients/oci/name.ts';
import { helmKeys, type Spelling } from '../../images/fields/manifest-targets.ts';
import { type RenderedImages, renderedImages } from '../../render/argocd/render-source.ts';
import { runningImagesNamed } from '../application.ts';
import { type ChosenImage, describeLocation, type Place } from '../image-location.ts';
import type { DesiredState } from './destinations.ts';
import { noEffect, pinnedByValues, targetFix } from './no-effect.ts';
import { copiesOf, hasVersion, isAtVersion, judgeRenderChange, mirroredCopiesOf } from './render-change.ts';
import { orFailure, type SourceView } from './source-view.ts';
import { helmNames, isKustomize, kustomizeSpellings, tagWithoutAffixes } from './spellings.ts';
import type { Facts, PlacedImage, SourceTrial } from './trial.ts';

const PROBE_TAG = '0.0.0-probe';

export async function byRender<P extends Place>(
  trial: SourceTrial<P>,
  facts: Facts<P>,
): Promise<PlacedImage<P>> {
  const { view, views, wanted, others, destination } = trial;
  const plain = facts.at({});
  const { imagesIn, before, own, mirrored, spared } = surveyOf(trial, isKustomize(plain.layout));
  const held = async () => {
    const isInPlace = (await orFailure(destination.preview(plain, trial))) === undefined;
    return { ...plain, needsWrite: false, isInPlace, rendered: true, tagsBefore: [] };
  };
  if (own.length > 0 && own.every((copy) => isAtVersion(copy, wanted))) return held();
  if (facts.harm) throw facts.harm;

  // A custom resource may have the version in a field of its own, also beside an `image` that has only the name.
  const copies = (own.length > 0 ? own : mirrored).filter(hasVersion);
  const mentionsBefore = mentions(rendersOf(views), wanted);
  let refusal: Failure | undefined;
  for (const { spelling, renames } of attemptsFor(trial, facts, own.length > 0)) {
    const written = await tryWrite(trial, facts, spelling);
    if (!written) continue;
    const { image, renders, tagBefore } = written;
    if (renders instanceof Failure) {
      refusal ??= renders
        .wrap('the Application would no longer render', 'SideEffect')
        .with({ terminal: true });
      continue;
    }
    const verdict = judgeRenderChange({
      before,
      after: imagesIn(renders),
      wanted,
      others,
      mirrored: renames ? [] : mirrored,
      foreign: spared,
      mayReplace: renames,
    });
    const isNamedElsewhere =
      verdict === 'none' && !renames && !own.some(hasVersion) && mentions(renders, wanted) > mentionsBefore;
    if (verdict === 'updated' || isNamedElsewhere) {
      const tags = copies.length > 0 ? copies.map((copy) => splitImage(copy).tag) : [tagBefore];
      const tagsBefore = tags.filter((tag) => tag !== undefined);
      return { ...image, needsWrite: true, isInPlace: true, rendered: true, tagsBefore };
    }
    if (verdict instanceof Failure)
      refusal ??= verdict.with({ fix: verdict.fix ?? targetFix(plain, view, own[0]) });
  }

  const behind = copies.find((copy) => !isAtVersion(copy, wanted));
  const isShown =
    copies.length > 0
      ? copies.some((copy) => isAtVersion(copy, wanted))
      : mentions(rendersOf([view]), wanted) > 0;
  // A default that no layer shows, such as `appVersion` or a subchart's, may give the version. Another tag must move it.
  const isKeyRead = async () => {
    const renders = (await tryWrite(trial, facts, { tag: PROBE_TAG }))?.renders;
    if (!Array.isArray(renders)) return false;
    return copies.length > 0
      ? imagesIn(renders).some((image) => image.includes(PROBE_TAG))
      : renders.some((render) => render.count(PROBE_TAG) > 0);
  };
  const isAllThere = copies.length > 0 && !behind;
  if (isShown && !refusal && (isAllThere || facts.layersAgree || (await isKeyRead()))) return held();
  throw (
    pinnedByValues(plain, view, behind) ??
    refusal?.wrap(`${describeLocation(plain)} is not set`) ??
    facts.ignored ??
    noEffect(plain, view, behind ?? own[0])
  );
}

/** The images that the Application renders now, and which of them are the wanted one. */
function surveyOf<P extends Place>(
  { view, views, wanted, others, foreign, target }: SourceTrial<P>,
  reachesAllCopies: boolean,
) {
  const inFields = rendersOf(views).flatMap(({ images }) => images);
  // A followed image that no `image` field has may be in an argument, or in a template that a ConfigMap holds.
  const inText = new Set(
    [wanted, ...others].flatMap((one) => (copiesOf(one, inFields)[0] ? [] : one.followed.image.name)),
  );
  const imagesIn = (renders: readonly RenderedImages[]) =>
    renders.flatMap(({ images, referencesTo }) => [
      ...images.filter((image) => !inText.has(splitImage(image).name)),
      ...[...inText].flatMap(referencesTo),
    ]);
  const [before, here] = [imagesIn(rendersOf(views)), imagesIn(rendersOf([view]))];
  // A Helm key names one copy, whatever its tag is now.
  const spared = reachesAllCopies ? foreign : foreign.filter((copy) => !here.includes(copy));
  const own = copiesOf(wanted, here).filter((copy) => !spared.includes(copy));
  // Two names that run side by side are two images.
  const runs = (name: string) => runningImagesNamed(target.app, name).length > 0;
  const mirrored = mirroredCopiesOf(wanted, others, before).filter(
    (copy) => !runs(copy) || !runs(wanted.followed.image.name),
  );
  return { imagesIn, before, own, mirrored, spared };
}

/** What the Application would render after a write. Undefined if the place has that value already. */
async function tryWrite<P extends Place>(trial: SourceTrial<P>, facts: Facts<P>, spelling: Spelling) {
  const attempt = async (image: ReturnType<typeof facts.at>) => {
    const state = await orFailure(trial.destination.preview(image, trial));
    if (state instanceof Failure) throw facts.ignored ?? state;
    return state && { image, tagBefore: state.before.tag, renders: await orFailure(renderAll(state, trial)) };
  };
  const written = await attempt(facts.at(spelling));
  if (!written || written.renders instanceof Failure || spelling.tag) return written;
  const before = new Set(rendersOf(trial.views).flatMap(({ images }) => images));
  const added = written.renders.flatMap(({ images }) => images).filter((image) => !before.has(image));
  const tag = tagWithoutAffixes(trial.wanted.version.tag, added);
  return tag ? attempt(facts.at({ ...spelling, tag })) : written;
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
