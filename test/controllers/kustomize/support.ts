import type { FaultProxy } from '../../../lab/fault-proxy.ts';
import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import {
  type Cluster,
  deployment,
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
export function inventoryNames({ status }: LiveObject): string[] {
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
export async function isNamespaceActive(cluster: Cluster, name: string): Promise<boolean> {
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

/** A cluster-scoped CRD in a group of the test's own, and one resource of its kind. */
export function widgetWithCrd(cluster: Cluster) {
  const group = `${cluster.namespace}.example.com`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const crd = manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, {
    spec: { group, scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' }, versions },
  });
  const widget = manifest(`${group}/v1`, 'Widget', 'gear', { spec: { teeth: 12 } });
  return { group, crd, widget };
}

/** Requests for single objects of the kinds that the tests apply, as `METHOD name`. It empties the log. */
export function workloadRequests({ requests }: FaultProxy): string[] {
  return requests.splice(0).flatMap(({ method, path }) => {
    const [, name] = /\/(?:configmaps|deployments|services|serviceaccounts)\/([^?/]+)/.exec(path) ?? [];
    return name ? [`${path.includes('dryRun') ? 'TRY' : method} ${name}`] : [];
  });
}

export const partOfFlux = { labels: { 'app.kubernetes.io/part-of': 'flux' } };

export function controllerOfFlux(name: string, ...args: string[]) {
  const containers = [{ name: 'manager', image: `ghcr.io/fluxcd/${name}:v1.9.0`, args }];
  const template = { metadata: { labels: { app: name } }, spec: { containers } };
  return deployment(name, '', { template }, partOfFlux);
}

/** No volume is ever bound in the lab, so this stands for a rollout that lasts until it is removed. */
export const endlessRollout = claim('rollout');
export const dependingOn = (name: string) => ({ dependsOn: [{ name }] });
