import { fingerprint } from '../../base/digest.ts';
import { type FileTree, restrictTree } from '../../base/file-tree.ts';
import { revisionOf } from '../../clients/git/refs.ts';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import { runningImagesNamed } from '../../engine/argocd/application.ts';
import {
  type CommitDraft,
  draftCommit,
  type GitImageChange,
  type GitTarget,
} from '../../engine/argocd/commit-draft.ts';
import { type FollowedImage, invalidSetting } from '../../engine/argocd/followed-image.ts';
import {
  type GitImageLocation,
  locateInGit,
  parseBranchSetting,
  type WriteBackGitConfig,
} from '../../engine/argocd/git-destination.ts';
import { describeLocation, isRunning } from '../../engine/argocd/image-location.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import { signatureCheckFor } from '../../engine/writeback/verifying-sources.ts';
import { type PullRequestOptions, writeBack } from '../../engine/writeback/write-back.ts';
import type { WriteRequest } from '../../engine/writeback/write-request.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { chooseVersions, locateImages } from './choose-images.ts';
import { confirmPush } from './confirm.ts';
import { type GitCredentials, observeProject, resolveGitCredentials } from './git-credentials.ts';
import {
  type GitDestination,
  type PathLimit,
  projectLimit,
  rightsWithin,
  sourceLimit,
  withinLimits,
} from './git-rights.ts';
import { renderArgoCommitMessage, renderPushBranch } from './git-templates.ts';
import { requireUnverifiedBranch } from './signed-branch.ts';

interface PushPlan extends Pick<WriteRequest, 'remote' | 'branch' | 'rights'> {
  base: string;
  pullRequest: PullRequestOptions | undefined;
  /** Without those that are refused. */
  targets: readonly GitTarget[];
  /** What an edit may read, if that is limited. */
  readable: PathLimit | undefined;
}

/** The versions last confirmed in Git. While they are still wanted and running, Git isn't read again. */
const confirmed = defineMemory(() => ({ fingerprint: '' }));

/** Writes to the Application's repository. */
export async function writeToGit(
  run: AppRun,
  images: readonly FollowedImage[],
  method: GitMethod,
  config: WriteBackGitConfig,
): Promise<void> {
  const { app, result, ctx } = run;
  const locations = await locateInOneBranch(run, images, config);
  const [first] = locations;
  if (!first) return;
  const ticket = run.batcher.join(normalizeRepoUrl(first.url));
  try {
    const targets = await chooseVersions(run, locations);
    if (targets.length === 0) return;
    const seen = ctx.memory(confirmed);
    const versions = targets.map((one) => [one.url, one.branch, describeLocation(one), one.version]);
    const wanted = fingerprint([method, config, versions]);
    if (seen.fingerprint === wanted && targets.every((target) => isRunning(target, app))) return;

    const problemsBefore = result.problems.length;
    const plan = await planPush(run, first, targets, method, config);
    if (plan) await ticket.ready();
    const isOnBase = plan && (await commit(run, plan));
    seen.fingerprint = isOnBase && result.problems.length === problemsBefore ? wanted : '';
  } finally {
    ticket.leave();
  }
}

function locateInOneBranch(run: AppRun, images: readonly FollowedImage[], config: WriteBackGitConfig) {
  const { app, settings } = run;
  let first: GitImageLocation | undefined;
  return locateImages(run, images, (followed, others) => {
    const location = locateInGit(followed, others, { app, config, argoNamespace: settings.namespace });
    first ??= location;
    if (normalizeRepoUrl(location.url) === normalizeRepoUrl(first.url) && location.branch === first.branch)
      return location;
    throw invalidSetting(
      `its source is in another repository or branch than that of ${first.followed.label}`,
      'Split the Application',
    );
  });
}

/** Undefined if every target is refused, or if the push branch is a template with no changes to render it with. */
async function planPush(
  run: AppRun,
  { url, branch: named, path }: GitImageLocation,
  targets: readonly GitTarget[],
  method: GitMethod,
  config: WriteBackGitConfig,
): Promise<PushPlan | undefined> {
  const { app, settings, git, ctx } = run;
  const { pushTemplate } = parseBranchSetting(config);
  if (pushTemplate && config.pullRequest)
    throw invalidSetting('a pull request has a branch of its own', 'Name only the base branch');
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
  return [sources, await projectLimit(run, destination)];
}

/** Resolves with whether the base branch now holds every version. */
async function commit(run: AppRun, { base, targets, readable, ...push }: PushPlan): Promise<boolean> {
  const { app, settings, writes, result, ctx } = run;
  const { branch } = push;
  const restricted = (tree: FileTree) =>
    readable ? restrictTree(tree, readable.paths, (path) => readable.refuse([path])) : tree;
  const written = await writeBack<GitImageChange, CommitDraft>(writes, {
    ...push,
    trackedRef: { branch: base },
    checkout: { branch: base },
    reverts: branch === base ? result.reverts : undefined,
    blameEachFile: true,
    checkCommit: signatureCheckFor(
      { url: push.remote.url, branch, namespaces: [app.namespace, settings.namespace] },
      ctx,
    ),
    author: settings.author,
    signal: ctx.signal,
    confirm: () => confirmPush(run),
    plan: (tree, holds) => draftCommit(restricted(tree), app, targets, holds),
    message: (changes) => renderArgoCommitMessage(settings.messageTemplate, app, changes),
  });

  const { changes, problems } = written.plan;
  result.problems.push(...problems);
  for (const change of written.reverted) {
    const author = written.revertedBy.get(change.file);
    result.recordRevert(
      change,
      author ? `a commit by ${author}` : 'a commit',
      'Let only one writer set it: change what this Application follows, or stop the other',
    );
  }
  if (written.commit) {
    ctx.eventMetadata.revision = revisionOf({ label: branch, commit: written.commit });
    result.recordWrites(changes);
  }
  // A failed image is missing from the proposal, which must not close the pull request.
  if (written.proposal !== undefined || result.problems.length === 0)
    await written.syncPullRequest((action, url) => ctx.event('Normal', 'PullRequest', `${action} ${url}`));
  return branch === base || changes.length === 0;
}
