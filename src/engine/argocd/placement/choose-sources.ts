/** Which of an Application's sources an image is written to. */
import { Failure } from '../../../base/failure.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { valueAt } from '../../../base/json.ts';
import { shortList } from '../../../base/text.ts';
import { isSameImage, splitImage } from '../../../clients/oci/name.ts';
import { isNameOf } from '../../images/fields/manifest-targets.ts';
import { type ArgoApp, runningImagesNamed, type SourceType } from '../application.ts';
import { type FollowedImage, invalidSetting } from '../followed-image.ts';
import { type LayerValue, valuesIn, winnerOf } from './precedence.ts';
import { copiesOf, hasVersion } from './render-change.ts';
import { imagesOf, type SourceView } from './source-view.ts';

const sourceTypes: readonly SourceType[] = ['Plugin', 'Helm', 'Kustomize'];

export type TypedView = SourceView & { type: SourceType };

export interface SourceChoice {
  app: ArgoApp;
  followed: FollowedImage;
  /** The chosen tag. */
  tag: string;
  others: readonly FollowedImage[];
  views: readonly SourceView[];
  /** The types that the write-back target can serve, if not all. */
  types: readonly SourceType[] | undefined;
}

/** The rendered copies of an image that aren't this entry's to update, such as another major version. */
export function foreignCopies({ followed, others, views }: SourceChoice): string[] {
  const copies = copiesOf({ followed }, views.flatMap(imagesOf)).filter(hasVersion);
  const admittedBy = (one: FollowedImage) => (copy: string) => one.admits(splitImage(copy).tag ?? '');
  if (copies.some(admittedBy(followed))) return copies.filter((copy) => !admittedBy(followed)(copy));
  const siblings = others.filter(({ image }) => isSameImage(image.name, followed.image.name));
  return copies.filter((copy) => siblings.some((sibling) => admittedBy(sibling)(copy)));
}

/** Every source that renders the image. If none does, the one source that the layers point to. */
export function chooseSources(choice: SourceChoice): TypedView[] {
  const { followed, types } = choice;
  // A write-back target names its file's format, and adds no block to the source.
  const views = choice.views.map((view) => (view.type ? view : { ...view, type: types?.[0] }));
  const canServe = (view: SourceView): view is TypedView =>
    (types ?? sourceTypes).some((type) => type === view.type);

  const foreign = foreignCopies(choice);
  const withCopies = views.filter((view) => copiesOf({ followed }, imagesOf(view)).length > 0);
  const withOwn = withCopies.filter((view) =>
    copiesOf({ followed }, imagesOf(view)).some((copy) => !foreign.includes(copy)),
  );
  const showing = withOwn.length > 0 ? withOwn : withCopies;
  if (showing.some(canServe)) return showing.filter(canServe);

  const candidates = views.filter(canServe);
  const inText = candidates.filter(
    ({ render }) => !(render instanceof Failure) && render.referencesTo(followed.image.name).length > 0,
  );
  if (!showing[0] && inText[0]) return inText;
  const unrendered = candidates.filter(({ render }) => render instanceof Failure);
  if (showing[0] && unrendered.length === 0) throw wrongType(showing[0], types);
  // A source of unknown type may be the right one, so none of the others is chosen in its place.
  const unknown = views.filter(({ type }) => type === undefined);
  const named = preferNamed(unrendered.length > 0 ? unrendered : candidates, choice);
  const found = named.length === 1 && unknown.length === 0 ? named[0] : byLayers(named, choice);
  if (found) return [found];
  if (unknown[0]) throw unknownType(unknown[0]);
  throw named.length > 0 ? ambiguous(named) : noSource(choice);
}

/** Those of the types for which the image has a target. A plugin needs one, unless it reads the write-back target. */
function preferNamed(views: readonly TypedView[], { followed, types }: SourceChoice): TypedView[] {
  const named = views.filter(({ type }) => valueAt(followed.targets, type.toLowerCase()));
  if (named.length > 0) return named;
  const usable = views.filter(({ type }) => type !== 'Plugin' || types);
  return usable.length > 0 ? usable : [...views];
}

