/** Says from the layers alone, with no render, whether a value in some place would count. */
import { posix } from 'node:path';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { listAt } from '../../../base/json.ts';
import { formatVersion, type ImageVersion } from '../../images/fields/image-field.ts';
import { isNameOf, manifestTargetFor, overrideLists } from '../../images/fields/manifest-targets.ts';
import type { RenderTarget } from '../../render/argocd/render-target.ts';
import { deploysNothing, overrideFileNamesOf } from '../../render/argocd/resolve-source.ts';
import { jsonReaderOf } from '../../yaml-edit/json-path.ts';
import type { ArgoApp } from '../application.ts';
import type { FollowedImage } from '../followed-image.ts';
import { isSameCheckout, mayReadValues, resolveRepoPath } from '../git-destination.ts';
import { describeLocation, type ImageLocation } from '../image-location.ts';
import { type Layer, sourceLayers } from './layers.ts';
import type { SourceView } from './source-view.ts';

export interface LayerValue {
  layer: Layer;
  /** Empty if the layer has only the image's name. */
  version: Partial<ImageVersion>;
  /** The image's name, if the layer has one beside the version. */
  name: string | undefined;
}

/** What each layer sets for an image, the lowest first. */
export function valuesIn(
  layers: readonly Layer[],
  followed: FollowedImage,
  others: readonly FollowedImage[],
): LayerValue[] {
  return layers.flatMap((layer) => {
    const get = jsonReaderOf(layer.content);
    const value = unlessInvalid(() => {
      const field = manifestTargetFor(layer.layout, followed, others);
      return { layer, version: field.read(get), name: field.nameIn(get) };
    });
    return value && (value.name || formatVersion(value.version)) ? [value] : [];
  });
}

export function winnerOf(values: readonly LayerValue[]): LayerValue | undefined {
  return values.findLast(({ version }) => formatVersion(version));
}

/** The tags that the Application's own spec gives an image. Of several sources, only one that names the image counts. */
export function tagsInSpec(app: ArgoApp, followed: FollowedImage): string[] {
  const deployed = app.sources.filter((source) => !deploysNothing(source));
  return deployed.flatMap((source) => {
    const values = valuesIn(sourceLayers(source, source.type), followed, []);
    const name = values.findLast((value) => value.name)?.name;
    const isOurs = name ? isNameOf(name, followed) : deployed.length === 1;
    return (isOurs && winnerOf(values)?.version.tag) || [];
  });
}

/** Why a value at `location` wouldn't count, if the layers show it. */
export function whyIgnored(
  location: ImageLocation,
  view: SourceView,
  others: readonly FollowedImage[],
  target: RenderTarget,
): Failure | undefined {
  const above = layersAbove(location, view, target);
  if (above instanceof Failure) return above;
  const winner = winnerOf(valuesIn(above, location.followed, others));
  return winner && overridden(location, winner);
}

function layersAbove(location: ImageLocation, view: SourceView, target: RenderTarget): Layer[] | Failure {
  const { all, isComplete } = view.layers;
  const { layout, inGit: file } = location;
  // A plugin may read any file, and in any order.
  if (view.type === 'Plugin' && layout !== 'Plugin') return [];
  if (layout === 'kustomization')
    return all.filter(
      (layer) => layer.isInSource || posix.dirname(layer.file?.path ?? '') !== (file?.path || '.'),
    );
  if (layout !== 'values')
    return (
      replacedList(location, all, target) ?? all.slice(all.findIndex((layer) => layer.layout === layout) + 1)
    );

  const index = all.findLastIndex(
    (layer) =>
      !layer.isInSource &&
      layer.file?.path === file?.path &&
      isSameCheckout(layer.file?.source, file?.source),
  );
  if (index >= 0) return all.slice(index + 1);
  const isRead = !isComplete && file && mayReadValues(target.app, file);
  return isRead ? all.filter(({ isInSource }) => isInSource) : notRead(location, valueFileFix(location, all));
}

