import { describe, expect, test } from 'vitest';
import { Checkout } from '../../../src/inspect/checkout/walk/checkout.ts';
import { walkCheckout } from '../../../src/inspect/checkout/walk/walk.ts';
import { serve } from '../../clients/http/serve.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { fairlead } from '../../support/cli.ts';
import {
  appended,
  artifactGenerator,
  automation,
  CHART,
  checkoutOf,
  edited,
  type Files,
  fleet,
  gitRepository,
  grant,
  helmRelease,
  imagePolicy,
  imageRepository,
  kustomization,
  manifest,
  marker,
  OWN_SOURCE,
  ociRepository,
  podWith,
  ROUTINE,
} from '../fleet.ts';
import { checked, expectFindings } from './findings.ts';

const SHOP = 'clusters/prod/shop.yaml';
const POD = 'shop/base/pod.yaml';
const UNUSED = 'shop/base/policy.yaml:3 warning: no marker or annotation in this checkout uses this policy';
const webPolicy = `---\n${imageRepository('web', 'image: hub.test/shop/web', 'interval: 1h')}---\n${imagePolicy('web', 'imageRepositoryRef: {name: web}', 'policy: {numerical: {}}')}`;
const webValues = (setter: string) =>
  `  values:\n    image:\n      repository: hub.test/shop/web\n      tag: "1" ${marker(setter)}\n`;

test('a sound repository gives no finding', () => expectFindings({}, []));

