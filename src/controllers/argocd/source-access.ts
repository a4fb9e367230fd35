/** With which of Argo CD's credentials, if any, an Application may read a repository. */
import { AppProject, type AppProjectSpec } from '../../api/application.ts';
import { trusting, UNGUARDED } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import { type KubeObject, refTo } from '../../base/objects.ts';
import { type GitRemote, parseGitUrl } from '../../clients/git/remote.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { projectAllowsRepository } from '../../dialects/argo-repositories.ts';
import { type RepositoryAccess, withScheme } from '../../engine/render/argocd/packaged-sources.ts';
import { SharedReads } from '../../engine/render/argocd/shared-reads.ts';
import { sanitizedUrl } from '../../engine/render/helm/charts/repository.ts';
import type { SecretData } from '../../runtime/context.ts';
import { coreKinds, dataOf } from '../../runtime/core-kinds.ts';
import type { AppRun } from './app-run.ts';
import { projectAccepts, projectView, remoteWith, TLS_CERTIFICATES } from './git-credentials.ts';
import {
  isUsableBy,
  listRepositorySecrets,
  projectLendsCredentials,
  repositoriesScopedTo,
  repositorySecretsFor,
} from './repository-secrets.ts';

/** Objects in Argo CD's namespace, which every Application with an update needs at the same time. */
const argoObjects = new SharedReads<KubeObject[]>({ ttlMs: 10_000, maxSize: 8 });

export class SourceAccess {
  readonly #run: AppRun;
  readonly #since: number;
  #project: Promise<AppProjectSpec | 'missing' | 'unknown'> | undefined;

  constructor(run: AppRun, since: number) {
    this.#run = run;
    this.#since = since;
  }

  /** Throws if Argo CD would refuse the source. A dependency or a remote base is not held to this. */
  async requirePermitted(url: string): Promise<void> {
    const { app, settings } = this.#run;
    const project = await this.#readProject();
    if (project === 'unknown') return;
    const refusal = (problem: string) =>
      new Failure('AccessDenied', `the AppProject ${settings.namespace}/${app.project} ${problem}`, {
        fix: 'Set spec.project to a project that lists the repository and the namespace',
      });
    if (project === 'missing') throw refusal("doesn't exist");
    if (!projectAccepts(project, app, settings.namespace))
      throw refusal(`doesn't list the namespace ${app.namespace}`);
    if (!projectAllowsRepository(project, url))
      throw refusal(`doesn't list the repository ${sanitizedUrl(url)}`);
  }

  async gitRemote(url: string): Promise<GitRemote> {
    const { settings, ctx } = this.#run;
    const address = parseGitUrl(url);
    const { credentials } = await this.#secretsFor(address.url, [address.url]);
    if (!credentials && address.transport === 'ssh') {
      throw new Failure(
        'AuthenticationFailed',
        `Argo CD has no key for ${address.url} that the project may use`,
        {
          fix: `Give Argo CD a repository Secret for that URL, and let Fairlead read the Secrets and AppProjects in ${settings.namespace}`,
        },
      );
    }
    const secret = { data: credentials ?? {}, namespace: settings.namespace };
    return remoteWith(secret, url, ctx.self, this.#run, (name) => this.#configMap(name));
  }

  /** For a Helm repository or a registry. */
  async repository(url: string): Promise<RepositoryAccess> {
    const { ctx } = this.#run;
    const { settings: options, credentials } = await this.#secretsFor(url, [
      url,
      url.replace(/^oci:\/\//, ''),
    ]);
    const trusted = await this.#configMap(TLS_CERTIFICATES);
    const address = withScheme(url);
    const { host = '', hostname = '' } = URL.canParse(address) ? new URL(address) : {};
    const guard = ctx.addressGuard();
    const { username, password, tlsClientCertData, tlsClientCertKey } = credentials ?? {};
    const isOn = (data: SecretData | undefined) =>
      /^(?:1|t|true)$/i.test(data?.insecureOCIForceHttp?.toString().trim() ?? '');
    return {
      // An index or a redirect may name any other server.
      guard: guard === UNGUARDED ? trusting(ctx.tenancy.tenantGuard, host) : guard,
      login: present({ username, password }),
      certificates: present({
        'ca.crt': trusted && dataOf(trusted)[hostname],
        'tls.crt': tlsClientCertData,
        'tls.key': tlsClientCertKey,
      }),
      // Only the Secret that holds a password may let it go in the clear.
      insecure: isOn(credentials ?? options),
    };
  }

  /** That of the repository Secret with this `name`, which is how a chart's dependency may name it. */
  async urlOfRepository(name: string): Promise<string | undefined> {
    const project = await this.#acceptingProject();
    const [url] = (project ? await this.#secrets() : [])
      .map((secret) => dataOf(secret))
      .filter((data) => data.name?.toString().trim() === name && isUsableBy(this.#run.app.project, data))
      .map((data) => data.url?.toString().trim() ?? '')
      .filter((one) => project && projectLendsCredentials(project, one));
    return url && withScheme(url);
  }

  /** None, unless the project is known to list one of the `spellings`. */
  async #secretsFor(url: string, spellings: readonly string[]) {
    const project = await this.#acceptingProject();
    const isLent = project && spellings.some((spelling) => projectLendsCredentials(project, spelling));
    return repositorySecretsFor(url, isLent ? await this.#secrets() : [], this.#run);
  }

  #secrets(): Promise<KubeObject[]> {
    const { settings, ctx } = this.#run;
    return this.#shared('Secrets', () => listRepositorySecrets(ctx.kube, settings.namespace));
  }

  async #acceptingProject(): Promise<AppProjectSpec | undefined> {
    const { app, settings } = this.#run;
    const project = await this.#readProject();
    return typeof project === 'object' && projectAccepts(project, app, settings.namespace)
      ? project
      : undefined;
  }

  #readProject() {
    const { app, settings, ctx } = this.#run;
    const name = { name: app.project, namespace: settings.namespace };
    const read = async () => {
      const project = await ctx.observations.one(AppProject, name, projectView);
      // Argo CD makes `default` when its server first starts.
      if (!project) return app.project === 'default' ? undefined : 'missing';
      const scoped = repositoriesScopedTo(app.project, await this.#secrets());
      return { ...project, sourceRepos: [...project.sourceRepos, ...scoped] };
    };
    this.#project ??= ifReadable(read()).then((project) => project ?? 'unknown');
    return this.#project;
  }

  async #configMap(name: string): Promise<KubeObject | undefined> {
    const { settings, ctx } = this.#run;
    const ref = refTo(coreKinds.ConfigMap, { name, namespace: settings.namespace });
    return (await this.#shared(name, async () => [(await ctx.kube.get(ref)) ?? []].flat()))[0];
  }

  async #shared(key: string, read: () => Promise<KubeObject[]>): Promise<KubeObject[]> {
    const { settings, ctx } = this.#run;
    const options = { since: this.#since, signal: ctx.signal };
    return argoObjects.get(
      `${settings.namespace} ${key}`,
      options,
      async () => (await ifReadable(read())) ?? [],
    );
  }
}

/** An instance with only Roles may read nothing in Argo CD's namespace. */
function ifReadable<T>(reading: Promise<T>): Promise<T | undefined> {
  return unlessForbidden(unlessUnknownKind(reading));
}

/** Undefined if no key has a value. */
function present(data: Record<string, Buffer | undefined>): SecretData | undefined {
  const entries = Object.entries(data).flatMap(([key, value]) =>
    value?.length ? [[key, value] as const] : [],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
