import { Failure } from '../../base/failure.ts';
import type { WriteRights } from '../../engine/writeback/write-request.ts';
import type { ArgoApp, ArgoSource } from './application.ts';
import { resolveRepoPath, sourcesInRepository, trackedBranchOf } from './git-destination.ts';

function outsideOwnSources(what: string): Failure {
  return new Failure(
    'AccessDenied',
    `shared Git credentials may not write to ${what}, which is outside the Application's own sources`,
    {
      fix: "Write inside the source's path and branch, or use a Secret of the Application's own namespace",
      terminal: true,
    },
  );
}

/** Shared credentials may change only the files of the Application's sources, on the branch they track. */
export async function sharedCredentialRights(
  app: ArgoApp,
  { url, base, proposalBranch }: { url: string; base: string; proposalBranch?: string },
  defaultBranch: () => Promise<string>,
): Promise<WriteRights> {
  const inRepository = sourcesInRepository(app, url);
  if (inRepository.length === 0) throw outsideOwnSources('that repository');
  const tracked = inRepository.map(({ targetRevision }) => trackedBranchOf(targetRevision));
  const fallback = tracked.includes(undefined) ? await defaultBranch() : undefined;
  const own = inRepository.filter((_, index) => (tracked[index] ?? fallback) === base);
  if (own.length === 0) throw outsideOwnSources(`the branch ${base}`);
  const paths = own.flatMap((source) => pathsOf(source, app));
  return {
    paths: paths.includes('') ? 'all' : paths,
    allowsBranch: (name) => name === base || name === proposalBranch,
    refuse: (need) =>
      outsideOwnSources('path' in need ? JSON.stringify(need.path) : `the branch ${need.branch}`),
  };
}

/** A source with a `ref` also covers the value files that other sources read from it. */
function pathsOf({ path, ref }: ArgoSource, { sources }: ArgoApp): string[] {
  const prefix = `$${ref}/`;
  const valueFiles = ref
    ? sources.flatMap(({ helm }) => helm?.valueFiles ?? []).filter((file) => file.startsWith(prefix))
    : [];
  return [...(path ? [path] : []), ...valueFiles.map((file) => file.slice(prefix.length))].map((one) =>
    resolveRepoPath('', one),
  );
}
