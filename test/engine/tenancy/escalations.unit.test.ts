import { describe, expect, test } from 'vitest';
import { Grant } from '../../../src/api/grant.ts';
import { parseResource } from '../../../src/api/parse.ts';
import { formatRef, type KubeObject } from '../../../src/base/objects.ts';
import type { SourceReads } from '../../../src/engine/render/kustomize/source-reads.ts';
import { describeEscalation, describeToTenant } from '../../../src/engine/tenancy/escalation-words.ts';
import { findEscalations, indexCluster } from '../../../src/engine/tenancy/escalations.ts';
import { StepBudget } from '../../../src/engine/tenancy/step-budget.ts';
import { type TenancyFlags, tenancySettings } from '../../../src/runtime/access/settings.ts';
import { gitRepository, helmRelease, kustomization, manifest } from '../../support/builders.ts';

const URL = 'https://git.test/acme/fleet';
const FLEET = { kind: 'GitRepository', name: 'fleet', namespace: 'platform' };
const platform = { namespace: 'platform' };
const labels: Record<string, Record<string, string>> = {
  'team-a': { tier: 'gold' },
  'team-b': {},
  platform: {},
};

interface Story {
  objects?: KubeObject[];
  /** By the name of a Kustomization: the files that it read, and with a final slash the folders that it listed. */
  reads?: Record<string, string[] | 'pending'>;
  rule?: object;
  to?: object;
  projects?: KubeObject[];
  flags?: TenancyFlags;
  budget?: StepBudget;
  ownRepositoriesOnly?: boolean;
}

function analyse({
  objects = [],
  reads = {},
  rule,
  to = { namespaces: ['team-*'] },
  projects = [],
  flags,
  budget = new StepBudget(Infinity),
  ownRepositoriesOnly,
}: Story) {
  const resources = [
    { ...FLEET, access: 'write', paths: ['teams/{namespace}'], ...rule },
    { ...FLEET, paths: ['base'] },
  ];
  const grant = parseResource(
    Grant,
    manifest(Grant.apiVersion, 'Grant', 'teams', { spec: { to, resources } }, platform),
  );
  const settings = tenancySettings(flags ?? { multiTenant: true, adminNamespaces: 'platform,ops' });
  const cluster = indexCluster({
    objects: [gitRepository('fleet', URL, {}, platform), ...objects],
    namespaces: Object.keys(labels),
    readsOf: ({ metadata }) => readsFrom(reads[metadata.name]),
    settings,
    access: {
      grantsIn: (namespace) => (namespace === 'platform' ? [{ name: 'teams', spec: grant.spec }] : []),
      labelsOf: (namespace) => labels[namespace],
      accessFromOf: () => undefined,
    },
  });
  return {
    grant,
    settings,
    found: findEscalations(grant, cluster, { projects, budget, ownRepositoriesOnly }),
  };
}

function readsFrom(paths: string[] | 'pending' | undefined): SourceReads | 'pending' | undefined {
  if (!Array.isArray(paths)) return paths;
  const [folders, files] = [true, false].map((wanted) =>
    paths.filter((path) => path.endsWith('/') === wanted),
  );
  return {
    entries: new Map(files?.map((path) => [path, 'digest'])),
    listings: new Map(folders?.map((path) => [path.slice(0, -1), ''])),
  };
}

const root = (path: string, spec = {}, namespace = 'platform') =>
  kustomization('root', { sourceRef: FLEET, path, ...spec }, { namespace });
const release = (spec: object) => helmRelease('root', { ...spec }, platform);
const chart = (spec: object) => release({ chart: { spec: { sourceRef: FLEET, ...spec } } });
const from = (kind: string, name: string) => ({ sourceRef: { kind, name } });
const other = (url: string, spec = {}) => [
  gitRepository('other', url, spec, { namespace: 'ops' }),
  root('teams', from('GitRepository', 'other'), 'ops'),
];
const including = (include: object, path: string) => [
  gitRepository(
    'all',
    'https://git.test/acme/all',
    { include: [{ repository: { name: 'fleet' }, ...include }] },
    platform,
  ),
  root(path, from('GitRepository', 'all')),
];
const generator = (copy: object, name = 'made', more = {}) =>
  manifest(
    'source.extensions.fluxcd.io/v1beta1',
    'ArtifactGenerator',
    'maker',
    {
      spec: {
        sources: [{ ...FLEET, alias: 'repo' }],
        artifacts: [{ name, copy: [{ to: '@artifact/', ...copy }] }],
        ...more,
      },
    },
    platform,
  );
