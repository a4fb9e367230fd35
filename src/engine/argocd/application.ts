import { type ApplicationSource, applicationSpec, applicationStatus } from '../../api/application.ts';
import { Failure } from '../../base/failure.ts';
import { formatFieldPath } from '../../base/field-path.ts';
import { listAt, textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { isSameImage, splitImage } from '../../clients/oci/name.ts';
import { readSyncState, type SyncState } from './sync-state.ts';

export type SourceType = 'Helm' | 'Kustomize' | 'Plugin';

export interface ArgoSource extends ApplicationSource {
  /** The source's path in the Application object. */
  at: ReadonlyArray<string | number>;
  /** Such as `Helm` or `Directory`. Undefined until Argo CD reports it, unless the spec implies it. */
  type: string | undefined;
}

export interface ArgoApp {
  namespace: string;
  name: string;
  project: string;
  destination?: { server?: string; name?: string; namespace?: string };
  sources: readonly ArgoSource[];
  /** The running images in Argo CD's status. Undefined until Argo CD has reported them. */
  runningImages: readonly string[] | undefined;
  sync: SyncState;
  /** What Argo CD last compared, one for each source. */
  revisions: readonly string[];
}

export function parseApplication(object: KubeObject): ArgoApp {
  const { data: spec, error } = applicationSpec.safeParse(object.spec);
  if (!spec) {
    const field = formatFieldPath(['spec', ...(error.issues[0]?.path ?? [])]);
    throw new Failure('InvalidSpec', `${field} is not what Argo CD defines`, {
      fix: 'Correct it',
      terminal: true,
    });
  }
  const { sourceType, sourceTypes = [], summary } = applicationStatus.parse(object.status);
  const state = readSyncState(object);
  // After an edit, the status describes other sources until Argo CD catches up.
  const compared = valueAt(object.status, 'sync', 'comparedTo');
  const isStale = foldersOf(compared) !== '' && foldersOf(compared) !== foldersOf(spec);
  const types = !isStale && sourceTypes.length === spec.sources?.length ? sourceTypes : [];
  const listed = (spec.sources ?? []).map((source, index) =>
    argoSourceOf(source, ['sources', index], types[index]),
  );
  const dry = spec.sourceHydrator && [
    argoSourceOf(spec.sourceHydrator.drySource, ['sourceHydrator', 'drySource']),
  ];
  return {
    namespace: object.metadata.namespace ?? '',
    name: object.metadata.name,
    project: spec.project || 'default',
    destination: spec.destination,
    sources:
      dry ??
      (listed.length > 0 || !spec.source
        ? listed
        : [argoSourceOf(spec.source, ['source'], isStale ? undefined : sourceType)]),
    runningImages: summary?.images ?? (state.sync.status ? [] : undefined),
    ...state,
  };
}

function foldersOf(holder: unknown): string {
  const listed = listAt(holder, 'sources');
  return (listed.length > 0 ? listed : [valueAt(holder, 'source')])
    .map((source) => ['repoURL', 'path', 'chart'].map((key) => textAt(source, key)).join(''))
    .join(' ');
}

function argoSourceOf(source: ApplicationSource, at: ArgoSource['at'], reportedType?: string): ArgoSource {
  return { ...source, at: ['spec', ...at], type: declaredType(source) ?? (reportedType || undefined) };
}

function declaredType({ helm, chart, kustomize, plugin }: ApplicationSource): SourceType | undefined {
  if (plugin) return 'Plugin';
  if (kustomize) return 'Kustomize';
  return helm || chart ? 'Helm' : undefined;
}

/** The running images that have this name, in any spelling. */
export function runningImagesNamed({ runningImages = [] }: ArgoApp, name: string) {
  return runningImages.filter((image) => isSameImage(image, name)).map(splitImage);
}
