import { remoteKey } from '../../clients/git/remote.ts';
import { runningImagesNamed } from '../../engine/argocd/application.ts';
import type { GitTarget } from '../../engine/argocd/commit-draft.ts';
import {
  sourcesInRepository,
  trackedBranchOf,
  type WriteBackGitConfig,
} from '../../engine/argocd/git-destination.ts';
import { ownProposalBranch, proposalBranchOf } from '../../engine/argocd/git-proposal.ts';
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
import type { WriteRight } from '../../engine/argocd/place-claims.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import { SharedReads } from '../../engine/render/argocd/shared-reads.ts';
import { refOfBranch } from '../../engine/writeback/destinations.ts';
import type { PullRequestOptions } from '../../engine/writeback/write-back.ts';
import type { WriteRequest } from '../../engine/writeback/write-request.ts';
import type { AppRun } from './app-run.ts';
import { type CommitSigning, planSigning } from './commit-signing.ts';
import { type GitCredentials, observeProject, resolveGitCredentials } from './git-credentials.ts';
import { forgeAccessOf } from './pull-request.ts';

export interface PushPlan extends Pick<WriteRequest, 'remote' | 'branch' | 'rights'> {
  destination: GitDestination;
  /** That of the first target. A pull request has no other. */
  path: string;
  pullRequest: PullRequestOptions | undefined;
  /** Other Applications may propose on the same branch. */
  isShared: boolean;
  /** The Application deploys from the base branch. */
  isBaseTracked: boolean;
  signing: CommitSigning;
  /** Without those that are refused. */
  targets: readonly GitTarget[];
  /** What an edit may read, if that is limited. */
  readable: PathLimit | undefined;
}

type Targets = readonly [GitTarget, ...GitTarget[]];

const LOGIN_TIMEOUT_MS = 15_000;
const logins = new SharedReads<unknown>({ ttlMs: 60_000, maxSize: 1024 });

/** The login and the limits of a write. It reports the targets that they refuse. */
async function resolveAccess(run: AppRun, targets: Targets, method: GitMethod, config: WriteBackGitConfig) {
  const { app, git, places, ctx } = run;
  const [{ url, branch: named, path }] = targets;
  const pushTemplate = pushTemplateOf(config);
  const { remote, owner } = await resolveGitCredentials(method, url, run);
  let lookup: Promise<string> | undefined;
  const defaultBranch = () => {
    lookup ??= git.defaultBranch(remote, { signal: ctx.signal });
    return lookup;
  };
  const base = named ?? (await defaultBranch());
  const accessFor = async (proposalBranch: string | undefined) => {
    const destination = { url, base, proposalBranch, defaultBranch };
    const limits = await limitsFor(owner, destination, run);
    return { destination, limits, ...withinLimits(targets, limits ?? []) };
  };
  let access = await accessFor(config.pullRequest && proposalBranchOf(app, base, { path }));
  // A Grant may name only the Application's own branch, which gives no say in a shared one.
  const alone =
    config.pullRequest &&
    access.allowed.length === 0 &&
    (await accessFor(ownProposalBranch(app, base, path)));
  if (alone && alone.allowed.length > 0) access = alone;
  run.result.problems.push(...access.refusals);

  const right: WriteRight = config.pullRequest || pushTemplate ? 'propose' : 'commit';
  if (owner === 'argocd') places.setRight(run, access.allowed, right);
  const refused = targets.filter((target) => !access.allowed.includes(target));
  places.setRight(run, refused, undefined);
  return { ...access, remote, owner, pushTemplate, right, accessFor };
}

/** For an Application with nothing to push, so that a missing right or a wrong login shows before an update is due. */
export async function checkAccess(
  run: AppRun,
  targets: Targets,
  method: GitMethod,
  config: WriteBackGitConfig,
): Promise<void> {
  const { git, settings, places, since, ctx } = run;
  const { remote, destination, allowed, right } = await resolveAccess(run, targets, method, config);
  if (allowed.length === 0) return;
  const { signal } = ctx;
  const ref = refOfBranch(destination.base);
  await logins.get(`${remoteKey(remote)} ${ref}`, { since, signal }, () =>
    git.listRefs(remote, [ref], { signal, timeoutMs: LOGIN_TIMEOUT_MS }),
  );
  if (!settings.multiTenant) places.setRight(run, allowed, right);
}

/** Undefined if every target is refused. */
export async function planPush(
  run: AppRun,
  targets: Targets,
  method: GitMethod,
  config: WriteBackGitConfig,
): Promise<PushPlan | undefined> {
  const { app } = run;
  const [{ path }] = targets;
  const access = await resolveAccess(run, targets, method, config);
  const { remote, owner, destination, limits, allowed, pushTemplate, accessFor } = access;
  if (allowed.length === 0) return undefined;

  const { url, base, proposalBranch } = destination;
  const pending = targets
    .filter((target) => !isRunning(target, app))
    .map((target) => ({ ...target, before: runningImagesNamed(app, target.followed.image.name)[0] ?? {} }));
  const branch =
    proposalBranch ??
    (pushTemplate ? renderPushBranch(pushTemplate, app, pending, { url, base, path }) : base);
  const rights = limits && rightsWithin(limits, destination);
  return {
    remote,
    destination,
    path,
    branch,
    rights,
    pullRequest: config.pullRequest && {
      access: await forgeAccessOf(config.pullRequest, remote, run),
      base,
      paths: rights?.paths ?? 'all',
      labels: config.pullRequest.labels,
    },
    isShared: proposalBranch !== undefined && proposalBranch !== ownProposalBranch(app, base, path),
    isBaseTracked: await isTracked(destination, targets[0], run),
    signing: await planSigning(run, {
      destination,
      branch,
      owner,
      isLimited: limits !== undefined,
      mayWriteBase: async () => !proposalBranch || (await accessFor(undefined)).refusals.length === 0,
    }),
    targets: allowed,
    readable: limits?.[0],
  };
}

/** The branches from which the Application may read a target. Undefined stands for the default one. */
export function trackedBranchesOf({ url, source }: GitTarget, { app }: AppRun): Array<string | undefined> {
  // A write may use another address of the repository, such as that for SSH.
  const inRepository = sourcesInRepository(app, url);
  const inGit = source.chart ? app.sources.filter(({ chart }) => !chart) : [source];
  return (inRepository.length > 0 ? inRepository : inGit).map(({ targetRevision }) =>
    trackedBranchOf(targetRevision),
  );
}

async function isTracked(
  { base, defaultBranch }: GitDestination,
  target: GitTarget,
  run: AppRun,
): Promise<boolean> {
  const tracked = trackedBranchesOf(target, run);
  return tracked.includes(base) || (tracked.includes(undefined) && (await defaultBranch()) === base);
}

/** Undefined if only the credentials limit the write. The first limit is that of the Application's sources. */
async function limitsFor(
  owner: GitCredentials['owner'],
  destination: GitDestination,
  run: AppRun,
): Promise<[PathLimit, ...PathLimit[]] | undefined> {
  if (owner === 'tenant' || !run.settings.multiTenant) return undefined;
  const { app, settings, ctx } = run;
  const sources = await sourceLimit(app, destination);
  if (owner === 'other') return [sources];
  await observeProject(run);
  const access = {
    app,
    argoNamespace: settings.namespace,
    tenancy: ctx.tenancy,
    decide: ctx.decide.bind(ctx),
  };
  return [sources, await projectLimit(access, destination)];
}
