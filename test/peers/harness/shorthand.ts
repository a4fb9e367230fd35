import { isRecord, textAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import * as build from '../../support/builders.ts';

const NOTIFICATION = 'notification.toolkit.fluxcd.io';
const RBAC = 'rbac.authorization.k8s.io/v1';

const bare = (apiVersion: string) => (name: string, kind: string) => build.manifest(apiVersion, kind, name);
const reconciled = (apiVersion: string) => (name: string, kind: string) =>
  build.manifest(apiVersion, kind, name, { spec: { interval: '1h' } });

/** The least that each kind needs. A reference names the object of the same name. */
const defaults: Record<string, (name: string, kind: string) => KubeObject> = {
  GitRepository: (name) => build.gitRepository(name, '<git>'),
  OCIRepository: (name) => build.ociRepository(name, `<registry>/${name}`, { insecure: true }),
  HelmRepository: (name) => build.helmRepository(name, '<charts>'),
  HelmChart: reconciled('source.toolkit.fluxcd.io/v1'),
  Bucket: reconciled('source.toolkit.fluxcd.io/v1'),
  ExternalArtifact: bare('source.toolkit.fluxcd.io/v1'),
  ArtifactGenerator: bare('source.extensions.fluxcd.io/v1beta1'),
  Kustomization: (name) => build.kustomization(name),
  HelmRelease: (name) => build.helmRelease(name, {}),
  ImageRepository: (name) => build.imageRepository(name, `<registry>/${name}`, { insecure: true }),
  ImagePolicy: (name) => build.imagePolicy(name),
  ImageUpdateAutomation: (name) => build.imageUpdateAutomation(name),
  Receiver: bare(`${NOTIFICATION}/v1`),
  Alert: bare(`${NOTIFICATION}/v1beta3`),
  Provider: bare(`${NOTIFICATION}/v1beta3`),
  ConfigMap: bare('v1'),
  Secret: bare('v1'),
  Namespace: bare('v1'),
  ServiceAccount: bare('v1'),
  Service: (name) => build.manifest('v1', 'Service', name, { spec: { ports: [{ port: 80 }] } }),
  PersistentVolumeClaim: (name) =>
    build.manifest('v1', 'PersistentVolumeClaim', name, {
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    }),
  Deployment: (name) => build.deployment(name),
  StatefulSet: (name, kind) => ({ ...build.deployment(name), kind }),
  DaemonSet: (name, kind) => ({ ...build.deployment(name), kind }),
  Job: (name) => build.job(name),
  Role: bare(RBAC),
  RoleBinding: bare(RBAC),
  ClusterRole: bare(RBAC),
  ClusterRoleBinding: bare(RBAC),
};

/**
 * Turns `{Deployment: web, spec: {replicas: 2}}` into a whole manifest in `<ns>`. The other keys are a merge patch, so
 * null removes a default. Anything else is returned as it is.
 */
export function expandShorthand(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const [kind = ''] = Object.keys(value);
  const { [kind]: name, ...patch } = value;
  const base = Object.hasOwn(defaults, kind) ? defaults[kind] : undefined;
  if (!base || typeof name !== 'string') return value;
  return mergePatch(build.inNamespace(base(name, kind), '<ns>'), patch);
}

/** For the API server, which needs a namespace also where the manifest is written in full. */
export function asManifest(value: unknown): KubeObject {
  const object = expandShorthand(value);
  if (!textAt(object, 'kind') || !textAt(object, 'metadata', 'name'))
    throw new Error(`this is no manifest: ${JSON.stringify(value)}`);
  return build.inNamespace(object as KubeObject, '<ns>');
}

function mergePatch(base: unknown, patch: unknown): unknown {
  if (!isRecord(patch) || !isRecord(base)) return patch;
  const merged = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null && key in base) delete merged[key];
    else merged[key] = mergePatch(base[key], value);
  }
  return merged;
}
