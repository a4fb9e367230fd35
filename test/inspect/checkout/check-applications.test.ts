import { symlink } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkCheckout } from '../../../src/inspect/checkout/check/check.ts';
import type { ControllerFlags } from '../../../src/inspect/checkout/walk/installation/flags.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { fairlead } from '../../support/cli.ts';
import {
  application,
  applicationSet,
  CART,
  FOLLOWS_CART,
  imageUpdater,
  REPOSITORY,
  SELF_HEALING,
  settings,
  specOf,
  TO_GIT,
  workloads,
} from '../argo-fleet.ts';
import { checkoutOf, type Files, fleet, grant, helmRepository, manifest } from '../fleet.ts';

async function checked(files: Files, flags: ControllerFlags = {}, paths?: string[]) {
  const report = await checkCheckout(await checkoutOf({ ...workloads, ...files }), { flags, paths, signal });
  const found = report.findings.map(
    ({ file, line, severity, reason }) => `${file}:${line} ${severity} ${reason}`,
  );
  return { ...report, found };
}

const shop = (annotations: Record<string, string>, spec: object = specOf('chart')) => ({
  'apps/shop.yaml': application('shop', spec, annotations),
});
const PINNED = { helm: { parameters: [{ name: 'image.tag', value: '1.0.0' }] } };
const WRONG_KEY = { ...TO_GIT, 'cart.helm.image-tag': 'cart.tag' };
const CART_ENTRY = { namePattern: 'shop*', images: [{ alias: 'cart', imageName: `${CART}:1.x` }] };

test('the command checks a repository that has only Argo CD, and names the layer that wins', async () => {
  const toValues = { ...TO_GIT, 'write-back-target': 'helmvalues' };
  const run = async (files: Files) =>
    fairlead(['check', '.'], { cwd: await checkoutOf({ ...workloads, ...files }) });
  // Flux could not build this folder.
  const sound = await run({ ...shop(toValues), 'apps/values.yaml': 'replicas: 1\n' });
  expect(sound).toMatchObject({
    code: 0,
    stdout: 'Checked 1 Application, 1 with image updates\n0 errors, 0 warnings, 0 notes\n',
  });

  const outranked = await run(shop(toValues, specOf('chart', PINNED)));
  expect(outranked.code).toBe(1);
  expect(outranked.stdout).toMatch(
    /^apps\/shop.yaml:9: error: cart: .*spec.source.*\n +in +Application\/argocd\/shop\n +fix /,
  );
});

