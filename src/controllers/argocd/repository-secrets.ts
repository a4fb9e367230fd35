/** The Secrets in which Argo CD keeps the settings and credentials of repositories. */
import type { AppProjectSpec } from '../../api/application.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { normalizeRepoUrl, projectAllowsRepository } from '../../dialects/argo-repositories.ts';
import type { SecretData } from '../../runtime/context.ts';
import { coreKinds, dataOf } from '../../runtime/core-kinds.ts';
import type { AppRun } from './app-run.ts';
import { cloudLoginIn } from './cloud-login.ts';

const SECRET_TYPE = 'argocd.argoproj.io/secret-type';
/** URL forms that reach the same repository but could bypass a project's `sourceRepos` patterns. */
const NON_CANONICAL_URL = /[/:]\.\.? *(?:\/|$)|[^:]\/\/|[?#\\\p{Cc}]|%(?!20)/u;

export const credentialKeys = [
  'password',
  'bearerToken',
  'sshPrivateKey',
  'githubAppPrivateKey',
  'tlsClientCertKey',
];
const cloudKeys = ['gcpServiceAccountKey', 'azureServicePrincipalClientSecret'];

export function hasCredentials(data: SecretData): boolean {
  return credentialKeys.some((key) => data[key]?.length) || cloudLoginIn(data) !== undefined;
}

export function projectLendsCredentials(project: AppProjectSpec, url: string): boolean {
  return !NON_CANONICAL_URL.test(url) && projectAllowsRepository(project, url);
}

/** As in Argo CD, a project also lists each repository whose Secret is scoped to it. None counts as a pattern here. */
export function repositoriesScopedTo(project: string, secrets: readonly KubeObject[]): string[] {
  return secrets
    .filter(({ metadata }) => metadata.labels?.[SECRET_TYPE] === 'repository')
    .map((secret) => dataOf(secret))
    .filter((data) => scopeOf(data) === project)
    .map((data) => data.url?.toString().trim() ?? '')
    .filter((url) => /^[^*?[\]{},!]+$/.test(url));
}

export function listRepositorySecrets(kube: KubeClient, namespace: string): Promise<KubeObject[]> {
  return kube.list(coreKinds.Secret, {
    namespace,
    labelSelector: `${SECRET_TYPE} in (repository,repo-creds)`,
  });
}

/** The Secret that fits `url` best, and the best one that holds credentials. */
export function repositorySecretsFor(
  url: string,
  secrets: readonly KubeObject[],
  { app, ctx }: Pick<AppRun, 'app' | 'ctx'>,
): { settings?: SecretData; credentials?: SecretData } {
  const fitting = secrets
    .map((secret) => ({ data: dataOf(secret), fit: matchScore(secret, url, app.project) }))
    .filter(({ fit }) => fit > 0)
    .sort((a, b) => b.fit - a.fit)
    .map(({ data }) => data);
  const credentials = fitting.find(hasCredentials);
  ctx.conceal(...[...credentialKeys, ...cloudKeys].flatMap((key) => credentials?.[key]?.toString() ?? []));
  return { settings: fitting[0], credentials };
}

export function isUsableBy(project: string, data: SecretData): boolean {
  return [project, ''].includes(scopeOf(data));
}

function scopeOf(data: SecretData): string {
  return data.project?.toString().trim() ?? '';
}

/** 0 if the Secret doesn't apply. Best: the project's own, then unscoped, then the longest template. */
function matchScore(secret: KubeObject, url: string, project: string): number {
  const data = dataOf(secret);
  const isTemplate = secret.metadata.labels?.[SECRET_TYPE] === 'repo-creds';
  // A registry of charts is written with or without the scheme.
  const normalized = (text: string) => normalizeRepoUrl(text).replace(/^oci:\/\//, '');
  const [own, wanted] = [normalized(data.url?.toString() ?? ''), normalized(url)];
  if (!own || !isUsableBy(project, data)) return 0;
  // Compares whole path segments, or a host prefix would also match a longer host.
  if (isTemplate) return `${wanted}/`.startsWith(`${own}/`) ? own.length : 0;
  return own === wanted ? 1e6 + Number(Boolean(scopeOf(data))) : 0;
}
