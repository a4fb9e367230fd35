import { expect, test } from 'vitest';
import type { HelmRelease, ReleaseSnapshot } from '../../../src/api/helm-release.ts';
import {
  needsReinstallForChart,
  nextReleaseAction,
  type ReleaseFacts,
} from '../../../src/controllers/helm/release/state.ts';

/** `history` holds statuses, newest first. A `!` after one says that its test failed. */
function decide(
  history: string,
  spec: Partial<HelmRelease['spec']> = {},
  more: Partial<ReleaseFacts> = {},
): string {
  const snapshots = history
    .split(' ')
    .filter(Boolean)
    .map((status, index, all) => ({
      version: all.length - index,
      status: status.replace('!', ''),
      testHooks: status.endsWith('!') ? { check: { phase: 'Failed' } } : undefined,
    }));
  const facts: ReleaseFacts = {
    spec: { interval: '1h', ...spec },
    history: snapshots as ReleaseSnapshot[],
    outdated: undefined,
    interrupted: false,
    blockedByHook: false,
    lastAttempt: 'upgrade',
    failures: { install: 0, upgrade: 0 },
    remediated: false,
    released: false,
    testRunFailed: false,
    forced: false,
    ...more,
  };
  const action = nextReleaseAction(facts);
  return 'to' in action ? `rollback to ${action.to.version}` : 'why' in action ? action.why : action.do;
}

const failedUpgrades = (upgrade: number) => ({ failures: { install: 0, upgrade } });
const failedInstalls = (install: number) => ({
  failures: { install, upgrade: 0 },
  lastAttempt: 'install' as const,
});
const retries = (count: number) => ({ remediation: { retries: count } });

test('a release with no failure is installed, upgraded, tested or left alone', () => {
  expect(decide('')).toBe('install');
  expect(decide('uninstalled')).toBe('install');
  expect(decide('deployed')).toBe('nothing');
  expect(decide('deployed', {}, { forced: true })).toBe('upgrade');
  expect(decide('deployed', {}, { outdated: 'the values have changed' })).toBe('upgrade');
  expect(decide('deployed', { test: { enable: true } })).toBe('test');
  expect(decide('deployed!', { test: { enable: true, ignoreFailures: true } })).toBe('nothing');
});

test('an action that a crash interrupted is finished, never by uninstalling a deployed release', () => {
  expect(decide('pending-upgrade deployed')).toBe('unlock');
  expect(decide('failed deployed', { upgrade: { remediation: { strategy: 'uninstall', retries: 3 } } })).toBe(
    'upgrade',
  );
  expect(decide('failed', {}, { interrupted: true })).toBe('install');
  expect(decide('uninstalling')).toBe('finishUninstall');
  expect(decide('uninstalling', {}, { blockedByHook: true })).toBe('unlock');
});

test('a failure is remediated while retries last, and the last one only as the spec says', () => {
  expect(decide('failed deployed', {}, failedUpgrades(1))).toBe('RetriesExceeded');
  expect(decide('failed deployed', {}, { ...failedUpgrades(1), forced: true })).toBe('upgrade');
  expect(decide('failed failed deployed', { upgrade: retries(1) }, failedUpgrades(2))).toBe('rollback to 1');
  expect(decide('failed deployed', { upgrade: retries(1) }, { ...failedUpgrades(2), remediated: true })).toBe(
    'RetriesExceeded',
  );
  expect(decide('failed failed', { upgrade: retries(1) }, failedUpgrades(1))).toBe('MissingRollbackTarget');
  expect(
    decide(
      'deployed! superseded! superseded',
      { test: { enable: true }, upgrade: retries(-1) },
      failedUpgrades(99),
    ),
  ).toBe('rollback to 1');
  expect(
    decide(
      'failed deployed',
      { upgrade: { remediation: { retries: 1, strategy: 'uninstall' } } },
      failedUpgrades(1),
    ),
  ).toBe('uninstall');
  expect(decide('failed', { install: retries(1) }, failedInstalls(1))).toBe('uninstall');
  expect(decide('failed', { install: retries(1) }, failedInstalls(2))).toBe('RetriesExceeded');
  expect(decide('', { install: retries(1) }, failedInstalls(2))).toBe('RetriesExceeded');
});

test('a rollback to the same chart and values is tried again, unless Flux has reported it as a success', () => {
  const history = [{ version: 3, status: 'deployed', action: 'rollback' }] as ReleaseSnapshot[];
  const after = (more: Partial<ReleaseFacts>) =>
    decide('', { upgrade: retries(3) }, { history, ...failedUpgrades(1), ...more });
  expect(after({ remediated: true })).toBe('upgrade');
  expect(after({ remediated: true, released: true })).toBe('upgrade');
  expect(after({})).toBe('upgrade');
  expect(after({ released: true })).toBe('nothing');
});

test('tests run again if their run broke off, but not for a test that a filter left out', () => {
  const after = (phase: string | undefined, testRunFailed = false) => {
    const testHooks: ReleaseSnapshot['testHooks'] = { first: { phase: 'Succeeded' }, second: { phase } };
    const history = [{ version: 1, status: 'deployed', testHooks }] as ReleaseSnapshot[];
    return decide('', { test: { enable: true } }, { history, testRunFailed });
  };
  expect(after(undefined)).toBe('nothing');
  expect(after(undefined, true)).toBe('test');
  expect(after('Running')).toBe('test');
});

test('RetryOnFailure undoes nothing and never gives up', () => {
  const strategy = { name: 'RetryOnFailure' } as const;
  expect(decide('failed deployed', { upgrade: { strategy } }, failedUpgrades(9))).toBe('upgrade');
  expect(decide('failed', { install: { strategy } }, failedInstalls(9))).toBe('upgrade');
});

test('a rollback to the chart that a release was taken over with is no reason to reinstall it', () => {
  const isOther = (history: Array<Partial<ReleaseSnapshot>>, spec = {}) =>
    needsReinstallForChart(history as ReleaseSnapshot[], 'new', { interval: '1h', ...spec });
  const rolledBack = { chartName: 'old', action: 'rollback' };
  expect(isOther([rolledBack, { chartName: 'new' }, { chartName: 'old' }])).toBe(false);
  expect(isOther([rolledBack, { chartName: 'old' }])).toBe(true);
  expect(isOther([{ chartName: 'old' }, { chartName: 'new' }])).toBe(true);
  expect(isOther([{ chartName: 'old' }], { upgrade: { chartNameChangeStrategy: 'InPlaceUpdate' } })).toBe(
    false,
  );
  expect(isOther([])).toBe(false);
});
