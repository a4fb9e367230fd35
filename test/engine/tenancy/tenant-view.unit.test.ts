import { expect, test } from 'vitest';
import { TenantReport } from '../../../src/api/tenant-report.ts';
import { refOf } from '../../../src/base/objects.ts';
import { lacksCredentials, sharedPartOf } from '../../../src/engine/tenancy/shared-object.ts';
import { TenantView } from '../../../src/engine/tenancy/tenant-view.ts';
import { ClusterSnapshot } from '../../../src/inspect/cluster/snapshot.ts';
import { gitRepository, manifest } from '../../support/builders.ts';

const platform = { namespace: 'platform' };
const source = (url: string, spec = {}) => gitRepository('fleet', url, spec, platform);

function report(namespace: string, spec: object) {
  const defaults = {
    tenancy: { multiTenant: true },
    objects: [],
    missing: [],
    expires: '2999-01-01T00:00:00Z',
  };
  return manifest(
    TenantReport.apiVersion,
    TenantReport.kind,
    'fairlead',
    { spec: { ...defaults, ...spec } },
    { namespace },
  );
}

test.each([
  ['https://bot:hunter22@git.test/fleet', 'https://git.test/fleet'],
  ['https://hunter22@git.test/fleet', 'https://git.test/fleet'],
  ['https://git.test/fleet?token=hunter22', 'https://git.test/fleet'],
  ['ssh://git:hunter22@git.test/fleet', 'ssh://git@git.test/fleet'],
  ['https://bot:hunter22/@git.test/fleet', undefined],
])('the shared part of a source at %s has no password', (url, shown) => {
  const status = { conditions: [{ type: 'Ready', status: 'False', message: `cannot fetch ${url}` }] };
  const shared = sharedPartOf({ ...source(url), status }, 'read');
  expect(Object(shared.spec).url).toBe(shown);
  expect(JSON.stringify(shared)).not.toContain('hunter22');
  expect(lacksCredentials(shared)).toBe(true);
});

test('a report that names a Secret is cut down when it is read', () => {
  const forged = source('https://git.test/fleet', { secretRef: { name: 'admin' } });
  const read = TenantView.of(report('team-a', { objects: [forged] }))?.find(refOf(forged));
  expect(Object(read).spec).toEqual({
    interval: '1h',
    url: 'https://git.test/fleet',
    ref: { branch: 'main' },
  });
});

test('a report that has expired is ignored', () => {
  expect(TenantView.of(report('team-a', {}))).toBeDefined();
  expect(TenantView.of(report('team-a', { expires: '2020-01-01T00:00:00Z' }))).toBeUndefined();
});

test("a report never stands in for what the user has listed, and two namespaces' copies of a Grant are one", () => {
  const grantTo = (name: string) =>
    manifest(
      'fairlead.dev/v1',
      'Grant',
      'teams',
      { spec: { to: { namespaces: [name] }, resources: [{ kind: 'ConfigMap', name: 'vars' }] } },
      platform,
    );
  const deleted = source('https://git.test/fleet');
  const reports = ['team-a', 'team-b'].map((name) => report(name, { objects: [deleted, grantTo(name)] }));
  const snapshot = new ClusterSnapshot(reports, {
    read: [{ kind: deleted.kind, ...platform }],
    forbidden: [],
  });
  expect(snapshot.get(refOf(deleted))).toBeUndefined();
  expect(snapshot.grantsIn('platform').map(({ spec }) => spec.to.namespaces)).toEqual([['team-a', 'team-b']]);
});
