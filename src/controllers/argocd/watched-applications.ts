import { REQUESTED_AT } from '../../api/annotations.ts';
import { Application, applicationStatus } from '../../api/application.ts';
import { ANNOTATION_PREFIX } from '../../api/application-annotations.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { Watchable } from '../../runtime/caches.ts';

/** Same as Argo CD Image Updater's, so a parent Application that ignores that manager's fields still does. */
export const FIELD_MANAGER = 'argocd-image-updater';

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

/** The metadata that configures image updates. Not the generation, which status writes also increase. */
export function updaterMetadataOf(object: KubeObject): unknown {
  const { resourceVersion: _version, ...metadata } = trim(object).metadata;
  return metadata;
}