test.each<[string, Files, string[]]>([
  [
    'a misspelt annotation',
    shop({ ...TO_GIT, 'cart.allow-tag': 'any' }),
    ['apps/shop.yaml:9 error InvalidAnnotation'],
  ],
  ['a bad strategy', shop({ ...TO_GIT, 'update-strategy': 'new' }), ['apps/shop.yaml:9 error InvalidSpec']],
  [
    'a bad pull secret',
    shop({ ...TO_GIT, 'cart.pull-secret': 'hub' }),
    ['apps/shop.yaml:9 error InvalidSpec'],
  ],
  ['a bad target', shop({ ...TO_GIT, 'write-back-target': 'helm' }), ['apps/shop.yaml:9 error InvalidSpec']],
  [
    'a bad branch template',
    shop({ ...TO_GIT, 'git-branch': 'main:{{.A' }),
    ['apps/shop.yaml:9 error InvalidTemplate'],
  ],
  [
    'a value that is no text',
    {
      'apps/shop.yaml': application('shop', specOf('chart'), { ...TO_GIT, 'force-update': 'x' }).replace(
        ': x',
        ': true',
      ),
    },
    ['apps/shop.yaml:9 error InvalidSpec'],
  ],
  [
    'annotations on a workload',
    {
      ...shop(TO_GIT),
      'pod.yaml': JSON.stringify({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'cart', annotations: settings(TO_GIT) },
      }),
    },
    ['pod.yaml:1 warning AnnotationsIgnored'],
  ],
  [
    'keys with no value',
    {
      'apps/bare.yaml': application('bare', specOf('chart')).replace(
        'spec:',
        '  annotations:\n  labels:\nspec:',
      ),
      'apps/shop.yaml': `${application('shop', specOf('chart'), { ...WRONG_KEY, platforms: 'x' }).replace(': x', ':')}    targetRevision:\n`,
    },
    ['apps/shop.yaml:9 error NoEffect'],
  ],
  [
    'a malformed selector',
    {
      'set.yaml': applicationSet({
        generators: [{ list: { elements: [{}] }, selector: { matchExpressions: 'a' } }],
      }),
    },
    ['set.yaml:7 note NotRendered'],
  ],
  [
    "another tool's template",
    { 'apps/shop.yaml': `{% if shop %}\n${application('shop', {})}` },
    ['apps/shop.yaml:undefined note NotRendered'],
  ],
  [
    "annotations on a workload's Pods",
    {
      ...shop(TO_GIT),
      'cart.yaml': manifest(
        'apps/v1',
        'Deployment',
        'cart',
        `spec: ${JSON.stringify({ template: { metadata: { annotations: settings(TO_GIT) } } })}`,
      ),
    },
    ['cart.yaml:4 warning AnnotationsIgnored'],
  ],
  ['no image-list', shop({ 'write-back-method': 'git' }), ['apps/shop.yaml:7 warning AnnotationsIgnored']],
  [
    'an image that is not rendered',
    shop({ 'image-list': `${CART}s` }),
    ['apps/shop.yaml:7 warning ImageNotInUse'],
  ],
  ['a key that the chart ignores', shop(WRONG_KEY), ['apps/shop.yaml:9 error NoEffect']],
  ['a path that is missing', shop(TO_GIT, specOf('charts/shop')), ['apps/shop.yaml:11 error NotFound']],
  [
    'another repository',
    shop(TO_GIT, specOf('chart', { repoURL: 'https://git.test/acme/other' })),
    ['apps/shop.yaml:11 note NotRendered'],
  ],
  [
    'another branch',
    shop(WRONG_KEY, specOf('chart', { targetRevision: 'staging' })),
    ['apps/shop.yaml:12 note NotRendered'],
  ],
  [
    'that branch, checked out',
    {
      ...shop(WRONG_KEY, specOf('chart', { targetRevision: 'staging' })),
      '.git/HEAD': 'ref: refs/heads/staging\n',
    },
    ['apps/shop.yaml:9 error NoEffect'],
  ],
  ['a copy with no remote', { ...shop(WRONG_KEY), '.git/config': null }, ['apps/shop.yaml:9 error NoEffect']],
  [
    'a dependency that needs the network',
    {
      ...shop(TO_GIT),
      'chart/Chart.yaml': `${workloads['chart/Chart.yaml']}dependencies: [{name: db, version: 1.0.0, repository: "http://127.0.0.1:1"}]\n`,
    },
    ['apps/shop.yaml:11 note NotRendered'],
  ],
  [
    'a file that Flux would ignore',
    { ...shop(WRONG_KEY), '.sourceignore': 'chart/\n' },
    ['apps/shop.yaml:9 error NoEffect'],
  ],
  [
    'invalid YAML',
    { 'apps/shop.yaml': `${application('shop', specOf('chart'), TO_GIT)}  project: [\n` },
    ['apps/shop.yaml:15 error InvalidYaml'],
  ],
  [
    'a misspelt kind',
    { 'shop.yaml': application('shop', specOf('chart')).replace('Application', 'Aplication') },
    ['shop.yaml:2 error InvalidSpec'],
  ],
  [
    "a misspelt kind in a parent's folder",
    {
      'root.yaml': application('root', specOf('apps')),
      'apps/set.yaml': applicationSet({}).replace('ApplicationSet', 'Applicationset'),
      'apps/updater.yaml': imageUpdater('shops', {}).replace('ImageUpdater', 'ImageUpdate'),
    },
    ['apps/set.yaml:2 error InvalidSpec', 'apps/updater.yaml:2 error InvalidSpec'],
  ],
  [
    "an ImageUpdater in Argo CD's own group",
    { ...shop(TO_GIT), 'updater.yaml': imageUpdater('shops', {}).replace('argocd-image-updater.', '') },
    ['updater.yaml:1 error InvalidSpec'],
  ],
  [
    'a misspelt prefix',
    { 'shop.yaml': application('shop', specOf('chart'), FOLLOWS_CART).replace('argocd-image', 'argo-image') },
    ['shop.yaml:7 warning AnnotationsIgnored'],
  ],
  [
    'annotations under another key',
    { 'shop.yaml': application('shop', specOf('chart'), FOLLOWS_CART).replace('annotations', 'anotations') },
    ['shop.yaml:7 warning AnnotationsIgnored'],
  ],
  [
    "an image list in the values of another tool's chart",
    {
      'terraform/apps.yaml': JSON.stringify({ shop: { annotations: settings(TO_GIT) } }),
      'root.yaml': application('root', specOf('chart')),
    },
    ['terraform/apps.yaml:undefined note NotRendered'],
  ],
  [
    'a variable in the image list',
    shop({ 'image-list': `cart=${CART}:\${range}` }),
    ['apps/shop.yaml:7 note NotRendered'],
  ],
  [
    'a write to another repository',
    shop({ ...TO_GIT, 'git-repository': 'https://git.test/acme/other' }),
    ['apps/shop.yaml:7 error NoEffect'],
  ],
])('%s', async (_, files, expected) => expect((await checked(files)).found).toEqual(expected));

