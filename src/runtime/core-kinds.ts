import type { KubeObject } from '../base/objects.ts';
import type { Watchable } from './caches.ts';

function versionOnly({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion } = metadata;
  return { apiVersion, kind, metadata: { name, namespace, uid, resourceVersion } };
}

/** Watched only to learn that one changed. The content is read when a run needs it, and never cached. */
const changesOf = (kind: string): Watchable => ({
  apiVersion: 'v1',
  kind,
  namespaced: true,
  metadataOnly: true,
  trim: versionOnly,
});

export const coreKinds = {
  Secret: changesOf('Secret'),
  ConfigMap: changesOf('ConfigMap'),
  ServiceAccount: changesOf('ServiceAccount'),
  Namespace: { apiVersion: 'v1', kind: 'Namespace', namespaced: false, metadataOnly: true },
} satisfies Record<string, Watchable>;
