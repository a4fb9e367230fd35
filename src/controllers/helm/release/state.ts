/** Pure functions that determine a release's state and choose the next action. */
import type { HelmRelease, ReleaseSnapshot } from '../../../api/helm-release.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { rollbackTarget, testResultOf } from './history.ts';

type ReleaseSpec = HelmRelease['spec'];
export type DeployVerb = 'install' | 'upgrade';

export interface ReleaseFacts {
  spec: ReleaseSpec;
  /** Helm's records, newest first; empty if it has none. */
  history: readonly ReleaseSnapshot[];
  /** The newest has the wanted chart, values and post-rendering. */
  upToDate: boolean;
  /** The newest is an interrupted install, so its hooks may never have run. */
  interrupted: boolean;
  /** An uninstall stopped at its `pre-delete` hooks, so nothing has been deleted yet. */
  blockedByHook: boolean;
  lastAttempt: DeployVerb;
  /** Counted for the current spec, chart and values. */
  failures: Readonly<Record<DeployVerb, number>>;
  /** A rollback or uninstall was attempted for the last failure, successfully or not. */
  remediated: boolean;
  /** Someone asked for one more install or upgrade. */
  forced: boolean;
}

export type ReleaseState =
  'Absent' | 'Locked' | 'Uninstalling' | 'Failed' | 'OutOfSync' | 'Untested' | 'InSync';

export type ReleaseAction =
  | { do: DeployVerb | 'unlock' | 'test' | 'uninstall' | 'finishUninstall' }
  | { do: 'rollback'; to: ReleaseSnapshot }
  | { do: 'stall'; why: 'RetriesExceeded' | 'MissingRollbackTarget' }
  | { do: 'nothing' };

export function releaseStateOf(facts: ReleaseFacts): ReleaseState {
  const [latest] = facts.history;
  if (!latest || latest.status === 'uninstalled') return 'Absent';
  if (latest.status.startsWith('pending-') || facts.blockedByHook) return 'Locked';
  if (latest.status === 'uninstalling') return 'Uninstalling';
  if (latest.status !== 'deployed') return 'Failed';
  if (!facts.upToDate || (latest.action === 'rollback' && facts.failures.upgrade > 0)) return 'OutOfSync';
  const tests = facts.spec.test?.enable ? testResultOf(latest) : 'passed';
  if (tests === 'untested') return 'Untested';
  return tests === 'failed' && !ignoresTests(facts.spec, facts.lastAttempt) ? 'Failed' : 'InSync';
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

export function nextReleaseAction(state: ReleaseState, facts: ReleaseFacts): ReleaseAction {
  return actions[state](facts);
}

function attempt(deployment: DeployVerb, facts: ReleaseFacts): ReleaseAction {
  return facts.forced || !isExhausted(deployment, facts)
    ? { do: deployment }
    : { do: 'stall', why: 'RetriesExceeded' };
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

function isExhausted(deployment: DeployVerb, { spec, failures }: ReleaseFacts): boolean {
  const { retries = 0 } = spec[deployment]?.remediation ?? {};
  return retryIntervalMs(spec, deployment) === undefined && retries >= 0 && failures[deployment] > retries;
}

function remediatesLastFailure(spec: ReleaseSpec, deployment: DeployVerb): boolean {
  const { remediateLastFailure, retries = 0 } = spec[deployment]?.remediation ?? {};
  return remediateLastFailure ?? (deployment === 'upgrade' && retries > 0);
}

export function ignoresTests(spec: ReleaseSpec, deployment: DeployVerb): boolean {
  return spec[deployment]?.remediation?.ignoreTestFailures ?? spec.test?.ignoreFailures ?? false;
}

/** Undefined unless the strategy is RetryOnFailure. */
export function retryIntervalOf(spec: ReleaseSpec, deployment: DeployVerb): string | undefined {
  const { name, retryInterval = '5m' } = spec[deployment]?.strategy ?? {};
  return name === 'RetryOnFailure' ? retryInterval : undefined;
}

export function retryIntervalMs(spec: ReleaseSpec, deployment: DeployVerb): number | undefined {
  const interval = retryIntervalOf(spec, deployment);
  return interval === undefined ? undefined : parseDuration(interval);
}

/** Whether a new chart name needs a reinstall. Not if we upgraded to that chart ourselves and rolled back. */
export function needsReinstallForChart(
  [latest, before]: ReleaseFacts['history'],
  chartName: string,
  spec: ReleaseSpec,
): boolean {
  if (!latest || spec.upgrade?.chartNameChangeStrategy === 'InPlaceUpdate') return false;
  return latest.chartName !== chartName && !(latest.action === 'rollback' && before?.chartName === chartName);
}