const unbootstrapped = {
  'flux/base/kustomization.yaml': 'resources: [charts.yaml]\n',
  'flux/base/charts.yaml': helmRepository('flux-system/charts', 'url: https://charts.test'),
  'flux/prod/kustomization.yaml': 'resources: [../base]\n',
};
const BROKEN = 'resources: [../base, missing.yaml]\n';

test.each<[string, Files, string[]?]>([
  ['an overlay that fails', { ...unbootstrapped, 'flux/prod/kustomization.yaml': BROKEN }],
  ['a folder with no Flux object', { ...unbootstrapped, 'shop/prod/kustomization.yaml': BROKEN }],
  ['a path that is given', { 'shop/prod/kustomization.yaml': BROKEN }, ['shop/prod', 'apps']],
  [
    "a build that only Flux's rules allow",
    {
      ...unbootstrapped,
      'flux/prod/kustomization.yaml': 'resources: [../base, ../base/grant.yaml]\n',
      'flux/base/grant.yaml': grant(
        'shop/all',
        'to: {namespaces: [team]}',
        'resources: [{kind: Secret, name: a}]',
      ),
    },
  ],
])('an Application changes nothing about %s', async (_, files, paths) => {
  const errorsIn = async (more: Files) =>
    (
      await checked({ 'apps/pod.yaml': workloads['shop/base/pod.yaml'], ...files, ...more }, {}, paths)
    ).found.filter((one) => one.includes(' error '));
  expect(await errorsIn(shop(TO_GIT))).toEqual(await errorsIn({}));
});

test('a Flux repository is checked as before if its Applications have no image updates', async () => {
  const example = { 'docs/app.yaml': `${application('shop', specOf('chart'))}  ...\n` };
  expect(await checked({ ...fleet, ...example })).toEqual(await checked(fleet));
});

