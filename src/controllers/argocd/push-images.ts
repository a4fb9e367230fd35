import { groupBy } from '../../base/collections.ts';
import { KeyedMutex } from '../../base/concurrency.ts';
import { revisionOf } from '../../clients/git/refs.ts';
import { remoteKey } from '../../clients/git/remote.ts';
import type { GitImageChange, GitTarget } from '../../engine/argocd/commit-draft.ts';
import { parseBranchSetting, type WriteBackGitConfig } from '../../engine/argocd/git-destination.ts';
import { withoutProposals } from '../../engine/argocd/git-proposal.ts';
import { describeLocation, isRunning } from '../../engine/argocd/image-location.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { checkDestinations } from '../../engine/writeback/destinations.ts';
import type { BatchTicket } from '../../engine/writeback/push-batcher.ts';
import { signatureCheckFor } from '../../engine/writeback/verifying-sources.ts';
import { writeBack } from '../../engine/writeback/write-back.ts';
import type { AppRun } from './app-run.ts';
import { reportUnsigned, SignatureWithheld } from './commit-signing.ts';
import { confirmPush } from './confirm.ts';
import { reportDryRun } from './dry-run.ts';
import { closeOwnPullRequest } from './pull-request.ts';
import { draftPush, type PushDraft } from './push-draft.ts';
import { checkAccess, type PushPlan, planPush, trackedBranchesOf } from './push-plan.ts';
import { announcePush } from './refresh.ts';
import { gitReverts, recordGitReverts } from './reverts.ts';
import { conflictFailure } from './version-conflicts.ts';

const sharedBranches = new KeyedMutex();

/**
 * Commits the versions of `targets`, which are all in one repository and branch. Resolves with those that the tracked
 * branch now holds. The others failed, are only proposed, or belong to a dry run, and `run.result` says which.
 */
export async function pushImages<Target extends GitTarget>(
  run: AppRun,
  targets: readonly [Target, ...Target[]],
  { method, config, ticket }: { method: GitMethod; config: WriteBackGitConfig; ticket: BatchTicket },
): Promise<Target[]> {
  // With pull requests, one that is no longer needed is closed.
  if (!config.pullRequest && targets.every((target) => isSettled(target, config, run))) {
    await run.result.attempt(undefined, () => checkAccess(run, targets, method, config));
    return [...targets];
  }

  // Each file has its own pull request, which all that write to it share.
  const groups = [...groupBy(targets, ({ path }) => (config.pullRequest ? path : '')).values()];
  const subjectOf = ([first]: readonly GitTarget[]) => (groups.length > 1 ? first?.document : undefined);
  const plans: PushPlan[] = [];
  for (const group of groups) {
    const plan = await run.result.attempt(subjectOf(group), () => planPush(run, group, method, config));
    if (plan) plans.push(plan);
  }
  if (plans.length > 0) await ticket.ready();
  const held: GitTarget[] = [];
  for (const plan of plans) {
    const write = () => (run.dryRun ? rehearse(run, plan) : inTurn(run, plan, () => push(run, plan)));
    held.push(...((await run.result.attempt(subjectOf(plan.targets), write)) ?? []));
  }
  return targets.filter((target) => held.includes(target));
}

/** The forge's state is read before a push and changed after it. Other credentials don't wait, since theirs may hang. */
function inTurn<T>(
  { ctx }: AppRun,
  { isShared, remote, branch }: PushPlan,
  write: () => Promise<T>,
): Promise<T> {
  return isShared ? sharedBranches.run(`${remoteKey(remote)} ${branch}`, write, ctx.signal) : write();
}

/** Whether it is plain without Git that there is nothing to push. A branch's template needs a version that is new. */
function isSettled(target: GitTarget, config: WriteBackGitConfig, run: AppRun): boolean {
  const runs = isRunning(target, run.app);
  if (target.needsWrite === false) return runs || trackedBranchesOf(target, run).includes(target.branch);
  return runs && parseBranchSetting(config).pushTemplate !== undefined;
}

/** Drafts the commit on the base branch, and reports it. */
async function rehearse(run: AppRun, plan: PushPlan): Promise<GitTarget[]> {
  const { remote, destination, branch, rights, pullRequest, targets } = plan;
  const { base } = destination;
  checkDestinations({ trackedRef: { branch: base }, branch, rights });
  const conflicts = await run.places.conflictsOf(run, targets, destination);
  const { result: draft } = await run.writes.write({
    remote,
    branch: base,
    trackedRef: { branch: base },
    checkout: { branch: base },
    author: run.settings.author,
    signal: run.ctx.signal,
    async edit(checkout) {
      const result = await draftPush(run, plan, conflicts, checkout, () => false);
      return { files: new Map(), message: '', result };
    },
  });
  const drafted = await reportProblems(run, draft);
  reportDryRun(run, draft.changes, pullRequest ? `in a pull request to ${base}` : `on the branch ${branch}`);
  return sortOut(run, plan, without(drafted, draft.changes), [], undefined);
}

