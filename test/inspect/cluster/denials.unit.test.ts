import { expect, test } from 'vitest';
import type { KubeObject } from '../../../src/base/objects.ts';
import { buildAccessReport } from '../../../src/inspect/cluster/access.ts';
import { pipelineTypes } from '../../../src/inspect/cluster/load.ts';
import { ClusterSnapshot } from '../../../src/inspect/cluster/snapshot.ts';
import { suggestedName } from '../../../src/runtime/access/grants/decide-namespace.ts';
import { suggestedGrant } from '../../../src/runtime/access/suggested-grant.ts';
import { imageUpdateAutomation, kustomization, manifest, namespace } from '../../support/builders.ts';

const from = { kind: 'Kustomization', namespace: 'team-a', name: 'shop' };
const to = { kind: 'GitRepository', namespace: 'platform', name: 'fleet' };
const least = suggestedGrant({ from, to, use: 'read', paths: ['base'] });
const base = { kind: 'GitRepository', name: 'fleet', paths: ['base'] };

/** The Grant of each refusal that `access` lists, for a status with these Grants. */
function printedFor(grants: object[], object = kustomization('shop', {}, { namespace: 'team-a' })) {
  const message = grants.map((grant) => JSON.stringify(grant)).join('\n');
  const conditions = [
    { type: 'Ready', status: 'False', reason: 'AccessDenied', message: 'a harmless request' },
    { type: 'GrantSuggested', status: 'True', reason: 'AccessDenied', message },
  ];
  const objects: KubeObject[] = [{ ...object, status: { conditions } }, namespace('team-a')];
  const snapshot = new ClusterSnapshot(objects, { read: pipelineTypes, forbidden: [] });
  return buildAccessReport(snapshot).refused.map(({ grant }) => grant);
}

const edited = (spec: object) => ({
  ...least,
  spec: { to: { namespaces: ['team-a'] }, resources: [base], ...spec },
});

test.each([
  ['as it was suggested', edited({})],
  ['with the name of a Grant that exists', { ...least, metadata: { name: 'teams', namespace: 'platform' } }],
  ['with a second resource', edited({ resources: [base, { kind: 'Secret', name: 'git' }] })],
  ['with a second grantee', edited({ to: { namespaces: ['team-a', '*'], namespaceSelector: {} } })],
])('a Grant in a status, %s, is printed as the least for its first request', (_, grant) => {
  expect(printedFor([grant])).toEqual([least]);
  expect(printedFor([{}, grant])).toEqual([undefined, least]);
});

test.each([
  ['every namespace', edited({ to: { namespaces: ['***'] } })],
  ['another namespace', edited({ to: { namespaces: ['team-b'] } })],
  ['every object', edited({ resources: [{ ...base, name: '*' }] })],
  ['every branch', edited({ resources: [{ ...base, access: 'write', branches: ['*'] }] })],
])('a Grant in a status that is for %s is not printed', (_, grant) => {
  expect(printedFor([grant, grant])).toEqual([undefined]);
});

test("an automation's status may suggest a Grant for the namespace of a policy", () => {
  const bot = imageUpdateAutomation('bot', {}, { namespace: 'platform' });
  expect(printedFor([edited({})], bot)).toEqual([least]);
});

test('a NamespaceGrant is printed with the terms that the controller would suggest, whatever the status says', () => {
  const stored = (name: string, names: string[]) =>
    manifest('fairlead.dev/v1', 'NamespaceGrant', name, {
      spec: { to: { namespaces: ['team-a'] }, names, clusterRole: 'cluster-admin' },
    });
  expect(printedFor([stored(suggestedName('preview', 'team-a'), ['preview'])])).toMatchObject([
    { spec: { names: ['preview'], clusterRole: 'edit' } },
  ]);
  for (const grant of [stored('teams', ['preview']), stored(suggestedName('*', 'team-a'), ['*'])])
    expect(printedFor([grant])).toEqual([undefined]);
});