test('nothing that a source names is fetched', async () => {
  let connections = 0;
  const server = createServer((socket) => socket.destroy(void connections++));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server[Symbol.asyncDispose]());
  const url = `http://127.0.0.1:${server.address().port}`;
  const chartAt = (folder: string, more: Files) =>
    Object.entries({ 'Chart.yaml': workloads['chart/Chart.yaml'], ...more }).map(([file, text]) => [
      `${folder}/${file}`,
      text,
    ]);
  const kustomizations = {
    base: { resources: [`${url}/acme/base.git//app`] },
    file: { resources: [`${url}/pod.yaml`] },
    patch: { patches: [{ path: `${url}/patch.yaml` }] },
    generator: { configMapGenerator: [{ name: 'a', files: [`${url}/a`] }] },
    inflated: { helmCharts: [{ name: 'db', repo: url, version: '1.0.0' }] },
  };
  const specs = [
    ...[...Object.keys(kustomizations), 'schema', 'dependency'].map((folder) => specOf(folder)),
    specOf('chart', { helm: { valueFiles: [`${url}/values.yaml`] } }),
    specOf('chart', { repoURL: `${url}/other.git` }),
    { source: { repoURL: url, chart: 'db', targetRevision: '1.0.0' } },
  ];
  const { findings } = await checked(
    Object.fromEntries([
      ...Object.entries(kustomizations).map(([folder, it]) => [
        `${folder}/kustomization.yaml`,
        JSON.stringify(it),
      ]),
      ...chartAt('schema', { 'values.schema.json': JSON.stringify({ $ref: `${url}/schema.json` }) }),
      ...chartAt('dependency', {
        'Chart.yaml': `${workloads['chart/Chart.yaml']}dependencies: [{name: db, version: 1.0.0, repository: "${url}"}]\n`,
      }),
      ...specs.map((spec, index) => [`apps/${index}.yaml`, application(`shop-${index}`, spec, FOLLOWS_CART)]),
    ]),
  );
  expect(connections).toBe(0);
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(new Set(findings.map(({ object }) => object)).size).toBe(specs.length);
});

test('a source is read through a symlink', async () => {
  const folder = await checkoutOf({ ...workloads, ...shop(WRONG_KEY, specOf('linked')) });
  await symlink('chart', join(folder, 'linked'));
  expect((await checkCheckout(folder, { signal })).findings).toMatchObject([{ reason: 'NoEffect' }]);
});

const appsChart = {
  'apps/Chart.yaml': 'apiVersion: v2\nname: apps\nversion: 1.0.0\n',
  'apps/values.yaml': 'key: image.tag\n',
  'apps/templates/shop.yaml': application('shop', specOf('chart'), {
    ...TO_GIT,
    'cart.helm.image-tag': 'KEY',
  }).replace('KEY', '{{ .Values.key }}'),
};
const template = (path: string, annotations: Record<string, string> = WRONG_KEY, name = 'shop') => ({
  metadata: { name, annotations: settings(annotations) },
  spec: specOf(path),
});

