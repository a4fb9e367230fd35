import { type FileTree, restrictTree } from '../../base/file-tree.ts';
import { revisionOf } from '../../clients/git/refs.ts';
import {
  type CommitDraft,
  draftCommit,
  type GitImageChange,
  type GitTarget,
} from '../../engine/argocd/commit-draft.ts';
import type { WriteBackGitConfig } from '../../engine/argocd/git-destination.ts';
import { renderArgoCommitMessage } from '../../engine/argocd/git-templates.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import type { BatchTicket } from '../../engine/writeback/push-batcher.ts';
import { signatureCheckFor } from '../../engine/writeback/verifying-sources.ts';
import { writeBack } from '../../engine/writeback/write-back.ts';
import type { AppRun } from './app-run.ts';
import { confirmPush } from './confirm.ts';

import { type PushPlan, planPush } from './push-plan.ts';
import { announcePush } from './refresh.ts';
import { gitReverts, recordGitReverts } from './reverts.ts';

/**
 * Commits the versions of `targets`, which are all in one repository and branch. Resolves with those that the
 * base branch now holds. The others failed, are only proposed, or belong to a dry run, and `run.result` says which.
 */
export async function pushImages<Target extends GitTarget>(
  run: AppRun,
  targets: readonly Target[],
  { method, config, ticket }: { method: GitMethod; config: WriteBackGitConfig; ticket: BatchTicket },
): Promise<Target[]> {
  const [first] = targets;
  const plan = first && (await planPush(run, first, targets, method, config));
  if (!plan) return [];
  await ticket.ready();
  const onBase = await commit(run, plan);
  return targets.filter((target) => onBase.includes(target));
}

/** Resolves with the targets that the base branch now holds. */
async function commit(run: AppRun, { base, targets, readable, ...push }: PushPlan): Promise<GitTarget[]> {
  const { app, settings, writes, result, ctx } = run;
  const { branch } = push;
  const restricted = (tree: FileTree) =>
    readable ? restrictTree(tree, readable.paths, (path) => readable.refuse([path])) : tree;
  const written = await writeBack<GitImageChange, CommitDraft>(writes, {
    ...push,
    trackedRef: { branch: base },
    checkout: { branch: base },
    reverts: branch === base ? gitReverts(run) : undefined,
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
  if (branch === base) recordGitReverts(run, written.plan, written.revertedBy);
  if (written.commit) {
    ctx.eventMetadata.revision = revisionOf({ label: branch, commit: written.commit });
    result.recordWrites(changes, written.commit);
    const { url } = push.remote;
    announcePush(
      run,
      branch === base
        ? changes.map(({ file, followed }) => ({ url, branch, path: file, image: followed.image.name }))
        : [],
    );
  }
  // A failed image is missing from the proposal, which must not close the pull request.
  if (written.proposal !== undefined || result.problems.length === 0)
    await written.syncPullRequest((action, url) => ctx.event('Normal', 'PullRequest', `${action} ${url}`));
  const pending = branch === base ? written.plan.held : changes;
  return written.plan.edited.filter(
    (target) => !pending.some(({ followed }) => followed === target.followed),
  );
}
