import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure, failuresOf } from '../../../src/base/failure.ts';
import { decideNamespace } from '../../../src/runtime/access/grants/decide-namespace.ts';
import {
  checkNamespaceGrant,
  type NamespaceGrantRules,
  type NamespaceGrantSpec,
} from '../../../src/runtime/access/grants/namespace-grant.ts';
import { seeded } from '../../support/seeded.ts';
import { namespaceGrant, rulesOf } from './namespace-rules.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const requesters = ['team-a', 'team-b', 'team-a-b', 'shop'];
const names = [
  'team-a--x',
  'team-a--y',
  'team-a--z',
  'team-a-x',
  'team-a-b-x',
  'team-b--x',
  'pr-1',
  'pr-2',
  'odd',
];

function decide(grants: readonly NamespaceGrantRules[], requester: string, name: string) {
  const all = requesters.map((one) => ({ name: one, uid: `uid-${one}` }));
  const others = all.filter((other) => other.name !== requester);
  return decideNamespace({ name, requester: { name: requester, uid: `uid-${requester}` }, others }, grants);
}

function refusal(grants: readonly NamespaceGrantRules[], requester: string, name: string): Failure {
  const decision = decide(grants, requester, name);
  if (decision instanceof Failure) return decision;
  throw new Error(`allowed by ${decision.name}`);
}

/** The grants once the requester has asked for each name in turn. */
function afterRequests(grants: readonly NamespaceGrantRules[], requester: string, wanted: readonly string[]) {
  let now = [...grants];
  for (const name of wanted) {
    const decision = decide(now, requester, name);
    const record = { name, uid: name, requester, requesterUid: `uid-${requester}` };
    if (now.some(({ namespaces }) => namespaces.some((one) => one.name === name))) continue;
    now = now.map((grant) =>
      grant === decision ? { ...grant, namespaces: [...grant.namespaces, record] } : grant,
    );
  }
  return now;
}

const copyOf = (kind: string, name: string, namespace = 'platform') => ({ kind, namespace, name });
const maybe = <T>(...values: T[]) => fc.constantFrom(undefined, ...values);
const grantees = {
  'team-*': ['team-a', 'team-b', 'team-a-b'],
  'team-a': ['team-a'],
  '/team-b|shop/': ['team-b', 'shop'],
};
const specs = fc.record({
  to: fc.constantFrom(...Object.keys(grantees)).map((pattern) => ({ namespaces: [pattern] })),
  names: fc.subarray(['{namespace}--*', '{namespace}-*', 'pr-*', 'team-a--x'], {
    minLength: 1,
    maxLength: 2,
  }),
  limit: maybe(0, 1, 2, 3),
  clusterRole: fc.constantFrom('view', 'edit', 'edit', 'admin', 'custom'),
  subjects: fc.subarray([
    { kind: 'Group', name: '{namespace}-developers' },
    { kind: 'User', name: 'eli' },
  ]),
  labels: maybe(...['privileged', 'baseline', 'restricted'].map((level) => ({ [ENFORCE]: level })), {
    zone: 'inner',
  }),
  copy: fc.subarray([
    copyOf('Secret', 'pull'),
    copyOf('ResourceQuota', 'small'),
    copyOf('NetworkPolicy', 'closed'),
    copyOf('NetworkPolicy', 'ajar'),
  ]),
  cleanup: maybe('WhenEmpty', 'Always'),
});

/** The ways in which `terms` give more than `other`. */
function widerThan(terms: NamespaceGrantSpec, other: NamespaceGrantSpec): string[] {
  const includedRoles: Record<string, string[]> = { edit: ['view'], admin: ['view', 'edit'] };
  const looseness = ({ labels }: NamespaceGrantSpec) =>
    ['restricted', 'baseline', undefined, 'privileged'].indexOf(labels?.[ENFORCE]);
  const copied = ({ copy = [] }: NamespaceGrantSpec, kind: string) =>
    copy.filter((one) => one.kind === kind).map(({ name }) => name);
  const exceeds = (a: string[], b: string[]) => a.some((one) => !b.includes(one));
  const people = ({ subjects = [] }: NamespaceGrantSpec) => subjects.map(({ name }) => name);
  const [policies, otherPolicies] = [copied(terms, 'NetworkPolicy'), copied(other, 'NetworkPolicy')];
  const ways = {
    role: ![other.clusterRole, ...(includedRoles[other.clusterRole ?? ''] ?? [])].includes(terms.clusterRole),
    podSecurity: looseness(terms) > looseness(other),
    label: terms.labels?.zone !== other.labels?.zone,
    subjects: exceeds(people(terms), people(other)),
    secrets: exceeds(copied(terms, 'Secret'), copied(other, 'Secret')),
    quotas: exceeds(copied(other, 'ResourceQuota'), copied(terms, 'ResourceQuota')),
    network: otherPolicies.length > 0 && `${policies.sort()}` !== `${otherPolicies.sort()}`,
    cleanup: terms.cleanup === 'Always' && other.cleanup !== 'Always',
    limit: (terms.limit ?? Infinity) > (other.limit ?? Infinity),
  };
  return Object.entries(ways).flatMap(([way, isWider]) => (isWider ? way : []));
}

