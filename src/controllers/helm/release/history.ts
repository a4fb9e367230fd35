/** `status.history`: Helm's records as Flux sums them up, newest first. */
import type { HelmRelease, ReleaseSnapshot } from '../../../api/helm-release.ts';
import { timestamp } from '../../../base/objects.ts';
import { releaseDigest, valuesDigest } from '../digests.ts';
import { type StoredRelease, testsOf } from './record.ts';

const MOST_SNAPSHOTS = 5;

/** What a record doesn't say of itself. */
export type Provenance = Pick<ReleaseSnapshot, 'action' | 'ociDigest' | 'testHooks'>;

export function snapshotOf(
  release: StoredRelease,
  { action, ociDigest, testHooks }: Provenance = {},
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
    configDigest: valuesDigest(config),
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

/** Whether two snapshots are of one revision, whatever has become of it. A reinstall reuses the numbers. */
export function isSameRevision(a: ReleaseSnapshot, b: ReleaseSnapshot): boolean {
  return (
    a.version === b.version &&
    a.chartVersion === b.chartVersion &&
    Date.parse(a.lastDeployed) === Date.parse(b.lastDeployed)
  );
}

/** The results of the tests that `filters` select. */
export function testHooksOf(
  release: StoredRelease,
  test: HelmRelease['spec']['test'],
): ReleaseSnapshot['testHooks'] {
  const results = testsOf(release, test).map(({ name, last_run: run }) => [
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
  return testHooks && phases.every((phase) => phase === 'Succeeded') ? 'passed' : 'untested';
}

/** The newest revision before the latest that worked. */
export function rollbackTarget(
  history: readonly ReleaseSnapshot[],
  ignoreTests: boolean,
): ReleaseSnapshot | undefined {
  return history
    .slice(1)
    .find(
      (snapshot) =>
        ['deployed', 'superseded'].includes(snapshot.status) &&
        (ignoreTests || testResultOf(snapshot) !== 'failed'),
    );
}

/** The last few revisions, and none before the one that a rollback would return to. */
export function truncated(history: readonly ReleaseSnapshot[], ignoreTests: boolean): ReleaseSnapshot[] {
  const target = rollbackTarget(history, ignoreTests);
  if (!target) return history.slice(0, MOST_SNAPSHOTS);
  return [...history.slice(0, Math.min(history.indexOf(target), MOST_SNAPSHOTS - 1)), target];
}

/** `podinfo/web.v3 with chart web@1.2.0`, as Flux's messages have it. */
export function describeSnapshot({
  namespace,
  name,
  version,
  chartName,
  chartVersion,
}: ReleaseSnapshot): string {
  return `${namespace}/${name}.v${version} with chart ${chartName}@${chartVersion}`;
}
