import { fingerprint } from '../../base/digest.ts';
import { type FileTree, restrictTree } from '../../base/file-tree.ts';
import { revisionOf } from '../../clients/git/refs.ts';
import { signatureCheckFor } from '../../engine/writeback/verifying-sources.ts';
import { type PullRequestOptions, writeBack } from '../../engine/writeback/write-back.ts';
import type { WriteRequest } from '../../engine/writeback/write-request.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { runningImagesNamed } from './application.ts';
import { chooseVersions, locateImages } from './choose-images.ts';
import { type CommitDraft, draftCommit, type GitImageChange, type GitTarget } from './commit-draft.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import { resolveGitCredentials } from './git-credentials.ts';
import {
  type GitImageLocation,
  locateInGit,
  normalizeRepoUrl,
  parseBranchSetting,
  type WriteBackGitConfig,
} from './git-destination.ts';
import { sharedCredentialRights } from './git-rights.ts';
import { renderArgoCommitMessage, renderPushBranch } from './git-templates.ts';
import { describeLocation, isRunning } from './image-location.ts';
import type { GitMethod } from './write-back-method.ts';

interface PushPlan extends Pick<WriteRequest, 'remote' | 'branch' | 'rights'> {
  base: string;
  pullRequest: PullRequestOptions | undefined;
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

    const plan = await planPush(run, first, targets, method, config);
    const problemsBefore = result.problems.length;
    if (plan) await ticket.ready();
    const isOnBase = plan && (await commit(run, plan, targets));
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

/** Undefined if the push branch is a template and there are no changes to render it with. */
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

  const { remote, shared } = await resolveGitCredentials(method, url, run);
  const confined = shared && settings.multiTenant;
  const defaultBranch = () => git.defaultBranch(remote, { signal: ctx.signal });
  const base = named ?? (await defaultBranch());
  const proposalBranch =
    config.pullRequest && `image-updater-${fingerprint([app.namespace, app.name, base, path]).slice(0, 16)}`;
  const rights = confined
    ? await sharedCredentialRights(app, { url, base, proposalBranch }, defaultBranch)
    : undefined;
  const branch =
    proposalBranch ??
    (pushTemplate ? renderPushBranch(pushTemplate, app, pending, { url, base, path }) : base);
  const pullRequest: PullRequestOptions | undefined = config.pullRequest && {
    access: { forge: config.pullRequest.gitlab ? 'gitlab' : 'github', mirrors: settings.mirrors },
    base,
    paths: rights?.paths ?? 'all',
    labels: config.pullRequest.labels,
  };
  return { remote, base, branch, rights, pullRequest };
}

/** Resolves with whether the base branch now holds every version. */
async function commit(
  { app, settings, writes, result, ctx }: AppRun,
  { base, ...push }: PushPlan,
  targets: readonly GitTarget[],
): Promise<boolean> {
  const { branch, rights } = push;
  const readable = (tree: FileTree) =>
    rights ? restrictTree(tree, rights.paths, (path) => rights.refuse({ path })) : tree;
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
    plan: (tree, holds) => draftCommit(readable(tree), app, targets, holds),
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
