import { fingerprint } from '../../base/digest.ts';
import { runningImagesNamed } from '../../engine/argocd/application.ts';
import type { GitTarget } from '../../engine/argocd/commit-draft.ts';
import type { GitImageLocation, WriteBackGitConfig } from '../../engine/argocd/git-destination.ts';
import {
  type GitDestination,
  type PathLimit,
  projectLimit,
  rightsWithin,
  sourceLimit,
  withinLimits,
} from '../../engine/argocd/git-rights.ts';
import { pushTemplateOf, renderPushBranch } from '../../engine/argocd/git-templates.ts';
import { isRunning } from '../../engine/argocd/image-location.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import type { PullRequestOptions } from '../../engine/writeback/write-back.ts';
import type { WriteRequest } from '../../engine/writeback/write-request.ts';
import type { AppRun } from './app-run.ts';
import { type GitCredentials, observeProject, resolveGitCredentials } from './git-credentials.ts';
import { requireUnverifiedBranch } from './signed-branch.ts';

export interface PushPlan extends Pick<WriteRequest, 'remote' | 'branch' | 'rights'> {
  base: string;
  pullRequest: PullRequestOptions | undefined;
  /** Without those that are refused. */
  targets: readonly GitTarget[];
  /** What an edit may read, if that is limited. */
  readable: PathLimit | undefined;
}

/** Undefined if every target is refused, or if the push branch is a template with no changes to render it with. */
export async function planPush(
  run: AppRun,
  { url, branch: named, path }: GitImageLocation,
  targets: readonly GitTarget[],
  method: GitMethod,
  config: WriteBackGitConfig,
): Promise<PushPlan | undefined> {
  const { app, settings, git, ctx } = run;
  const pushTemplate = pushTemplateOf(config);
  const pending = targets
    .filter((target) => !isRunning(target, app))
    .map((target) => ({ ...target, before: runningImagesNamed(app, target.followed.image.name)[0] ?? {} }));
  if (pushTemplate && pending.length === 0) return undefined;

  const { remote, owner } = await resolveGitCredentials(method, url, run);
  const defaultBranch = () => git.defaultBranch(remote, { signal: ctx.signal });
  const base = named ?? (await defaultBranch());
  const proposalBranch =
    config.pullRequest && `image-updater-${fingerprint([app.namespace, app.name, base, path]).slice(0, 16)}`;
  const destination = { url, base, proposalBranch, defaultBranch };
  const limits = await limitsFor(owner, destination, run);
  const { allowed, refusals } = withinLimits(targets, limits ?? []);
  run.result.problems.push(...refusals);
  if (allowed.length === 0) return undefined;
  const rights = limits && rightsWithin(limits, destination);
  const branch =
    proposalBranch ??
    (pushTemplate ? renderPushBranch(pushTemplate, app, pending, { url, base, path }) : base);
  if (limits && branch === base) await requireUnverifiedBranch(run, destination);
  const pullRequest: PullRequestOptions | undefined = config.pullRequest && {
    access: { forge: config.pullRequest.gitlab ? 'gitlab' : 'github', mirrors: settings.mirrors },
    base,
    paths: rights?.paths ?? 'all',
    labels: config.pullRequest.labels,
  };
  return { remote, base, branch, rights, pullRequest, targets: allowed, readable: limits?.[0] };
}

/** Undefined if only the credentials limit the write. The first limit is that of the Application's sources. */
async function limitsFor(
  owner: GitCredentials['owner'],
  destination: GitDestination,
  run: AppRun,
): Promise<[PathLimit, ...PathLimit[]] | undefined> {
  if (owner === 'tenant' || !run.settings.multiTenant) return undefined;
  const sources = await sourceLimit(run.app, destination);
  if (owner === 'other') return [sources];
  await observeProject(run);
  const { app, settings, ctx } = run;
  const access = {
    app,
    argoNamespace: settings.namespace,
    tenancy: ctx.tenancy,
    decide: ctx.decide.bind(ctx),
  };
  return [sources, await projectLimit(access, destination)];
}