test.each<[string, Files, string[], number]>([
  [
    'in an overlay, at the patch',
    {
      'apps/base/kustomization.yaml': 'resources: [shop.yaml]\n',
      'apps/base/shop.yaml': application('shop', specOf('chart'), TO_GIT),
      'apps/prod/kustomization.yaml':
        'namePrefix: prod-\nresources: [../base, "http://127.0.0.1:1/install.yaml"]\npatches: [{path: key.yaml}]\n',
      'apps/prod/key.yaml': application('shop', {}, { 'cart.helm.image-tag': 'cart.tag' }),
    },
    ['apps/prod/key.yaml:7 error NoEffect'],
    1,
  ],
  [
    "in a parent's folder, which has the parent too",
    { ...shop(WRONG_KEY), 'apps/root.yaml': application('root', specOf('apps')) },
    ['apps/shop.yaml:9 error NoEffect'],
    2,
  ],
  ['in a chart that is installed by hand', appsChart, [], 1],
  [
    'in a chart that a kustomization inflates',
    {
      ...Object.fromEntries(Object.entries(appsChart).map(([file, text]) => [`boot/charts/${file}`, text])),
      'boot/kustomization.yaml': 'helmCharts: [{name: apps, valuesInline: {key: cart.tag}}]\n',
    },
    ['boot/charts/apps/templates/shop.yaml:9 error NoEffect'],
    1,
  ],
  [
    'in the values of a chart that is not fetched',
    {
      'root.yaml': application('root', {
        source: {
          repoURL: 'http://127.0.0.1:1',
          chart: 'apps',
          helm: { valuesObject: { shop: settings(TO_GIT) } },
        },
      }),
    },
    ['root.yaml:7 note NotRendered'],
    1,
  ],
  [
    "in a chart, with its parent's values",
    { ...appsChart, 'root.yaml': application('root', specOf('apps', { helm: { values: 'key: cart.tag' } })) },
    ['apps/templates/shop.yaml:9 error NoEffect'],
    2,
  ],
  [
    'in a template, for each element of a list',
    {
      'set.yaml': applicationSet({
        template: template('{{path}}', WRONG_KEY, '{{env}}'),
        generators: [
          {
            list: {
              elements: [
                { env: 'a', path: 'chart' },
                { env: 'b', path: 'chart' },
              ],
            },
          },
        ],
      }),
    },
    ['set.yaml:13 error NoEffect', 'set.yaml:13 error NoEffect'],
    2,
  ],
  [
    'in a template whose list is for several folders',
    {
      'shop/empty/kustomization.yaml': 'resources: []\n',
      'set.yaml': applicationSet({
        goTemplate: true,
        template: template('{{.path.path}}', TO_GIT, '{{.path.basename}}'),
        generators: [
          {
            git: {
              repoURL: REPOSITORY,
              directories: [{ path: 'shop/*' }, { path: 'shop/base', exclude: true }],
            },
          },
        ],
      }),
    },
    [],
    2,
  ],
  [
    'in a template for clusters that only Argo CD knows',
    {
      'set.yaml': applicationSet({
        template: template('chart', WRONG_KEY, '{{name}}'),
        generators: [{ clusters: {} }],
      }),
    },
    ['set.yaml:13 error NoEffect'],
    1,
  ],
  [
    'in a template whose settings only Argo CD knows',
    {
      'set.yaml': applicationSet({
        template: template('{{repository}}', { ...TO_GIT, 'update-strategy': '{{labels}}' }),
        generators: [{ scmProvider: {} }],
      }),
    },
    ['set.yaml:11 note NotRendered', 'set.yaml:16 note NotRendered'],
    1,
  ],
  [
    'beside Flux, outside its builds',
    { ...fleet, ...shop(WRONG_KEY) },
    ['apps/shop.yaml:9 error NoEffect'],
    1,
  ],
  [
    'in a build of Flux, which would undo the patch',
    { ...fleet, 'clusters/prod/app.yaml': application('shop', specOf('chart', PINNED), FOLLOWS_CART) },
    ['clusters/prod/app.yaml:7 error Reverted'],
    1,
  ],
])('an Application %s', async (_, files, expected, total) => {
  const { found, applications } = await checked(files);
  expect({ found, total: applications?.total }).toEqual({ found: expected, total });
});

const IGNORED = {
  ignoreDifferences: [
    { group: 'argoproj.io', kind: 'Application', jsonPointers: ['/spec/source/helm/parameters'] },
  ],
};
const RESPECTED = {
  syncPolicy: { automated: { selfHeal: true }, syncOptions: ['RespectIgnoreDifferences=true'] },
};

test.each<[string, object, object, string | undefined]>([
  ['heals a list that the child declares', PINNED, SELF_HEALING, 'error'],
  ['is synced by hand', PINNED, {}, 'warning'],
  ['ignores the difference, but not in a sync', PINNED, { ...SELF_HEALING, ...IGNORED }, 'warning'],
  ['ignores the difference', PINNED, { ...RESPECTED, ...IGNORED }, undefined],
  ['has no such list', {}, SELF_HEALING, undefined],
])('the method argocd, under a parent that %s', async (_, source, parent, severity) => {
  const root = application('root', specOf('apps', {}, parent));
  const { found } = await checked({ ...shop(FOLLOWS_CART, specOf('chart', source)), 'root.yaml': root });
  expect(found).toEqual(severity ? [`apps/shop.yaml:7 ${severity} Reverted`] : []);
});

test("an ApplicationSet would undo the method argocd, until it has the fix's rule", async () => {
  const set = { template: template('chart', FOLLOWS_CART), generators: [{ list: { elements: [{}] } }] };
  const { findings } = await checked({ 'set.yaml': applicationSet(set) });
  expect(findings).toMatchObject([
    {
      reason: 'Reverted',
      severity: 'error',
      message: expect.stringContaining('ApplicationSet/argocd/shops'),
    },
  ]);
  const rule = JSON.parse(/\{.*\}/.exec(findings[0]?.fix ?? '')?.[0] ?? '');
  expect(
    (await checked({ 'set.yaml': applicationSet({ ...set, ignoreApplicationDifferences: [rule] }) })).found,
  ).toEqual([]);
});

