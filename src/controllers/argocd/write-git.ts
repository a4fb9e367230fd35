import { fingerprint } from '../../base/digest.ts';
import { type FileTree, restrictTree } from '../../base/file-tree.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { BatchTicket, PushBatcher } from '../../engine/writeback/push-batcher.ts';
import { type PullRequestOptions, writeBack } from '../../engine/writeback/write-back.ts';
import type { GitWriteQueue } from '../../engine/writeback/write-queue.ts';
import type { WriteRequest } from '../../engine/writeback/write-request.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun, ImageWriter } from './app-run.ts';
import { runningImagesNamed } from './application.ts';
import { CommitDraft, type GitImageChange, type GitTarget } from './commit-draft.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import { resolveGitCredentials } from './git-credentials.ts';
import {
  type GitImageLocation,
  locateInGit,
  normalizeRepoUrl,
  parseBranchSetting,
  sourcesInRepository,
  trackedBranchOf,
  type WriteBackGitConfig,
} from './git-destination.ts';
import { sharedCredentialRights } from './git-rights.ts';
import { renderArgoCommitMessage, renderPushBranch } from './git-templates.ts';
import { describeLocation, isRunning } from './image-location.ts';
import { imageLabel, type UpdateResult } from './update-result.ts';
import type { GitMethod } from './write-back-method.ts';

export interface GitServices {
  writes: GitWriteQueue;
  git: GitCache;
  batcher: PushBatcher;
}

interface GitWriterOptions {
  method: GitMethod;
  config: WriteBackGitConfig;
  services: GitServices;
}

interface PushPlan extends Pick<WriteRequest<unknown>, 'remote' | 'branch' | 'rights'> {
  base: string;
  pullRequest: PullRequestOptions | undefined;
}

/** The versions last confirmed in Git. While they are still wanted and running, Git isn't read again. */
const confirmed = defineMemory(() => ({ fingerprint: '' }));

/** Writes to the Application's repository. */
export function gitWriter(
  run: AppRun,
  images: readonly FollowedImage[],
  options: GitWriterOptions,
): ImageWriter<GitImageLocation> {
  const { method, config, services } = options;
  let first: GitImageLocation | undefined;
  let ticket: BatchTicket | undefined;
  return {
    locate(followed) {
      const others = images.filter((other) => other !== followed);
      const location = locateInGit(followed, others, {
        app: run.app,
        config,
        argoNamespace: run.settings.namespace,
      });
      first ??= location;
      ticket ??= services.batcher.join(normalizeRepoUrl(location.url));
      if (normalizeRepoUrl(location.url) === normalizeRepoUrl(first.url) && location.branch === first.branch)
        return location;
      throw invalidSetting(
        `its source is in another repository or branch than that of ${imageLabel(first.followed)}`,
        'Split the Application',
      );
    },

    async write(targets, updateResult) {
      const seen = run.ctx.memory(confirmed);
      const wanted = fingerprint([
        method,
        config,
        targets.map((one) => [one.url, one.branch, describeLocation(one), one.version]),
      ]);
      if (!first || (seen.fingerprint === wanted && targets.every((target) => isRunning(target, run.app))))
        return;
      const plan = await planPush(run, first, targets, options);
      const problemsBefore = updateResult.problems.length;
      if (plan) await ticket?.ready();
      const isOnBase = plan && (await commit(run, plan, targets, updateResult, services.writes));
      seen.fingerprint = isOnBase && updateResult.problems.length === problemsBefore ? wanted : '';
    },

    close: () => ticket?.leave(),
  };
}

/** Undefined if the push branch is a template and there are no changes to render it with. */
async function planPush(
  run: AppRun,
  { url, branch: named, path }: GitImageLocation,
  targets: readonly GitTarget[],
  { method, config, services }: GitWriterOptions,
): Promise<PushPlan | undefined> {
  const { app, settings, ctx } = run;
  const { pushTemplate } = parseBranchSetting(config);
  if (pushTemplate && config.pullRequest)
    throw invalidSetting('a pull request has a branch of its own', 'Name only the base branch');
  const pending = targets
    .filter((target) => !isRunning(target, app))
    .map((target) => ({ ...target, before: runningImagesNamed(app, target.followed.image.name)[0] ?? {} }));
  if (pushTemplate && pending.length === 0) return undefined;

  const { remote, shared } = await resolveGitCredentials(method, url, run);
  const confined = shared && settings.multiTenant;
  const defaultBranch = () => services.git.defaultBranch(remote, { signal: ctx.signal });
  const base = named ?? (await defaultBranch());
  const proposalBranch =
    config.pullRequest && `image-updater-${fingerprint([app.namespace, app.name, base, path]).slice(0, 16)}`;
  const followsDefault = confined && sourcesInRepository(app, url).some((source) => !trackedBranchOf(source));
  const rights = confined
    ? sharedCredentialRights(app, {
        url,
        base,
        proposalBranch,
        defaultBranch: followsDefault ? await defaultBranch() : undefined,
      })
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
  { app, settings, ctx }: AppRun,
  { base, ...push }: PushPlan,
  targets: readonly GitTarget[],
  updateResult: UpdateResult,
  writes: GitWriteQueue,
): Promise<boolean> {
  const { branch, rights } = push;
  const readable = (tree: FileTree) =>
    rights ? restrictTree(tree, rights.paths, (path) => rights.refuse({ path })) : tree;
  const written = await writeBack<GitImageChange, CommitDraft>(writes, {
    ...push,
    home: { branch: base },
    checkout: { branch: base },
    reverts: branch === base ? updateResult.reverts : undefined,
    author: settings.author,
    signal: ctx.signal,
    plan: (tree, holds) => new CommitDraft(readable(tree), app).addAll(targets, holds),
    message: (changes) => renderArgoCommitMessage(settings.messageTemplate, app, changes),
  });

  const { changes, problems } = written.plan;
  updateResult.problems.push(...problems);
  for (const change of written.reverted) {
    updateResult.recordRevert(
      change,
      written.revertedBy ? `a commit by ${written.revertedBy}` : 'a commit',
      'Let only one writer set it: change what this Application follows, or stop the other',
    );
  }
  if (written.commit) {
    ctx.eventMetadata.revision = `${branch}@sha1:${written.commit}`;
    updateResult.recordWrites(changes);
  }
  // A failed image is missing from the proposal, which must not close the pull request.
  if (written.proposal !== undefined || updateResult.problems.length === 0)
    await written.syncPullRequest((action, url) => ctx.event('Normal', 'PullRequest', `${action} ${url}`));
  return branch === base || changes.length === 0;
}