describe('a planted fault is found, at its file and line', () => {
  test.each<[string, Files, string[]]>([
    ['broken YAML', appended(POD, '   oops: [\n'), ['shop/base/pod.yaml:8 error: invalid YAML']],
    [
      'a missing file',
      { 'shop/base/db.yaml': null },
      [
        'shop/base/kustomization.yaml:6 error: shop/base/db.yaml is not in the source',
        'shop/base/pod.yaml:7 note',
      ],
    ],
    [
      'a missing path',
      edited(SHOP, 'shop/prod', 'shop/gone'),
      [`${SHOP}:5 error: spec.path "./shop/gone" is not in the source`, 'shop/base/pod.yaml:7 note'],
    ],
    [
      'an unset variable',
      { ...appended(SHOP, '  postBuild: {substitute: {a: b}}\n'), ...appended(POD, '  hostname: ${host}\n') },
      ['shop/base/pod.yaml:7 note', 'shop/base/pod.yaml:8 error: Pod/shop/cart: variable host is not set'],
    ],
    [
      'a bad value',
      edited('shop/base/db.yaml', '1h', 'hourly'),
      ['shop/base/db.yaml:5 error: spec.interval: expected a duration'],
    ],
    [
      'a missing field',
      { 'shop/prod/kustomization.yaml': 'resources: [../base]' },
      ['shop/base/policy.yaml:4 error: spec.policy: is required'],
    ],
    [
      'a misspelt field',
      appended(SHOP, '  wiat: true\n'),
      [`${SHOP}:10 error: a Kustomization has no field spec.wiat. Remove it, or did you mean wait?`],
    ],
    [
      'a broken rule',
      appended('shop/base/db.yaml', '  chartRef: {kind: HelmChart, name: "${chart}"}\n'),
      ['shop/base/db.yaml:4 error: spec breaks a rule: set exactly one'],
    ],
    [
      'a bad range in a patch',
      edited('shop/prod/policy.yaml', '^1', 'newest'),
      ['shop/prod/policy.yaml:5 error: spec.policy.semver.range'],
    ],
    [
      'an old version',
      edited('shop/base/db.yaml', '/v2', '/v2beta1'),
      ['shop/base/db.yaml:1 error: helm.toolkit.fluxcd.io/v2beta1 is not served'],
    ],
    [
      'a misspelt annotation',
      edited(SHOP, 'name: shop,', 'name: shop, annotations: {fairlead.dev/adpot: "true"},'),
      [`${SHOP}:3 error: the annotation fairlead.dev/adpot is unknown. Did you mean fairlead.dev/adopt?`],
    ],
    [
      'no namespace',
      { 'clusters/prod/x.yaml': gitRepository('x', 'interval: 1h', 'url: https://git.test/a/x') },
      ['clusters/prod/x.yaml:3 error: it has no namespace'],
    ],
    [
      'an unsupported field',
      {
        'clusters/prod/x.yaml': ociRepository(
          'a/x',
          'interval: 1h',
          'url: oci://hub.test/x',
          'verify: {provider: notation}',
        ),
      },
      ['clusters/prod/x.yaml:7 error: a notation signature is not supported'],
    ],
    [
      'a Provider with no address',
      {
        'clusters/prod/x.yaml': manifest(
          'notification.toolkit.fluxcd.io/v1beta3',
          'Provider',
          'a/x',
          'spec:\n  type: nats',
        ),
      },
      ['clusters/prod/x.yaml:4 error: the Provider has no address'],
    ],
    [
      'a marker with no policy',
      edited(POD, 'shop:cart', 'shop:crat'),
      [
        `${POD}:7 error: there is no ImagePolicy shop/crat. Create it, or correct the name; the nearest is shop:cart`,
        UNUSED,
      ],
    ],
    [
      'a malformed marker',
      edited(POD, 'shop:cart', 'cart'),
      [`${POD}:7 error: the marker is malformed`, UNUSED],
    ],
    [
      'a marker outside every path',
      edited('shop/base/automation.yaml', './shop', './clusters'),
      [`${POD}:7 error: no automation would follow shop:cart here. Add an ImageUpdateAutomation`],
    ],
    [
      'a marker of another namespace',
      {
        ...edited('shop/base/kustomization.yaml', '  - automation.yaml\n', ''),
        'clusters/prod/automation.yaml': fleet['shop/base/automation.yaml'].replace(
          'name: shop',
          'name: all, namespace: flux-system',
        ),
      },
      [
        `${POD}:7 error: no automation would follow shop:cart here. Add fairlead.dev/policy-namespaces: shop to ImageUpdateAutomation/flux-system/all`,
      ],
    ],
    [
      'a policy that the selector leaves out',
      appended('shop/base/automation.yaml', '  policySelector: {matchLabels: {a: b}}\n'),
      [`${POD}:7 error: no automation would follow shop:cart here. Label the policy`],
    ],
    [
      'a missing update path',
      edited('shop/base/automation.yaml', './shop', './gone'),
      ['shop/base/automation.yaml:5 error: the repository has no "gone"', `${POD}:7 error: no automation`],
    ],
    ['a policy with no use', { [POD]: podWith('hub.test/shop/cart:1.0.0') }, [UNUSED]],
    [
      'a marker on another image',
      edited(POD, 'shop/cart', 'shop/web'),
      [
        `${POD}:7 error: the marker is on hub.test/shop/web, but the policy shop:cart follows hub.test/shop/cart`,
      ],
    ],
    [
      "a tag marked with another image's policy",
      appended('shop/base/db.yaml', webValues('shop:cart:tag'), webPolicy),
      [
        'shop/base/db.yaml:10 error: the marker is on hub.test/shop/web, but the policy shop:cart follows hub.test/shop/cart. Did you mean shop:web?',
        'shop/base/db.yaml:21 warning: no marker',
      ],
    ],
    [
      'an annotation with no policy',
      edited(SHOP, 'name: shop,', 'name: shop, annotations: {fairlead.dev/image-policies: "shop:gone"},'),
      [`${SHOP}:3 error: there is no ImagePolicy shop/gone`],
    ],
    [
      'an annotation that no automation reads',
      {
        [POD]: podWith('hub.test/shop/cart:1'),
        ...edited(
          SHOP,
          'name: shop,',
          'name: shop, annotations: {fairlead.dev/image-policies: "shop:cart"},',
        ),
      },
      ['shop/prod/kustomization.yaml:1 error: no automation would follow shop:cart here. Widen'],
    ],
    [
      'a marker in a file that nothing builds',
      { 'docs/pod.yaml': fleet[POD] },
      ['docs/pod.yaml:7 warning: no automation would follow'],
    ],
    [
      'a missing ImageRepository',
      edited('shop/base/policy.yaml', 'Ref: {name: cart', 'Ref: {name: gone'),
      ['shop/base/policy.yaml:5 error: there is no ImageRepository/shop/gone'],
    ],
    [
      'a missing chart source',
      edited('shop/base/db.yaml', 'charts', 'chart'),
      ['shop/base/db.yaml:6 error: there is no HelmRepository/shop/chart. Did you mean shop/charts?'],
    ],
    [
      'a misspelt source',
      edited(SHOP, 'name: flux-system', 'name: fleet'),
      [`${SHOP}:6 error: there is no GitRepository/flux-system/fleet`],
    ],
    [
      'a missing dependency',
      appended(SHOP, '  dependsOn:\n    - name: gone\n'),
      [`${SHOP}:11 error: there is no Kustomization/flux-system/gone`],
    ],
    [
      'a cycle',
      appended(
        'shop/base/db.yaml',
        '  dependsOn: [{name: cache}]\n---\n',
        helmRelease('cache', 'interval: 1h', CHART, 'dependsOn: [{name: db}]'),
      ),
      [
        'shop/base/db.yaml:15 error: dependsOn forms a cycle, so none of these would ever run: shop/db -> shop/cache -> shop/db',
      ],
    ],
    [
      'a release collision',
      appended('shop/base/db.yaml', '---\n', helmRelease('other', 'releaseName: db', 'interval: 1h', CHART)),
      ['shop/base/db.yaml:12 error: HelmRelease/shop/db also claims the release db'],
    ],
    [
      'one release in one target namespace, claimed from two namespaces',
      {
        'clusters/prod/x.yaml': ['a', 'b']
          .map((namespace) =>
            helmRelease(
              `${namespace}/db`,
              'releaseName: db',
              'targetNamespace: data',
              'interval: 1h',
              'chartRef: {kind: HelmChart, name: "${chart}"}',
            ),
          )
          .join('---\n'),
      },
      ['clusters/prod/x.yaml:14 error: HelmRelease/a/db also claims the release db'],
    ],
    [
      'a malformed name in a NamespaceGrant',
      {
        'clusters/prod/x.yaml': manifest(
          'fairlead.dev/v1',
          'NamespaceGrant',
          'x',
          'spec:\n  to: {namespaces: [shop]}\n  names: ["/(/"]',
        ),
      },
      ['clusters/prod/x.yaml:6 error: this NamespaceGrant gives nothing: spec.names: '],
    ],
    [
      "a malformed pattern in an Alert's exclusionList",
      {
        'clusters/prod/x.yaml': manifest(
          'notification.toolkit.fluxcd.io/v1beta3',
          'Alert',
          'shop/x',
          'spec:\n  providerRef: {name: "${provider}"}\n  eventSources: []\n  exclusionList: ["("]',
        ),
      },
      ['clusters/prod/x.yaml:7 error: '],
    ],
    [
      'a readyExpr with an unknown variable',
      appended(SHOP, '  dependsOn: [{name: flux-system, readyExpr: "other.ready"}]\n'),
      [
        `${SHOP}:10 error: spec.dependsOn[0].readyExpr: CEL expression "other.ready" is invalid: there is no variable other`,
      ],
    ],
  ])('%s', (_name, changes, expected) => expectFindings(changes, expected));
});

