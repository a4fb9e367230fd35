import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Grant } from '../../../src/api/grant.ts';
import { describeError } from '../../../src/base/failure.ts';
import { inScope } from '../../../src/base/paths.ts';
import { knownReferencesOf } from '../../../src/inspect/references.ts';
import { accessDenied } from '../../../src/runtime/access/access-denied.ts';
import { decideAccess } from '../../../src/runtime/access/decide.ts';
import { requestFor } from '../../../src/runtime/access/declared-request.ts';
import { checkGrant } from '../../../src/runtime/access/grants/grant.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import {
  helmRelease,
  imagePolicy,
  imageUpdateAutomation,
  kustomization,
  manifest,
} from '../../support/builders.ts';
import { seeded } from '../../support/seeded.ts';

const settings = tenancySettings({ multiTenant: true });
const meta = { namespace: 'team-a' };

// The model knows no path arithmetic: each spelling is listed with the files that it means.
const files = [
  'base/x',
  'base2/x',
  'teams/team-a/x',
  'teams/team-a/web/x',
  'teams/team-ab/x',
  'teams/team-b/x',
];
const ownFiles = ['teams/team-a/x', 'teams/team-a/web/x'];
const pathMeanings = {
  base: ['base/x'],
  './teams/team-a/': ownFiles,
  '/teams/team-a/web': ['teams/team-a/web/x'],
  'teams/team-b/../team-a': ownFiles,
  '../../base2': ['base2/x'],
  './': files,
};
const branches = ['main', 'bumps', 'bumps/team-a', 'team-a'];
const names = ['fleet', 'fleet2'];
const kinds = ['GitRepository', 'HelmRepository', 'ImageRepository', 'Kustomization', 'Secret'];

/** A Grant would read each of these as more than it says. */
const patterns = {
  path: ['teams/*', 'teams/{namespace}', 'teams/team-?'],
  branch: ['*', '/.*/', 'bumps/{namespace}', '!main', 'bump[s]'],
  name: ['fleet*', '/.*/', '{namespace}', 'flee?'],
};

const path = fc.constantFrom(...Object.keys(pathMeanings));
const target = (kind, name) => ({ kind, name, namespace: 'platform' });
const meant = (...paths) => paths.flatMap((one) => pathMeanings[one] ?? []);

/** Each gives an object that refers to the platform, and what that reference needs. */
const stories = {
  kustomization: ({ name, paths: [path] }) => ({
    object: kustomization('app', { sourceRef: target('GitRepository', name), path }, meta),
    needs: { kind: 'GitRepository', level: 'read', files: meant(path) },
  }),
  release: ({ name, paths: [chart, values] }) => ({
    object: helmRelease(
      'app',
      { chart: { spec: { chart, valuesFiles: [values], sourceRef: target('GitRepository', name) } } },
      meta,
    ),
    needs: { kind: 'GitRepository', level: 'read', files: meant(chart, values) },
  }),
  packagedRelease: ({ name, paths: [, values] }) => ({
    object: helmRelease(
      'app',
      {
        chart: { spec: { chart: 'base', valuesFiles: [values], sourceRef: target('HelmRepository', name) } },
      },
      meta,
    ),
    needs: { kind: 'HelmRepository', level: 'read', files: meant('base') },
  }),
  generator: ({ name, paths: [first, second] }) => ({
    object: manifest(
      'source.extensions.fluxcd.io/v1beta1',
      'ArtifactGenerator',
      'app',
      {
        spec: {
          sources: [
            { alias: 'a', ...target('GitRepository', name) },
            { alias: 'ab', kind: 'GitRepository', name: 'own' },
          ],
          artifacts: [
            {
              name: 'app',
              copy: [`@a/${first}/**`, `@ab/${second}`].map((from) => ({ from, to: '@artifact/' })),
            },
          ],
        },
      },
      meta,
    ),
    needs: { kind: 'GitRepository', level: 'read', files: meant(first) },
  }),
  automation: ({ name, paths: [path], branch }) => ({
    object: imageUpdateAutomation(
      'app',
      {
        sourceRef: target('GitRepository', name),
        update: { path },
        git: { commit: { author: { email: 'a@example.com' } }, push: { branch } },
      },
      meta,
    ),
    needs: { kind: 'GitRepository', level: 'write', files: meant(path), branch: branch ?? 'main' },
  }),
  policy: ({ name }) => ({
    object: imagePolicy('app', { imageRepositoryRef: { name, namespace: 'platform' } }, meta),
    needs: { kind: 'ImageRepository', level: 'read', files },
  }),
  variables: ({ name }) => ({
    object: kustomization(
      'app',
      { postBuild: { substituteFrom: [{ kind: 'Secret', name: `platform/${name}` }] } },
      meta,
    ),
    needs: { kind: 'Secret', level: 'read', files },
  }),
  readyExpr: ({ name }) => ({
    object: kustomization('app', { dependsOn: [{ name, namespace: 'platform', readyExpr: 'true' }] }, meta),
    needs: { kind: 'Kustomization', level: 'status', files: [] },
  }),
};

