import type { WriteBackConfig } from '../../api/image-updater.ts';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, type Failure } from '../../base/failure.ts';
import { restrictTree } from '../../base/file-tree.ts';
import { PullRequests } from '../../clients/forge/pull-requests.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import { DamagedClone } from '../../clients/git/failures.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import type { GitWriteQueue } from '../../engine/writeback/write-queue.ts';
import type { Edit, EditCheckout, WriteRights } from '../../engine/writeback/write-request.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun, ImageWriter } from './app-run.ts';
import { runningImagesNamed } from './application.ts';
import { CommitDraft, type GitImageChange } from './commit-draft.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import { resolveGitCredentials } from './git-credentials.ts';
import {
  type GitImageLocation,
  locateInGit,
  normalizeRepoUrl,
  parseBranchSetting,
  sourcesInRepository,
  trackedBranchOf,
} from './git-destination.ts';
import { sharedCredentialRights } from './git-rights.ts';
import { renderArgoCommitMessage, renderPushBranch } from './git-templates.ts';
import { type ChosenImage, describeLocation, isRunning } from './image-location.ts';
import type { BatchTicket, PushBatcher } from './push-batcher.ts';
import { imageLabel, type UpdateResult } from './update-result.ts';

export interface GitServices {
  writes: GitWriteQueue;
  git: GitCache;
  batcher: PushBatcher;
}

type GitTarget = GitImageLocation & ChosenImage;
type GitWriteConfig = NonNullable<WriteBackConfig['gitConfig']>;

interface PushPlan {
  remote: GitRemote;
  base: string;
  branch: string;
  rights: WriteRights | undefined;
  pullRequests: PullRequests | undefined;
}

interface EditOutcome {
  changes: GitImageChange[];
  reverted: Array<{ change: GitImageChange; culprit: string }>;
  problems: Failure[];
}

/** The versions last confirmed in Git. While they are still wanted and running, Git isn't read again. */
const confirmed = defineMemory(() => ({ fingerprint: '' }));

/** Writes to the Application's repository. */
export function gitWriter(
  run: AppRun,
  images: readonly FollowedImage[],
  { method = 'git', gitConfig: config = {} }: WriteBackConfig,
  services: GitServices,
): ImageWriter<GitImageLocation> {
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
      const plan = await planPush(run, first, targets, { method: method.trim(), config, services });
      const problemsBefore = updateResult.problems.length;
      const isOnBase = plan && (await commit(run, plan, targets, { updateResult, config, services, ticket }));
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
  { method, config, services }: { method: string; config: GitWriteConfig; services: GitServices },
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
  const forge = config.pullRequest?.gitlab ? 'gitlab' : 'github';
  return {
    remote,
    base,
    branch:
      proposalBranch ??
      (pushTemplate ? renderPushBranch(pushTemplate, app, pending, { url, base, path }) : base),
    rights: confined
      ? sharedCredentialRights(app, {
          url,
          base,
          proposalBranch,
          defaultBranch: followsDefault ? await defaultBranch() : undefined,
        })
      : undefined,
    pullRequests: proposalBranch
      ? new PullRequests(
          { forge, remote, mirrors: settings.mirrors, signal: ctx.signal },
          { head: proposalBranch, base },
        )
      : undefined,
  };
}

/** Resolves with whether the base branch now holds every version. */
async function commit(
  run: AppRun,
  plan: PushPlan,
  targets: readonly GitTarget[],
  {
    updateResult,
    config,
    services,
    ticket,
  }: {
    updateResult: UpdateResult;
    config: GitWriteConfig;
    services: GitServices;
    ticket: BatchTicket | undefined;
  },
): Promise<boolean> {
  const { remote, base, branch, rights, pullRequests: requests } = plan;
  const pullState = await requests?.getState();
  await ticket?.ready();
  const written = await services.writes.write({
    remote,
    branch,
    rights,
    home: { branch: base },
    checkout: { branch: base },
    rebuild: pullState && { paths: rights?.paths ?? 'all', closedTip: pullState.closedTip },
    author: run.settings.author,
    signal: run.ctx.signal,
    edit: (checkout) => edit(run, plan, targets, checkout, updateResult),
  });

  const { changes, reverted: undone, problems } = written.result;
  updateResult.problems.push(...problems);
  for (const { change, culprit } of undone) {
    updateResult.recordRevert(
      change,
      culprit,
      'Let only one writer set it: change what this Application follows, or stop the other',
    );
  }
  if (written.commit) {
    run.ctx.eventMetadata.revision = `${branch}@sha1:${written.commit}`;
    for (const change of changes) updateResult.recordWrite(change);
  }
  // A failed image is missing from the proposal, which must not close the pull request.
  if (requests && (written.proposal !== undefined || updateResult.problems.length === 0)) {
    const synced = await requests.sync(pullState?.open, written.proposal);
    if (synced && synced.action !== 'kept')
      run.ctx.event('Normal', 'PullRequest', `${synced.action} ${synced.request.url}`);
    if (synced?.action === 'opened')
      await requests.addLabels(synced.request, config.pullRequest?.labels ?? []);
  }
  return branch === base || changes.length === 0;
}

/** The write queue may call this again, so it must not modify the UpdateResult. */
async function edit(
  run: AppRun,
  plan: PushPlan,
  targets: readonly GitTarget[],
  checkout: EditCheckout,
  updateResult: UpdateResult,
): Promise<Edit<EditOutcome>> {
  const { rights, branch, base } = plan;
  const tree = rights
    ? restrictTree(checkout.tree, rights.paths, (path) => rights.refuse({ path }))
    : checkout.tree;
  const draft = new CommitDraft(tree, run.app);
  const result: EditOutcome = { changes: [], reverted: [], problems: [] };
  for (const target of targets) {
    const proposal = await draft.propose(target).catch((error: unknown) => {
      if (error instanceof DamagedClone) throw error;
      result.problems.push(asFailure(error, 'UpdateFailed').wrap(imageLabel(target.followed)));
    });
    if (!proposal) continue;
    const { change, accept } = proposal;
    // Only on the base branch: a push branch may restart from the base, which lacks unmerged changes.
    if (branch === base && updateResult.wasReverted(change)) {
      const author = await checkout.lastAuthor([change.file]);
      result.reverted.push({
        change,
        culprit: author ? `a commit by ${author.name} <${author.email}>` : 'a commit',
      });
      if (updateResult.isInBackoff(change)) continue;
    }
    accept();
    result.changes.push(change);
  }
  const message =
    result.changes.length > 0
      ? await renderArgoCommitMessage(run.settings.messageTemplate, run.app, result.changes)
      : '';
  return { files: draft.files, message, result };
}
