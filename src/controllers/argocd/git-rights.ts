import { Failure } from '../../base/failure.ts';
import type { WriteRights } from '../../engine/writeback/write-request.ts';
import type { App, Source } from './application.ts';
import { branchOf, pathFrom, sourcesIn } from './git-destination.ts';

export function outsideOwnSources(what: string): Failure {
  return new Failure(
    'AccessDenied',
    `shared Git credentials may not write to ${what}, which is outside the Application's own sources`,
    {
      fix: "Write inside the source's path and branch, or use a Secret of the Application's own namespace",
      terminal: true,
    },
  );
}

/** What shared credentials may do for an Application: change its sources' files on the branch that they follow. */
export function rightsOf(
  app: App,
  {
    url,
    base,
    defaultBranch,
    proposalBranch,
  }: { url: string; base: string; defaultBranch?: string; proposalBranch?: string },
): WriteRights {
  const inRepository = sourcesIn(app, url);
  if (inRepository.length === 0) throw outsideOwnSources('that repository');
  const own = inRepository.filter((source) => (branchOf(source) ?? defaultBranch) === base);
  if (own.length === 0) throw outsideOwnSources(`the branch ${base}`);
  const paths = own.flatMap((source) => pathsOf(source, app));
  return {
    paths: paths.includes('') ? 'all' : paths,
    allowsBranch: (name) => name === base || name === proposalBranch,
    refuse: (need) =>
      outsideOwnSources('path' in need ? JSON.stringify(need.path) : `the branch ${need.branch}`),
  };
}

/** A source with a `ref` contributes the value files that others take from it. */
function pathsOf({ path, ref }: Source, { sources }: App): string[] {
  const prefix = `$${ref}/`;
  const valueFiles = ref
    ? sources.flatMap(({ helm }) => helm?.valueFiles ?? []).filter((file) => file.startsWith(prefix))
    : [];
  return [...(path ? [path] : []), ...valueFiles.map((file) => file.slice(prefix.length))].map((one) =>
    pathFrom('', one),
  );
}
