import { AppProject, type AppProjectSpec, appProjectSpec } from '../../api/application.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { type GitRemote, parseGitUrl } from '../../clients/git/remote.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import type { ArgoApp } from '../../engine/argocd/application.ts';
import { authorizeCredentials } from '../../engine/argocd/credential-access.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import { gitContext, remoteFromSecret } from '../../engine/credentials/git.ts';
import type { SecretData } from '../../runtime/context.ts';
import { coreKinds, dataOf } from '../../runtime/core-kinds.ts';
import type { AppRun } from './app-run.ts';
import { checkCloudLogin, cloudLoginIn } from './cloud-login.ts';
import {
  credentialKeys,
  hasCredentials,
  listRepositorySecrets,
  projectLendsCredentials,
  repositorySecretsFor,
} from './repository-secrets.ts';

/** The ConfigMap with the certificates that Argo CD trusts, by host. */
export const TLS_CERTIFICATES = 'argocd-tls-certs-cm';

/** Argo CD's names for the keys of a Secret, and Flux's, which the Git client reads. */
const fluxKeys = {
  username: 'username',
  password: 'password',
  bearerToken: 'bearerToken',
  sshPrivateKey: 'identity',
  tlsClientCertData: 'tls.crt',
  tlsClientCertKey: 'tls.key',
  githubAppID: 'githubAppID',
  githubAppInstallationID: 'githubAppInstallationID',
  githubAppPrivateKey: 'githubAppPrivateKey',
  githubAppEnterpriseBaseUrl: 'githubAppBaseURL',
};

export interface GitCredentials {
  remote: GitRemote;
  /** Whose they are: those of the Application's tenant, of another namespace, or in Argo CD's namespace. */
  owner: 'tenant' | 'other' | 'argocd';
}

/** The remote for `url`, with the write-back method's credentials. */
export async function resolveGitCredentials(
  { secret }: GitMethod,
  url: string,
  run: AppRun,
): Promise<GitCredentials> {
  if (!secret) {
    const data = await repositoryCredentials(url, run);
    // A Secret in Argo CD's namespace names this address.
    return {
      remote: await remoteWith({ data, namespace: run.settings.namespace }, url, run.settings, run),
      owner: 'argocd',
    };
  }
  const { namespace = run.app.namespace, name } = secret;
  const { host } = parseGitUrl(url);
  const { shared } = await authorizeCredentials({ type: 'secret', namespace, name }, host, run);
  const data = await run.ctx.secret(name, { namespace });
  const owner = !shared ? 'tenant' : namespace === run.settings.namespace ? 'argocd' : 'other';
  if (hasCredentials(data))
    return { remote: await remoteWith({ data, namespace }, url, run.ctx.self, run), owner };
  throw new Failure('AuthenticationFailed', `the Secret ${namespace}/${name} holds no Git credentials`, {
    fix: 'Give it username and password, sshPrivateKey, or the three keys of a GitHub App',
  });
}

/** As in Argo CD, a password, an SSH key or a GitHub App comes first, but a client certificate doesn't. */
function usedCloudLogin(data: SecretData) {
  const hasOther = credentialKeys.some((key) => key !== 'tlsClientCertKey' && data[key]?.toString().trim());
  return hasOther ? undefined : cloudLoginIn(data);
}

/** The server is always verified, against Argo CD's own known hosts or certificates. `chooser` named `url`. */
export async function remoteWith(
  { data, namespace }: { data: SecretData; namespace: string },
  url: string,
  chooser: { namespace: string },
  { ctx, settings }: AppRun,
  readConfigMap = (name: string) =>
    ctx.observations.live(coreKinds.ConfigMap, { name, namespace: settings.namespace }),
): Promise<GitRemote> {
  const { transport, host } = parseGitUrl(url);
  const [name, key, fluxKey] =
    transport === 'ssh'
      ? ['argocd-ssh-known-hosts-cm', 'ssh_known_hosts', 'known_hosts']
      : [TLS_CERTIFICATES, host, 'ca.crt'];
  const trusted = await readConfigMap(name);
  const trust = trusted && dataOf(trusted)[key];
  if (transport === 'ssh' && !trust?.length) {
    throw new Failure('AuthenticationFailed', `the host key of ${host} is unknown`, {
      fix: `Add it to ${key} in the ConfigMap ${settings.namespace}/${name}`,
    });
  }
  const entries = Object.entries(fluxKeys).flatMap(([from, to]) =>
    data[from]?.length ? [[to, data[from]] as const] : [],
  );
  const translated = { ...Object.fromEntries(entries), ...(trust?.length && { [fluxKey]: trust }) };
  const proxy = data.proxy?.length ? { address: data.proxy } : undefined;
  const context = gitContext(ctx, settings.mirrors, chooser);
  const remote = await remoteFromSecret(url, translated, { ...context, proxy });
  const login = usedCloudLogin(data);
  if (!login) return remote;
  checkCloudLogin(login, url, namespace === settings.namespace);
  const { withCloudLogin } = await import('../../engine/credentials/cloud/git.ts');
  return withCloudLogin(remote, login, context);
}

export const projectView = (object: KubeObject | undefined) => object && appProjectSpec.parse(object.spec);

/** `spec.project` is the tenant's text, so the project must exist, and must accept the Application's namespace. */
export async function observeProject(run: AppRun): Promise<AppProjectSpec> {
  const {
    app,
    settings: { namespace },
    ctx,
  } = run;
  const project = await ctx.observations
    .one(AppProject, { name: app.project, namespace }, projectView)
    .catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      throw new Failure(
        'AccessDenied',
        `this instance of Fairlead may not read the AppProjects in ${namespace}`,
        {
          fix: `Use git:secret:<name>, or ask the administrator to run "fairlead install -- --argocd-namespace=${namespace}"`,
        },
      );
    });
  if (project && projectAccepts(project, app, namespace)) return project;
  throw notInProject(
    run,
    `the namespace ${app.namespace}`,
    'Set spec.project to a project that has it in spec.sourceNamespaces',
  );
}

export function projectAccepts(
  { sourceNamespaces }: AppProjectSpec,
  app: ArgoApp,
  argoNamespace: string,
): boolean {
  return app.namespace === argoNamespace || new Patterns(sourceNamespaces).matches(app.namespace);
}

/** The fix never widens the project: that would also let the Application deploy more, and it may be another team's. */
function notInProject({ app, settings }: AppRun, what: string, fix: string): Failure {
  return new Failure(
    'AccessDenied',
    `Argo CD's repository credentials need the AppProject ${settings.namespace}/${app.project} to list ${what}`,
    { fix: `${fix}, or use git:secret:<name> with a Secret of your own`, terminal: true },
  );
}

async function repositoryCredentials(url: string, run: AppRun): Promise<SecretData> {
  const {
    app,
    settings: { namespace },
    ctx,
  } = run;
  const project = await observeProject(run);
  const address = parseGitUrl(url);
  if (!projectLendsCredentials(project, address.url)) {
    throw notInProject(
      run,
      `the repository ${address.url}`,
      "Write to a repository in the project's spec.sourceRepos",
    );
  }

  const secrets = await listRepositorySecrets(ctx.kube, namespace);
  const { credentials } = repositorySecretsFor(address.url, secrets, run);
  if (credentials) return credentials;
  throw new Failure('AuthenticationFailed', `Argo CD has no credentials for ${address.url}`, {
    fix: `Use git:secret:<name>, or give Argo CD a repository Secret for that URL with project: ${app.project}`,
  });
}
