import { describe, expect, test } from 'vitest';
import { Grant } from '../../../../src/api/grant.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';
import { FileRights, type RepositoryFacts } from '../../../../src/engine/images/fields/file-rights.ts';
import { ImageUpdatePlanner } from '../../../../src/engine/images/fields/plan.ts';
import { decideSteering, type SteeringRequest } from '../../../../src/engine/images/fields/steering.ts';
import { updateScopeOf } from '../../../../src/engine/images/fields/symlinks.ts';
import { tenancySettings } from '../../../../src/runtime/access/settings.ts';
import { manifest } from '../../../support/builders.ts';
import { snapshotOf } from '../../artifacts/trees.ts';

const PLATFORM = 'flux-system';

function grant(namespace: string, to: string | object, ...resources: object[]): KubeObject {
  const spec = { to: typeof to === 'string' ? { namespaces: [to] } : to, resources };
  return manifest(Grant.apiVersion, Grant.kind, 'teams', { spec }, { namespace });
}
const read = (...paths: string[]) => ({ kind: 'GitRepository', name: 'fleet', paths });
const write = (...paths: string[]) => ({ ...read(...paths), access: 'write' });
const sharing = (owner: string, to: string) => grant(owner, to, { kind: 'ImagePolicy', name: '*' });

const teams = grant(PLATFORM, 'team-*', read('base'), write('teams/{namespace}'));
const readers = grant(PLATFORM, 'team-*', read('base', 'teams/{namespace}'));
const named = [
  grant(PLATFORM, 'team-a', read('base', 'apps/a')),
  grant(PLATFORM, 'team-b', read('base'), write('apps/b')),
];
const stagingOnly = grant(PLATFORM, 'team-*', read('teams/{namespace}'), write('teams/{namespace}/staging'));
const common = grant(PLATFORM, 'team-*', write('common'));
const proposing = grant(PLATFORM, 'team-*', { ...write('teams/{namespace}'), branches: ['{namespace}-*'] });
const labelled = grant(
  PLATFORM,
  { namespaceSelector: { matchLabels: { team: 'yes' } } },
  write('ns-{namespace}.d'),
);
const invalid = grant(PLATFORM, 'team-*', write('teams/*'));

function rightsUnder(grants: readonly KubeObject[], more: Partial<RepositoryFacts> = {}): FileRights {
  return new FileRights({
    settings: tenancySettings({ multiTenant: true, adminNamespaces: `${PLATFORM},team-admin` }),
    reader: {
      grantsIn: (namespace) =>
        grants
          .filter(({ metadata }) => metadata.namespace === namespace)
          .map(({ metadata, spec }) => ({ name: metadata.name, spec: Grant.spec.parse(spec) })),
      labelsOf: (namespace) => ({ team: namespace.startsWith('team-') ? 'yes' : 'no' }),
      accessFromOf: () => undefined,
    },
    namespaces: [PLATFORM, 'team-a', 'team-b', 'team-admin', 'monitoring'],
    source: { namespace: PLATFORM, name: 'fleet' },
    pusher: PLATFORM,
    push: { branch: 'main', ownBranch: 'main' },
    ...more,
  });
}

const [A, B, P] = ['teams/team-a/x.yaml', 'teams/team-b/x.yaml', 'clusters/prod/x.yaml'];
const A2 = 'teams/team-a/y.yaml';
const annotation = (from: string, file: string, namespace: string) => ({
  from,
  file,
  policy: { namespace, name: 'web' },
});
const marker = (file: string, namespace: string) => annotation(file, file, namespace);
const symlink = (from: string, file: string) => ({ from, file });

type Row = [string, SteeringRequest, KubeObject[], Partial<RepositoryFacts>?];

