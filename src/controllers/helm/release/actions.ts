/** Carries out an action, looks at what it left, and says how it went. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { flagsFor, skipping } from '../../../engine/render/helm/driver/flags.ts';
import { Lens } from '../../../engine/render/helm/driver/lens.ts';
import { Superseded } from '../../../runtime/context.ts';
import type { WantedChart } from '../chart-source.ts';
import { postRenderDigests, UNKNOWN_POST_RENDERING } from '../digests.ts';
import { announce, deploy, rollBack } from './deploy.ts';
import { helm } from './helm.ts';
import {
  describeSnapshot,
  isSameRevision,
  type Provenance,
  snapshotOf,
  testHooksOf,
  testResultOf,
} from './history.ts';
import { admitHooks } from './objects.ts';
import type { Observed, WantedValues } from './observe.ts';
import { skippedTestsOf, withRunsSince } from './record.ts';
import type { Release, Verdict } from './release.ts';
import { type Action, type Deployment, type Facts, ignoresTests, retryIntervalMs } from './state.ts';
import { uninstall } from './uninstall.ts';
import { causeOf, REASONS, released, tested, testFailed } from './verdicts.ts';

const unlockedFrom = (status: string) => `Release unlocked from stale '${status}' state`;
export const INTERRUPTED_INSTALL = unlockedFrom('pending-install');

export interface Wanted {
  chart: WantedChart;
  values: WantedValues;
  forced: boolean;
}

export interface Stage {
  readonly release: Release;
  readonly wanted: Wanted;
  readonly observed: Observed;
  /** Reads Helm's records again. `provenance` is for a revision that the action made. */
  observe(provenance?: Provenance): Promise<void>;
}

export async function perform(action: Action, facts: Facts, stage: Stage): Promise<void> {
  switch (action.do) {
    case 'install':
    case 'upgrade':
      return installOrUpgrade(action.do, facts, stage);
    case 'rollback':
      return rollBackTo(action.to, stage);
    case 'uninstall':
      return uninstallFailed(stage);
    case 'finishUninstall':
      await uninstall(stage.release, 'remediate');
      return stage.observe();
    case 'unlock':
      return unlock(facts, stage);
    case 'test':
      return test(facts, stage);
  }
}

/** The failure of a task, for the caller to report. What ends the whole run is thrown. */
async function failureOf({ ctx }: Release, task: () => Promise<void>): Promise<Failure | undefined> {
  try {
    return void (await task());
  } catch (error) {
    if (error instanceof Superseded || ctx.signal.aborted) throw error;
    return asFailure(error, 'ReconciliationFailed');
  }
}

