import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import {
  type Cluster,
  gitRepository,
  kustomization,
  type LiveObject,
  manifest,
  serviceAccount,
} from '../../support/index.ts';

type Meta = Partial<KubeObject['metadata']>;

export const K = 'kustomize.toolkit.fluxcd.io';

export const source = (url: string, meta?: Meta) => gitRepository('fleet', url, {}, meta);

/** A Kustomization of the folder with its name, in the source `fleet`. */
export function app(name: string, spec: Record<string, unknown> = {}, meta?: Meta): KubeObject {
  return kustomization(
    name,
    { sourceRef: { kind: 'GitRepository', name: 'fleet' }, path: name, ...spec },
    meta,
  );
}

export function service(name: string, spec: Record<string, unknown> = {}): KubeObject {
  return manifest('v1', 'Service', name, { spec: { ports: [{ port: 80 }], ...spec } });
}

/** The names in an inventory, sorted. */
export function inventoried({ status }: LiveObject): string[] {
  const entries = (valueAt(status, 'inventory', 'entries') ?? []) as Array<{ id: string }>;
  return entries.map(({ id }) => id.split('_')[1] ?? '').sort();
}

/** A service account that may do these things to ConfigMaps in the test's namespace, and nothing else. */
export function configMapRights(name: string, verbs: readonly string[], namespace?: string): KubeObject[] {
  const rbac = 'rbac.authorization.k8s.io';
  const roleRef = { apiGroup: rbac, kind: 'Role', name };
  return [
    serviceAccount(name, { namespace }),
    manifest(`${rbac}/v1`, 'Role', name, { rules: [{ apiGroups: [''], resources: ['configmaps'], verbs }] }),
    manifest(`${rbac}/v1`, 'RoleBinding', name, {
      roleRef,
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    }),
  ];
}

export async function uidOf(cluster: Cluster, object: KubeObject): Promise<string | undefined> {
  return (await cluster.get(object)).metadata.uid;
}

export const creating: Meta = { annotations: { 'fairlead.dev/create-namespace': 'true' } };

/** Whether a namespace exists and nobody has deleted it. Its removal takes Kubernetes some seconds more. */
export async function isStanding(cluster: Cluster, name: string): Promise<boolean> {
  const live = await cluster.find(manifest('v1', 'Namespace', name));
  return live !== undefined && live.metadata.deletionTimestamp === undefined;
}

export function claim(name: string, spec: Record<string, unknown> = {}, meta?: Meta): KubeObject {
  const wanted = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec };
  return manifest('v1', 'PersistentVolumeClaim', name, { spec: wanted }, meta);
}

/** The UID of an object that nobody has deleted. A finalizer keeps a claim for a moment. */
export async function liveUidOf(cluster: Cluster, object: KubeObject): Promise<string | undefined> {
  const { uid, deletionTimestamp } = (await cluster.find(object))?.metadata ?? {};
  return deletionTimestamp ? undefined : uid;
}