test('a suggested NamespaceGrant ends its refusal, and allows no other name, requester or wider terms', () => {
  const suggestionsByGrantsHeld = new Map<number, number>();
  const property = fc.property(
    fc.array(specs, { maxLength: 3 }),
    fc.constantFrom(...requesters),
    fc.constantFrom(...names),
    fc.shuffledSubarray(names, { maxLength: 2 }),
    fc.shuffledSubarray(names, { minLength: names.length }),
    (written, requester, name, earlier, later) => {
      const fresh = written.map((spec, index) => namespaceGrant(`grant-${index}`, spec));
      const before = afterRequests(fresh, requester, earlier);
      const refused = decide(before, requester, name);
      if (!(refused instanceof Failure) || !refused.grant) return;
      const suggested = rulesOf(refused.grant);
      const after = [...before, suggested];
      expect(decide(after, requester, name)).toBe(suggested);

      const allowedBy = (grants: NamespaceGrantRules[]) =>
        requesters.flatMap((who) =>
          names.flatMap((what) => (decide(grants, who, what) instanceof Failure ? [] : `${who} ${what}`)),
        );
      const allowedBefore = allowedBy(before);
      expect(allowedBy(after).filter((one) => !allowedBefore.includes(one))).toEqual([
        `${requester} ${name}`,
      ]);

      const own = before.filter(({ spec }) =>
        Object.entries(grantees).some(
          ([to, meant]) => spec.to.namespaces?.[0] === to && meant.includes(requester),
        ),
      );
      for (const { spec } of own) expect(widerThan(suggested.spec, spec)).toEqual([]);
      const held = new Map(
        afterRequests(after, requester, later).map((one) => [one.name, one.namespaces.length]),
      );
      for (const grant of own)
        expect((held.get(grant.name) ?? 0) + (held.get(suggested.name) ?? 0)).toBeLessThanOrEqual(
          grant.spec.limit ?? Infinity,
        );
      suggestionsByGrantsHeld.set(own.length, (suggestionsByGrantsHeld.get(own.length) ?? 0) + 1);
    },
  );
  fc.assert(property, seeded(400));
  for (const held of [0, 1, 2]) expect(suggestionsByGrantsHeld.get(held)).toBeGreaterThan(0);
});

test('a mistyped name is first told the names that it may use, and is offered the same terms', () => {
  const terms = {
    limit: 3,
    clusterRole: 'previewer',
    subjects: [{ kind: 'Group', name: '{namespace}-developers' }],
    labels: { [ENFORCE]: 'baseline', zone: 'inner' },
    copy: [copyOf('Secret', 'pull'), copyOf('NetworkPolicy', 'closed')],
    cleanup: 'Always',
  };
  const { fix, grant } = refusal([namespaceGrant('teams', terms)], 'team-a', 'team-a-x');
  expect(fix).toBe('Use a name that matches team-a--*, or ask an administrator for a NamespaceGrant');
  expect(grant?.spec).toEqual({ to: { namespaces: ['team-a'] }, names: ['team-a-x'], ...terms });
});

test("a requester with no grant is offered edit under Pod Security, and nothing of another's grant", () => {
  expect(refusal([namespaceGrant('teams', { clusterRole: 'admin' })], 'shop', 'odd').grant?.spec).toEqual({
    to: { namespaces: ['shop'] },
    names: ['odd'],
    clusterRole: 'edit',
    labels: { [ENFORCE]: 'restricted' },
  });
});

const held = [{ name: 'team-a--x', uid: '1', requester: 'team-a', requesterUid: 'uid-team-a' }];
const teams = (spec = {}, records: object[] = []) => namespaceGrant('teams', spec, records);

test.each([
  ['at its limit', [teams({ limit: 1 }, held)], 'odd', /limits it to 1 namespace/],
  ["after another team's name", [teams()], 'team-b--x', /reserved for another/],
  [
    'after a longer name that starts with its own',
    [teams({ names: ['{namespace}-*'] })],
    'team-a-b-x',
    /reserved for another/,
  ],
  ['whose grant is invalid', [teams({ names: ['/(/'] })], 'odd', /teams is invalid/],
  [
    'whose grants have roles that cannot be ranked',
    [teams({ clusterRole: 'a' }), namespaceGrant('more', { clusterRole: 'b' })],
    'odd',
    /add the name to one of/,
  ],
])('a requester %s is offered no grant', (_, grants, name, why) => {
  const { message, fix, grant } = refusal(grants, 'team-a', name);
  expect(`${message}. ${fix}`).toMatch(why);
  expect(grant).toBeUndefined();
});

test.each([
  [
    'an earlier requester of the same name holds the only place',
    teams({ limit: 1 }, [{ ...held[0], requesterUid: 'old' }]),
    'team-a',
    'team-a--y',
  ],
  ['a shorter name also matches', teams({ names: ['{namespace}-*'] }), 'team-a-b', 'team-a-b-x'],
  [
    "the grant lists a name in another's pattern",
    teams({ names: ['{namespace}--*', 'team-b--x'] }),
    'team-a',
    'team-b--x',
  ],
])('a request is allowed although %s', (_, grant, requester, name) => {
  expect(decide([grant], requester, name)).toBe(grant);
});

test.each([
  [{ subjects: [{ kind: 'User', name: 'eli' }] }, 'spec.subjects[0]: there is no role'],
  [{ clusterRole: 'edit', subjects: [{ kind: 'Group', name: '{team}-devs' }] }, 'unknown placeholder'],
  [{ copy: [copyOf('Secret', 'pull-*')] }, 'spec.copy[0]: "platform/pull-*" is not the name of an object'],
  [{ copy: [copyOf('Secret', 'pull'), copyOf('Secret', 'pull', 'other')] }, 'spec.copy[1]: two copies'],
])('%j voids its grant', (spec, message) => {
  expect(failuresOf(() => checkNamespaceGrant(teams(spec).spec))[0]?.message).toContain(message);
  expect(decide([teams(spec)], 'team-a', 'team-a--x')).toBeInstanceOf(Failure);
});