async function installOrUpgrade(verb: Deployment, facts: Facts, stage: Stage): Promise<void> {
  const { release, wanted, observed } = stage;
  const { ctx, spec, place } = release;
  const { inventory, storageNamespace } = release.status;
  const chart = await wanted.chart.open();
  release.record({ lastAttemptedReleaseAction: verb });
  release.retract('Remediated', 'TestSuccess');
  const startedAt = performance.now();
  const failure = await failureOf(release, () =>
    deploy(release, { verb, chart, values: wanted.values.values, observed, resumes: facts.interrupted }),
  );
  release.record({
    lastAttemptedReleaseActionDuration: formatDuration(Math.round(performance.now() - startedAt)),
  });
  await stage.observe({ action: verb, ociDigest: wanted.chart.ociDigest });
  const made = stage.observed.origin === 'made' ? stage.observed.history[0] : undefined;
  if (!failure && made?.status === 'deployed') {
    release.record(postRenderDigests(spec));
    if (retryIntervalMs(spec, verb) !== undefined) release.clearFailures();
    return succeed('Released', released(made), release);
  }
  const cause = failure ?? new Failure('ReconciliationFailed', 'Helm could not store the result');
  const subject = `Helm ${verb} failed for release ${place.namespace}/${place.name} with chart ${wanted.chart.name}@${wanted.chart.version}`;
  const reason = `${REASONS[verb]}Failed`;
  release.tell('Released', 'False', { reason, message: `${subject}: ${ctx.describe(cause)}` });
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

function succeed(type: 'Released' | 'TestSuccess' | 'Remediated', verdict: Verdict, release: Release): void {
  release.tell(type, 'True', verdict);
  release.ctx.event('Normal', verdict.reason, verdict.message);
}

/** The run may end on the remedy, so the failure that called for it gets an event of its own. */
async function remedy(
  release: Release,
  reason: string,
  subject: string,
  task: () => Promise<void>,
): Promise<boolean> {
  const cause = causeOf(release);
  if (cause) release.ctx.event('Warning', cause.reason, cause.message);
  const failure = await failureOf(release, task);
  if (!failure)
    succeed('Remediated', { reason: `${reason}Succeeded`, message: `${subject} succeeded` }, release);
  else {
    release.countFailure();
    release.tell('Remediated', 'False', {
      reason: `${reason}Failed`,
      message: `${subject} failed: ${release.ctx.describe(failure)}`,
    });
  }
  return !failure;
}

async function rollBackTo(target: ReleaseSnapshot, stage: Stage): Promise<void> {
  const { release } = stage;
  // The digests are of the revision that was deployed last, such as one that then failed its tests.
  if (target.status !== 'deployed') release.record(UNKNOWN_POST_RENDERING);
  await remedy(release, 'Rollback', `Helm rollback to previous release ${describeSnapshot(target)}`, () =>
    rollBack(release, target),
  );
  await stage.observe({ action: 'rollback', ociDigest: target.ociDigest });
}

async function uninstallFailed(stage: Stage): Promise<void> {
  const { release } = stage;
  const [failed] = stage.observed.history;
  if (!failed) return;
  const subject = `Helm uninstall remediation for release ${describeSnapshot(failed)}`;
  // After a restart that had lost the count, the failed install would be upgraded, without its hooks.
  await release.ctx.persist();
  const isGone = await remedy(release, 'Uninstall', subject, () => uninstall(release, 'remediate'));
  await stage.observe();
  if (isGone && !stage.observed.latest)
    release.record({ history: [{ ...failed, status: 'uninstalled', action: 'uninstall-remediation' }] });
}

/** No Helm of ours is at work on it: we hold the release's lock, and none outlives its proxy. */
async function unlock({ spec, lastAttempt }: Facts, stage: Stage): Promise<void> {
  const { release } = stage;
  const { latest } = stage.observed;
  if (!latest) return;
  const { status } = latest.snapshot;
  const [before] = release.self.status.history ?? [];
  const hadWorked = before?.status === 'deployed' && isSameRevision(before, latest.snapshot);
  // Either leads to an upgrade, which puts back what may be missing, but a rollback returns to only one of them.
  await release.storage.setStatus(latest.entry, hadWorked ? 'superseded' : 'failed', unlockedFrom(status));
  const message = `Unlocked Helm release ${describeSnapshot(latest.snapshot)} in ${status} state`;
  const cause = ignoresTests(spec, lastAttempt) ? causeOf(release, ['Released']) : causeOf(release);
  // The failure that an uninstall was to remedy is still what the user must put right.
  if (status !== 'uninstalling' || !cause)
    release.tell('Released', 'False', { reason: 'PendingRelease', message });
  // Failures from before it worked call for no remedy now.
  if (hadWorked && !cause) release.clearFailures();
  release.ctx.event('Normal', 'PendingRelease', message);
  await stage.observe();
}

async function test({ lastAttempt }: Facts, stage: Stage): Promise<void> {
  const { release } = stage;
  const { ctx, spec } = release;
  const { latest, history } = stage.observed;
  if (!latest) return;
  await announce('test', release);
  const before = await release.storage.read(latest.entry);
  const failure = await failureOf(release, async () => {
    const lens = new Lens(release.target.kube);
    await admitHooks(before, 'test', lens, release);
    const flags = flagsFor('test', spec, true, skipping(skippedTestsOf(before, spec.test)));
    await helm(release, { verb: 'test', flags, lens });
  });
  const record = await release.storage.read(latest.entry);
  // A run that fails early leaves the results of an earlier one in the record.
  const testHooks = testHooksOf(failure ? withRunsSince(before, record) : record, spec.test);
  const snapshot = snapshotOf(record, { ...history[0], testHooks });
  release.record({ history: [snapshot, ...history.slice(1)] });
  await stage.observe();
  if (!failure) return succeed('TestSuccess', tested(snapshot), release);
  const verdict = testFailed(snapshot, failure.message);
  release.tell('TestSuccess', 'False', verdict);
  if (ignoresTests(spec, lastAttempt)) ctx.event('Warning', verdict.reason, verdict.message);
  else release.countFailure(testResultOf(snapshot) === 'failed' ? lastAttempt : undefined);
}
