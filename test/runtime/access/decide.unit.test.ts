import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Grant } from '../../../src/api/grant.ts';
import { describeError, failuresOf } from '../../../src/base/failure.ts';
import { inScope } from '../../../src/base/paths.ts';
import { Patterns } from '../../../src/dialects/patterns.ts';
import { decideAccess } from '../../../src/runtime/access/decide.ts';
import { checkGrant } from '../../../src/runtime/access/grants/grant.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';

// The model knows no pattern syntax and no path arithmetic: each spelling is listed with what it means.
const namespaces = ['team-a', 'team-b', 'team-ab', 'shop', 'admin', 'owner'];
const namespaceMeanings = {
  'team-a': ['team-a'],
  'team-*': ['team-a', 'team-b', 'team-ab'],
  'team-?': ['team-a', 'team-b'],
  '/team-a|shop/': ['team-a', 'shop'],
  '/eam-./': [],
  'team-[!a]': ['team-b'],
  '*': namespaces,
};
const nameMeanings = {
  fleet: ['fleet'],
  'fleet*': ['fleet', 'fleet2'],
  '/.*2/': ['fleet2'],
  other: ['other'],
};
const files = ['base/x', 'base/y', 'base2/x', 'teams/team-a/x', 'teams/team-ab/x', 'teams/shop/x'];
const pathMeanings = {
  base: () => ['base/x', 'base/y'],
  './base/': () => ['base/x', 'base/y'],
  '/base/x': () => ['base/x'],
  'teams/{namespace}': (namespace) => [`teams/${namespace}/x`],
  'base/../base2': () => ['base2/x'],
  '.': () => files,
};
const branchMeanings = {
  main: () => ['main'],
  'bumps/*': () => ['bumps/team-a', 'bumps/x'],
  'bumps/{namespace}': (namespace) => [`bumps/${namespace}`],
};

const keyOf = (meanings) => fc.constantFrom(...Object.keys(meanings));
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const several = (arbitrary) => fc.array(arbitrary, { minLength: 1, maxLength: 3 });
const access = fc.constantFrom('read', 'write');

const rule = fc.oneof(
  fc.record({
    kind: fc.constant('GitRepository'),
    name: keyOf(nameMeanings),
    access,
    paths: maybe(several(keyOf(pathMeanings))),
  }),
  fc.record({
    kind: fc.constant('GitRepository'),
    name: keyOf(nameMeanings),
    access: fc.constant('write'),
    paths: maybe(several(keyOf(pathMeanings))),
    branches: several(keyOf(branchMeanings)),
  }),
  fc.record({
    kind: fc.constantFrom('Secret', 'ImageRepository', 'Application'),
    name: keyOf(nameMeanings),
    access,
  }),
);
const world = fc.record({
  closed: fc.boolean(),
  gold: fc.boolean(),
  accessFrom: fc.constantFrom(undefined, {}, { tier: 'gold' }),
  grants: fc.array(
    fc.record({
      allow: several(keyOf(namespaceMeanings)),
      except: maybe(keyOf(namespaceMeanings)),
      toGold: fc.boolean(),
      rules: several(rule),
    }),
    { maxLength: 4 },
  ),
  from: fc.constantFrom(...namespaces),
  kind: fc.constantFrom('GitRepository', 'GitRepository', 'Secret', 'ImageRepository', 'Application'),
  name: fc.constantFrom('fleet', 'fleet2', 'other'),
  use: fc.constantFrom('read', 'read', 'write', 'write', 'adopt', 'wait'),
  branch: maybe(fc.constantFrom('main', 'bumps/team-a', 'bumps/x')),
});

function modelFiles({ closed, gold, accessFrom, grants, from, kind, name, use, branch }) {
  if (from === 'owner' || from === 'admin' || use === 'wait') return files;
  if (!closed && kind === 'GitRepository' && use !== 'adopt') return files;
  if (!closed && kind === 'ImageRepository' && accessFrom && (gold || !accessFrom.tier)) return files;
  const rules = grants
    .filter(({ rules }) =>
      rules.every((one) => one.kind !== 'Secret' || ['fleet', 'other'].includes(one.name)),
    )
    .filter(
      ({ allow, except, toGold }) =>
        (toGold && gold) ||
        (allow.some((one) => namespaceMeanings[one].includes(from)) &&
          !namespaceMeanings[except]?.includes(from)),
    )
    .flatMap((grant) => grant.rules)
    .filter((one) => one.kind === kind && nameMeanings[one.name].includes(name))
    .filter((one) => use === 'read' || one.access === 'write')
    .filter(
      (one) =>
        !branch ||
        (one.branches ?? ['main']).some((pattern) => branchMeanings[pattern](from).includes(branch)),
    );
  if (rules.length === 0) return 'refused';
  return files.filter((file) =>
    rules.some(({ paths = ['.'] }) => paths.some((path) => pathMeanings[path](from).includes(file))),
  );
}

