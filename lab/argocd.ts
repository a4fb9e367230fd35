import { REFRESH } from '../src/api/application.ts';
import { listAt, valueAt } from '../src/base/json.ts';
import type { KubeObject } from '../src/base/objects.ts';
import { mergePatchOf } from '../src/runtime/guarded-write.ts';
import { schemalessCrd } from './manifests.ts';

const PREFIX = 'argocd-image-updater.argoproj.io/';

/** A closed port. */
export const UNREADABLE_REPOSITORY = 'http://127.0.0.1:1/shop.git';

/** Minimal Argo CD CRDs that accept any fields. Like the real ones, they have no status subresource. */
export const argoCrds = ['Application', 'AppProject'].map((kind) =>
  schemalessCrd('argoproj.io', 'v1alpha1', kind),
);

export const applicationSetCrd = schemalessCrd('argoproj.io', 'v1alpha1', 'ApplicationSet', { status: {} });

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
    repoURL: UNREADABLE_REPOSITORY,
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

export interface ArgoReport {
  /** The images of the Application's Pods. */
  running: string[];
  /** Default: Synced. */
  sync?: string;
  /** Default: Healthy. */
  health?: string;
  /** The commit that was compared. */
  revision?: string;
  /** A sync of what was compared, as fields of `operationState`. */
  operation?: { phase: string; [field: string]: unknown };
  /** Messages by type, such as ComparisonError. */
  conditions?: Record<string, string>;
}

/** The merge patch with which Argo CD reports that it has compared this spec, and has done the refresh asked for. */
function argoPatch(live: KubeObject, report: ArgoReport): object {
  const { running, sync = 'Synced', health = 'Healthy', revision, operation, conditions = {} } = report;
  const sources = listAt(live.spec, 'sources');
  const [comparedTo, revisions] =
    sources.length > 0
      ? [{ sources }, { revisions: revision && sources.map(() => revision) }]
      : [{ source: valueAt(live.spec, 'source') }, { revision }];
  const copy = (before: unknown, after: unknown) => mergePatchOf(before, JSON.parse(JSON.stringify(after)));
  const status = {
    ...(live.status as object),
    summary: { images: running },
    sync: { status: sync, comparedTo, ...revisions },
    health: { status: health },
    conditions: Object.entries(conditions).map(([type, message]) => ({ type, message })),
    ...(operation && { operationState: { syncResult: { ...comparedTo, ...revisions }, ...operation } }),
  };
  return { metadata: { annotations: { [REFRESH]: null } }, status: copy(live.status, status) };
}

interface Patcher {
  get(target: KubeObject): Promise<KubeObject>;
  patch(target: KubeObject, patch: object): Promise<unknown>;
}

/** Plays Argo CD: reports on the Application's present spec. */
export async function reportAsArgo(cluster: Patcher, app: KubeObject, report: ArgoReport): Promise<void> {
  await cluster.patch(app, argoPatch(await cluster.get(app), report));
}