test.each<Row>([
  ["a team's marker in its folder", marker(A, 'team-a'), [teams]],
  ["the platform's policy in a team's folder", marker(A, PLATFORM), [teams]],
  ["an admin's policy in a team's folder", marker(A, 'team-admin'), [teams]],
  ["a policy that is granted to the file's owner", marker(B, 'team-a'), [teams, sharing('team-a', 'team-b')]],
  ['any marker where no Grant names the repository', marker(P, 'team-a'), []],
  ['any marker under a Grant to read everything', marker(P, 'team-a'), [grant(PLATFORM, '*', read('/'))]],
  [
    'any marker under a Grant to write everything',
    marker(B, 'team-a'),
    [teams, grant(PLATFORM, 'team-a', write('.'))],
  ],
  [
    'any marker under a Grant on another repository',
    marker(P, 'team-a'),
    [grant(PLATFORM, '*', { ...write('a'), name: 'other' })],
  ],
  [
    'anything while references are open',
    annotation(A, B, 'team-a'),
    [teams],
    { settings: tenancySettings() },
  ],
  [
    "any marker under a Grant on each team's own repository",
    marker(P, 'team-a'),
    [grant(PLATFORM, 'team-*', { ...write('a'), name: '{namespace}' })],
  ],
  [
    "a marker of a namespace that may read everything by name, in the platform's file",
    marker(P, 'monitoring'),
    [teams, grant(PLATFORM, 'monitoring', read('/'))],
  ],
  [
    "a policy that is granted to the file's only reader",
    marker('apps/a/x.yaml', 'team-b'),
    [...named, sharing('team-b', 'team-a')],
  ],
  ["a reader's marker in its folder", marker(A, 'team-a'), [readers]],
  ["a reader's marker in a path that it was given by name", marker('apps/a/x.yaml', 'team-a'), named],
  ['a marker in a folder that all teams write', marker('common/x.yaml', 'team-a'), [common]],
  ['a marker in a folder that a selector gives', marker('ns-team-a.d/x.yaml', 'team-a'), [labelled]],
  ["a team's own automation, which only proposes", marker(A, 'team-a'), [proposing], { pusher: 'team-a' }],
  [
    'a marker for a push branch that the team may push to',
    marker(A, 'team-a'),
    [proposing],
    { pushBranch: 'team-a-images' },
  ],
  ["an annotation within a team's folder", annotation(A, A2, 'team-a'), [teams]],
  ["a team's annotation with the platform's policy", annotation(A, A2, PLATFORM), [teams]],
  ["the platform's annotation for a team's folder", annotation(P, A, 'team-a'), [teams]],
  [
    "the platform's annotation with a granted policy",
    annotation(P, B, 'team-a'),
    [teams, sharing('team-a', 'team-b')],
  ],
  ["a symlink within a team's folder", symlink(A, A2), [teams]],
  ["the platform's symlink into a team's folder", symlink(P, A), [teams]],
])('allowed: %s', (_, request, grants, more) => {
  expect(decideSteering(request, rightsUnder(grants, more))).toBeUndefined();
});

describe('refused, with no Grant to suggest', () => {
  test.each<Row>([
    ["a team's annotation that aims another team's policy at that team", annotation(A, B, 'team-b'), [teams]],
    ["the same with the platform's policy", annotation(A, B, PLATFORM), [teams]],
    ['the same with a policy that it shares', annotation(A, B, 'team-a'), [teams, sharing('team-a', '*')]],
    [
      'the same with a policy that it was granted',
      annotation(A, B, 'team-b'),
      [teams, sharing('team-b', '*')],
    ],
    ['the same from a team that only reads', annotation(A, B, PLATFORM), [readers]],
    [
      'the same from a path that it reads by name',
      annotation('apps/a/x.yaml', 'apps/b/x.yaml', 'team-b'),
      named,
    ],
    [
      'the same from a part of its folder that it only reads',
      annotation(A, 'teams/team-b/staging/x.yaml', 'team-b'),
      [stagingOnly],
    ],
    [
      'the same from a folder that all teams write',
      annotation('common/x.yaml', B, 'team-b'),
      [teams, common],
    ],
    [
      'the same from a folder that a selector gives',
      annotation('ns-team-a.d/x.yaml', 'ns-team-b.d/x.yaml', 'team-b'),
      [labelled],
    ],
    [
      "the same while the team's namespace is missing",
      annotation('teams/team-new/x.yaml', B, 'team-b'),
      [teams],
    ],
    ['a symlink to another team', symlink(A, B), [teams]],
    ["a symlink to the platform's file", symlink(A, P), [teams]],
    ['a symlink to the root', symlink('teams/team-a/all', ''), [teams]],
    ['a marker while the Grant is invalid', marker(B, 'team-a'), [invalid]],
    ['an annotation while the Grant is invalid', annotation(A, B, PLATFORM), [invalid]],
    ['a marker in a file whose name a Grant would expand', marker('{namespace}.yaml', 'team-a'), [teams]],
  ])('%s', (_, request, grants) => {
    expect(decideSteering(request, rightsUnder(grants))).toMatchObject({
      reason: 'AccessDenied',
      fix: expect.not.stringContaining('for a Grant'),
      grant: undefined,
    });
  });
});

