import { unlessThrows } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { parseYaml } from '../../dialects/yaml.ts';
import { formatVersion, type ImageVersion, type ScalarReader } from '../images/fields/image-field.ts';
import { type ManifestTarget, manifestTargetFor } from '../images/fields/manifest-targets.ts';
import { jsonReaderOf } from '../yaml-edit/json-path.ts';
import type { Assignment } from '../yaml-edit/set-value.ts';
import { type ArgoApp, type ArgoSource, runningImagesNamed, type SourceType } from './application.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';

const sourceTypes: readonly SourceType[] = ['Plugin', 'Helm', 'Kustomize'];

/** An image, and where it is written. */
export interface ImageLocation {
  followed: FollowedImage;
  field: ManifestTarget;
  /** Names the source or the file that contains the field. */
  document: string;
  /** The tag that is there, if it can be read without a fetch. */
  currentTag?: string;
}

/** An image, and the version that it should be at. */
export interface ChosenImage {
  followed: FollowedImage;
  version: ImageVersion;
  /** Costs registry requests, so it is called only if the template uses labels. */
  labels(): Promise<Readonly<Record<string, string>>>;
}

export function describeLocation({ field, document }: ImageLocation): string {
  return `${field.id} in ${document}`;
}

interface TypedSource {
  source: ArgoSource;
  type: SourceType;
}

/** The source that deploys an image: of the type that its settings name, preferably one that mentions it. */
export function sourceForImage(followed: FollowedImage, { sources }: ArgoApp): TypedSource {
  const named = sourceTypes.filter((type) => valueAt(followed.targets, type.toLowerCase()));
  const candidates = sources.flatMap((source) => {
    const type =
      source.type === undefined && !source.ref
        ? named[0]
        : sourceTypes.find((known) => known === source.type);
    return type && (named.length === 0 || named.includes(type)) ? [{ source, type }] : [];
  });
  const first = candidates.filter(({ type }) => type === candidates[0]?.type);
  const findByField = (among: TypedSource[], test: (field: ManifestTarget, get: ScalarReader) => boolean) =>
    among.find((one) => fieldsIn(one, followed).some(([field, get]) => test(field, get)));
  const found =
    candidates.length < 2
      ? candidates[0]
      : (findByField(candidates, (field, get) => field.namesImage(get)) ??
        findByField(first, (field, get) => formatVersion(field.read(get)) !== '') ??
        first.find(({ source, type }) => valueAt(source, type.toLowerCase())) ??
        first[0]);
  if (found) return found;
  throw invalidSetting(
    `the Application has no source of type ${(named.length > 0 ? named : sourceTypes).join(' or ')}`,
    'Name a target of the type that Argo CD reports for its source; plain manifests have no place for an image',
  );
}

/** Where a source's own spec may name an image: in its overrides and, for Helm, in its inline values. */
function fieldsIn(
  { source, type }: TypedSource,
  followed: FollowedImage,
): Array<[ManifestTarget, ScalarReader]> {
  if (type === 'Plugin' && !followed.targets.plugin) return [];
  const overrides: [ManifestTarget, ScalarReader] = [
    manifestTargetFor(type, followed, []),
    jsonReaderOf(source),
  ];
  return type === 'Helm'
    ? [overrides, [manifestTargetFor('values', followed, []), jsonReaderOf(inlineValues(source))]]
    : [overrides];
}

function inlineValues({ helm }: ArgoSource): unknown {
  const text = helm?.values;
  // Argo CD reports invalid values itself, and they must not block the images of other sources.
  return helm?.valuesObject ?? (typeof text === 'string' ? unlessThrows(() => parseYaml(text)) : undefined);
}

export interface ImageChange extends ImageLocation, ChosenImage {
  before: Partial<ImageVersion>;
  assignments: Assignment[];
}

/** What must be set for a document to name the chosen version; undefined if nothing. */
export function changeFor<Target extends ImageLocation & ChosenImage>(
  target: Target,
  get: ScalarReader,
  app: ArgoApp,
): (Target & ImageChange) | undefined {
  const { field, version, followed } = target;
  const assignments = field.assign(get, version).filter(({ path, value }) => get(path) !== String(value));
  // Where the chart or the base already gives this version, an override would add nothing.
  const onlyAdds = assignments.every(({ path }) => get(path) === undefined);
  if (assignments.length === 0 || (onlyAdds && isRunning(target, app))) return undefined;
  const current = field.read(get);
  const [running = {}] = runningImagesNamed(app, followed.image.name);
  return { ...target, assignments, before: formatVersion(current) ? current : running };
}

/** Whether every running copy of the image is at the chosen version. */
export function isRunning({ followed, version }: ChosenImage, app: ArgoApp): boolean {
  const running = runningImagesNamed(app, followed.image.name);
  return (
    running.length > 0 &&
    running.every(({ tag, digest }) => (version.digest ? digest === version.digest : tag === version.tag))
  );
}
