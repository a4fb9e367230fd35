import { REQUESTED_AT } from '../../api/annotations.ts';
import {
  Application,
  applicationStatus,
  GENERATE_PATHS,
  HYDRATE,
  REFRESH,
  TRACKING_ANNOTATION,
} from '../../api/application.ts';
import { ANNOTATION_PREFIX } from '../../api/application-annotations.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { Watchable } from '../../runtime/caches.ts';
import { EVENT_METADATA_PREFIX } from '../../runtime/events.ts';

export { FIELD_MANAGER } from '../../api/application.ts';

const ARGO_ANNOTATIONS = [REFRESH, HYDRATE, GENERATE_PATHS, TRACKING_ANNOTATION];

function isSetting(key: string): boolean {
  return (
    key.startsWith(ANNOTATION_PREFIX) ||
    key.startsWith('fairlead.dev/') ||
    key.startsWith(EVENT_METADATA_PREFIX) ||
    key === REQUESTED_AT
  );
}

function annotationsOf({ metadata }: KubeObject, isKept: (key: string) => boolean) {
  return Object.fromEntries(Object.entries(metadata.annotations ?? {}).filter(([key]) => isKept(key)));
}

/** Drops what Fairlead doesn't read, such as the history and the list of resources. It is most of an Application. */
function trim(object: KubeObject): KubeObject {
  const { apiVersion, kind, metadata, spec, status } = object;
  const { name, namespace, uid, resourceVersion, labels, ownerReferences, deletionTimestamp } = metadata;
  const annotations = annotationsOf(object, (key) => isSetting(key) || ARGO_ANNOTATIONS.includes(key));
  return {
    apiVersion,
    kind,
    metadata: {
      name,
      namespace,
      uid,
      resourceVersion,
      labels,
      ownerReferences,
      deletionTimestamp,
      annotations,
    },
    spec,
    status: applicationStatus.parse(status),
    ...(valueAt(object, 'operation') !== undefined && { operation: {} }),
  };
}

export const watchedApplications: Watchable = { ...Application, trim };

/** The metadata that configures image updates. Not the generation, which status writes also increase. */
export function updaterMetadataOf(object: KubeObject): unknown {
  const { name, namespace, uid, labels, deletionTimestamp } = object.metadata;
  return { name, namespace, uid, labels, deletionTimestamp, annotations: annotationsOf(object, isSetting) };
}

/** All of a cached Application that a run depends on. */
export function triggerOf({ metadata, ...rest }: KubeObject): unknown {
  return { ...rest, metadata: { ...metadata, resourceVersion: undefined } };
}
