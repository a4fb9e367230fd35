import { annotationOf } from '../../../api/annotations.ts';
import { conditionOf } from '../../../api/conditions.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { policyFilterOf } from '../../../api/policy-filter.ts';
import { type FileTree, restrictTree } from '../../../base/file-tree.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { timestamp } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { Signer } from '../../../clients/git/commit.ts';
import {
  type ImageUpdatePlan,
  ImageUpdatePlanner,
  type PlanRequest,
} from '../../../engine/images/fields/plan.ts';
import {
  MAX_REPORTED_PROBLEMS,
  type MarkerProblem,
  type PolicyChange,
  type PolicySummary,
} from '../../../engine/images/fields/policy-claims.ts';
import { type UpdateScope, updateScopeOf } from '../../../engine/images/fields/symlinks.ts';
import { followedBranch } from '../../../engine/writeback/destinations.ts';
import type { RevertTracker } from '../../../engine/writeback/reverts.ts';
import {
  type PullRequestOptions,
  type WriteBackResult,
  writeBack,
} from '../../../engine/writeback/write-back.ts';
import type { GitWriteQueue } from '../../../engine/writeback/write-queue.ts';
import type { RebuildOptions } from '../../../engine/writeback/write-request.ts';
import { parseInterval } from '../../../runtime/interval.ts';
import { type Outcome, ready } from '../../../runtime/outcome.ts';
import type { ReconcileContext } from '../../../runtime/reconcile-context.ts';
import { gitSpecOf } from '../validate.ts';
import { renderCommitMessage } from './commit-message.ts';
import { describeInactive, describeMarkerProblem } from './describe.ts';
import { debouncedPolicies, observedPoliciesOf } from './followed-policies.ts';
import {
  type AutomationRepository,
  requestSourceFetch,
  resolveAutomationRepository,
} from './git-repository.ts';
import { missingPolicyGrace } from './missing-policy-grace.ts';
import { pullRequestOf } from './pull-request.ts';
import { revertedFailure, revertTrackerOf } from './reverts.ts';
import { signerOf } from './secrets.ts';
import { type AutomationStage, failIn } from './stages.ts';
import { observeSteering } from './steering.ts';

type AutomationContext = ReconcileContext<ImageUpdateAutomation['status']>;

export interface AutomationServices {
  writes: GitWriteQueue;
  mirrors: Mirrors;
}

interface AutomationRun {
  automation: ImageUpdateAutomation;
  repository: AutomationRepository;
  policies: readonly PolicySummary[];
  signer: Signer | undefined;
  pullRequest: PullRequestOptions | undefined;
  rebuild: RebuildOptions | undefined;
  /** Absent for a pull request or a rebuilt branch, whose changes are planned against the base at every run. */
  reverts: RevertTracker<PolicyChange> | undefined;
  ctx: AutomationContext;
}

type ScopedPlan = ImageUpdatePlan & { scope: UpdateScope };
type AutomationWrite = WriteBackResult<PolicyChange, ScopedPlan>;

export function automationReconciler({ writes, mirrors }: AutomationServices) {
  const planner = new ImageUpdatePlanner();
  return async (automation: ImageUpdateAutomation, ctx: AutomationContext): Promise<Outcome> => {
    const policies = await debouncedPolicies(automation, policyFilterOf(automation), ctx);
    if (!ctx.routine) ctx.record({ lastAutomationRunTime: timestamp() });
    const run = await configure(automation, policies, mirrors, ctx).catch((error: unknown) =>
      failIn('configure', error),
    );
    const written = await ctx.idle(() => commitAndPush(run, planner, writes));
    recordStatus(run, written);
    const graceMs = await reportMarkers(run, written);
    // Not fatal: the push succeeded, and the source will fetch it at its next interval.
    await requestSourceFetch(run.repository, written, ctx).catch((error: unknown) =>
      ctx.log.warn({}, `Could not ask the GitRepository to fetch the push: ${ctx.describe(error)}`),
    );

    const openRequest = await written.syncPullRequest((action, url) =>
      ctx.event('Normal', 'Succeeded', `${action} pull request ${url}`),
    );
    const outcome = outcomeOf(run, written, openRequest);
    return {
      ...outcome,
      requeueAfterMs: graceMs && Math.min(graceMs, parseInterval(automation.spec.interval)),
    };
  };
}

async function configure(
  automation: ImageUpdateAutomation,
  policies: readonly PolicySummary[],
  mirrors: Mirrors,
  ctx: AutomationContext,
): Promise<AutomationRun> {
  const git = gitSpecOf(automation.spec);
  const repository = await resolveAutomationRepository(automation, git, mirrors, ctx);
  const signer = await signerOf(git, ctx);
  const pullRequest = await pullRequestOf(automation, repository, mirrors, ctx);
  const intervalMs = parseInterval(automation.spec.interval);
  const rebuild = rebuildOf(automation, repository, ctx);
  const reverts = pullRequest || rebuild ? undefined : revertTrackerOf(repository, intervalMs, ctx);
  return { automation, repository, policies, signer, pullRequest, rebuild, reverts, ctx };
}

/** A Flux that doesn't fetch the push branch starts it anew from the checkout, which needs a forced push. */
function rebuildOf(
  { status }: ImageUpdateAutomation,
  { path, target: { branch, checkout, trackedRef } }: AutomationRepository,
  { settings: { gates } }: AutomationContext,
): RebuildOptions | undefined {
  const isFollowed = [checkout, trackedRef].some((ref) => (followedBranch(ref) ?? ref.branch) === branch);
  if (gates.GitAllBranchReferences || !gates.GitForcePushBranch || isFollowed) return undefined;
  return { paths: [path], ownTip: status.lastPushCommit ?? '' };
}

