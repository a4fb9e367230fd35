/** Flux's reasons and messages, which Alerts and dashboards match. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { Failure } from '../../../base/failure.ts';
import { pluralize } from '../../../base/text.ts';
import { describeSnapshot } from './history.ts';
import type { ActionResult, Release } from './release.ts';
import { type ReleaseAction, type ReleaseFacts, retryIntervalMs } from './state.ts';

export const REASON_PREFIXES = { install: 'Install', upgrade: 'Upgrade' };

export function releaseSucceeded(snapshot: ReleaseSnapshot): ActionResult {
  const verb = snapshot.action === 'install' || snapshot.version === 1 ? 'install' : 'upgrade';
  return {
    reason: `${REASON_PREFIXES[verb]}Succeeded`,
    message: `Helm ${verb} succeeded for release ${describeSnapshot(snapshot)}`,
  };
}

export function testSucceeded(snapshot: ReleaseSnapshot): ActionResult {
  const hooks = Object.keys(snapshot.testHooks ?? {}).length;
  const result = hooks === 0 ? 'no test hooks' : `${pluralize(hooks, 'test hook')} completed successfully`;
  return {
    reason: 'TestSucceeded',
    message: `Helm test succeeded for release ${describeSnapshot(snapshot)}: ${result}`,
  };
}

export function testFailed(snapshot: ReleaseSnapshot, cause: string): ActionResult {
  return {
    reason: 'TestFailed',
    message: `Helm test failed for release ${describeSnapshot(snapshot)}: ${cause}`,
  };
}

/** Why the last install, upgrade or test failed, in Helm's words. */
export function lastFailureOf(release: Release, ignoreTests = false): ActionResult | undefined {
  const conditions = [
    release.condition('Released'),
    ignoreTests ? undefined : release.condition('TestSuccess'),
  ];
  return conditions.find((condition) => condition?.status === 'False');
}

/** The Failure for a reconcile that leaves the release failed. It is retried unless `next` is to stall. */
export function releaseFailure(release: Release, facts: ReleaseFacts, next: ReleaseAction): Failure {
  const { spec, lastAttempt, failures } = facts;
  const causes = [release.condition('Remediated'), lastFailureOf(release)].flatMap((cause) => cause ?? []);
  const reason = causes[0]?.reason ?? `${REASON_PREFIXES[lastAttempt]}Failed`;
  const summary =
    causes.map(({ message }) => message.replace(/\.$/, '')).join('. ') || `Helm ${lastAttempt} failed`;
  if (next.do !== 'stall')
    return new Failure(reason, summary, { retryAfterMs: retryIntervalMs(spec, lastAttempt) });
  const end =
    next.why === 'RetriesExceeded'
      ? `Failed to ${lastAttempt} after ${pluralize(failures[lastAttempt], 'attempt')}`
      : 'There is no earlier revision to roll back to';
  return new Failure(reason, `${summary}. ${end}`, {
    fix: 'Correct the chart or its values, or try again with the annotation reconcile.fluxcd.io/resetAt',
    terminal: true,
    stalledReason: next.why,
  });
}
