import { annotationOf } from '../../../api/annotations.ts';
import { conditionOf } from '../../../api/conditions.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { asFailure } from '../../../base/failure.ts';
import { restrictTree } from '../../../base/file-tree.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { keyOf, timestamp } from '../../../base/objects.ts';
import { inScope } from '../../../base/paths.ts';
import { some } from '../../../base/text.ts';
import type { Author } from '../../../clients/git/commit.ts';
import type { Change, Fault, Policy, PolicyName } from '../../../engine/images/fields/claims.ts';
import { type Plan, Planner, type PlanRequest } from '../../../engine/images/fields/plan.ts';
import { followedBranch } from '../../../engine/writeback/destinations.ts';
import type { GitWriteQueue } from '../../../engine/writeback/write-queue.ts';
import type { Checkout, Edit, Written } from '../../../engine/writeback/write-request.ts';
import { parseInterval } from '../../../runtime/interval.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { type Outcome, ready, waiting } from '../../../runtime/outcome.ts';
import type { ReconcileContext } from '../../../runtime/reconcile-context.ts';
import { defineReconciler } from '../../../runtime/reconciler.ts';
import { awaitedAmong } from './awaited-policies.ts';
import { choicesOf, followingOf, settledPolicies } from './followed-policies.ts';
import { checkTemplate, commitMessage } from './message.ts';
import { pullRequestsOf } from './proposal.ts';
import { describeFault, describeIdle } from './report.ts';
import { announcePush, CONTROLLER, invalidSource, type Repository, repositoryOf } from './repository.ts';
import { Reverts } from './reverts.ts';
import { signerOf } from './secrets.ts';

type Context = ReconcileContext<ImageUpdateAutomation['status']>;

interface Services {
  writes: GitWriteQueue;
  mirrors: Mirrors;
}

interface Run {
  automation: ImageUpdateAutomation;
  repository: Repository;
  policies: readonly Policy[];
  /** Absent for a pull request, whose changes are planned against the base at every run. */
  reverts: Reverts | undefined;
  ctx: Context;
}

interface Update {
  plan: Plan;
  message: string;
  /** The changes that someone keeps undoing, and who. */
  fought: Change[];
  rival: Required<Author> | undefined;
}

export function imageUpdateAutomations({ writes, mirrors }: Services): LoopDefinition {
  const planner = new Planner();
  return defineReconciler(ImageUpdateAutomation, {
    controller: CONTROLLER,

    async reconcile(automation, ctx) {
      const { git, sourceRef, interval } = automation.spec;
      if (!git) throw invalidSource('spec.git is missing', 'Set spec.git.commit.author.email');
      checkTemplate(git.commit.messageTemplate);
      const following = followingOf(automation);
      const policies = await settledPolicies(automation, following, ctx);
      const repository = await repositoryOf(automation, git, mirrors, ctx);
      if (!repository) {
        const name = keyOf({ ...sourceRef, namespace: sourceRef.namespace || ctx.self.namespace });
        return waiting(
          'SourceManagerFailed',
          `the GitRepository ${name} doesn't exist. Create it, or correct spec.sourceRef`,
        );
      }

      const signer = await signerOf(git, ctx);
      const requests = await pullRequestsOf(automation, repository, mirrors, ctx);
      const standing = await requests?.standing().catch(forgeFailed);
      const reverts = requests ? undefined : new Reverts(ctx, repository.target, parseInterval(interval));
      const { lastPushCommit = '' } = automation.status;
      const run = { automation, repository, policies, reverts, ctx };
      const written = await ctx.step('GitOperationFailed', () =>
        ctx.idle(() =>
          writes.write({
            ...repository.target,
            rebuild: standing && {
              area: [repository.path],
              ownTip: lastPushCommit,
              spentTip: standing.spentTip,
            },
            lastDelivered: lastPushCommit,
            author: git.commit.author,
            signer,
            signal: ctx.signal,
            edit: (checkout) => edit(run, checkout, (request) => planner.plan({ ...request, ...following })),
          }),
        ),
      );
      record(run, written);
      const awaitedMs = await reportMarkers(run, written);
      await announce(run, written);

      const kept = await requests?.keep(standing?.open, written.proposal).catch(forgeFailed);
      if (kept && kept.action !== 'kept')
        ctx.event('Normal', 'Succeeded', `${kept.action} pull request ${kept.request.url}`);
      const outcome = conclude(run, written, kept?.action === 'closed' ? undefined : kept?.request.url);
      return { ...outcome, requeueAfterMs: awaitedMs && Math.min(awaitedMs, parseInterval(interval)) };
    },
  });
}

function forgeFailed(error: unknown): never {
  throw asFailure(error, 'PullRequestFailed').within('cannot keep the pull request', 'PullRequestFailed');
}

