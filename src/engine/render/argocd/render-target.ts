import type { AddressGuard } from '../../../base/address-guard.ts';
import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { ArgoApp, ArgoSource } from '../../argocd/application.ts';
import type { Capabilities } from '../helm/capabilities.ts';
import type { AliasResolver, RepositoryResolver } from '../helm/charts/build.ts';
import type { RemoteFetcher } from '../kustomize/remote-address.ts';

/** The Application that a source is rendered for, and how the render gets what lies outside its sources. */
export interface RenderTarget {
  app: ArgoApp;
  argoNamespace: string;
  signal: AbortSignal;
  mirrors: Mirrors;
  /** For what a chart's schema refers to. */
  guard: AddressGuard;
  /** If set, a values schema that refers to other documents is not enforced, since they would be fetched. */
  isOffline?: boolean;
  /** For a chart's dependencies, and a kustomization's `helmCharts`. */
  chartRepositoryAt: RepositoryResolver;
  urlOfAlias?: AliasResolver;
  /** For remote bases and value files. Undefined if they are turned off. */
  remotes: RemoteFetcher | undefined;
  /** Those of the destination cluster. Without them, Helm's defaults apply. */
  capabilities?(): Promise<Capabilities | undefined>;
}

/** What a render gives, or the key under which it may be known already. */
export interface RenderPlan {
  /** A digest of all that the program reads. */
  key: string;
  /** Objects as they are written: a hook may have no name. */
  run(): Promise<unknown[]>;
}

/** For a source that may be sound, but that only Argo CD can render. */
export function notRenderable(what: string, fix: string): Failure {
  return new Failure('Unsupported', `Fairlead can't render ${what}`, { code: 'NotRenderable', fix });
}

export function instanceNameOf(app: Pick<ArgoApp, 'name' | 'namespace'>, argoNamespace: string): string {
  return app.namespace === argoNamespace ? app.name : `${app.namespace}_${app.name}`;
}

/** Whose turn a render takes. In Argo CD's own namespace, the tenants are the projects. */
export function tenantOf({ app, argoNamespace }: Pick<RenderTarget, 'app' | 'argoNamespace'>): string {
  return app.namespace === argoNamespace ? `${argoNamespace}/${app.project}` : app.namespace;
}

/** A short text can name a variable many times. */
const MAX_VARIABLE_LENGTH = 512;

/** Go's `os.Expand`: a name in braces, a shell's special character, or a plain name. */
const VARIABLE = /\$(?:\{([^}]{0,64})\}|\{|([*#$@!?\d-])|(\w+))/g;

/** Replaces the variables of Argo CD's build environment. Any other becomes empty, and `$$` becomes `$`. */
export function substituteBuildEnvironment(
  text: string,
  { app, argoNamespace }: Pick<RenderTarget, 'app' | 'argoNamespace'>,
  source: ArgoSource,
  revision = '',
): string {
  const variables = new Map([
    ['$', '$'],
    ['ARGOCD_APP_NAME', instanceNameOf(app, argoNamespace)],
    ['ARGOCD_APP_NAMESPACE', app.destination?.namespace],
    ['ARGOCD_APP_PROJECT_NAME', app.project],
    ['ARGOCD_APP_REVISION', revision],
    ['ARGOCD_APP_REVISION_SHORT', revision.slice(0, 7)],
    ['ARGOCD_APP_REVISION_SHORT_8', revision.slice(0, 8)],
    ['ARGOCD_APP_SOURCE_REPO_URL', source.repoURL],
    ['ARGOCD_APP_SOURCE_PATH', source.path],
    ['ARGOCD_APP_SOURCE_TARGET_REVISION', source.targetRevision],
  ]);
  return text.replace(VARIABLE, (variable, braced?: string, special?: string, plain?: string) => {
    const value = variables.get(braced ?? special ?? plain ?? '') ?? '';
    if (value.length <= MAX_VARIABLE_LENGTH) return value;
    throw new Failure('LimitExceeded', `${variable} is longer than ${MAX_VARIABLE_LENGTH} characters`, {
      fix: 'Shorten the field that it stands for',
    });
  });
}
