/** What an Application may write under `--multi-tenant`, with Git credentials that aren't its tenant's own. */
import { posix } from 'node:path';
import { Application, AppProject } from '../../api/application.ts';
import { Failure } from '../../base/failure.ts';
import { commonScope, inScope, type PathScope } from '../../base/paths.ts';
import { accessDenied } from '../../runtime/access/access-denied.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { isValuesFile } from '../../runtime/access/suggested-grant.ts';
import type { RunContext } from '../../runtime/context.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../render/kustomize/kustomization-file.ts';
import type { WriteRights } from '../writeback/write-request.ts';
import type { ArgoApp, ArgoSource } from './application.ts';
import {
  type GitImageLocation,
  resolveRepoPath,
  sourcesInRepository,
  trackedBranchOf,
} from './git-destination.ts';

export interface GitDestination {
  url: string;
  base: string;
  /** The head of the pull request, if there is one. */
  proposalBranch: string | undefined;
  defaultBranch(): Promise<string>;
}

/** What decides an Application's rights on its project, in a cluster or in a checkout. */
export interface ProjectAccess extends Pick<RunContext, 'tenancy' | 'decide'> {
  app: ArgoApp;
  argoNamespace: string;
}

/** One limit on the files that a write may change. */
export interface PathLimit {
  paths: PathScope;
  refuse(files: readonly string[]): Failure;
}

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

/** The files of the Application's sources, on the branch that they track. */
export async function sourceLimit(
  app: ArgoApp,
  { url, base, defaultBranch }: GitDestination,
): Promise<PathLimit> {
  const inRepository = sourcesInRepository(app, url);
  if (inRepository.length === 0) throw outsideOwnSources('that repository');
  const tracked = inRepository.map(({ targetRevision }) => trackedBranchOf(targetRevision));
  const fallback = tracked.includes(undefined) ? await defaultBranch() : undefined;
  const own = inRepository.filter((_, index) => (tracked[index] ?? fallback) === base);
  if (own.length === 0) throw outsideOwnSources(`the branch ${base}`);
  const paths = own.flatMap((source) => pathsOf(source, app));
  return {
    paths: paths.includes('') ? 'all' : paths,
    refuse: ([file]) => outsideOwnSources(JSON.stringify(file)),
  };
}

/**
 * The files that Grants on the AppProject give. One with no `branches` is for the branch that the Application tracks.
 * The tenant chooses that, so a suggested Grant always names its branch. A pull request needs only its own branch.
 */
export async function projectLimit(
  { app, argoNamespace, tenancy, decide }: ProjectAccess,
  { base, proposalBranch }: GitDestination,
): Promise<PathLimit> {
  const from: ObjectId = { kind: Application.kind, namespace: app.namespace, name: app.name };
  const to = { kind: AppProject.kind, namespace: argoNamespace, name: app.project };
  const scopes: PathScope[] = [];
  for (const branch of new Set([base, proposalBranch ?? base])) {
    const decision = await decide(to, { use: 'write', push: { branch, ownBranch: base } });
    if (decision.allowed) scopes.push(decision.paths);
  }
  const paths = scopes.includes('all') ? 'all' : [...new Set(scopes.flat())];
  const push = { branch: proposalBranch ?? base, ownBranch: undefined };
  return {
    paths,
    refuse(files) {
      const denied = accessDenied({ from, to, use: 'write', push, paths: files }, tenancy, paths);
      if (files.every(isValuesFile)) return denied;
      return denied.with({ fix: 'Make the write-back target a YAML file', grant: undefined });
    },
  };
}

/** Only these two branches may be pushed to, so a branch template is refused. */
export function rightsWithin(
  limits: readonly [PathLimit, ...PathLimit[]],
  { base, proposalBranch }: GitDestination,
): WriteRights {
  return {
    paths: limits.map(({ paths }) => paths).reduce(commonScope),
    allowsBranch: (name) => name === base || name === proposalBranch,
    refuse(need) {
      if ('branch' in need) return outsideOwnSources(`the branch ${need.branch}`);
      return (limits.find(({ paths }) => !inScope(need.path, paths)) ?? limits[0]).refuse([need.path]);
    },
  };
}

/** Decided before the repository is read. Each limit refuses once, so that one Grant covers all of its files. */
export function withinLimits<Location extends GitImageLocation>(
  locations: readonly Location[],
  limits: readonly PathLimit[],
): { allowed: readonly Location[]; refusals: Failure[] } {
  let allowed = locations;
  const refusals: Failure[] = [];
  for (const limit of limits) {
    const refused = allowed.filter((one) => !filesOf(one).some((file) => inScope(file, limit.paths)));
    if (refused.length > 0) refusals.push(limit.refuse(refused.map(({ document }) => document)));
    allowed = allowed.filter((one) => !refused.includes(one));
  }
  return { allowed, refusals };
}

/** The names that the file may have. The push is checked for the one that it has. */
function filesOf({ layout, path }: GitImageLocation): string[] {
  return layout === 'kustomization' ? KUSTOMIZATION_FILE_NAMES.map((name) => posix.join(path, name)) : [path];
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