async function edit(
  run: Run,
  { tree, lastAuthor }: Checkout,
  makePlan: (request: Omit<PlanRequest, 'follows'>) => Promise<Plan>,
): Promise<Edit<Update>> {
  const { automation, repository, policies, reverts, ctx } = run;
  const { source, path, readable } = repository;
  const plan = await makePlan({
    tree: restrictTree(tree, readable.paths, readable.refuse),
    source,
    path,
    policies,
    checkAccess: (policy) => ctx.access({ ...policy, kind: ImagePolicy.kind }),
    checkSteering: (policy, file) => checkSteering(run, policy, file),
    holds: (change) => (reverts?.standing(change).holdMs ?? 0) > 0,
    signal: ctx.signal,
    timeoutMs: repository.target.timeoutMs,
  });
  const fought = [...plan.changes, ...plan.held].filter((change) => reverts?.standing(change).fighting);
  const rival = fought.length > 0 ? await lastAuthor(fought.map(({ file }) => file)) : undefined;
  const message = plan.files.size > 0 ? commitMessage(automation, plan.changes) : '';
  return { files: plan.files, message, result: { plan, message, fought, rival } };
}

/** Without this, a team's annotation could aim its own policy at another team's overlay. */
async function checkSteering(
  { repository, ctx }: Run,
  { namespace, name }: PolicyName,
  file: string,
): Promise<void> {
  const { source, target } = repository;
  const from = { kind: ImagePolicy.kind, namespace, name };
  // Judged where the change is meant to land, not on the push branch that carries it there.
  const push = {
    branch: followedBranch(target.checkout) ?? target.branch,
    ownBranch: followedBranch(target.home),
  };
  const access = await ctx.access({ ...source, kind: GitRepository.kind }, { use: 'write', from, push });
  if (!inScope(file, access.paths)) throw access.refuse(file);
}

function record(run: Run, { commit, revision, result }: Written<Update>): void {
  const { automation, repository, policies, reverts, ctx } = run;
  const { status, metadata } = automation;
  const observedPolicies = choicesOf(policies, metadata.namespace);
  const isSame =
    revision === status.observedSourceRevision &&
    canonicalJson(observedPolicies) === canonicalJson(status.observedPolicies ?? {}) &&
    metadata.generation === status.observedGeneration;
  // A run that learned nothing leaves even its time unwritten, so an idle cluster sees no writes.
  if (commit || ctx.requested || !isSame) {
    ctx.record({ observedPolicies, observedSourceRevision: revision, lastAutomationRunTime: timestamp() });
  }
  if (!commit) return;

  const { changes } = result.plan;
  const isRepeat = changes.length > 0 && changes.every((change) => reverts?.standing(change).writes);
  reverts?.wrote(changes);
  ctx.record({ lastPushCommit: commit, lastPushTime: timestamp() });
  if (!isRepeat) ctx.event('Normal', 'Succeeded', pushSummary(repository, commit, result.message));
}

/** Also without a new commit, if the source lags: an earlier run may have ended between its push and this step. */
async function announce({ repository, ctx }: Run, { commit, tip }: Written<Update>): Promise<void> {
  if (!tip || !(commit || repository.lags(tip))) return;
  // The push stands either way, and the source's own interval will find it.
  await announcePush(repository, tip, ctx).catch((error: unknown) =>
    ctx.log.warn({}, `The GitRepository was not told of the push: ${ctx.describe(error)}`),
  );
}

function pushSummary({ target: { branch, refspec } }: Repository, commit: string, message: string): string {
  const also = refspec ? ` and refspecs '${refspec}'` : '';
  return `pushed commit '${commit.slice(0, 7)}' to branch '${branch}'${also}\n${message}`.trimEnd();
}

/** Resolves to the time until a missing policy that it keeps quiet about is due. */
async function reportMarkers(
  { automation, repository: { source }, ctx }: Run,
  { revision, result: { plan } }: Written<Update>,
): Promise<number | undefined> {
  const awaited = await awaitedAmong(plan.faults, automation, { source, revision }, ctx);
  const faults = plan.faults.filter((fault) => !awaited.faults.has(fault));
  const listed = (all: readonly Fault[]) => some(all.map(describeFault), 10, '\n');
  const [first] = faults;
  if (first) ctx.condition('MarkersResolved', 'False', first.failure.reason, listed(faults), { warn: true });
  else if (awaited.faults.size > 0) {
    const message = `waiting for the source's Kustomizations to apply ${revision}\n${listed(plan.faults)}`;
    ctx.condition('MarkersResolved', 'Unknown', 'Progressing', message);
  } else ctx.condition('MarkersResolved', 'True', 'Succeeded', 'no marker or annotation has a fault');
  return awaited.waitMs;
}

function conclude(
  { automation, reverts }: Run,
  { commit, result }: Written<Update>,
  request: string | undefined,
): Outcome {
  const { plan, fought, rival } = result;
  if (reverts && fought.length > 0) throw reverts.failure(fought, rival);
  const denied = plan.faults.find(({ failure, steering }) => failure.reason === 'AccessDenied' && !steering);
  if (denied) throw denied.failure.within(`${denied.file}:${denied.line}`);

  const sentences = [
    request ? `changes wait in pull request ${request}` : 'repository up-to-date',
    ...describeIdle(plan.idle, annotationOf(automation, 'policy-namespaces')),
  ];
  const wasFighting = conditionOf(automation.status, 'Ready')?.reason === 'Reverted';
  return ready(sentences.join('; '), { quiet: commit !== undefined || wasFighting });
}