describe('what only the cluster knows is a note', () => {
  const from = (kind: string) =>
    appended(SHOP, `  postBuild:\n    substituteFrom: [{kind: ${kind}, name: vars}]\n`);
  const usingVariable = edited('shop/base/db.yaml', '1h', '${every}');

  test('a variable from a Secret, whose value is never used', async () => {
    const secret = manifest('v1', 'Secret', 'flux-system/vars', 'stringData: {other: hunter2}');
    const changes = {
      ...from('Secret'),
      ...usingVariable,
      ...edited(POD, 'hub.test/shop/cart', '${other}'),
      'clusters/prod/vars.yaml': secret,
    };
    await expectFindings(changes, [`${SHOP}:11 note: only the cluster has the value of every`]);
  });

  test('but not a variable from a ConfigMap that another Kustomization declares', async () => {
    const changes = {
      ...from('ConfigMap'),
      ...usingVariable,
      'clusters/prod/vars.yaml': kustomization('flux-system/vars', 'path: vars', OWN_SOURCE, ...ROUTINE),
      'vars/vars.yaml': manifest('v1', 'ConfigMap', 'flux-system/vars', 'data: {every: hourly}'),
    };
    await expectFindings(changes, ['shop/base/db.yaml:5 error: spec.interval']);
  });

  test('a remote base, which is not fetched, and which --no-remote-bases denies', async () => {
    const server = await serve((_request, response) => response.end());
    const changes = edited(
      'shop/prod/kustomization.yaml',
      '../base',
      `../base, ${server.url}/acme/lib//deploy`,
    );
    await expectFindings(changes, [`${SHOP}:5 note: it was built without ${server.url}/acme/lib`]);
    await expectFindings(
      changes,
      [`${POD}:7 note`, 'shop/prod/kustomization.yaml:1 error: remote bases and files are turned off'],
      { noRemoteBases: true },
    );
    expect(server.requests).toEqual([]);
  });

  test("another repository's files, even under a path that this one has", () => {
    const team = [
      gitRepository('team/team', 'interval: 1h', 'url: https://git.test/acme/team'),
      kustomization(
        'team/team',
        'sourceRef: {kind: GitRepository, name: team}',
        'path: shop/base',
        ...ROUTINE,
      ),
    ];
    return expectFindings({ 'clusters/prod/team.yaml': team.join('---\n') }, [
      'clusters/prod/team.yaml:12 note: it was not built',
    ]);
  });
});