test('an ImageUpdater takes the place of annotations, and needs a Grant in another namespace', async () => {
  const entry = {
    ...CART_ENTRY,
    images: [{ ...CART_ENTRY.images[0], manifestTargets: { helm: { tag: 'cart.tag' } } }],
  };
  const files = {
    'apps/shop.yaml': application('team/shop', specOf('chart'), TO_GIT),
    'updater.yaml': imageUpdater(
      'platform/shops',
      { applicationRefs: [entry] },
      { 'fairlead.dev/application-namespaces': 'team' },
    ),
  };
  const flags = { applicationNamespaces: 'team' };
  const refused = await checked(files, flags);
  expect(refused.found).toEqual(['updater.yaml:10 warning AccessDenied']);
  expect(
    (await checked({ ...files, 'grant.yaml': JSON.stringify(refused.findings[0]?.grant) }, flags)).found,
  ).toEqual(['apps/shop.yaml:7 warning AnnotationsIgnored', 'updater.yaml:12 error NoEffect']);
  const unlisted = imageUpdater('platform/shops', { applicationRefs: [entry] });
  expect((await checked({ ...files, 'updater.yaml': unlisted }, flags)).found).toEqual([
    'updater.yaml:8 warning NoApplication',
  ]);
});

test("each cluster's Application gets the ImageUpdater of its own folder, and a path selects one", async () => {
  const wrong = {
    ...CART_ENTRY,
    images: [{ ...CART_ENTRY.images[0], manifestTargets: { helm: { tag: 'cart.tag' } } }],
  };
  const files = {
    'clusters/a/shop.yaml': application('shop', specOf('chart')),
    'clusters/a/updater.yaml': imageUpdater('a', { applicationRefs: [CART_ENTRY] }),
    'clusters/b/shop.yaml': application('shop', specOf('chart', PINNED)),
    'clusters/b/updater.yaml': imageUpdater('b', { applicationRefs: [wrong] }),
  };
  expect((await checked(files)).found).toEqual(['clusters/b/updater.yaml:10 error NoEffect']);
  expect(await checked(files, {}, ['clusters/a'])).toMatchObject({
    found: [],
    applications: { total: 1, followed: 1 },
  });
});

test("under --multi-tenant, a push with Argo CD's credentials and another namespace's Secret each need a Grant", async () => {
  const files = {
    'apps/shop.yaml': application('team/shop', specOf('chart'), {
      ...TO_GIT,
      'pull-secret': 'pullsecret:hub/login',
    }),
  };
  const flags = { multiTenant: true, applicationNamespaces: 'team' };
  const { found, findings } = await checked(files, flags);
  expect(found).toEqual(['apps/shop.yaml:8 error AccessDenied', 'apps/shop.yaml:9 error AccessDenied']);
  const grants = findings.map((finding) => JSON.stringify(finding.grant)).join('\n---\n');
  expect((await checked({ ...files, 'grants.yaml': grants }, flags)).found).toEqual([]);
});

test('under --multi-tenant, a pull request needs a Grant only for its own branch', async () => {
  const writeBackConfig = { method: 'git', gitConfig: { pullRequest: { github: {} } } };
  const files = {
    'shop.yaml': application('team/shop', specOf('chart')),
    'updater.yaml': imageUpdater('team/shops', { writeBackConfig, applicationRefs: [CART_ENTRY] }),
  };
  expect((await checked(files, { multiTenant: true })).found).toEqual(['updater.yaml:7 error AccessDenied']);
  const resources = [{ kind: 'AppProject', name: 'default', access: 'write', branches: ['image-updater-*'] }];
  const grant = manifest(
    'fairlead.dev/v1',
    'Grant',
    'argocd/team',
    `spec: ${JSON.stringify({ to: { namespaces: ['team'] }, resources })}`,
  );
  expect((await checked({ ...files, 'grant.yaml': grant }, { multiTenant: true })).found).toEqual([]);
});
