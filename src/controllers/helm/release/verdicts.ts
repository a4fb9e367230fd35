/** Flux's reasons and messages, which Alerts and dashboards match. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { Failure } from '../../../base/failure.ts';
import { count } from '../../../base/text.ts';
import { describeSnapshot } from './history.ts';
import type { Release, Verdict } from './release.ts';
import { type Action, type Facts, retryIntervalMs } from './state.ts';

export const REASONS = { install: 'Install', upgrade: 'Upgrade' };

export function released(snapshot: ReleaseSnapshot): Verdict {
  const verb = snapshot.action === 'install' || snapshot.version === 1 ? 'install' : 'upgrade';
  return {
    reason: `${REASONS[verb]}Succeeded`,
    message: `Helm ${verb} succeeded for release ${describeSnapshot(snapshot)}`,
  };
}

export function tested(snapshot: ReleaseSnapshot): Verdict {
  const hooks = Object.keys(snapshot.testHooks ?? {}).length;
  const result = hooks === 0 ? 'no test hooks' : `${count(hooks, 'test hook')} completed successfully`;
  return {
    reason: 'TestSucceeded',
    message: `Helm test succeeded for release ${describeSnapshot(snapshot)}: ${result}`,
  };
}

export function testFailed(snapshot: ReleaseSnapshot, cause: string): Verdict {
  return {
    reason: 'TestFailed',
    message: `Helm test failed for release ${describeSnapshot(snapshot)}: ${cause}`,
  };
}

/** Why the last install, upgrade or test failed, in Helm's words. */
export function causeOf(
  release: Release,
  among: ReadonlyArray<'Released' | 'TestSuccess'> = ['Released', 'TestSuccess'],
): Verdict | undefined {
  return among.map((type) => release.condition(type)).find((told) => told?.status === 'False');
}

/** For a run that ends with the release failed. Without `stall`, it will be tried again. */
export function setback(release: Release, facts: Facts, stall?: Extract<Action, { do: 'stall' }>): Failure {
  const { spec, lastAttempt, failures } = facts;
  const told = [release.condition('Remediated'), causeOf(release)].filter((verdict) => verdict !== undefined);
  const reason = told[0]?.reason ?? `${REASONS[lastAttempt]}Failed`;
  const story =
    told.map(({ message }) => message.replace(/\.$/, '')).join('. ') || `Helm ${lastAttempt} failed`;
  if (!stall) return new Failure(reason, story, { retryAfterMs: retryIntervalMs(spec, lastAttempt) });
  const end =
    stall.why === 'RetriesExceeded'
      ? `Failed to ${lastAttempt} after ${count(failures[lastAttempt], 'attempt')}`
      : 'There is no earlier revision to roll back to';
  return new Failure(reason, `${story}. ${end}`, {
    fix: 'Correct the chart or its values, or try again with the annotation reconcile.fluxcd.io/resetAt',
    terminal: true,
    stalledReason: stall.why,
  });
}
