/** Reads an Application's sources for a write to Git. */

import { getOrInsert } from '../../base/collections.ts';
import { Failure } from '../../base/failure.ts';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import type { ArgoApp } from '../../engine/argocd/application.ts';
import {
  parseBranchSetting,
  sourcesInRepository,
  type WriteBackGitConfig,
} from '../../engine/argocd/git-destination.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import type { SourceFiles, SourceReader } from '../../engine/render/argocd/source-files.ts';
import type { AppRun } from './app-run.ts';
import { resolveGitCredentials } from './git-credentials.ts';
import { readGitSource, sourceReader } from './source-reader.ts';

/** The repository that every write goes to, if that is known before any image is placed. */
export function writeRepositoryOf(
  { sources }: ArgoApp,
  { repository }: WriteBackGitConfig,
): string | undefined {
  const urls = sources.filter(({ chart }) => !chart).map(({ repoURL }) => repoURL);
  return repository ?? (new Set(urls.map(normalizeRepoUrl)).size === 1 ? urls[0] : undefined);
}

/**
 * That repository is read as it will be written: with the write-back's login, on its base branch. The login goes to
 * no other repository, and one that is only lent reads nothing before the push has checked its limits.
 */
export function readerForWrites(run: AppRun, method: GitMethod, config: WriteBackGitConfig): SourceReader {
  const asArgo = sourceReader(run);
  const url = writeRepositoryOf(run.app, config);
  if (!url) return asArgo;
  const written = sourcesInRepository(run.app, url).map(({ at }) => at.join());
  const { base } = parseBranchSetting(config);
  const reads = new Map<string | undefined, Promise<SourceFiles | undefined>>();
  const asWriter = async (revision: string | undefined) => {
    try {
      const { remote, owner } = await resolveGitCredentials(method, url, run);
      const isLent = run.settings.multiTenant && owner !== 'tenant' && method.secret !== undefined;
      return isLent ? undefined : await readGitSource(run, remote, revision);
    } catch (error) {
      // The push reports it, with the right fix.
      if (error instanceof Failure) return undefined;
      throw error;
    }
  };
  return async (source) => {
    if (!written.includes(source.at.join())) return asArgo(source);
    const revision = base ?? source.targetRevision;
    return (await getOrInsert(reads, revision, () => asWriter(revision))) ?? asArgo(source);
  };
}
