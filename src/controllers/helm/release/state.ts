/** Pure functions that determine a release's state and choose the next action. */
import type { HelmRelease, ReleaseSnapshot } from '../../../api/helm-release.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { type ReleaseHistory, rollbackTarget, testResultOf } from './history.ts';

type ReleaseSpec = HelmRelease['spec'];
export type DeployVerb = 'install' | 'upgrade';

export interface ReleaseFacts {
  spec: ReleaseSpec;
  /** Helm's records, newest first; empty if it has none. */
  history: ReleaseHistory;
  /** How the newest differs from the wanted chart, values and post-rendering, if at all. */
  outdated: string | undefined;
  /** The newest is an interrupted install, so its hooks may never have run. */
  interrupted: boolean;
  /** An uninstall stopped at its `pre-delete` hooks, so nothing has been deleted yet. */
  blockedByHook: boolean;
  lastAttempt: DeployVerb;
  /** Counted for the current spec, chart and values. */
  failures: Readonly<Record<DeployVerb, number>>;
  /** A rollback or uninstall was attempted for the last failure, successfully or not. */
  remediated: boolean;
  /** The last install or upgrade is reported as a success. */
  released: boolean;
  /** The last test run is reported as a failure, which it also is if a test could not be started. */
  testRunFailed: boolean;
  /** Someone asked for one more install or upgrade. */
  forced: boolean;
}

type ReleaseState = 'Absent' | 'Locked' | 'Uninstalling' | 'Failed' | 'OutOfSync' | 'Untested' | 'InSync';

export type ReleaseAction =
  | { do: DeployVerb | 'unlock' | 'test' | 'uninstall' | 'finishUninstall' }
  | { do: 'rollback'; to: ReleaseSnapshot }
  | { do: 'stall'; why: 'RetriesExceeded' | 'MissingRollbackTarget' }
  | { do: 'nothing' };

function releaseStateOf(facts: ReleaseFacts): ReleaseState {
  const [latest] = facts.history;
  if (!latest || latest.status === 'uninstalled') return 'Absent';
  if (latest.status.startsWith('pending-') || facts.blockedByHook) return 'Locked';
  if (latest.status === 'uninstalling') return 'Uninstalling';
  if (latest.status !== 'deployed') return 'Failed';
  if (facts.outdated || isUndone(facts)) return 'OutOfSync';
  if (!facts.spec.test?.enable) return 'InSync';
  const tests = testResultOf(latest);
  if (tests === 'failed') return ignoresTests(facts.spec, facts.lastAttempt) ? 'InSync' : 'Failed';
  return tests === 'untested' || facts.testRunFailed ? 'Untested' : 'InSync';
}

/**
 * Whether the wanted upgrade was rolled back, even if it had the same chart and values. Flux then reports a
 * success and tries no more, and what it has settled is left so.
 */
function isUndone({ history: [latest], failures, released, remediated }: ReleaseFacts): boolean {
  return latest?.action === 'rollback' && failures.upgrade > 0 && (remediated || !released);
}

const actions: Record<ReleaseState, (facts: ReleaseFacts) => ReleaseAction> = {
  Absent: (facts) => attempt('install', facts),
  Locked: () => ({ do: 'unlock' }),
  Uninstalling: () => ({ do: 'finishUninstall' }),
  Failed: afterFailure,
  OutOfSync: (facts) => attempt('upgrade', facts),
  Untested: ({ forced }) => ({ do: forced ? 'upgrade' : 'test' }),
  InSync: ({ forced }) => ({ do: forced ? 'upgrade' : 'nothing' }),
};

export function nextReleaseAction(facts: ReleaseFacts): ReleaseAction {
  return actions[releaseStateOf(facts)](facts);
}

/** Why the release needs its next action, in one clause that shows no values. */
export function whyActionIsNeeded(facts: ReleaseFacts): string {
  const [latest] = facts.history;
  const inStatus = `revision ${latest?.version} has the status ${latest?.status}`;
  const forced = 'an upgrade was forced';
  const reasons: Record<ReleaseState, string> = {
    Absent: 'the release is not installed',
    Locked: inStatus,
    Uninstalling: inStatus,
    Failed: latest?.status === 'deployed' ? `revision ${latest.version} has failed its tests` : inStatus,
    OutOfSync: facts.outdated ?? 'the last upgrade was rolled back, and retries are left',
    Untested: facts.forced ? forced : 'the tests have not run',
    InSync: forced,
  };
  return reasons[releaseStateOf(facts)];
}

function attempt(verb: DeployVerb, facts: ReleaseFacts): ReleaseAction {
  return facts.forced || !isExhausted(verb, facts) ? { do: verb } : { do: 'stall', why: 'RetriesExceeded' };
}

function afterFailure(facts: ReleaseFacts): ReleaseAction {
  const { spec, lastAttempt, history } = facts;
  const again: ReleaseAction = { do: facts.interrupted ? 'install' : 'upgrade' };
  if (facts.forced || facts.failures[lastAttempt] === 0 || retryIntervalMs(spec, lastAttempt) !== undefined)
    return again;
  const exhausted = isExhausted(lastAttempt, facts);
  if (exhausted && (facts.remediated || !remediatesLastFailure(spec, lastAttempt)))
    return { do: 'stall', why: 'RetriesExceeded' };
  if (lastAttempt === 'install' || spec.upgrade?.remediation?.strategy === 'uninstall')
    return { do: 'uninstall' };
  if (facts.remediated) return again;
  const to = rollbackTarget(history, ignoresTests(spec, lastAttempt));
  return to ? { do: 'rollback', to } : { do: 'stall', why: 'MissingRollbackTarget' };
}

function isExhausted(verb: DeployVerb, { spec, failures }: ReleaseFacts): boolean {
  const { retries = 0 } = spec[verb]?.remediation ?? {};
  return retryIntervalMs(spec, verb) === undefined && retries >= 0 && failures[verb] > retries;
}

function remediatesLastFailure(spec: ReleaseSpec, verb: DeployVerb): boolean {
  const { remediateLastFailure, retries = 0 } = spec[verb]?.remediation ?? {};
  return remediateLastFailure ?? (verb === 'upgrade' && retries > 0);
}

export function ignoresTests(spec: ReleaseSpec, verb: DeployVerb): boolean {
  return spec[verb]?.remediation?.ignoreTestFailures ?? spec.test?.ignoreFailures ?? false;
}

/** Undefined unless the strategy is RetryOnFailure. */
export function retryIntervalOf(spec: ReleaseSpec, verb: DeployVerb): string | undefined {
  const { name, retryInterval = '5m' } = spec[verb]?.strategy ?? {};
  return name === 'RetryOnFailure' ? retryInterval : undefined;
}

export function retryIntervalMs(spec: ReleaseSpec, verb: DeployVerb): number | undefined {
  const interval = retryIntervalOf(spec, verb);
  return interval === undefined ? undefined : parseDuration(interval);
}

/** Whether a new chart name needs a reinstall. Not if we upgraded to that chart ourselves and rolled back. */
export function needsReinstallForChart(
  [latest, before]: ReleaseHistory,
  chartName: string,
  spec: ReleaseSpec,
): boolean {
  if (!latest || spec.upgrade?.chartNameChangeStrategy === 'InPlaceUpdate') return false;
  return latest.chartName !== chartName && !(latest.action === 'rollback' && before?.chartName === chartName);
}
