/** How one run of an Application gets the files that Argo CD would render. */
import { getOrInsert } from '../../base/collections.ts';
import { Failure, unlessRejected } from '../../base/failure.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import { httpRequestOk } from '../../clients/http/client.ts';
import type { ArgoApp, ArgoSource } from '../../engine/argocd/application.ts';
import { type GitRevision, GitSources } from '../../engine/render/argocd/git-sources.ts';
import {
  chartRepositoryAt,
  readChartSource,
  readOciSource,
} from '../../engine/render/argocd/packaged-sources.ts';
import type { RenderTarget } from '../../engine/render/argocd/render-target.ts';
import { SharedReads } from '../../engine/render/argocd/shared-reads.ts';
import type { SourceFiles, SourceReader } from '../../engine/render/argocd/source-files.ts';
import { type Capabilities, capabilitiesOf } from '../../engine/render/helm/capabilities.ts';
import { limits } from '../../engine/render/kustomize/limits.ts';
import type { RemoteFetcher } from '../../engine/render/kustomize/remote-address.ts';
import type { AppRun } from './app-run.ts';
import { SourceAccess } from './source-access.ts';

/** An update waits this long for a server to answer, and then goes on without a render. */
const ANSWER_TIMEOUT_MS = 15_000;

/** A run holds them all in memory. */
const MAX_SOURCES = 16;

const gitSources = new WeakMap<GitCache, GitSources>();
const sessions = new WeakMap<AppRun['ctx'], SourceSession>();
const ownCapabilities = new SharedReads<Capabilities>({ ttlMs: 300_000, maxSize: 1 });

/** Within a run, a source is read once. Don't read while holding a clone's lock, as a write's `plan` does. */
export function sourceReader(run: AppRun): SourceReader {
  return (source) => sessionOf(run).read(source);
}

export function renderTargetOf(run: AppRun): RenderTarget {
  return sessionOf(run).target();
}

/** With credentials of the caller's, and no check of the project. A string is a `targetRevision`. */
export function readGitSource(
  run: AppRun,
  remote: GitRemote,
  ref: { branch: string } | string | undefined,
): Promise<SourceFiles> {
  const targetRevision = typeof ref === 'object' ? `refs/heads/${ref.branch}` : ref;
  return sessionOf(run).readGit(remote, { targetRevision }, undefined);
}

function sessionOf(run: AppRun): SourceSession {
  return getOrInsert(sessions, run.ctx, () => new SourceSession(run));
}

class SourceSession {
  readonly #run: AppRun;
  /** Later than the run's own cutoff, which may be before the last push. Runs that wait together still share. */
  readonly #since = performance.now();
  readonly #access: SourceAccess;
  readonly #files = new Map<string, Promise<SourceFiles>>();

  constructor(run: AppRun) {
    this.#run = run;
    this.#access = new SourceAccess(run, this.#since);
  }

  read(source: ArgoSource): Promise<SourceFiles> {
    const key = JSON.stringify([source.repoURL, source.chart, source.targetRevision, source.tagPrefix]);
    return getOrInsert(this.#files, key, () => this.#fetch(source));
  }

  async #fetch(source: ArgoSource): Promise<SourceFiles> {
    const { repoURL, chart } = source;
    if (this.#files.size >= MAX_SOURCES) {
      const message = `the Application reads more than ${MAX_SOURCES} charts, artifacts and revisions`;
      throw new Failure('LimitExceeded', message, { fix: 'Split it' });
    }
    await this.#access.requirePermitted(repoURL);
    if (repoURL.startsWith('oci://'))
      return readOciSource(source, await this.#access.repository(repoURL), this.#packageContext());
    if (!chart) return this.readGit(await this.#access.gitRemote(repoURL), source, ANSWER_TIMEOUT_MS);
    const repository = await this.#chartRepository(repoURL);
    return readChartSource(repository, { ...source, chart }, this.#run.ctx.signal);
  }

  readGit(remote: GitRemote, revision: GitRevision, timeoutMs: number | undefined): Promise<SourceFiles> {
    const { git, ctx } = this.#run;
    return getOrInsert(gitSources, git, () => new GitSources(git)).read(remote, revision, {
      signal: ctx.signal,
      since: this.#since,
      timeoutMs,
      remoteFor: (url) => this.#access.gitRemote(url),
    });
  }

  target(): RenderTarget {
    const { app, settings, ctx } = this.#run;
    const { signal } = ctx;
    const capabilities = () => ownCapabilities.get('', { signal }, () => capabilitiesOf(ctx.kube));
    return {
      app,
      argoNamespace: settings.namespace,
      signal,
      mirrors: settings.mirrors,
      guard: ctx.tenancy.tenantGuard,
      chartRepositoryAt: (url) => this.#chartRepository(url),
      urlOfAlias: (name) => this.#access.urlOfRepository(name),
      remotes: ctx.tenancy.remoteBases ? this.#remotes() : undefined,
      capabilities: async () =>
        deploysHere(app) ? unlessRejected(capabilities(), () => !signal.aborted) : undefined,
    };
  }

  #remotes(): RemoteFetcher {
    const { settings, ctx } = this.#run;
    return {
      repository: async ({ url, ref }) =>
        (await this.readGit(await this.#access.gitRemote(url), { targetRevision: ref }, ANSWER_TIMEOUT_MS))
          .tree,
      file: async (url, signal) => {
        // A template can print the answer in an error, and Argo CD has tenants without --multi-tenant.
        const route = settings.mirrors.route(url, ctx.tenancy.tenantGuard);
        const bounds = { maxBytes: limits.remoteFileBytes, timeoutMs: ANSWER_TIMEOUT_MS };
        return (await httpRequestOk({ ...route, ...bounds, signal })).body;
      },
    };
  }

  async #chartRepository(url: string) {
    const access = await this.#access.repository(url);
    return chartRepositoryAt(url, access, this.#packageContext());
  }

  #packageContext() {
    const { settings, ctx } = this.#run;
    return { signal: ctx.signal, mirrors: settings.mirrors, chartLimits: ctx.settings.chartLimits };
  }
}

function deploysHere({ destination }: ArgoApp): boolean {
  return destination?.name === 'in-cluster' || destination?.server === 'https://kubernetes.default.svc';
}