/** The first of these signs that fits exactly one source decides. */
function byLayers(views: readonly TypedView[], choice: SourceChoice): TypedView | undefined {
  const { app, followed, others } = choice;
  const running = runningImagesNamed(app, followed.image.name).map(({ tag }) => tag);
  const elsewhere = (app.runningImages ?? [])
    .filter((image) => !isSameImage(image, followed.image.name))
    .map((image) => splitImage(image).tag);
  const tagOf = (values: LayerValue[]) => winnerOf(values)?.version.tag ?? '';
  const runs = (values: LayerValue[]) => running.includes(tagOf(values));
  const isSetInSource = (values: LayerValue[]) =>
    values.some(({ layer, version }) => layer.isInSource && version.tag);
  const withValues = views
    .map((view) => ({ view, values: valuesIn(view.layers.all, followed, others) }))
    .filter(({ values }) => {
      const name = values.findLast((value) => value.name)?.name;
      if (name?.includes('/')) return isNameOf(name, followed);
      // A tag that runs only on other images is theirs.
      return runs(values) || !elsewhere.includes(tagOf(values));
    });
  // Until a write runs, its source no longer has the running tag, which another image's source may still have.
  const isInDoubt =
    running.some((tag) => elsewhere.includes(tag)) &&
    withValues.some(({ values }) => isSetInSource(values) && !runs(values));
  const placeholder = followed.targets.kustomize?.name;
  type Sign = (values: LayerValue[], view: TypedView) => boolean;
  const byTag: Sign[] = isInDoubt
    ? [(values) => tagOf(values) === choice.tag, (values) => runs(values) && isSetInSource(values)]
    : [runs, isSetInSource, (values) => winnerOf(values) !== undefined];
  const signs: Sign[] = [
    (_, view) => placeholder !== undefined && imagesOf(view).some((image) => isSameImage(image, placeholder)),
    (values) => isNameOf(values.findLast(({ name }) => name)?.name, followed),
    ...byTag,
  ];
  for (const sign of signs) {
    const fitting = withValues.filter(({ values, view }) => sign(values, view));
    if (fitting.length === 1) return fitting[0]?.view;
  }
  return undefined;
}

function wrongType({ source, type }: SourceView, types: SourceChoice['types']): Failure {
  const at = formatFieldPath(source.at);
  if (types && sourceTypes.some((known) => known === type)) {
    return invalidSetting(
      `it is deployed by ${at}, of type ${type}, which doesn't read the write-back target`,
      `Set the write-back target to ${type === 'Helm' ? 'helmvalues' : 'kustomization'}, or remove it`,
    );
  }
  return invalidSetting(
    `it is deployed by ${at}, whose plain manifests have no place for an image`,
    'Add a kustomization.yaml to that folder',
  );
}

function noSource({ types = sourceTypes }: SourceChoice): Failure {
  return invalidSetting(
    `the Application has no source of type ${types.filter((type) => type !== 'Plugin').join(' or ')}`,
    'Choose a write-back target for the type that Argo CD reports. Plain manifests need a kustomization.yaml',
  );
}

function unknownType({ source, render }: SourceView): Failure {
  const why = render instanceof Failure ? ` (${render.message})` : '';
  return new Failure(
    'SourceTypeUnknown',
    `the type of ${formatFieldPath(source.at)} is unknown: Argo CD doesn't report it, and its files can't be read${why}`,
    {
      // Argo CD removes an empty helm or kustomize block.
      fix: 'Let Fairlead read the repository, or set its present version once on the source, as a Helm parameter or a kustomize image',
      terminal: true,
    },
  );
}

function ambiguous(views: readonly TypedView[]): Failure {
  const names = shortList(views.map(({ source }) => formatFieldPath(source.at)));
  const failure = views.map(({ render }) => render).find((render) => render instanceof Failure);
  const why = failure ? `they can't be rendered (${failure.message})` : 'none renders it';
  return new Failure('SourceUnknown', `any of ${names} may deploy it, and ${why}`, {
    fix: 'Set its present version once on the right source, as a Helm parameter or a kustomize image',
    terminal: true,
  });
}