describe('refused until the suggested Grant is applied', () => {
  const policyFor = (to: string) => [to, { kind: 'ImagePolicy', name: 'web' }] as const;
  const file = (path: string, more = {}) => ['team-a', { ...write(path), ...more }] as const;

  test.each<[string, SteeringRequest, KubeObject[], readonly [string, object], Partial<RepositoryFacts>?]>([
    ["a marker in another team's folder", marker(B, 'team-a'), [teams], policyFor('team-b')],
    [
      'the same, if a third team has the policy',
      marker(B, 'team-a'),
      [teams, sharing('team-a', 'team-c')],
      policyFor('team-b'),
    ],
    ['the same, for teams that only read', marker(B, 'team-a'), [readers], policyFor('team-b')],
    ['the same, for a policy with no Grant', marker(B, 'monitoring'), [teams], policyFor('team-b')],
    [
      "the same, where one team's name starts another's",
      marker('teams/team-ab/x.yaml', 'team-a'),
      [teams],
      policyFor('team-ab'),
    ],
    ["a marker in the platform's folder", marker(P, 'team-a'), [teams], file(P)],
    [
      'the same, if the team shares its policy with all',
      marker(P, 'team-a'),
      [teams, sharing('team-a', '*')],
      file(P),
    ],
    ['a marker in the shared base', marker('base/x.yaml', 'team-a'), [teams], file('base/x.yaml')],
    ['the same, for a team that only reads', marker('base/x.yaml', 'team-a'), [readers], file('base/x.yaml')],
    [
      'the same, if a reader of the base has the policy',
      marker('base/x.yaml', 'team-a'),
      [teams, grant(PLATFORM, 'monitoring', read('base')), sharing('team-a', '*')],
      file('base/x.yaml'),
    ],
    [
      "a marker in an admin's folder",
      marker('teams/team-admin/x.yaml', 'team-a'),
      [teams],
      file('teams/team-admin/x.yaml'),
    ],
    ['a marker outside the paths that a team reads by name', marker(P, 'team-a'), named, ['team-a', read(P)]],
    [
      "a policy with no Grant, in the platform's file",
      marker(P, 'monitoring'),
      [teams],
      ['monitoring', read(P)],
    ],
    [
      'the same, once the last Grant has gone',
      marker(P, 'team-a'),
      [],
      ['team-a', read(P)],
      { wasDivided: true },
    ],
    [
      'a marker in the base, for a team that has only that left',
      marker('base/x.yaml', 'team-a'),
      [grant(PLATFORM, 'team-*', read('base'))],
      ['team-a', read('base/x.yaml')],
    ],
    [
      'a marker of a team that has lost its folder, and reads everything like all teams',
      marker(P, 'team-a'),
      [grant(PLATFORM, 'team-*', read('/'))],
      ['team-a', read(P)],
      { wasDivided: true },
    ],
    ['a marker in a part of its folder that a team only reads', marker(A, 'team-a'), [stagingOnly], file(A)],
    ['a marker of a team that may only propose', marker(A, 'team-a'), [proposing], file(A)],
    [
      'a marker on another branch',
      marker(A, 'team-a'),
      [teams],
      file(A, { branches: ['prod'] }),
      { push: { branch: 'prod', ownBranch: 'main' } },
    ],
    ["a team's annotation for the platform's file", annotation(A, P, PLATFORM), [teams], file(P)],
    [
      'an annotation for another file, where no Grant names the repository',
      annotation(A, P, 'team-a'),
      [],
      file(P),
    ],
    [
      "the platform's annotation with another team's policy",
      annotation(P, B, 'team-a'),
      [teams],
      policyFor('team-b'),
    ],
  ])('%s', (_, request, grants, [to, resource], more) => {
    const suggested = decideSteering(request, rightsUnder(grants, more))?.grant;
    expect(suggested?.spec).toEqual({ to: { namespaces: [to] }, resources: [resource] });
    expect(
      decideSteering(request, rightsUnder([...grants, ...(suggested ? [suggested] : [])], more)),
    ).toBeUndefined();
  });
});

