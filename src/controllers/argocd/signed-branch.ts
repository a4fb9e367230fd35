import { AppProject, type AppProjectSpec, appProjectSpec } from '../../api/application.ts';
import { Failure, unlessInvalid } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { projectAllowsRepository } from '../../dialects/argo-repositories.ts';
import { matchesPattern } from '../../dialects/patterns.ts';
import { parseApplication } from '../../engine/argocd/application.ts';
import { sourcesInRepository, trackedBranchOf } from '../../engine/argocd/git-destination.ts';
import type { GitDestination } from '../../engine/argocd/git-rights.ts';
import type { AppRun } from './app-run.ts';
import { projectAccepts } from './git-credentials.ts';

/** Commits for Applications are unsigned, so one would stop each Application that verifies the branch. */
export async function requireUnverifiedBranch(
  { settings, applications, ctx }: AppRun,
  { url, base, defaultBranch }: GitDestination,
): Promise<void> {
  const projects = new Map(
    await unlessForbidden(ctx.observations.all(AppProject, settings.namespace, verifyingView)),
  );
  if (projects.size === 0) return;
  const verified = applications.list().flatMap((object) => {
    const app = unlessInvalid(() => parseApplication(object));
    const project = app && projects.get(app.project);
    if (!app || !project) return [];
    // Otherwise any tenant could stop others' writes, by naming a project that isn't its own.
    const isValid = () =>
      projectAccepts(project, app, settings.namespace) && projectAllowsRepository(project, url);
    if (!unlessInvalid(isValid)) return [];
    return sourcesInRepository(app, url).filter(({ repoURL }) => verifies(project, repoURL));
  });
  const branches = verified.map(({ targetRevision }) => trackedBranchOf(targetRevision));
  if (!branches.includes(base) && !(branches.includes(undefined) && (await defaultBranch()) === base)) return;
  throw new Failure(
    'AccessDenied',
    `Argo CD verifies the signatures on the branch ${base}, so an unsigned commit would stop its Applications`,
    {
      fix: 'Set gitConfig.pullRequest in an ImageUpdater, or use the write-back method argocd',
      terminal: true,
    },
  );
}

function verifyingView({ metadata, spec }: KubeObject) {
  const project = appProjectSpec.parse(spec);
  const { signatureKeys, sourceIntegrity } = project;
  return signatureKeys.length > 0 || sourceIntegrity ? ([metadata.name, project] as const) : undefined;
}

/** As in Argo CD, `sourceIntegrity` replaces `signatureKeys`, and its globs match the URL as it is written. */
export function verifies(
  { signatureKeys, sourceIntegrity }: Pick<AppProjectSpec, 'signatureKeys' | 'sourceIntegrity'>,
  url: string,
): boolean {
  if (!sourceIntegrity) return signatureKeys.length > 0;
  const matches = (glob: string) => unlessInvalid(() => matchesPattern(glob, url));
  return sourceIntegrity.git.policies.some(({ repos, gpg }) => {
    const globs = repos.map((repo) => repo.url);
    const isExcluded = globs.some((glob) => glob.startsWith('!') && matches(glob.slice(1)));
    return gpg.mode !== 'none' && !isExcluded && globs.some(matches);
  });
}
