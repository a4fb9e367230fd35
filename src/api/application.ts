/** The parts of Argo CD's kinds that Fairlead reads. Argo CD installs their CRDs. */
import { z } from 'zod';

export { applicationStatus } from './application-status.ts';

const ARGO = 'argoproj.io/v1alpha1';

const block = z.record(z.string(), z.unknown()).nullish();

const source = z.object({
  repoURL: z.string().default(''),
  path: z.string().optional(),
  targetRevision: z.string().optional(),
  chart: z.string().optional(),
  ref: z.string().optional(),
  tagPrefix: z.string().optional(),
  helm: z.looseObject({ valueFiles: z.array(z.string()).nullish() }).nullish(),
  kustomize: block,
  directory: block,
  plugin: block,
});
export type ApplicationSource = z.infer<typeof source>;

export const applicationSpec = z.object({
  project: z.string().optional(),
  destination: z.object({ server: z.string(), name: z.string(), namespace: z.string() }).partial().optional(),
  source: source.optional(),
  sources: z.array(source).optional(),
  sourceHydrator: z.object({ drySource: source }).optional(),
});

export const Application = { apiVersion: ARGO, kind: 'Application', namespaced: true };

export const ApplicationSet = { apiVersion: ARGO, kind: 'ApplicationSet', namespaced: true };

/** Annotations that Argo CD acts on. It removes the first two when it has done what they ask. */
export const REFRESH = 'argocd.argoproj.io/refresh';
export const HYDRATE = 'argocd.argoproj.io/hydrate';
export const GENERATE_PATHS = 'argocd.argoproj.io/manifest-generate-paths';

/** Argo CD marks what an Application manages with one of these. */
export const TRACKING_ANNOTATION = 'argocd.argoproj.io/tracking-id';
export const TRACKING_LABEL = 'app.kubernetes.io/instance';

/** Same as Argo CD Image Updater's, so a parent Application that ignores that manager's fields still does. */
export const FIELD_MANAGER = 'argocd-image-updater';

export const AppProject = { apiVersion: ARGO, kind: 'AppProject', namespaced: true };

const patterns = z.array(z.string()).catch([]);
const gitPolicy = z.object({
  repos: z.array(z.object({ url: z.string() })),
  gpg: z.object({ mode: z.string(), keys: patterns }),
});
export const appProjectSpec = z
  .object({
    sourceRepos: patterns,
    sourceNamespaces: patterns,
    signatureKeys: z.array(z.object({ keyID: z.string() }).catch({ keyID: '' })).catch([]),
    sourceIntegrity: z
      .object({ git: z.object({ policies: z.array(gitPolicy) }) })
      .optional()
      .catch(undefined),
  })
  .catch({ sourceRepos: [], sourceNamespaces: [], signatureKeys: [] });
export type AppProjectSpec = z.infer<typeof appProjectSpec>;
