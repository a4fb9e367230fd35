/** `status.history`: Flux's summaries of Helm's records, newest first. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { timestamp } from '../../../base/objects.ts';
import { mayHoldRoundedInteger } from '../../../engine/render/helm/values/integers.ts';
import { releaseDigest, valuesDigest } from '../digests.ts';
import { isTestHook, type StoredRelease } from './record.ts';

const MAX_SNAPSHOTS = 5;

export type ReleaseHistory = readonly ReleaseSnapshot[];

/** The snapshot fields that Helm's record doesn't contain. */
export type RevisionProvenance = Pick<ReleaseSnapshot, 'action' | 'ociDigest' | 'testHooks'> &
  Partial<Pick<ReleaseSnapshot, 'configDigest'>>;

export function snapshotOf(
  release: StoredRelease,
  { action, ociDigest, testHooks, configDigest }: RevisionProvenance = {},
): ReleaseSnapshot {
  const { name, namespace, version, info, chart, config } = release;
  const { appVersion } = chart.metadata;
  return {
    apiVersion: 'v2',
    digest: releaseDigest(release, ociDigest),
    name,
    namespace,
    version,
    status: info.status,
    action,
    chartName: String(chart.metadata.name),
    chartVersion: String(chart.metadata.version),
    appVersion: appVersion ? String(appVersion) : undefined,
    configDigest: configDigest && mayHoldRoundedInteger(config) ? configDigest : valuesDigest(config),
    ociDigest,
    firstDeployed: timeOf(info.first_deployed) ?? timestamp(new Date(0)),
    lastDeployed: timeOf(info.last_deployed) ?? timestamp(new Date(0)),
    deleted: timeOf(info.deleted),
    testHooks,
  };
}

function timeOf(text: string): string | undefined {
  return Date.parse(text) > 0 ? timestamp(new Date(text)) : undefined;
}

/** Whether two snapshots are of one revision, whatever its status. A reinstall reuses revision numbers. */
export function isSameRevision(a: ReleaseSnapshot, b: ReleaseSnapshot): boolean {
  return (
    a.version === b.version &&
    a.chartVersion === b.chartVersion &&
    Date.parse(a.lastDeployed) === Date.parse(b.lastDeployed)
  );
}

/** As in Flux, a test that did not run, such as one that `filters` leave out, has an empty result. */
export function testHooksOf({ hooks }: StoredRelease): ReleaseSnapshot['testHooks'] {
  const results = hooks.filter(isTestHook).map(({ name, last_run: run }) => [
    name,
    {
      phase: run.phase || undefined,
      lastStarted: timeOf(run.started_at),
      lastCompleted: timeOf(run.completed_at),
    },
  ]);
  return Object.fromEntries(results);
}

export function testResultOf({ testHooks }: ReleaseSnapshot): 'passed' | 'failed' | 'untested' {
  const phases = Object.values(testHooks ?? {}).map(({ phase }) => phase);
  if (phases.includes('Failed')) return 'failed';
  return testHooks && phases.every((phase) => !phase || phase === 'Succeeded') ? 'passed' : 'untested';
}

/** The newest successful revision before the latest one. */
export function rollbackTarget(history: ReleaseHistory, ignoreTests: boolean): ReleaseSnapshot | undefined {
  const succeeded = (snapshot: ReleaseSnapshot) =>
    ['deployed', 'superseded'].includes(snapshot.status) &&
    (ignoreTests || testResultOf(snapshot) !== 'failed');
  return history.slice(1).find(succeeded);
}

/** The last few revisions, and none before the one that a rollback would return to. */
export function truncateHistory(history: ReleaseHistory, ignoreTests: boolean): ReleaseSnapshot[] {
  const target = rollbackTarget(history, ignoreTests);
  if (!target) return history.slice(0, MAX_SNAPSHOTS);
  return [...history.slice(0, Math.min(history.indexOf(target), MAX_SNAPSHOTS - 1)), target];
}

/** As in Flux, a release that is not in sync keeps its older revisions, but here only a few. */
export function limitHistory(history: ReleaseHistory, ignoreTests: boolean): ReleaseSnapshot[] {
  const recent = history.slice(0, MAX_SNAPSHOTS);
  const target = rollbackTarget(history, ignoreTests);
  return !target || recent.includes(target) ? recent : truncateHistory(history, ignoreTests);
}

/** Flux's format: `podinfo/web.v3 with chart web@1.2.0`. */
export function describeSnapshot(snapshot: ReleaseSnapshot): string {
  const { namespace, name, version, chartName, chartVersion } = snapshot;
  return `${namespace}/${name}.v${version} with chart ${chartName}@${chartVersion}`;
}