/** A commit that nobody needs signed is pushed unsigned, where a signature would vouch for others' changes. */
async function push(run: AppRun, plan: PushPlan): Promise<GitTarget[]> {
  try {
    return await commit(run, plan);
  } catch (error) {
    if (!(error instanceof SignatureWithheld)) throw error;
    reportUnsigned(run, error.withheld);
    return commit(run, { ...plan, signing: {} });
  }
}

async function commit(run: AppRun, plan: PushPlan): Promise<GitTarget[]> {
  const { app, settings, writes, places, result, ctx } = run;
  const { remote, destination, branch, rights, pullRequest, signing, targets } = plan;
  const { base } = destination;
  const conflicts = await places.conflictsOf(run, targets, destination);
  const checkSources = signatureCheckFor(
    { url: remote.url, branch, namespaces: [app.namespace, settings.namespace] },
    ctx,
  );
  let latest: PushDraft | undefined;
  const written = await writeBack<GitImageChange, PushDraft>(writes, {
    remote,
    branch,
    rights,
    pullRequest: pullRequest && { ...pullRequest, textOf: withoutProposals },
    trackedRef: { branch: base },
    checkout: { branch: base },
    reverts: branch === base ? gitReverts(run) : undefined,
    blameEachFile: true,
    async checkCommit(clone, id) {
      await signing.check?.(clone, id, latest?.copiedFrom);
      await checkSources(clone, id);
    },
    author: settings.author,
    signer: signing.signer,
    signal: ctx.signal,
    confirm: () => confirmPush(run),
    async plan(_tree, holds, checkout) {
      latest = await draftPush(run, plan, conflicts, checkout, holds);
      return latest;
    },
    message: (_changes, { message }) => message,
  });

  const draft = written.plan;
  const drafted = await reportProblems(run, draft);
  if (branch === base) recordGitReverts(run, draft, written.revertedBy);
  if (written.commit) recordPush(run, plan, draft.changes, written.commit);

  let url: string | undefined;
  // A failed image is missing from the proposal, which must not close the pull request.
  if (written.proposal !== undefined || result.problems.length === 0) {
    url = await written.syncPullRequest((action, at) =>
      ctx.event('Normal', 'PullRequest', `${action} ${at}`),
    );
    if (drafted.length === targets.length) await closeOwnPullRequest(run, plan, url);
  }
  if (branch === base) return sortOut(run, plan, drafted, [], undefined);
  const isMissing = (target: GitTarget) => target.needsWrite ?? !isRunning(target, app);
  const onBase = draft.isOnPushBranch ? drafted.filter((target) => !isMissing(target)) : drafted;
  const unchanged = without(onBase, draft.changes);
  return sortOut(
    run,
    plan,
    unchanged,
    drafted.filter((target) => !unchanged.includes(target)),
    url,
  );
}

function recordPush(
  run: AppRun,
  { remote, destination, branch }: PushPlan,
  changes: GitImageChange[],
  commit: string,
) {
  const { places, result, ctx } = run;
  ctx.eventMetadata.revision = revisionOf({ label: branch, commit });
  places.setRight(run, changes, branch === destination.base ? 'commit' : 'propose');
  if (branch !== destination.base) {
    // Making a proposal again on a newer base is no new write.
    const isNew = ({ followed, version }: GitImageChange) =>
      result.image(followed.label).write?.version !== formatVersion(version);
    return result.recordWrites(changes.filter(isNew), commit);
  }
  result.recordWrites(changes, commit);
  const { url } = remote;
  announcePush(
    run,
    changes.map(({ file, followed }) => ({ url, branch, path: file, image: followed.image.name })),
  );
}

/** Resolves with the targets that the draft holds. */
async function reportProblems(
  run: AppRun,
  { edited, held, problems, conflicts }: PushDraft,
): Promise<GitTarget[]> {
  for (const { followed, file, failure } of problems)
    run.result.fail(followed.label, file ? failure.wrap(file) : failure);
  for (const conflict of conflicts)
    run.result.fail(conflict.target.followed.label, await conflictFailure(conflict, run));
  return without(edited, [...held, ...conflicts.map(({ target }) => target)]);
}

/** Reports as Proposed what the Application can't deploy until someone merges it, and returns the rest. */
function sortOut(
  { app, result }: AppRun,
  { destination, branch, isBaseTracked }: PushPlan,
  onBase: readonly GitTarget[],
  onPushBranch: readonly GitTarget[],
  url: string | undefined,
): GitTarget[] {
  const held = onBase.filter((target) => isBaseTracked || isRunning(target, app));
  const untracked = (name: string) => `Pushed to the branch ${name}, which the Application doesn't track`;
  for (const target of [...onBase.filter((one) => !held.includes(one)), ...onPushBranch]) {
    const proposal = url ? `Proposed in ${url}` : untracked(branch);
    const message = onPushBranch.includes(target) ? proposal : untracked(destination.base);
    const state = { phase: 'Proposed', location: describeLocation(target), message } as const;
    Object.assign(result.image(target.followed.label), state);
  }
  return held;
}

/** A change is a copy of its target. */
function without(
  targets: readonly GitTarget[],
  others: readonly Pick<GitTarget, 'followed' | 'document'>[],
): GitTarget[] {
  return targets.filter(
    ({ followed, document }) => !others.some((one) => one.followed === followed && one.document === document),
  );
}