describe('in a plan', () => {
  const rights = rightsUnder([teams]);
  const checkSteering = (request: SteeringRequest) => decideSteering(request, rights);

  test("a manifest's own words don't make a file its author's, and a refusal doesn't block the owner", async () => {
    const sync = (policy: string) =>
      [
        'apiVersion: kustomize.toolkit.fluxcd.io/v1',
        'kind: Kustomization',
        `metadata: {name: web, namespace: team-b, annotations: {fairlead.dev/image-policies: "${policy}"}}`,
        'spec: {path: teams/team-b, targetNamespace: team-b, sourceRef: {kind: GitRepository, name: fleet, namespace: flux-system}}',
      ].join('\n');
    const overlay = 'teams/team-b/kustomization.yaml';
    const choosing = (name: string, tag: string) => ({
      namespace: 'team-b',
      name,
      latest: { name: 'web', tag },
    });
    const { files, faults } = await new ImageUpdatePlanner().plan({
      tree: snapshotOf({
        [A]: sync('team-b:staging'),
        [A2]: 'kind: Pod\nmetadata: {namespace: team-b}\nimage: web:1 # {"$imagepolicy": "team-b:staging"}\n',
        [B]: sync('team-b:production'),
        [overlay]: 'images: [{name: web, newTag: v1}]\n',
      }),
      path: '',
      source: rights.facts.source,
      policies: [choosing('staging', 'v3-rc'), choosing('production', 'v2')],
      follows: () => true,
      checkSteering,
      signal: new AbortController().signal,
    });
    expect([...files].map(([file, bytes]) => [file, String(bytes)])).toEqual([
      [overlay, 'images: [{name: web, newTag: v2}]\n'],
    ]);
    expect(faults.map(({ file, line, failure }) => [file, line, failure.reason])).toEqual([
      [A, 3, 'AccessDenied'],
      [A2, 3, 'AccessDenied'],
    ]);
  });

  test.each([
    ['its own', 'teams/team-a', { [A]: '../team-b/x.yaml' }, [], [A]],
    ["one that the platform's leads to", 'clusters', { [P]: `../../${A}`, [A]: '../team-b/x.yaml' }, [], [A]],
    [
      'one that the update path leads through',
      'teams/team-a/test',
      { 'teams/team-a/test': '../team-b' },
      [],
      ['teams/team-a/test'],
    ],
    [
      "one beside the platform's, to the same file",
      '',
      { [P]: '../../x.txt', [A]: '../../x.txt' },
      ['x.txt'],
      [A],
    ],
  ])("a team's symlink brings in no file of others: %s", (_, path, links, linked, refused) => {
    const scope = updateScopeOf(path, new Map(Object.entries(links)), 'all', checkSteering);
    expect([scope.path, [...scope.linked.keys()], scope.refusedLinks.map(({ file }) => file)]).toEqual([
      path,
      linked,
      refused,
    ]);
  });
});
