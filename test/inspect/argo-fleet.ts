import { stringifyYaml } from '../../src/dialects/yaml.ts';
import { podWith } from './fleet.ts';

export const REPOSITORY = 'https://git.test/acme/fleet.git';
export const CART = 'hub.test/shop/cart';

const yaml = (apiVersion: string, kind: string, metadata: object, spec: object) =>
  stringifyYaml({ apiVersion, kind, metadata, spec });

export function settings(values: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [`argocd-image-updater.argoproj.io/${key}`, value]),
  );
}

export const FOLLOWS_CART = { 'image-list': `cart=${CART}:1.x` };
export const TO_GIT = { ...FOLLOWS_CART, 'write-back-method': 'git' };

export function specOf(path: string, source: object = {}, more: object = {}) {
  return { project: 'default', source: { repoURL: REPOSITORY, path, ...source }, ...more };
}

/** The annotations start at line 7. */
export function application(key: string, spec: object, annotations?: Record<string, string>): string {
  const [name, namespace = 'argocd'] = key.split('/').reverse();
  const metadata = { name, namespace, ...(annotations && { annotations: settings(annotations) }) };
  return yaml('argoproj.io/v1alpha1', 'Application', metadata, spec);
}

export function applicationSet(spec: object): string {
  return yaml('argoproj.io/v1alpha1', 'ApplicationSet', { name: 'shops', namespace: 'argocd' }, spec);
}

export function imageUpdater(key: string, spec: object, annotations?: Record<string, string>): string {
  const [name, namespace = 'argocd'] = key.split('/').reverse();
  const metadata = { name, namespace, ...(annotations && { annotations }) };
  return yaml('argocd-image-updater.argoproj.io/v1alpha1', 'ImageUpdater', metadata, spec);
}

export const SELF_HEALING = { syncPolicy: { automated: { selfHeal: true } } };

/** A chart and an overlay that deploy the cart, with no Application yet. */
export const workloads = {
  '.git/config': `[remote "origin"]\n\turl = ${REPOSITORY}\n`,
  '.git/HEAD': 'ref: refs/heads/main\n',
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': `image:\n  repository: ${CART}\n  tag: 1.0.0 # the cart\n`,
  'chart/templates/pod.yaml': podWith('{{ .Values.image.repository }}:{{ .Values.image.tag }}'),
  'shop/base/kustomization.yaml': 'resources: [pod.yaml]\n',
  'shop/base/pod.yaml': podWith(`${CART}:1.0.0`),
  'shop/prod/kustomization.yaml': 'resources: [../base]\n',
};
