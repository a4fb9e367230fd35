import { expect, test } from 'vitest';
import { passesToSuccessor } from '../../../src/engine/apply/namespaces/bindings.ts';
import { decideAccess } from '../../../src/runtime/access/decide.ts';
import {
  decideOwnership,
  type NamespaceFacts,
  recordsByName,
} from '../../../src/runtime/access/grants/granted-namespace.ts';
import type { NamespaceGrantRules } from '../../../src/runtime/access/grants/namespace-grant.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import { namespaceGrant } from './namespace-rules.ts';

const PREVIEW = 'team-a--x-prod';
const day = (number: number) => `2026-01-0${number}T00:00:00Z`;
const namespaces: NamespaceFacts[] = [
  { name: 'team-a', uid: 'a', createdAt: day(2) },
  { name: 'team-b', uid: 'b', createdAt: day(4) },
  { name: PREVIEW, uid: 'x', createdAt: day(3), grantedBy: 'teams', labels: { tier: 'preview' } },
  { name: 'team-a--y', uid: 'y', createdAt: day(2) },
];
const record = { name: PREVIEW, uid: 'x', requester: 'team-a', requesterUid: 'a' };
const sibling = { ...record, name: 'team-a--y', uid: 'y' };
const teams = (...records: object[]) => namespaceGrant('teams', {}, records);

function ownershipOf(name: string, grants: readonly NamespaceGrantRules[]) {
  const namespaceOf = (wanted: string) => namespaces.find((one) => one.name === wanted);
  return decideOwnership(recordsByName(grants).get(name) ?? [], namespaceOf);
}

test.each([
  ['both UIDs agree', [teams(record)], 'granted'],
  ['the requester was made again', [teams({ ...record, requesterUid: 'old' })], 'orphaned'],
  ['the requester is gone', [teams({ ...record, requester: 'team-c' })], 'orphaned'],
  ['the namespace was made again', [teams({ ...record, uid: 'old' })], undefined],
  ['an older requester has no recorded UID', [teams({ ...record, requesterUid: undefined })], 'granted'],
  [
    'a younger one has none',
    [teams({ ...record, requester: 'team-b', requesterUid: undefined })],
    'orphaned',
  ],
  ['it is being created', [teams({ ...record, uid: undefined })], 'granted'],
  [
    'someone else created a reserved name',
    [namespaceGrant('other', {}, [{ ...record, uid: undefined }])],
    undefined,
  ],
  [
    'the requester left the grant',
    [namespaceGrant('teams', { to: { namespaces: ['team-b'] } }, [record])],
    'withdrawn',
  ],
  ['the name left the grant', [namespaceGrant('teams', { names: ['pr-*'] }, [record])], 'withdrawn'],
  ['the grant is being deleted', [{ ...teams(record), isDeleted: true }], 'withdrawn'],
  [
    'another grant took over an orphan',
    [teams({ ...record, requesterUid: 'old' }), namespaceGrant('z', {}, [record])],
    'granted',
  ],
  [
    'a reservation competes with an orphan',
    [teams({ ...record, requesterUid: 'old' }, { ...record, uid: undefined })],
    'orphaned',
  ],
])('the state of a namespace when %s', (_, grants, state) => {
  expect(ownershipOf(PREVIEW, grants)?.state).toBe(state);
});

const orphan = { ...record, requesterUid: 'old' };

test.each([
  ['a pattern that only the chosen part matches', { namespaces: ['*-prod'] }, 'platform', record, false],
  ['a pattern that excludes its requester', { namespaces: ['team-*', '!team-a'] }, 'platform', record, false],
  ['a pattern that its requester matches', { namespaces: ['team-*'] }, 'platform', record, true],
  ['its exact name', { namespaces: [PREVIEW] }, 'platform', record, true],
  ['its labels', { namespaceSelector: { matchLabels: { tier: 'preview' } } }, 'platform', record, true],
  ["a pattern of its requester's", { namespaces: ['*-prod'] }, 'team-a', record, true],
  ["a pattern of its requester's other namespace", { namespaces: ['*-prod'] }, 'team-a--y', record, true],
  ["a pattern of its requester's successor", { namespaces: ['team-a--*'] }, 'team-a', orphan, false],
])('whether a Grant reaches a granted namespace by %s', (_, to, home, stored, allowed) => {
  expect(mayRead(PREVIEW, home, to, teams(stored, sibling))).toBe(allowed);
});

test("a Grant in an orphaned namespace gives nothing to its requester's successor", () => {
  const to = { namespaces: ['team-a'] };
  expect([record, orphan].map((stored) => mayRead('team-a', PREVIEW, to, teams(stored)))).toEqual([
    true,
    false,
  ]);
});

function mayRead(from: string, home: string, to: object, grant: NamespaceGrantRules): boolean {
  const spec = { to, resources: [{ kind: 'Secret' as const, name: 'keys', access: 'read' as const }] };
  return decideAccess(
    {
      from: { kind: 'Kustomization', namespace: from, name: 'app' },
      to: { kind: 'Secret', namespace: home, name: 'keys' },
      use: 'read',
    },
    tenancySettings({ multiTenant: true }),
    {
      grantsIn: () => [{ name: 'keys', spec }],
      labelsOf: (name) => namespaces.find((one) => one.name === name)?.labels,
      accessFromOf: () => undefined,
      ownershipOf: (name) => ownershipOf(name, [grant]),
    },
  ).allowed;
}

test.each([
  [{ kind: 'ServiceAccount', name: 'ci', namespace: 'team-a' }, true],
  [{ kind: 'ServiceAccount', name: 'ci', namespace: PREVIEW }, false],
  [{ kind: 'ServiceAccount', name: 'ci', namespace: 'team-a--gone' }, true],
  [{ kind: 'ServiceAccount', name: 'ci', namespace: 'team-a--monitoring' }, false],
  [{ kind: 'User', name: 'system:serviceaccount:team-a:ci' }, true],
  [{ kind: 'User', name: 'system:serviceaccount:team-ab:ci' }, false],
  [{ kind: 'Group', name: 'system:serviceaccounts:team-a' }, true],
  [{ kind: 'Group', name: 'team-a-developers' }, true],
  [{ kind: 'Group', name: 'support' }, false],
])("whether %j passes to the requester's successor", (subject, passes) => {
  const subjects = ['{namespace}-developers', 'support'].map((name) => ({ kind: 'Group', name }));
  const grant = namespaceGrant('teams', { clusterRole: 'edit', subjects });
  expect(passesToSuccessor(subject, { record, grant }, new Set(['team-a--monitoring']))).toBe(passes);
});
