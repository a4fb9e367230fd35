/** Performs a Helm action, reads the release again, and reports the result. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { keyOf, timestamp } from '../../../base/objects.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { helmFlags, skipTestsFlags } from '../../../engine/render/helm/runner/flags.ts';
import { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import { Superseded } from '../../../runtime/context.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { type PostRenderDigests, postRenderDigests, UNKNOWN_POST_RENDER_DIGESTS } from '../digests.ts';
import {
  announceRetry,
  describeAction,
  type EventSubject,
  eventMetadataOf,
  lastFailureOf,
  REASON_PREFIXES,
  releaseSucceeded,
  testFailed,
  testSucceeded,
} from './action-results.ts';
import { WAIT_CANCELED } from './cancel-wait.ts';
import { deployRelease, reportActionStart, rollBack } from './deploy.ts';
import { injectHealth } from './health.ts';
import { describeSnapshot, isSameRevision, snapshotOf, testHooksOf, testResultOf } from './history.ts';
import { admitHooks } from './objects.ts';
import { skippedTestsOf, withRunsSince } from './record.ts';
import type { ActionResult, Release, ReleaseConditionType } from './release.ts';
import { type ActionContext, runHelmAction } from './run-action.ts';
import { type DeployVerb, ignoresTests, type ReleaseAction, retryIntervalMs } from './state.ts';
import { uninstallRelease } from './uninstall.ts';

const unlockedFrom = (status: string) => `Release unlocked from stale '${status}' state`;
export const INTERRUPTED_INSTALL = unlockedFrom('pending-install');

/** The revision that the last successful upgrade replaced, with the digests that the status had for it. */
const lastReplaced = defineMemory<{ snapshot?: ReleaseSnapshot; digests?: PostRenderDigests }>(() => ({}));

export async function performAction(action: ReleaseAction, context: ActionContext): Promise<void> {
  switch (action.do) {
    case 'install':
    case 'upgrade':
      return installOrUpgrade(action.do, context);
    case 'rollback':
      return rollBackTo(action.to, context);
    case 'uninstall':
      return uninstallFailed(context);
    case 'finishUninstall':
      await uninstallRelease(context.release, 'remediate');
      return void (await context.observe());
    case 'unlock':
      return unlock(context);
    case 'test':
      return test(context);
  }
}

/** Returns the task's failure for the caller to report. Throws if the run is aborted or superseded. */
async function failureOf({ ctx }: Release, task: () => Promise<void>): Promise<Failure | undefined> {
  try {
    return void (await task());
  } catch (error) {
    if (error instanceof Superseded || ctx.signal.aborted) throw error;
    return asFailure(error, 'ReconciliationFailed');
  }
}

async function installOrUpgrade(verb: DeployVerb, context: ActionContext): Promise<void> {
  const { release, wanted, observed, observe } = context;
  const { ctx, spec, place } = release;
  const { inventory, observedPostRenderersDigest, observedCommonMetadataDigest } = release.status;
  const chart = await wanted.chart.open();
  release.record({ lastAttemptedReleaseAction: verb });
  release.clearConditions('Remediated', 'TestSuccess');
  const startedAt = performance.now();
  const failure = await failureOf(release, () => deployRelease(verb, chart, context));
  release.record({
    lastAttemptedReleaseActionDuration: formatDuration(Math.round(performance.now() - startedAt)),
  });
  const { origin, history } = await observe({
    action: verb,
    ociDigest: wanted.chart.ociDigest,
    configDigest: wanted.valuesDigest,
  });
  const made = origin === 'made' ? history[0] : undefined;
  const isDeployed = !failure && made?.status === 'deployed';
  // The digests describe the deployed revision, which only a failed upgrade leaves in place.
  if (isDeployed || verb === 'install') release.record(postRenderDigests(spec));
  if (isDeployed) {
    const digests = { observedPostRenderersDigest, observedCommonMetadataDigest };
    Object.assign(ctx.memory(lastReplaced), { snapshot: observed.history[0], digests });
    if (retryIntervalMs(spec, verb) !== undefined) release.clearFailures();
    return report('Released', 'True', releaseSucceeded(made), made, release);
  }
  if (failure?.reason === WAIT_CANCELED) {
    // It uses up no retry and is not undone, since the next attempt follows at once.
    const { reason, message } = failure;
    release.setCondition('Released', 'False', { reason, message });
    ctx.event('Normal', reason, message, made && eventMetadataOf(made));
    throw failure.with({ quiet: true });
  }
  const cause = failure ?? new Failure('ReconciliationFailed', 'Helm could not store the result');
  const subject = `Helm ${verb} failed for release ${keyOf(place)} with chart ${wanted.chart.name}@${wanted.chart.version}`;
  const reason = `${REASON_PREFIXES[verb]}Failed`;
  const result = { reason, message: `${subject}: ${ctx.describe(cause)}` };
  const isOwnFailure = !made && (cause.terminal || cause.reason === 'OwnershipConflict');
  const isRepeat = !made && release.condition('Released')?.message === result.message;
  const { version: chartVersion, ociDigest } = wanted.chart;
  const { appVersion } = chart.metadata;
  const attempt = { chartVersion, ociDigest, appVersion, configDigest: wanted.valuesDigest };
  if (isOwnFailure || isRepeat) release.setCondition('Released', 'False', result);
  else report('Released', 'False', result, attempt, release);
  release.countFailure(made && verb);
  if (made) return;
  // Nothing was stored, so nothing was applied, and there is nothing to undo.
  release.record({ inventory });
  ctx.unfinished = { reason: 'Progressing', message: describeAction(verb, spec) };
  if (isOwnFailure) throw cause;
  throw new Failure(reason, `${subject}: ${cause.message}`, {
    fix: cause.fix,
    retryAfterMs: announceRetry(verb, release),
    quiet: true,
  });
}