/** A list in an overrides file replaces the whole list of the spec, and the Application's own file that of the general one. */
function replacedList(location: ImageLocation, layers: readonly Layer[], target: RenderTarget) {
  const { source, inGit: file, layout } = location;
  const order = overrideFileNamesOf(target.app, target.argoNamespace).map((name) =>
    resolveRepoPath(source.path, name),
  );
  const rankOf = (path: string | undefined) => (path === undefined ? -1 : order.indexOf(path));
  if (file && !isSameCheckout(file.source, source))
    return notRead(location, "Remove git-repository (gitConfig.repository), or name the source's");
  if (file && rankOf(file.path) < 0)
    return notRead(location, `Remove the write-back target, so that ${order.at(-1)} is written`);
  const list = layers.find((layer) => layer.layout === layout);
  if (
    !list?.file ||
    rankOf(resolveRepoPath(source.path, posix.basename(list.file.path))) <= rankOf(file?.path)
  )
    return undefined;
  return new Failure(
    'Overridden',
    `${describeLocation(location)} has no effect, because ${list.name} replaces that list`,
    {
      fix: file
        ? `Remove the write-back target, so that ${order.at(-1)} is written`
        : `Use the write-back method git, or move that list from ${list.file.path} into the Application`,
      terminal: true,
    },
  );
}

/** Sources in one folder share its overrides files, where a new list starts as a copy of one source's. */
export function whyListIsShared(location: ImageLocation, views: readonly SourceView[]): Failure | undefined {
  const { layout, source, inGit } = location;
  if (!inGit || layout === 'values' || layout === 'kustomization') return undefined;
  const list = overrideLists[layout];
  const sharing = views.filter(
    (view) =>
      isSameCheckout(view.source, source) &&
      posix.resolve('/', view.source.path ?? '') === posix.resolve('/', source.path ?? ''),
  );
  const listOf = (view: SourceView | undefined) =>
    canonicalJson(listAt(view?.layers.all.find((layer) => layer.layout === layout)?.content, ...list));
  const own = listOf(sharing.find((view) => view.source === source));
  const other = sharing.find((view) => listOf(view) !== own);
  if (!other) return undefined;
  return new Failure(
    'SideEffect',
    `${describeLocation(location)} is not set: that file would also replace ${formatFieldPath([...other.source.at, ...list])}`,
    { fix: 'Use the write-back method argocd, or a write-back target that the sources read', terminal: true },
  );
}

function overridden(location: ImageLocation, { layer, version }: LayerValue): Failure {
  return new Failure(
    'Overridden',
    `${describeLocation(location)} has no effect, because ${layer.name} sets ${formatVersion(version)} and takes precedence`,
    {
      fix: `Remove the image's version from ${layer.name}${location.layout === layer.layout && layer.isInSource ? '' : `, or ${waysToWrite(layer, location)}`}`,
      terminal: true,
    },
  );
}

function waysToWrite({ file, isInSource, layout }: Layer, { source }: ImageLocation): string {
  if (isInSource || !file || file.source.chart) {
    return source.chart
      ? 'use the write-back method argocd, whose parameters override all values'
      : 'remove the write-back target, since the default one overrides the Application';
  }
  const target = layout === 'values' ? `helmvalues:/${file.path}` : 'kustomization';
  return `set the write-back target to ${target}`;
}

function notRead({ document }: ImageLocation, fix: string): Failure {
  return new Failure('NoEffect', `the Application doesn't read ${document}`, { fix, terminal: true });
}

function valueFileFix({ source, inGit }: ImageLocation, layers: readonly Layer[]): string {
  const root = isSameCheckout(inGit?.source, source) ? '/' : inGit?.source?.ref && `$${inGit.source.ref}/`;
  const entry = root ? root + inGit?.path : 'it, from a source with a ref,';
  const last = layers.findLast(({ file, isInSource }) => !isInSource && !file?.source.chart)?.file;
  const example = last ? `, such as helmvalues:/${last.path}` : '';
  return `Add ${entry} to helm.valueFiles, or make the write-back target a file that is read${example}`;
}
