/**
 * Manifests with the least that each kind needs. Intervals are an hour, so a test passes only if
 * watches wake each step. A reference defaults to the object of the same name.
 */
import type { Credentials } from '../../lab/gitea.ts';
import type { Target } from '../../lab/kube-client.ts';
import type { KubeObject, ObjectMeta } from '../../src/base/objects.ts';

type Fields = Record<string, unknown>;
type Meta = Partial<ObjectMeta>;

const SOURCE = 'source.toolkit.fluxcd.io/v1';
const IMAGE = 'image.toolkit.fluxcd.io/v1';
const RBAC = 'rbac.authorization.k8s.io';
const CLUSTER_SCOPED =
  /^(?:Namespace|NamespaceGrant|CustomResourceDefinition|PersistentVolume|Cluster.+|.+Class|.+WebhookConfiguration|.+AdmissionPolicy(?:Binding)?)$/;

export function manifest(
  apiVersion: string,
  kind: string,
  name: string,
  fields: Fields = {},
  meta: Meta = {},
): KubeObject {
  return { apiVersion, kind, metadata: { name, ...meta }, ...fields };
}

/** Names an object of any kind, for `get`, `until` and the like. */
export function ref(kind: string, name: string, namespace?: string): Target {
  return { kind, metadata: { name, namespace } };
}

/** Gives a namespace to an object that needs one and has none. */
export function inNamespace<T extends Target>(object: T, namespace: string): T {
  if (object.metadata.namespace || CLUSTER_SCOPED.test(object.kind)) return object;
  return { ...object, metadata: { ...object.metadata, namespace } };
}

function reconciled(apiVersion: string, kind: string, name: string, spec: Fields, meta?: Meta): KubeObject {
  return manifest(apiVersion, kind, name, { spec: { interval: '1h', ...spec } }, meta);
}

export function gitRepository(name: string, url: string, spec?: Fields, meta?: Meta): KubeObject {
  return reconciled(SOURCE, 'GitRepository', name, { url, ref: { branch: 'main' }, ...spec }, meta);
}

export function ociRepository(name: string, image: string, spec?: Fields, meta?: Meta): KubeObject {
  return reconciled(SOURCE, 'OCIRepository', name, { url: `oci://${image}`, ...spec }, meta);
}

export function bucket(name: string, endpoint: string, spec?: Fields, meta?: Meta): KubeObject {
  return reconciled(SOURCE, 'Bucket', name, { endpoint, bucketName: name, ...spec }, meta);
}

export function helmRepository(name: string, url: string, spec?: Fields, meta?: Meta): KubeObject {
  return reconciled(SOURCE, 'HelmRepository', name, { url, ...spec }, meta);
}

export function kustomization(name: string, spec?: Fields, meta?: Meta): KubeObject {
  const defaults = { sourceRef: { kind: 'GitRepository', name }, prune: true };
  return reconciled('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { ...defaults, ...spec }, meta);
}

export function helmRelease(name: string, spec: Fields, meta?: Meta): KubeObject {
  return reconciled('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, spec, meta);
}

export function imageRepository(name: string, image: string, spec?: Fields, meta?: Meta): KubeObject {
  return reconciled(IMAGE, 'ImageRepository', name, { image, ...spec }, meta);
}

export function imagePolicy(name: string, spec?: Fields, meta?: Meta): KubeObject {
  const defaults = { imageRepositoryRef: { name }, policy: { semver: { range: '>=0.0.0' } } };
  return manifest(IMAGE, 'ImagePolicy', name, { spec: { ...defaults, ...spec } }, meta);
}

export function imageUpdateAutomation(name: string, spec?: Fields, meta?: Meta): KubeObject {
  const defaults = {
    sourceRef: { kind: 'GitRepository', name },
    git: { commit: { author: { name: 'Fairlead', email: 'fairlead@example.com' } } },
  };
  return reconciled(IMAGE, 'ImageUpdateAutomation', name, { ...defaults, ...spec }, meta);
}

export function namespace(name: string, meta?: Meta): KubeObject {
  return manifest('v1', 'Namespace', name, {}, meta);
}

export function configMap(name: string, data: Record<string, string> = { name }, meta?: Meta): KubeObject {
  return manifest('v1', 'ConfigMap', name, { data }, meta);
}

/** Takes plain text. `git.credentials` and `await git.sshCredentials()` fit as they are. */
export function secret(name: string, values: Record<string, string> | Credentials, meta?: Meta): KubeObject {
  const data = Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
  return manifest('v1', 'Secret', name, { data: Object.fromEntries(data) }, meta);
}

export function pullSecret(name: string, dockerConfig: string, meta?: Meta): KubeObject {
  return {
    ...secret(name, { '.dockerconfigjson': dockerConfig }, meta),
    type: 'kubernetes.io/dockerconfigjson',
  };
}

export function deployment(name: string, image = 'app:1.0.0', spec?: Fields, meta?: Meta): KubeObject {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image }] } };
  return manifest(
    'apps/v1',
    'Deployment',
    name,
    { spec: { selector: { matchLabels: labels }, template, ...spec } },
    meta,
  );
}

export function job(name: string, image = 'app:1.0.0', spec?: Fields, meta?: Meta): KubeObject {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name, image }] } };
  return manifest('batch/v1', 'Job', name, { spec: { backoffLimit: 0, template, ...spec } }, meta);
}

export function serviceAccount(name: string, meta?: Meta): KubeObject {
  return manifest('v1', 'ServiceAccount', name, {}, meta);
}

/** Gives a service account a ClusterRole, such as `admin` or `view`, in one namespace. */
export function roleBinding(
  account: { name: string; namespace?: string },
  clusterRole: string,
  meta?: Meta,
): KubeObject {
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: clusterRole };
  const subjects = [{ kind: 'ServiceAccount', ...account }];
  return manifest(`${RBAC}/v1`, 'RoleBinding', `${account.name}-${clusterRole}`, { roleRef, subjects }, meta);
}