const generated = (copy: object, path = '') => [
  generator(copy),
  root(path, from('ExternalArtifact', 'made')),
];
const perFolder = (artifact: string) => [
  generator({ from: '@repo/teams/{team}/**' }, 'of-{team}', { pathPattern: '@repo/teams/{team}' }),
  root('', from('ExternalArtifact', artifact)),
];
const project = (...sourceRepos: string[]) => ({
  objects: [root('teams')],
  rule: { kind: 'AppProject', name: 'teams' },
  projects: [manifest('argoproj.io/v1alpha1', 'AppProject', 'teams', { spec: { sourceRepos } })],
});

const BOTH = 'team-a team-b';

describe('who can change what an object of the platform applies', () => {
  test.each<[string, Story, string]>([
    ['it applies the granted folder', { objects: [root('./teams/team-a/')] }, 'team-a'],
    ['it applies a folder below', { objects: [root('teams/team-a/prod')] }, 'team-a'],
    ['it lists a folder above', { objects: [root('teams')], reads: { root: ['teams/'] } }, BOTH],
    ['it is above, and has no build', { objects: [root('')] }, BOTH],
    ['it is above, and is about to be built', { objects: [root('')], reads: { root: 'pending' } }, ''],
    [
      'it is above, and names other files',
      { objects: [root('')], reads: { root: ['kustomization.yaml', 'infra/a.yaml'] } },
      '',
    ],
    [
      'it lists the root, and the folder between names its files',
      { objects: [root('')], reads: { root: ['/', 'teams/kustomization.yaml', 'teams/team-b/a.yaml'] } },
      'team-b',
    ],
    [
      'it never reads the folder',
      { objects: [root('clusters/prod')], reads: { root: ['clusters/prod/'] } },
      '',
    ],
    ['its folder only starts with the same letters', { objects: [root('teams/team-a.d')] }, ''],
    [
      'its resources lead there',
      { objects: [root('clusters/prod')], reads: { root: ['teams/team-b/a.yaml'] } },
      'team-b',
    ],
    [
      'a component is there',
      { objects: [root('infra', { components: ['../teams/team-a/patch'] })] },
      'team-a',
    ],
    ['the folder is for a namespace that is yet to come', { objects: [root('teams/team-c')] }, 'team-c'],
    ['the folder is for a namespace that the Grant leaves out', { objects: [root('teams/platform')] }, ''],
    [
      'a selector picks the grantee',
      { objects: [root('teams')], to: { namespaceSelector: { matchLabels: { tier: 'gold' } } } },
      'team-a',
    ],
    ['no namespace matches yet', { objects: [root('teams')], to: { namespaces: ['new-*'] } }, '{namespace}'],
    ['the grantee is an admin namespace', { objects: [root('teams')], to: { namespaces: ['ops'] } }, ''],
    ['the rule has no paths', { objects: [root('clusters/prod')], rule: { paths: undefined } }, BOTH],
    ['the rule is for reading', { objects: [root('teams')], rule: { access: 'read' } }, ''],
    ['the rule is invalid', { objects: [root('teams')], rule: { paths: ['../teams'] } }, ''],
    ['the rule is for another GitRepository', { objects: [root('teams')], rule: { name: 'docs' } }, ''],
    [
      'the rule is for a branch that nothing follows',
      { objects: [root('teams')], rule: { branches: ['{namespace}/*'] } },
      '',
    ],
    [
      "the rule's branches include the followed one",
      { objects: [root('teams')], rule: { branches: ['ma*'] } },
      BOTH,
    ],
    ['its chart is there', { objects: [chart({ chart: './teams/team-a/chart' })] }, 'team-a'],
    [
      'its values are there',
      { objects: [chart({ chart: 'charts/web', valuesFiles: ['teams/team-b/values.yaml'] })] },
      'team-b',
    ],
    ['its chart is elsewhere', { objects: [chart({ chart: 'charts/web' })] }, ''],
    [
      'its HelmChart is made from there',
      {
        objects: [
          manifest(
            'source.toolkit.fluxcd.io/v1',
            'HelmChart',
            'web',
            { spec: { interval: '1h', chart: 'teams/team-a', sourceRef: FLEET } },
            platform,
          ),
          release({ chartRef: { kind: 'HelmChart', name: 'web' } }),
        ],
      },
      'team-a',
    ],
    [
      'its GitRepository has the same URL over SSH',
      { objects: other('ssh://git@git.test:2222/Acme/fleet.git') },
      BOTH,
    ],
    ['its GitRepository has another URL', { objects: other(`${URL}-2`) }, ''],
    ['its GitRepository follows another branch', { objects: other(URL, { ref: { branch: 'prod' } }) }, ''],
    [
      'its GitRepository follows a granted branch',
      { objects: other(URL, { ref: { branch: 'team-a/x' } }), rule: { branches: ['{namespace}/*'] } },
      'team-a',
    ],
    [
      'its GitRepository follows a commit',
      { objects: other(URL, { ref: { branch: 'main', commit: 'abc' } }), rule: { branches: ['*'] } },
      '',
    ],
    ['its GitRepository ignores a folder', { objects: other(URL, { ignore: '/teams/team-a/' }) }, 'team-b'],
    [
      'its GitRepository is sparse',
      { objects: other(URL, { sparseCheckout: ['teams/team-a/prod'] }) },
      'team-a',
    ],
    [
      'an include brings it',
      { objects: including({ fromPath: 'teams', toPath: 'x' }, 'x/team-b') },
      'team-b',
    ],
    [
      'an include brings a part of it',
      { objects: including({ fromPath: 'teams/team-a/prod' }, 'fleet') },
      'team-a',
    ],
    ['an include brings another folder', { objects: including({ fromPath: 'base' }, '') }, ''],
    ['an include puts it where nothing reads', { objects: including({}, 'infra') }, ''],
    [
      'a generator copies it',
      { objects: generated({ from: '@repo/teams/**', to: '@artifact/x/' }, 'x/team-a') },
      'team-a',
    ],
    [
      'a generator copies the folder above by name',
      { objects: generated({ from: '@repo/teams' }, 'teams/team-b') },
      'team-b',
    ],
    [
      'a generator copies one file of it',
      { objects: generated({ from: '@repo/teams/team-a/a.yaml', to: '@artifact/b.yaml' }) },
      'team-a',
    ],
    ['a generator copies it with a glob', { objects: generated({ from: '@repo/teams/*-b/prod' }) }, 'team-b'],
    [
      'a generator unpacks archives from it',
      { objects: generated({ from: '@repo/**/*.tgz', strategy: 'Extract' }, 'x') },
      BOTH,
    ],
    [
      'a generator copies it where nothing reads',
      { objects: generated({ from: '@repo/**' }, 'clusters/prod') },
      '',
    ],
    ['a generator excludes it', { objects: generated({ from: '@repo/**', exclude: ['teams/**'] }) }, ''],
    ['a generator copies another folder', { objects: generated({ from: '@repo/base/**' }) }, ''],
    ['a generator makes an artifact of each folder', { objects: perFolder('of-team-b') }, 'team-b'],
    [
      'a generator makes an artifact of each folder of the granted one',
      { objects: perFolder('of-x'), rule: { paths: ['teams'] } },
      BOTH,
    ],
    ['an AppProject allows the repository', project('git@git.test:acme/fleet.git'), BOTH],
    ['an AppProject allows any repository', project('*'), BOTH],
    ['an AppProject allows another repository', project('https://git.test/other/*'), ''],
  ])('%s', (_, story, grantees) => {
    expect(
      analyse(story)
        .found.flatMap((one) => one.grantees)
        .join(' '),
    ).toBe(grantees);
  });
});

