import type { KubeObject } from '../src/base/objects.ts';
import { schemalessCrd } from './manifests.ts';

const PREFIX = 'argocd-image-updater.argoproj.io/';

/** Minimal Argo CD CRDs that accept any fields. Like the real ones, they have no status subresource. */
export const argoCrds = ['Application', 'AppProject'].map((kind) =>
  schemalessCrd('argoproj.io', 'v1alpha1', kind),
);

export interface ApplicationOptions {
  namespace?: string;
  /** The keys omit the Image Updater prefix. */
  annotations?: Record<string, string>;
  labels?: Record<string, string>;
  project?: string;
  source?: object;
  sources?: object[];
  /** Argo CD doesn't run in the lab, so `running` and `types` fill in the status that it would report. */
  running?: string[];
  types?: string[];
}

export function application(name: string, options: ApplicationOptions = {}): KubeObject {
  const {
    namespace,
    annotations = {},
    labels,
    project = 'default',
    running = [],
    types = ['Helm'],
  } = options;
  const complete = (source: object = {}) => ({
    repoURL: 'https://git.test/shop.git',
    path: 'shop',
    ...source,
  });
  const sources = options.sources?.map(complete);
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: {
      name,
      namespace,
      labels,
      annotations: Object.fromEntries(
        Object.entries(annotations).map(([key, value]) => [PREFIX + key, value]),
      ),
    },
    spec: {
      project,
      destination: { name: 'in-cluster' },
      ...(sources ? { sources } : { source: complete(options.source) }),
    },
    status: {
      summary: { images: running },
      ...(sources ? { sourceTypes: types } : { sourceType: types[0] }),
    },
  };
}
