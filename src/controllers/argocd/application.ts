import { REQUESTED_AT } from '../../api/annotations.ts';
import {
  Application,
  type ApplicationSource,
  applicationSpec,
  applicationStatus,
} from '../../api/application.ts';
import { fieldPath } from '../../api/parse.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { canonicalName, splitImage } from '../../clients/oci/name.ts';
import type { Watchable } from '../../runtime/caches.ts';

export const ANNOTATION_PREFIX = 'argocd-image-updater.argoproj.io/';

export type SourceType = 'Helm' | 'Kustomize' | 'Plugin';

export interface Source extends ApplicationSource {
  /** Where it is in the Application. */
  at: ReadonlyArray<string | number>;
  /** Such as `Helm` or `Directory`; undefined until Argo CD has looked, unless the spec tells. */
  type: string | undefined;
}

export interface App {
  namespace: string;
  name: string;
  project: string;
  sources: readonly Source[];
  /** The images that Argo CD sees running; undefined until it has looked. */
  running: readonly string[] | undefined;
}

/** Drops what changes on every sync, such as the list of resources. It is most of an Application. */
function trim({ apiVersion, kind, metadata, spec, status }: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion, labels, deletionTimestamp } = metadata;
  const ours = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => key.startsWith(ANNOTATION_PREFIX) || key.startsWith('fairlead.dev/') || key === REQUESTED_AT,
  );
  return {
    apiVersion,
    kind,
    metadata: {
      name,
      namespace,
      uid,
      resourceVersion,
      labels,
      deletionTimestamp,
      annotations: Object.fromEntries(ours),
    },
    spec,
    status: applicationStatus.parse(status),
  };
}

export const watchedApplications: Watchable = { ...Application, trim };

/** What decides which images an Application follows. Its generation is no guide: that rises with the status too. */
export function settingsOf(object: KubeObject): unknown {
  const { resourceVersion: _version, ...metadata } = trim(object).metadata;
  return metadata;
}

export function readApp(object: KubeObject): App {
  const { data: spec, error } = applicationSpec.safeParse(object.spec);
  if (!spec) {
    const field = fieldPath(['spec', ...(error.issues[0]?.path ?? [])]);
    throw new Failure('InvalidSpec', `${field} is not what Argo CD defines`, {
      fix: 'Correct it',
      terminal: true,
    });
  }
  const { sourceType, sourceTypes = [], summary } = applicationStatus.parse(object.status);
  const describe = (source: ApplicationSource, at: Source['at'], seen: string | undefined): Source => ({
    ...source,
    at: ['spec', ...at],
    type: declaredType(source) ?? (seen || undefined),
  });
  // After an edit of the list, the status describes other sources until Argo CD catches up.
  const types = sourceTypes.length === spec.sources?.length ? sourceTypes : [];
  const listed = (spec.sources ?? []).map((source, index) =>
    describe(source, ['sources', index], types[index]),
  );
  const dry = spec.sourceHydrator && [
    describe(spec.sourceHydrator.drySource, ['sourceHydrator', 'drySource'], undefined),
  ];
  return {
    namespace: object.metadata.namespace ?? '',
    name: object.metadata.name,
    project: spec.project || 'default',
    sources:
      dry ?? (listed.length > 0 || !spec.source ? listed : [describe(spec.source, ['source'], sourceType)]),
    running: summary && (summary.images ?? []),
  };
}

function declaredType({ helm, chart, kustomize, plugin }: ApplicationSource): SourceType | undefined {
  if (plugin) return 'Plugin';
  if (kustomize) return 'Kustomize';
  return helm || chart ? 'Helm' : undefined;
}

/** The running images that have this name, in any spelling. */
export function runningAs({ running = [] }: App, name: string): Array<ReturnType<typeof splitImage>> {
  return running.filter((image) => canonicalName(image) === canonicalName(name)).map(splitImage);
}
