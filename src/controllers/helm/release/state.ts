/** Names the state of a release and chooses what to do about it. Nothing here has an effect. */
import type { HelmRelease, ReleaseSnapshot } from '../../../api/helm-release.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { rollbackTarget, testResultOf } from './history.ts';

type Spec = HelmRelease['spec'];
export type Deployment = 'install' | 'upgrade';

export interface Facts {
  spec: Spec;
  /** Helm's records, newest first; empty if it has none. */
  history: readonly ReleaseSnapshot[];
  /** The newest has the wanted chart, values and post-rendering. */
  upToDate: boolean;
  /** The newest is an install that was cut short, so its hooks may never have run. */
  interrupted: boolean;
  /** An uninstall got no further than its `pre-delete` hooks, so the release is still whole. */
  heldByHook: boolean;
  lastAttempt: Deployment;
  /** For the present spec, chart and values. */
  failures: Readonly<Record<Deployment, number>>;
  /** The last failure has had its rollback or uninstall, whether or not that worked. */
  remediated: boolean;
  /** Someone asked for one more install or upgrade. */
  forced: boolean;
}

export type State = 'Absent' | 'Locked' | 'Uninstalling' | 'Failed' | 'OutOfSync' | 'Untested' | 'InSync';

export type Action =
  | { do: Deployment | 'unlock' | 'test' | 'uninstall' | 'finishUninstall' }
  | { do: 'rollback'; to: ReleaseSnapshot }
  | { do: 'stall'; why: 'RetriesExceeded' | 'MissingRollbackTarget' }
  | { do: 'nothing' };

export function stateOf(facts: Facts): State {
  const [latest] = facts.history;
  if (!latest || latest.status === 'uninstalled') return 'Absent';
  if (latest.status.startsWith('pending-') || facts.heldByHook) return 'Locked';
  if (latest.status === 'uninstalling') return 'Uninstalling';
  if (latest.status !== 'deployed') return 'Failed';
  if (!facts.upToDate || (latest.action === 'rollback' && facts.failures.upgrade > 0)) return 'OutOfSync';
  const tests = facts.spec.test?.enable ? testResultOf(latest) : 'passed';
  if (tests === 'untested') return 'Untested';
  return tests === 'failed' && !ignoresTests(facts.spec, facts.lastAttempt) ? 'Failed' : 'InSync';
}

const actions: Record<State, (facts: Facts) => Action> = {
  Absent: (facts) => attempt('install', facts),
  Locked: () => ({ do: 'unlock' }),
  Uninstalling: () => ({ do: 'finishUninstall' }),
  Failed: afterFailure,
  OutOfSync: (facts) => attempt('upgrade', facts),
  Untested: ({ forced }) => ({ do: forced ? 'upgrade' : 'test' }),
  InSync: ({ forced }) => ({ do: forced ? 'upgrade' : 'nothing' }),
};

export function actionFor(state: State, facts: Facts): Action {
  return actions[state](facts);
}

function attempt(deployment: Deployment, facts: Facts): Action {
  return facts.forced || !isExhausted(deployment, facts)
    ? { do: deployment }
    : { do: 'stall', why: 'RetriesExceeded' };
}

function afterFailure(facts: Facts): Action {
  const { spec, lastAttempt, history } = facts;
  const again: Action = { do: facts.interrupted ? 'install' : 'upgrade' };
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

function isExhausted(deployment: Deployment, { spec, failures }: Facts): boolean {
  const { retries = 0 } = spec[deployment]?.remediation ?? {};
  return retryIntervalMs(spec, deployment) === undefined && retries >= 0 && failures[deployment] > retries;
}

function remediatesLastFailure(spec: Spec, deployment: Deployment): boolean {
  const { remediateLastFailure, retries = 0 } = spec[deployment]?.remediation ?? {};
  return remediateLastFailure ?? (deployment === 'upgrade' && retries > 0);
}

export function ignoresTests(spec: Spec, deployment: Deployment): boolean {
  return spec[deployment]?.remediation?.ignoreTestFailures ?? spec.test?.ignoreFailures ?? false;
}

/** Undefined unless the strategy is RetryOnFailure. */
export function retryIntervalOf(spec: Spec, deployment: Deployment): string | undefined {
  const { name, retryInterval = '5m' } = spec[deployment]?.strategy ?? {};
  return name === 'RetryOnFailure' ? retryInterval : undefined;
}

export function retryIntervalMs(spec: Spec, deployment: Deployment): number | undefined {
  const interval = retryIntervalOf(spec, deployment);
  return interval === undefined ? undefined : parseDuration(interval);
}

/** Whether the release must be reinstalled. Not if we put the wanted chart on it ourselves, and rolled that back. */
export function isOfOtherChart([latest, before]: Facts['history'], chartName: string, spec: Spec): boolean {
  if (!latest || spec.upgrade?.chartNameChangeStrategy === 'InPlaceUpdate') return false;
  return latest.chartName !== chartName && !(latest.action === 'rollback' && before?.chartName === chartName);
}