describe("a team's own object", () => {
  const own = (path: string, spec = {}) => [root(path, spec, 'team-a')];
  const described = (story: Story) => {
    const { found, settings } = analyse(story);
    return found.map((one) => Object.values(describeEscalation(one, settings)).join('. '));
  };

  test('gives the team nothing new', () => expect(described({ objects: own('teams/team-a') })).toEqual([]));

  test("raises no alarm by naming another team's folder, which it is refused", () =>
    expect(described({ objects: own('teams/team-b') })).toEqual([]));

  test('is open to every team that may write to a shared folder', () =>
    expect(
      described({ objects: own('base', { serviceAccountName: 'deployer' }), rule: { paths: ['base'] } }),
    ).toEqual([
      expect.stringMatching(
        /^team-b can change "base" in GitRepository\/platform\/fleet, which Kustomization\/team-a\/root applies as the service account team-a\/deployer\. .*narrow spec.resources\[0\].paths/,
      ),
    ]));

  test('needs a service account if there is no default', () =>
    expect(described({ objects: own('teams/team-a'), flags: { noCrossNamespaceRefs: true } })).toEqual([
      `team-a can change "teams/team-a" in GitRepository/platform/fleet, which Kustomization/team-a/root applies with Fairlead's own rights. Set spec.serviceAccountName in Kustomization/team-a/root`,
    ]));
});