function commitAndPush(
  run: AutomationRun,
  planner: ImageUpdatePlanner,
  writes: GitWriteQueue,
): Promise<AutomationWrite> {
  const { automation, repository, signer, pullRequest, rebuild, reverts, ctx } = run;
  let stage: AutomationStage = 'checkout';
  let confirmSteering: (() => Promise<void>) | undefined;
  return writeBack<PolicyChange, ScopedPlan>(writes, {
    ...repository.target,
    pullRequest,
    rebuild,
    reverts,
    lastDelivered: automation.status.lastPushCommit,
    author: gitSpecOf(automation.spec).commit.author,
    signer,
    signal: ctx.signal,
    async plan(tree, holds) {
      stage = 'edit';
      const { check: checkSteering, confirm } = await observeSteering(repository, run.policies, ctx);
      const scope = updateScopeOf(
        repository.path,
        tree.symlinks,
        repository.target.rights.paths,
        checkSteering,
      );
      const plan = await planner.plan({ ...planRequestOf(run, tree), ...scope, checkSteering, holds });
      confirmSteering = () => confirm([...plan.files.keys()]);
      stage = 'push';
      return { ...plan, scope };
    },
    async confirm() {
      await Promise.all([repository.target.confirm?.(), confirmSteering?.()]);
    },
    message: (changes, { scope }) => renderCommitMessage(automation, changes, scope),
  }).catch((error: unknown) => failIn(stage, error));
}

function planRequestOf(run: AutomationRun, tree: FileTree): Omit<PlanRequest, 'path' | 'holds'> {
  const { automation, repository, policies, ctx } = run;
  const { source, readable } = repository;
  return {
    tree: restrictTree(tree, readable.paths, readable.refuse),
    follows: policyFilterOf(automation).follows,
    source,
    policies,
    checkAccess: (policy) => ctx.access({ ...policy, kind: ImagePolicy.kind }),
    signal: ctx.signal,
    timeoutMs: repository.target.timeoutMs,
  };
}

function recordStatus(run: AutomationRun, { commit, revision, plan, message }: AutomationWrite): void {
  const { automation, repository, policies, reverts, ctx } = run;
  const observedPolicies = observedPoliciesOf(policies, automation.metadata.namespace);
  // Unlike a GitRepository, Flux's automation shortens a full reference name.
  const observedSourceRevision = revision.replace(/^refs\/[^/]+\//, '');
  ctx.record({ observedPolicies, observedSourceRevision });
  // A routine run that finds nothing new leaves even its time out, so an idle cluster sees no writes.
  if (commit || observedSourceRevision !== automation.status.observedSourceRevision)
    ctx.record({ lastAutomationRunTime: timestamp() });
  if (!commit) return;

  reverts?.recordWrites(plan.changes);
  ctx.record({ lastPushCommit: commit, lastPushTime: timestamp() });
  const { branch, refspec } = repository.target;
  const destinations = `branch '${branch}'${refspec ? ` and refspecs '${refspec}'` : ''}`;
  const summary = `pushed commit '${commit.slice(0, 7)}' to ${destinations}`;
  ctx.event('Normal', 'Succeeded', `${summary}\n${message}`, {}, { summary });
}

/** Sets MarkersResolved. Resolves to the time until the first grace period for a missing policy ends. */
async function reportMarkers(
  { automation, repository: { source }, ctx }: AutomationRun,
  { revision, plan }: AutomationWrite,
): Promise<number | undefined> {
  const awaited = await missingPolicyGrace(plan.faults, automation, { source, revision }, ctx);
  const faults = plan.faults.filter((fault) => !awaited.faults.has(fault));
  const listed = (all: readonly MarkerProblem[]) =>
    shortList(all.map(describeMarkerProblem), MAX_REPORTED_PROBLEMS, '\n');
  for (const { failure } of faults) if (failure.grant) ctx.suggestedGrants.push(failure.grant);
  const [first] = faults;
  if (first) ctx.condition('MarkersResolved', 'False', first.failure.reason, listed(faults), { warn: true });
  else if (awaited.faults.size > 0) {
    const message = `waiting for the source's Kustomizations to apply ${revision}\n${listed(plan.faults)}`;
    ctx.condition('MarkersResolved', 'Unknown', 'Progressing', message);
  } else ctx.condition('MarkersResolved', 'True', 'Succeeded', 'no marker or annotation has a problem');
  return awaited.waitMs;
}

function outcomeOf(
  { automation, repository, reverts }: AutomationRun,
  { commit, plan, reverted, revertedBy }: AutomationWrite,
  request: string | undefined,
): Outcome {
  // A commit's author is shown only to those who may read the whole repository.
  const [author] = repository.readable.paths === 'all' ? revertedBy.values() : [];
  if (reverts && reverted.length > 0) throw revertedFailure(reverts, reverted, author);
  const denied = plan.faults.find(
    ({ failure, deniedToTenant }) => failure.reason === 'AccessDenied' && !deniedToTenant,
  );
  if (denied) throw denied.failure.wrap(`${denied.file}:${denied.line}`);

  const sentences = [
    request ? `changes wait in pull request ${request}` : 'repository up-to-date',
    ...describeInactive(plan.inactive, annotationOf(automation, 'policy-namespaces')),
  ];
  const wasReverted = conditionOf(automation.status, 'Ready')?.reason === 'Reverted';
  return ready(sentences.join('; '), { quiet: commit !== undefined || wasReverted });
}