test('a fault behind an ArtifactGenerator is placed in the original file', () => {
  const generator = artifactGenerator(
    'flux-system/split',
    'sources: [{alias: repo, kind: GitRepository, name: flux-system}]',
    'artifacts: [{name: shop, copy: [{from: "@repo/shop/**", to: "@artifact/"}]}]',
  );
  const shop = kustomization(
    'flux-system/shop',
    'path: prod',
    'sourceRef: {kind: ExternalArtifact, name: shop}',
    'targetNamespace: shop',
    ...ROUTINE,
  );
  const changes = { [SHOP]: `${generator}---\n${shop}`, ...edited('shop/base/db.yaml', '1h', 'hourly') };
  return expectFindings(changes, ['shop/base/db.yaml:5 error: spec.interval']);
});

test('with the tenancy flags it reports what would be denied, until a Grant allows it', async () => {
  const flags = { multiTenant: true, adminNamespaces: 'flux-system' };
  const ownedByTeam = edited(SHOP, 'name: shop, namespace: flux-system', 'name: shop, namespace: shop');
  const granting = (read: string, write: string) => ({
    ...ownedByTeam,
    'clusters/prod/grant.yaml': grant(
      'flux-system/teams',
      'to: {namespaces: [shop]}',
      `resources: [{kind: GitRepository, name: flux-system, paths: [${read}]}, {kind: GitRepository, name: flux-system, access: write, paths: [${write}]}]`,
    ),
  });
  const AUTOMATION = 'shop/base/automation.yaml';
  await expectFindings(ownedByTeam, []);
  await expectFindings(
    ownedByTeam,
    [
      `${SHOP}:6 error: the namespace shop may not use "shop/prod" in GitRepository/flux-system/flux-system. Ask the owner`,
      `${AUTOMATION}:6 error: the namespace shop may not write to`,
    ],
    flags,
  );
  await expectFindings(
    granting('shop/prod', 'shop/prod'),
    [
      `${SHOP}:5 error: the namespace shop may not use "shop/base" in`,
      `${AUTOMATION}:5 error: the namespace shop may not write to "shop" in`,
    ],
    flags,
  );
  await expectFindings(granting('shop', '"{namespace}"'), [], flags);
});

test.each([
  ["a refspec's destination", 'push: {branch: main, refspec: "main:release"}'],
  ['the branch of a pinned checkout', `checkout: {ref: {branch: release, commit: ${'a'.repeat(40)}}}`],
])('an automation needs a Grant for %s', (_name, setting) => {
  const changes = {
    ...edited('shop/base/automation.yaml', 'git: {', `git: {${setting}, `),
    'clusters/prod/grant.yaml': grant(
      'flux-system/teams',
      'to: {namespaces: [shop]}',
      'resources: [{kind: GitRepository, name: flux-system, access: write, branches: [main]}]',
    ),
  };
  return expectFindings(
    changes,
    [
      'shop/base/automation.yaml:8 error: the namespace shop may not write to "shop" in GitRepository/flux-system/flux-system on the branch release',
    ],
    { multiTenant: true, adminNamespaces: 'flux-system' },
  );
});