test('a Grant of a tenant is told no name from another namespace, and nothing of its GitRepositories', () => {
  const told = (objects: KubeObject[]) => {
    const { found, grant, settings } = analyse({
      objects,
      flags: { multiTenant: true, adminNamespaces: 'ops' },
      ownRepositoriesOnly: true,
    });
    return found.map((one) => describeToTenant(one, grant, settings).message);
  };
  expect(analyse({ objects: other(URL) }).found).toHaveLength(1);
  expect(told(other(URL))).toEqual([]);
  expect(told([root('teams', {}, 'ops')])).toEqual([
    'a grantee can change "teams/{namespace}" in GitRepository/platform/fleet, which is applied with more rights through another namespace',
  ]);
  expect(told([root('teams/team-a')])).toEqual([
    expect.stringMatching(
      /^a namespace that spec.to matches can change "teams\/\{namespace\}" .* Kustomization\/platform\/root/,
    ),
  ]);
});

test('sources that include each other end', () => {
  const objects = [
    ...including({}, ''),
    gitRepository('fleet', URL, { include: [{ repository: { name: 'all' } }] }, platform),
  ];
  expect(analyse({ objects }).found.map(({ applier }) => formatRef(applier.id))).toEqual([
    'Kustomization/platform/root',
  ]);
});

test("a tenant's endless path or URL doesn't hold up the search", () => {
  const [deep, components] = ['a/'.repeat(400_000), Array<string>(100_000).fill('a')];
  const objects = [
    kustomization('deep', { sourceRef: FLEET, path: deep, components }, { namespace: 'team-a' }),
    gitRepository('slashes', `${URL}${'/'.repeat(800_000)}a`, {}, { namespace: 'team-a' }),
    root('teams'),
  ];
  expect(analyse({ objects, rule: { paths: [deep, 'teams'] } }).found).toMatchObject([{ path: 'teams' }]);
});

describe('a budget', () => {
  const many = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, at) => make(at));
  const exceeds = (story: Story) => {
    const budget = new StepBudget(5000);
    analyse({ ...story, budget });
    return budget.isExceeded;
  };
  const to = { namespaces: many(1000, (at) => `n${at}`) };
  const copies = many(200, (at) => gitRepository(`copy-${at}`, URL, {}, platform));

  // Without one, the first of these takes many minutes.
  test.each<[string, Story]>([
    [
      'paths',
      {
        to: { namespaces: to.namespaces.slice(0, 500) },
        rule: { paths: many(50_000, (at) => `${at}/{namespace}`) },
      },
    ],
    ['patterns', { to: { namespaces: many(1000, (at) => (at % 2 ? `n${at}` : `n${at}-*`)) } }],
    ['branches', { rule: { branches: many(1000, (at) => `{namespace}/${at}-*`) } }],
    ['repositories', { to: { namespaces: to.namespaces.slice(0, 100) }, objects: copies }],
  ])('ends a search over too many %s', (_, story) => expect(exceeds(story)).toBe(true));

  test('of a tenant is enough for 100 grantees with 10 Kustomizations each', () => {
    const objects = many(1000, (at) =>
      kustomization(
        `app-${at}`,
        { sourceRef: FLEET, path: `teams/n${at % 100}/${at}` },
        { namespace: `n${at % 100}` },
      ),
    );
    expect(exceeds({ to: { namespaces: ['n*'] }, objects })).toBe(false);
  });
});
