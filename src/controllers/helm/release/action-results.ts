/** Flux's reasons and messages, which Alerts and dashboards match. */
import type { HelmRelease, ReleaseSnapshot } from '../../../api/helm-release.ts';
import { Failure } from '../../../base/failure.ts';
import { pluralize } from '../../../base/text.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { actionTimeoutMs, type HelmVerb } from '../../../engine/render/helm/runner/flags.ts';
import { describeSnapshot } from './history.ts';
import type { ActionResult, Release } from './release.ts';
import { type DeployVerb, type ReleaseAction, type ReleaseFacts, retryIntervalMs } from './state.ts';

export const REASON_PREFIXES = { install: 'Install', upgrade: 'Upgrade' };

/** What an event is about: a revision, or an attempt to make one. */
export type EventSubject = Pick<
  ReleaseSnapshot,
  'chartVersion' | 'configDigest' | 'appVersion' | 'ociDigest'
>;

export function eventMetadataOf(subject: EventSubject): Record<string, string> {
  const { chartVersion, configDigest, appVersion, ociDigest } = subject;
  return {
    revision: chartVersion,
    token: configDigest,
    ...(appVersion && { 'app-version': appVersion }),
    ...(ociDigest && { 'oci-digest': ociDigest }),
  };
}

export function describeAction(verb: HelmVerb, spec: HelmRelease['spec']): string {
  return `Running '${verb}' action with timeout of ${formatDuration(actionTimeoutMs(verb, spec))}`;
}

export function releaseSucceeded(snapshot: ReleaseSnapshot): ActionResult {
  const verb = snapshot.action === 'install' || snapshot.version === 1 ? 'install' : 'upgrade';
  return {
    reason: `${REASON_PREFIXES[verb]}Succeeded`,
    message: `Helm ${verb} succeeded for release ${describeSnapshot(snapshot)}`,
  };
}

export function testSucceeded(snapshot: ReleaseSnapshot): ActionResult {
  const hooks = Object.values(snapshot.testHooks ?? {}).filter(({ phase }) => phase).length;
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

/** Sets what Reconciling says after a failure. Returns the wait, if the strategy is RetryOnFailure. */
export function announceRetry(verb: DeployVerb, { ctx, spec, self }: Release): number | undefined {
  const retryAfterMs = retryIntervalMs(spec, verb);
  if (retryAfterMs === undefined) return undefined;
  ctx.unfinished = { message: `retrying after ${formatDuration(retryAfterMs)}` };
  ctx.record({ observedGeneration: self.metadata.generation });
  return retryAfterMs;
}

/**
 * The Failure for a reconcile that leaves the release failed. It is retried unless `next` is to stall. It has no
 * event, because each action has had its own.
 */
export function releaseFailure(release: Release, facts: ReleaseFacts, next: ReleaseAction): Failure {
  const { lastAttempt, failures } = facts;
  const remediation = release.condition('Remediated');
  const causes = [lastFailureOf(release), remediation].flatMap((cause) => cause ?? []);
  // As in Flux, a rollback gives Ready its reason, but an uninstall doesn't.
  if (remediation?.reason.startsWith('Rollback')) causes.reverse();
  const reason = causes[0]?.reason ?? `${REASON_PREFIXES[lastAttempt]}Failed`;
  const summary =
    causes.map(({ message }) => message.replace(/\.$/, '')).join('. ') || `Helm ${lastAttempt} failed`;
  if (next.do !== 'stall')
    return new Failure(reason, summary, { retryAfterMs: announceRetry(lastAttempt, release), quiet: true });
  const isExhausted = next.why === 'RetriesExceeded';
  const end = isExhausted
    ? `Failed to ${lastAttempt} after ${pluralize(failures[lastAttempt], 'attempt')}`
    : 'There is no earlier revision to roll back to';
  return new Failure(reason, `${summary}. ${end}`, {
    fix: 'Correct the chart or its values, or try again with the annotation reconcile.fluxcd.io/resetAt',
    terminal: true,
    quiet: true,
    stalledReason: next.why,
    stalledMessage: isExhausted
      ? `Failed to ${lastAttempt} after ${failures[lastAttempt]} attempt(s)`
      : 'Failed to perform remediation: there is no earlier revision to roll back to',
  });
}