test.each([
  ['release', [expect.stringMatching(/^shop\/base\/team.yaml:3 error: .* on the branch master/)]],
  ['master', []],
])(
  "a policy's annotation is checked for the branch that it changes: a Grant for %s",
  async (branch, expected) => {
    const annotated = kustomization(
      'shop/team',
      'path: ./team',
      OWN_SOURCE,
      'targetNamespace: shop',
      ...ROUTINE,
    );
    const changes = {
      'shop/base/kustomization.yaml': fleet['shop/base/kustomization.yaml'].replace('automation', 'team'),
      'shop/base/team.yaml': annotated.replace(
        'name: team,',
        'name: team, annotations: {fairlead.dev/image-policies: "shop:cart"},',
      ),
      'team/kustomization.yaml':
        'resources: [pod.yaml]\nimages: [{name: hub.test/shop/cart, newTag: 1.0.0}]\n',
      'team/pod.yaml': podWith('hub.test/shop/cart:1.0.0', 'team'),
      'clusters/prod/automation.yaml': automation(
        'flux-system/all',
        OWN_SOURCE,
        'interval: 1h',
        'git: {commit: {author: {email: bot@example.com}}, push: {branch: release}}',
      ).replace('name: all,', 'name: all, annotations: {fairlead.dev/policy-namespaces: shop},'),
      'clusters/prod/grant.yaml': grant(
        'flux-system/teams',
        'to: {namespaces: [shop]}',
        `resources: [{kind: GitRepository, name: flux-system, access: write, branches: [${branch}]}]`,
      ),
    };
    const { lines } = await checked(
      { ...fleet, ...changes },
      { multiTenant: true, adminNamespaces: 'flux-system' },
    );
    expect(lines.filter((line) => line.includes('may not'))).toEqual(expected);
  },
);

describe('entry points', () => {
  const unbootstrapped = { ...fleet, 'clusters/prod/flux-system/gotk-sync.yaml': null };

  test('each bootstrapped folder is a cluster of its own, and --path picks one', async () => {
    const staging = Object.entries(fleet)
      .filter(([path]) => path.startsWith('clusters/'))
      .map(([path, text]) => [
        path.replace('prod', 'staging'),
        text.replace('clusters/prod', 'clusters/staging'),
      ]);
    const files = {
      ...fleet,
      ...Object.fromEntries(staging),
      'retired/broken.yaml': 'apiVersion: v1\nkind: [',
    };
    expect(await checked(files)).toEqual({ entryPoints: ['clusters/prod', 'clusters/staging'], lines: [] });
    expect((await checked(files, {}, ['./clusters/staging/'])).entryPoints).toEqual(['clusters/staging']);
    expect((await checked(files, {}, ['clusters/gone'])).lines).toEqual([
      expect.stringContaining('error: spec.path "clusters/gone" is not in the source'),
    ]);
  });

  test('with no bootstrap they are the folders that nothing refers to', async () => {
    const files = {
      ...unbootstrapped,
      'charts/db/Chart.yaml': 'name: db',
      'charts/db/templates/pod.yaml': podWith('{{ .Values.image }}'),
      'mkdocs.yml': 'site_name: x',
    };
    expect(await checked(files)).toEqual({
      entryPoints: ['clusters/prod'],
      lines: [
        `${SHOP}:6 note: GitRepository/flux-system/flux-system is not declared in this checkout; it is taken to hold these files. `,
      ],
    });
  });

  test("a team's repository, whose namespace is set elsewhere, raises no alarm", async () => {
    expect(await checked({ ...unbootstrapped, [SHOP]: null })).toEqual({
      entryPoints: ['shop/prod'],
      lines: [expect.stringMatching(/note: GitRepository\/flux-system\/flux-system is not declared/)],
    });
  });

  test('a Kustomization that builds ever new copies of itself is stopped', async () => {
    const files = {
      'loop/loop.yaml': kustomization(
        'flux-system/a',
        'path: loop',
        OWN_SOURCE,
        'postBuild: {substitute: {N: "${N:=a}a"}}',
        ...ROUTINE,
      ).replace('name: a', 'name: "${N:=a}"'),
    };
    expect((await checked(files)).lines).toContainEqual(expect.stringMatching(/error: .* over 32 levels/));
  });
});

describe('spec.ignore', () => {
  const ignoring = (rules: string) =>
    edited('clusters/prod/flux-system/gotk-sync.yaml', 'interval: 1m', `interval: 1m\n  ignore: ${rules}`);

  test.each([
    ['a manifest', kustomization('flux-system/old', 'path: ./gone', OWN_SOURCE, ...ROUTINE)],
    ['a broken file', 'kind: ['],
  ])('keeps %s out of the entry point too', (_name, text) =>
    expectFindings({ ...ignoring('old.yaml'), 'clusters/prod/old.yaml': text }, []),
  );

  test('past its limit is an error of its source, and the rest is still checked', async () => {
    const rules = JSON.stringify('*.md\n'.repeat(5001));
    const { lines } = await checked({ ...fleet, ...ignoring(rules), ...appended(POD, '   oops: [\n') });
    expect(lines).toEqual([
      expect.stringMatching(/^clusters\/prod\/flux-system\/gotk-sync.yaml:\d+ error: .*5000/),
      expect.stringContaining('shop/base/pod.yaml:8 error: invalid YAML'),
    ]);
  });

  test('that several sources share costs one reading of the checkout', async () => {
    const prod = ignoring('"*.md"')['clusters/prod/flux-system/gotk-sync.yaml'];
    const folder = await checkoutOf({
      ...fleet,
      ...ignoring('"*.md"'),
      'clusters/test/flux-system/gotk-sync.yaml': String(prod).replace('clusters/prod', 'clusters/test'),
      'clusters/test/shop.yaml': fleet[SHOP],
    });
    const walked = await walkCheckout(await Checkout.open(folder), { signal });
    const trees = walked.map(({ cluster }) => cluster.builds.at(-1)?.source.tree);
    expect([trees.length, new Set(trees).size]).toEqual([2, 1]);
  });
});