function refusalOf(object) {
  const from = { kind: object.kind, name: 'app', ...meta };
  const reference = knownReferencesOf(object).find(({ to }) => to.namespace === 'platform');
  return accessDenied(requestFor(from, reference), settings);
}

/** Everything that any namespace may do to any object under this Grant. */
function rightsUnder(grant): string[] {
  const spec = Grant.spec.parse(grant.spec);
  checkGrant(spec);
  const reader = {
    grantsIn: (namespace) => (namespace === grant.metadata.namespace ? [{ name: 'suggested', spec }] : []),
    labelsOf: () => ({}),
    accessFromOf: () => undefined,
  };
  const uses = [['status'], ['read'], ...branches.map((branch) => ['write', branch])];
  const rights: string[] = [];
  for (const namespace of ['team-a', 'team-ab', 'team-b'])
    for (const to of kinds.flatMap((kind) => names.map((name) => target(kind, name))))
      for (const [use, branch] of uses) {
        const push = branch && { branch, ownBranch: 'main' };
        const request = { from: { kind: 'Kustomization', name: 'other', namespace }, to, use, push };
        const decision = decideAccess(request, settings, reader);
        if (!decision.allowed) continue;
        const who = `${namespace} ${use}${branch ? ` ${branch}` : ''} ${to.kind}/${to.name}`;
        if (use === 'status') rights.push(who);
        else
          rights.push(
            ...files.filter((file) => inScope(file, decision.paths)).map((file) => `${who} ${file}`),
          );
      }
  return rights.sort();
}

function rightsNeeded(name, { kind, level, files, branch }): string[] {
  const uses = { status: [], read: ['read'], write: ['read', `write ${branch}`] }[level];
  const onFiles = uses.flatMap((use) => files.map((file) => `team-a ${use} ${kind}/${name} ${file}`));
  return [...new Set([`team-a status ${kind}/${name}`, ...onFiles])].sort();
}

test('a suggested Grant allows what was refused, and no other namespace, object, level, path or branch', () => {
  const input = fc.record({
    story: fc.constantFrom(...Object.keys(stories)),
    name: fc.constantFrom(...names),
    paths: fc.tuple(path, path),
    branch: fc.constantFrom(undefined, ...branches),
  });
  const property = fc.property(input, (given) => {
    const { object, needs } = stories[given.story](given);
    const refusal = refusalOf(object);
    expect(rightsUnder(refusal.grant)).toEqual(rightsNeeded(given.name, needs));
    expect(describeError(refusal)).toMatch(/^[^\n{]{40,260}$/);
  });
  fc.assert(property, seeded(1000));
});

const plain = { name: 'fleet', paths: ['base', 'base'], branch: 'bumps' };

test.each([
  ...patterns.path.flatMap((one) =>
    ['kustomization', 'release', 'automation'].map((story) => [story, { paths: [one, 'base'] }]),
  ),
  ...patterns.branch.map((branch) => ['automation', { branch }]),
  ...patterns.name.flatMap((name) =>
    ['kustomization', 'automation', 'policy', 'variables', 'readyExpr'].map((story) => [story, { name }]),
  ),
])('no Grant is suggested for a %s with %j, which a Grant would read as a pattern', (story, change) => {
  expect(refusalOf(stories[story](plain).object).grant).toBeDefined();
  const refusal = refusalOf(stories[story]({ ...plain, ...change }).object);
  expect(refusal).toMatchObject({ grant: undefined, fix: expect.stringContaining('typos') });
});

test('a readyExpr is not offered every object of a kind, as an Alert is', () => {
  expect(refusalOf(stories.readyExpr({ name: '*' }).object).grant).toBeUndefined();
  const from = { kind: 'Alert', name: 'app', ...meta };
  expect(
    accessDenied({ from, to: target('Kustomization', '*'), use: 'status' }, settings).grant,
  ).toBeDefined();
});

const request = {
  from: { kind: 'Kustomization', name: 'app', ...meta },
  to: target('GitRepository', 'fleet'),
  use: 'read',
};

test('a request that names no paths is offered nothing, instead of the whole source', () => {
  expect(accessDenied(request, settings).grant).toBeUndefined();
});

test('a team that has a folder is told of it first, and is never offered the whole source', () => {
  const granted = ['base', 'teams/team-a'];
  const fix = 'Keep to base, teams/team-a, or ask the owner of platform for a Grant';
  expect(accessDenied({ ...request, paths: [''] }, settings, granted)).toMatchObject({
    fix,
    grant: undefined,
  });
  expect(accessDenied({ ...request, paths: ['charts'] }, settings, granted)).toMatchObject({
    fix,
    grant: { spec: { resources: [{ paths: ['charts'] }] } },
  });
});

test("one suggested Grant doesn't replace another", () => {
  const nameFor = (namespace, name, path) =>
    accessDenied(
      { ...request, from: { ...request.from, namespace }, to: { ...request.to, name }, paths: [path] },
      settings,
    ).grant.metadata.name;
  const suggested = [
    nameFor('c', 'a-for-b', 'x'),
    nameFor('b-for-c', 'a', 'x'),
    nameFor('c', 'a-for-b', 'y'),
  ];
  expect(new Set(suggested).size).toBe(3);
});