function question({ closed, gold, accessFrom, grants, from, kind, name, use, branch }) {
  const reference = {
    from: {
      kind: kind === 'ImageRepository' ? 'ImagePolicy' : 'Kustomization',
      namespace: from,
      name: 'app',
    },
    to: { kind, name, namespace: 'owner' },
    use,
    push: branch && { branch, ownBranch: 'main' },
  };
  const evidence = {
    settings: tenancySettings({ noCrossNamespaceRefs: closed, adminNamespaces: 'admin' }),
    namespaceLabels: gold ? { tier: 'gold' } : {},
    accessFrom: accessFrom && { namespaceSelectors: [{ matchLabels: accessFrom }] },
    grants: grants.map(({ allow, except, toGold, rules }, index) => ({
      name: `grant-${index}`,
      spec: {
        to: {
          namespaces: [...(except ? [`!${except}`] : []), ...allow],
          ...(toGold && { namespaceSelector: { matchLabels: { tier: 'gold' } } }),
        },
        resources: rules,
      },
    })),
  };
  return { reference, evidence };
}

const decide = (reference, { settings, grants, namespaceLabels, accessFrom }) =>
  decideAccess(reference, settings, {
    grantsIn: () => grants,
    labelsOf: () => namespaceLabels,
    accessFromOf: () => accessFrom,
  });

const sensible = world.map((one) => ({
  ...one,
  branch: one.kind === 'GitRepository' && one.use === 'write' ? one.branch : undefined,
}));

test('the decision equals a plain model, for any Grants, patterns and paths', () => {
  const seen = new Set();
  const property = fc.property(sensible, (given) => {
    const { reference, evidence } = question(given);
    const decision = decide(reference, evidence);
    seen.add(decision.allowed ? `${decision.by}, ${decision.paths === 'all' ? 'all' : 'some'}` : 'refused');
    expect(decision.allowed ? files.filter((file) => inScope(file, decision.paths)) : 'refused').toEqual(
      modelFiles(given),
    );
  });
  fc.assert(property, { seed: 20310309, numRuns: 5000 });
  expect(seen.size).toBe(7);
});

test.for([
  [{ kind: 'Secret', name: 'token-*' }, 'exact name'],
  [{ kind: 'GitRepository', name: '/fleet(/' }, 'malformed'],
  [{ kind: 'GitRepository', name: 'fleet', paths: ['../x'] }, 'leads outside'],
  [{ kind: 'GitRepository', name: 'fleet', paths: ['teams/*'] }, 'is a pattern'],
  [{ kind: 'GitRepository', name: 'fleet', branches: ['main'] }, 'access: write'],
  [{ kind: 'ConfigMap', name: 'vars', paths: ['a'] }, 'has no paths'],
  [{ kind: 'GitRepository', name: 'fleet', access: 'status', paths: ['a'] }, 'shares no files'],
  [{ kind: 'AppProject', name: 'shop' }, 'only for pushing'],
])('a Grant of %j is void, and says why', ([resource, why]) => {
  const [fault] = failuresOf(() =>
    checkGrant(Grant.spec.parse({ to: { namespaces: ['*'] }, resources: [resource] })),
  );
  expect(describeError(fault)).toMatch(new RegExp(`^spec.resources\\[0\\]: .*${why}`));
});

test('a list of patterns may hold a regex with commas, and refuses what could only be a slip', () => {
  const patterns = Patterns.parse(' shop , /team-[a-z]{1,2}/,!team-b, ');
  expect(['shop', 'team-ab', 'team-abc', 'team-b'].filter((name) => patterns.matches(name))).toEqual([
    'shop',
    'team-ab',
  ]);
  expect(Patterns.parse('a,b,!b').exactNames).toEqual(['a']);
  expect(() => Patterns.parse('!team-a')).toThrow('only excludes');
  expect(() => Patterns.parse('shop team-a')).toThrow('not a name');
  expect(() => Patterns.parse('/team')).toThrow('no closing slash');
  expect(() => Patterns.parse('team-[a')).toThrow('malformed');
});
