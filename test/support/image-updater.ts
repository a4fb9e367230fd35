import { crdOf } from '../../src/api/crd.ts';
import { ImageUpdater } from '../../src/api/image-updater.ts';
import { isRecord, valueAt } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { configMap, deployment } from './builders.ts';

const DEFAULTS: Record<string, unknown> = { updateStrategy: 'semver', forceUpdate: false, method: 'argocd' };

/** Fairlead's CRD, changed in the ways in which that release of Image Updater differs from it. */
export function imageUpdaterCrd(release: '1.0.0' | '1.1.1' | '1.3.0'): KubeObject {
  const crd: KubeObject = JSON.parse(JSON.stringify(crdOf(ImageUpdater)), (key, value) =>
    Object.hasOwn(DEFAULTS, key) && isRecord(value) ? { ...value, default: DEFAULTS[key] } : value,
  );
  const [version] = valueAt(crd.spec, 'versions') as unknown[];
  const { spec, status } = valueAt(version, 'schema', 'openAPIV3Schema', 'properties') as Record<
    'spec' | 'status',
    { required: string[]; properties: Record<string, unknown> }
  >;
  if (release === '1.0.0') spec.required.push('namespace');
  if (release === '1.3.0') delete spec.properties.namespace;
  else status.properties = { conditions: status.properties.conditions };
  crd.metadata.annotations = { 'controller-gen.kubebuilder.io/version': 'v0.19.0' };
  return crd;
}

export interface UpdaterOptions {
  namespace?: string;
  command?: readonly string[];
  args?: readonly string[];
  /** The keys of its ConfigMap. */
  config?: Record<string, string>;
  env?: readonly object[];
  /** Each path, with the volume's source and the mount's `subPath`. */
  mounts?: Record<string, { subPath?: string; configMap?: object; secret?: object }>;
  replicas?: number;
}

/** A stopped Deployment of Argo CD Image Updater and its ConfigMap, wired as that program's manifests wire them. */
export function imageUpdaterInstallation(
  tag: string,
  options: UpdaterOptions = {},
): [KubeObject, KubeObject] {
  const { namespace = 'argocd', args = [], config = {}, env = [], replicas = 0 } = options;
  const name = 'argocd-image-updater-config';
  const variables = Object.entries({
    IMAGE_UPDATER_INTERVAL: 'interval',
    IMAGE_UPDATER_LOGLEVEL: 'log.level',
    GIT_COMMIT_USER: 'git.user',
    GIT_COMMIT_SIGNING_KEY: 'git.commit-signing-key',
    ENABLE_WEBHOOK: 'webhook.enable',
    ...(/^v1\.[2-9]/.test(tag) && { IMAGE_UPDATER_WATCH_NAMESPACES: 'watch.namespaces' }),
  }).map(([variable, key]) => ({
    name: variable,
    valueFrom: { configMapKeyRef: { name, key, optional: true } },
  }));
  const items = [
    { key: 'registries.conf', path: 'registries.conf' },
    { key: 'git.commit-message-template', path: 'commit.template' },
  ];
  const mounts = Object.entries<NonNullable<UpdaterOptions['mounts']>[string]>({
    '/app/config': { configMap: { name, items, optional: true } },
    '/app/ssh-keys/id_rsa': {
      secret: { secretName: 'ssh-git-creds', optional: true },
      subPath: 'sshPrivateKey',
    },
    ...options.mounts,
  });
  const container = {
    name: 'updater',
    image: `registry.test/argocd-image-updater:${tag}`,
    command: options.command,
    args: ['run', ...args],
    env: [...variables, ...env],
    volumeMounts: mounts.map(([mountPath, { subPath }], at) => ({ name: `v${at}`, mountPath, subPath })),
  };
  const volumes = mounts.map(([, { subPath: _, ...source }], at) => ({ name: `v${at}`, ...source }));
  const labels = { 'app.kubernetes.io/name': 'argocd-image-updater' };
  const template = {
    metadata: { labels },
    spec: { serviceAccountName: 'updater', containers: [container], volumes },
  };
  return [
    deployment(
      'updater',
      '',
      { replicas, selector: { matchLabels: labels }, template },
      { namespace, labels },
    ),
    configMap(name, config, { namespace }),
  ];
}
