/** Performs a Helm action, reads the release again, and reports the result. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { keyOf } from '../../../base/objects.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { helmFlags, skipTestsFlags } from '../../../engine/render/helm/runner/flags.ts';
import { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import { Superseded } from '../../../runtime/context.ts';
import { postRenderDigests, UNKNOWN_POST_RENDER_DIGESTS } from '../digests.ts';
import {
  lastFailureOf,
  REASON_PREFIXES,
  releaseSucceeded,
  testFailed,
  testSucceeded,
} from './action-results.ts';
import { deployRelease, reportActionStart, rollBack } from './deploy.ts';
import { describeSnapshot, isSameRevision, snapshotOf, testHooksOf, testResultOf } from './history.ts';
import { admitHooks } from './objects.ts';
import { skippedTestsOf, withRunsSince } from './record.ts';
import type { ActionResult, Release, ReleaseConditionType } from './release.ts';
import { type ActionContext, runHelmAction } from './run-action.ts';
import { type DeployVerb, ignoresTests, type ReleaseAction, retryIntervalMs } from './state.ts';
import { uninstallRelease } from './uninstall.ts';

const unlockedFrom = (status: string) => `Release unlocked from stale '${status}' state`;
export const INTERRUPTED_INSTALL = unlockedFrom('pending-install');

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
  const { release, wanted, observe } = context;
  const { ctx, spec, place } = release;
  const { inventory, storageNamespace } = release.status;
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
  if (!failure && made?.status === 'deployed') {
    release.record(postRenderDigests(spec));
    if (retryIntervalMs(spec, verb) !== undefined) release.clearFailures();
    return reportSuccess('Released', releaseSucceeded(made), release);
  }
  const cause = failure ?? new Failure('ReconciliationFailed', 'Helm could not store the result');
  const subject = `Helm ${verb} failed for release ${keyOf(place)} with chart ${wanted.chart.name}@${wanted.chart.version}`;
  const reason = `${REASON_PREFIXES[verb]}Failed`;
  release.setCondition('Released', 'False', { reason, message: `${subject}: ${ctx.describe(cause)}` });
  release.countFailure(made && verb);
  if (made) return;
  // Nothing was stored, so nothing was applied, and there is nothing to undo.
  release.record({ inventory, storageNamespace });
  if (cause.terminal || cause.reason === 'OwnershipConflict') throw cause;
  throw new Failure(reason, `${subject}: ${cause.message}`, {
    fix: cause.fix,
    retryAfterMs: retryIntervalMs(spec, verb),
  });
}

function reportSuccess(type: ReleaseConditionType, result: ActionResult, release: Release): void {
  release.setCondition(type, 'True', result);
  release.ctx.event('Normal', result.reason, result.message);
}

/** Emits an event for the original failure first, since the run may end with the remediation's result. */
async function remediate(
  release: Release,
  reason: string,
  subject: string,
  task: () => Promise<void>,
): Promise<boolean> {
  const cause = lastFailureOf(release);
  if (cause) release.ctx.event('Warning', cause.reason, cause.message);
  const failure = await failureOf(release, task);
  if (!failure)
    reportSuccess('Remediated', { reason: `${reason}Succeeded`, message: `${subject} succeeded` }, release);
  else {
    release.countFailure();
    release.setCondition('Remediated', 'False', {
      reason: `${reason}Failed`,
      message: `${subject} failed: ${release.ctx.describe(failure)}`,
    });
  }
  return !failure;
}

async function rollBackTo(target: ReleaseSnapshot, { release, observe }: ActionContext): Promise<void> {
  // The recorded digests describe the last deployed revision, such as one that then failed its tests.
  if (target.status !== 'deployed') release.record(UNKNOWN_POST_RENDER_DIGESTS);
  await remediate(release, 'Rollback', `Helm rollback to previous release ${describeSnapshot(target)}`, () =>
    rollBack(release, target),
  );
  await observe({ action: 'rollback', ociDigest: target.ociDigest, configDigest: target.configDigest });
}

async function uninstallFailed({ release, observed, observe }: ActionContext): Promise<void> {
  const [failed] = observed.history;
  if (!failed) return;
  const subject = `Helm uninstall remediation for release ${describeSnapshot(failed)}`;
  // Store the failure count first. If a restart lost it, the failed install would be upgraded, skipping hooks.
  await release.ctx.persist();
  const isGone = await remediate(release, 'Uninstall', subject, () => uninstallRelease(release, 'remediate'));
  const { latest } = await observe();
  if (isGone && !latest)
    release.record({ history: [{ ...failed, status: 'uninstalled', action: 'uninstall-remediation' }] });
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
  release.ctx.event('Normal', 'PendingRelease', message);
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
    await admitHooks(before, 'test', filter, release);
    const flags = helmFlags('test', spec, true, skipTestsFlags(skippedTestsOf(before, spec.test)));
    await runHelmAction(release, { verb: 'test', flags, filter });
  });
  const record = await release.storage.read(latest.entry);
  // A run that fails early leaves the results of an earlier one in the record.
  const testHooks = testHooksOf(failure ? withRunsSince(before, record) : record, spec.test);
  const snapshot = snapshotOf(record, { ...history[0], testHooks });
  release.record({ history: [snapshot, ...history.slice(1)] });
  await observe();
  if (!failure) return reportSuccess('TestSuccess', testSucceeded(snapshot), release);
  const result = testFailed(snapshot, failure.message);
  release.setCondition('TestSuccess', 'False', result);
  if (ignoresTests(spec, lastAttempt)) release.ctx.event('Warning', result.reason, result.message);
  else release.countFailure(testResultOf(snapshot) === 'failed' ? lastAttempt : undefined);
}