test('files as Windows saves them give the same findings', async () => {
  const faulty = { ...fleet, ...edited(POD, 'shop/cart', 'shop/web'), ...appended(SHOP, '  wiat: true\n') };
  const saved = (encoding: BufferEncoding) =>
    Object.fromEntries(
      Object.entries(faulty).map(([path, text]) => [
        path,
        Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, encoding),
      ]),
    );
  const clean = await checked(faulty);
  expect(clean.lines).toHaveLength(2);
  expect(await checked(saved('utf8'))).toEqual(clean);
  expect(await checked(saved('utf16le'))).toEqual(clean);
});

test('the command prints place, cause and fix, and only an error makes it fail', async () => {
  const cwd = await checkoutOf({ ...fleet, ...appended(SHOP, '  "w\\eait": true\n') });
  expect(await fairlead(['check', '.'], { cwd })).toEqual({
    code: 1,
    stderr: '',
    stdout: [
      `${SHOP}:10: error: a Kustomization has no field spec.w\\x1bait`,
      '    in   Kustomization/flux-system/shop',
      '    fix  Remove it, or did you mean wait?',
      '',
      'Checked 9 objects in 2 builds, from clusters/prod',
      '1 error, 0 warnings, 0 notes',
      '',
    ].join('\n'),
  });

  const warned = await fairlead(['check', await checkoutOf({ ...fleet, [POD]: podWith('cart') }), '--json']);
  expect(warned.code).toBe(0);
  expect(JSON.parse(warned.stdout).findings).toMatchObject([
    {
      file: 'shop/base/policy.yaml',
      line: 3,
      severity: 'warning',
      reason: 'UnusedPolicy',
      object: 'ImagePolicy/shop/cart',
    },
  ]);
  expect(await fairlead(['check', 'gone'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not a folder'),
  });
});

test('JSON holds no character that a terminal would obey', async () => {
  const file = 'shop/\x9b\u202e.yaml';
  const folder = await checkoutOf({ ...fleet, [file]: `tag: a ${marker('shop:gone')}\n` });
  const { stdout } = await fairlead(['check', folder, '--json']);
  expect(stdout).toMatch(/^[\n -~]+$/);
  expect(JSON.parse(stdout).findings).toMatchObject([{ file }]);
});

test('what the controller would ignore is a warning at its place', async () => {
  const { lines } = await checked(
    {
      'app/cart.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: cart }\ndate: { a: b }\n',
      'app/kustomization.old.yaml':
        'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata: { name: old }\n',
    },
    {},
    ['app'],
  );
  expect(lines).toEqual([
    expect.stringContaining('warning: Kustomization/old in app/kustomization.old.yaml is ignored'),
    expect.stringContaining('app/cart.yaml:4 warning: date of ConfigMap/cart is ignored'),
  ]);
});

describe('a policy that an image-policies annotation uses is not reported as unused', () => {
  const annotated = {
    [POD]: podWith('hub.test/shop/cart:1.0.0'),
    'shop/base/automation.yaml': fleet['shop/base/automation.yaml'].replace(/ {2}update: .*\n/, ''),
    [SHOP]: fleet[SHOP].replace(
      'name: shop,',
      'name: shop, annotations: {fairlead.dev/image-policies: "shop:cart"},',
    ),
  };
  const images = 'images: [{name: hub.test/shop/cart, newTag: 1.0.0}]\n';
  test.each([
    ['before the first update', {}],
    ['once the kustomization has a newTag', appended('shop/prod/kustomization.yaml', images)],
    ['once spec.images has an entry', { [SHOP]: `${annotated[SHOP]}  ${images}` }],
  ])('%s', (_name, changes) => expectFindings({ ...annotated, ...changes }, []));
});
