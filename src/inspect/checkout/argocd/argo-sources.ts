/** How a command reads and renders the sources of a checkout's Applications. */
import { posix } from 'node:path';
import { UNGUARDED } from '../../../base/address-guard.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { filesIn } from '../../../base/file-tree.ts';
import { Mirrors } from '../../../base/mirrors.ts';
import type { ArgoApp, ArgoSource } from '../../../engine/argocd/application.ts';
import { isSourceIgnoreFile } from '../../../engine/artifacts/ignore.ts';
import { parentOf } from '../../../engine/artifacts/memory-tree.ts';
import type { RenderTarget } from '../../../engine/render/argocd/render-target.ts';
import type { SourceFiles, SourceReader } from '../../../engine/render/argocd/source-files.ts';
import type { RepositoryResolver } from '../../../engine/render/helm/charts/build.ts';
import { followSymlinks } from '../../../engine/render/kustomize/symlinks.ts';
import type { Checkout } from '../walk/checkout.ts';
import { hasUnknownPart } from './argo-object.ts';
import type { OwnRepository } from './own-repository.ts';

/** With these reasons it is this machine that gave up, and Argo CD would not. */
const OWN_LIMITS = ['Unsupported', 'LimitExceeded'];

/** For something that Argo CD can read and this command can't. */
function unavailable(message: string): Failure {
  return new Failure('NotRendered', message, { code: 'NotRenderable' });
}

/** Whether a render that failed here may succeed in Argo CD. */
export function mayRenderInCluster(error: unknown): boolean {
  if (!(error instanceof Failure)) return false;
  return (
    error.code === 'NotRenderable' || OWN_LIMITS.includes(error.reason) || mayRenderInCluster(error.cause)
  );
}

/** How `update` gets charts. `check` has no network. */
export interface ChartFetcher {
  repositoryAt: RepositoryResolver;
  filesOf: SourceReader;
}

export interface ArgoSourcesOptions {
  repository: OwnRepository;
  argoNamespace: string;
  charts?: ChartFetcher | undefined;
  signal: AbortSignal;
}

export class ArgoSources {
  readonly #options: ArgoSourcesOptions;

  constructor(options: ArgoSourcesOptions) {
    this.#options = options;
  }

  get repository(): OwnRepository {
    return this.#options.repository;
  }

  isLocal({
    chart,
    repoURL,
    targetRevision,
  }: Pick<ArgoSource, 'chart' | 'repoURL' | 'targetRevision'>): boolean {
    return !chart && this.#options.repository.holds(repoURL, targetRevision);
  }

  /** `checkout` are the files of the working tree, perhaps with edits. */
  readerOf(checkout: SourceFiles): SourceReader {
    return async (source) => {
      const { chart, repoURL, targetRevision, path } = source;
      if (hasUnknownPart([chart, repoURL, targetRevision, path, source.helm?.valueFiles]))
        throw unavailable('its source depends on a value that only the cluster has');
      if (this.isLocal(source)) return checkout;
      if (chart && this.#options.charts) return this.#options.charts.filesOf(source);
      const what = chart ? `the chart ${chart} of ${repoURL}` : `${repoURL} at ${targetRevision || 'HEAD'}`;
      throw unavailable(`${what} is not in this checkout`);
    };
  }

  targetOf(app: ArgoApp): RenderTarget {
    const { argoNamespace, charts, signal } = this.#options;
    const refuse = async (url: string): Promise<never> => {
      throw unavailable(`it needs ${url}, which is not fetched`);
    };
    return {
      app,
      argoNamespace,
      signal,
      mirrors: new Mirrors([]),
      guard: UNGUARDED,
      isOffline: !charts,
      chartRepositoryAt: charts?.repositoryAt ?? refuse,
      remotes: { file: refuse, repository: ({ url }) => refuse(url) },
    };
  }
}

/** The working tree as Argo CD reads a repository: through symlinks, and with no regard for .sourceignore. */
export async function workingTreeOf(checkout: Checkout): Promise<SourceFiles> {
  const links = await checkout.symlinks();
  const hasRules = [...filesIn(checkout.tree)].some(isSourceIgnoreFile);
  const { tree } = await checkout.treeIgnoringOrDefault(hasRules ? '!*\nnode_modules/' : undefined);
  return { id: crypto.randomUUID(), tree: links.size > 0 ? withSymlinks(tree, links) : tree };
}

function withSymlinks(tree: FileTree, links: ReadonlyMap<string, string>): SourceFiles['tree'] {
  const realPath = (path: string) => followSymlinks(path, links);
  const namesByFolder = groupBy(links.keys(), parentOf);
  return {
    realPath,
    read: (path) => tree.read(realPath(path) ?? path),
    entry(path) {
      const real = realPath(path);
      const entry = real === undefined ? undefined : tree.entry(real);
      if (real === undefined || entry?.type !== 'directory') return entry;
      const linked = (namesByFolder.get(real) ?? []).map((link) => posix.basename(link));
      return { type: 'directory', children: [...entry.children, ...linked].sort() };
    },
  };
}