/** Sets the action's condition, and emits its event. */
function report(
  type: ReleaseConditionType,
  status: 'True' | 'False',
  result: ActionResult,
  subject: EventSubject,
  release: Release,
): void {
  release.setCondition(type, status, result);
  const severity = status === 'True' ? 'Normal' : 'Warning';
  release.ctx.event(severity, result.reason, result.message, eventMetadataOf(subject));
}

const REMEDIATIONS = {
  Rollback: 'Helm rollback to previous release',
  Uninstall: 'Helm uninstall remediation for release',
};

async function remediate(
  release: Release,
  how: keyof typeof REMEDIATIONS,
  snapshot: ReleaseSnapshot,
  task: () => Promise<void>,
): Promise<boolean> {
  const subject = `${REMEDIATIONS[how]} ${describeSnapshot(snapshot)}`;
  const failure = await failureOf(release, task);
  if (failure) release.countFailure();
  const result = failure
    ? { reason: `${how}Failed`, message: `${subject} failed: ${release.ctx.describe(failure)}` }
    : { reason: `${how}Succeeded`, message: `${subject} succeeded` };
  if (!failure || release.condition('Remediated')?.message !== result.message)
    report('Remediated', failure ? 'False' : 'True', result, snapshot, release);
  return !failure;
}

async function rollBackTo(target: ReleaseSnapshot, context: ActionContext): Promise<void> {
  const { release, wanted, observe } = context;
  // The recorded digests describe the last deployed revision, such as one that then failed its tests.
  if (target.status !== 'deployed') {
    const { snapshot, digests } = release.ctx.memory(lastReplaced);
    release.record((snapshot && isSameRevision(snapshot, target) && digests) || UNKNOWN_POST_RENDER_DIGESTS);
  }
  // With the failed values' digest as its token, the rollback of each new failure is alerted anew.
  const subject = { ...target, configDigest: wanted.valuesDigest };
  await remediate(release, 'Rollback', subject, () => rollBack(release, target));
  await observe({ action: 'rollback', ociDigest: target.ociDigest, configDigest: target.configDigest });
}

async function uninstallFailed({ release, observed, observe }: ActionContext): Promise<void> {
  const [failed] = observed.history;
  if (!failed) return;
  // Store the failure count first. If a restart lost it, the failed install would be upgraded, skipping hooks.
  await release.ctx.persist();
  const isGone = await remediate(release, 'Uninstall', failed, () => uninstallRelease(release, 'remediate'));
  const { latest } = await observe();
  if (isGone && !latest)
    release.record({
      history: [{ ...failed, status: 'uninstalled', deleted: timestamp(), action: 'uninstall-remediation' }],
    });
}

/** Safe, because no Helm of ours is running: we hold the release lock, and each proxy ends with its run. */
async function unlock({ release, facts, observed, observe }: ActionContext): Promise<void> {
  const { latest } = observed;
  if (!latest) return;
  const { status } = latest.snapshot;
  const [before] = release.self.status.history ?? [];
  const wasDeployed = before?.status === 'deployed' && isSameRevision(before, latest.snapshot);
  // Both statuses lead to an upgrade, which restores missing objects. Only `superseded` is a rollback target.
  await release.storage.setStatus(latest.entry, wasDeployed ? 'superseded' : 'failed', unlockedFrom(status));
  const message = `Unlocked Helm release ${describeSnapshot(latest.snapshot)} in ${status} state`;
  const cause = lastFailureOf(release, ignoresTests(facts.spec, facts.lastAttempt));
  // If the uninstall was a remediation, keep the original failure: that is what the user must fix.
  if (status !== 'uninstalling' || !cause)
    release.setCondition('Released', 'False', { reason: 'PendingRelease', message });
  // Failures from before the successful deployment need no remediation.
  if (wasDeployed && !cause) release.clearFailures();
  release.ctx.event('Normal', 'PendingRelease', message, eventMetadataOf(latest.snapshot));
  await observe();
}

async function test({ release, facts, observed, observe }: ActionContext): Promise<void> {
  const { spec, lastAttempt } = facts;
  const { latest, history } = observed;
  if (!latest) return;
  await reportActionStart('test', release);
  const before = await release.storage.read(latest.entry);
  const failure = await failureOf(release, async () => {
    const filter = new ProxyFilter(release.target.kube);
    await injectHealth(filter, await admitHooks(before, 'test', filter, release), release);
    const flags = helmFlags('test', spec, true, skipTestsFlags(skippedTestsOf(before, spec.test)));
    await runHelmAction(release, { verb: 'test', flags, filter });
  });
  const record = await release.storage.read(latest.entry);
  // A test that was skipped or not reached keeps the result of an earlier run in the record.
  const testHooks = testHooksOf(withRunsSince(before, record));
  const snapshot = snapshotOf(record, { ...history[0], testHooks });
  release.record({ history: [snapshot, ...history.slice(1)] });
  await observe();
  if (!failure) return report('TestSuccess', 'True', testSucceeded(snapshot), snapshot, release);
  const result = testFailed(snapshot, release.ctx.describe(failure));
  const hasRun = testResultOf(snapshot) === 'failed';
  if (hasRun || release.condition('TestSuccess')?.message !== result.message)
    report('TestSuccess', 'False', result, snapshot, release);
  release.countFailure(hasRun && !ignoresTests(spec, lastAttempt) ? lastAttempt : undefined);
}
