import { generateKeyPairSync } from 'node:crypto';
import { readdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ChartServer } from '../../../lab/charts.ts';
import { type StandInOptions, StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { runProgram } from '../../../src/clients/exec/run.ts';
import { parseYaml } from '../../../src/dialects/yaml.ts';
import { updateCheckout } from '../../../src/inspect/checkout/update/update.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { fairlead } from '../../support/cli.ts';
import {
  application,
  applicationSet,
  CART,
  FOLLOWS_CART,
  imageUpdater,
  REPOSITORY,
  settings,
  specOf,
  TO_GIT,
  workloads,
} from '../argo-fleet.ts';
import { checkoutOf, type Files, fleet, manifest } from '../fleet.ts';

async function setUp(files: Files, options?: StandInOptions) {
  const registry = await StandInRegistry.start(options);
  onTestFinished(() => registry[Symbol.asyncDispose]());
  registry.push('shop/cart', ['1.0.0', '1.2.0', '2.0.0']);
  const folder = await checkoutOf({ ...workloads, ...files });
  const mirror = `hub.test=${registry.host}`;
  const read = (file: string) => readFile(join(folder, file), 'utf8');
  const update = async (paths?: string[], registriesConfPath?: string) => {
    const options = {
      dryRun: false,
      mirrors: new Mirrors([mirror]),
      signal,
      onProgress() {},
      paths,
      registriesConfPath,
    };
    const report = await updateCheckout(folder, options);
    const edited = [...new Set(report.changes.map(({ file }) => file))];
    return {
      ...report,
      edited,
      found: report.findings.map(({ severity, reason }) => `${severity} ${reason}`),
    };
  };
  return { registry, folder, mirror, read, update };
}

const pinned = (value = '1.0.0') => ({
  helm: { parameters: [{ name: 'image.tag', value, forceString: true }] },
});

test("the command signs in with the user's Docker login, and makes the override file that the controller would", async () => {
  const login = { username: 'dev', password: 'hunter2' };
  const { registry, folder, mirror, read } = await setUp(
    { 'shop.yaml': application('shop', specOf('shop/prod'), TO_GIT) },
    { auth: 'token', login },
  );
  const docker = await checkoutOf({ 'config.json': JSON.stringify({ auths: { [registry.host]: login } }) });
  const command = (DOCKER_CONFIG: string, ...flags: string[]) =>
    fairlead(['update', '.', '--mirror', mirror, ...flags], { cwd: folder, env: { DOCKER_CONFIG } });
  const file = 'shop/prod/.argocd-source-shop.yaml';

  const refused = await command(folder);
  expect(refused).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/shop.yaml:7: error: cart: .*docker login/s),
  });
  const dry = await command(docker, '--dry-run');
  expect(dry).toMatchObject({
    code: 0,
    stderr: `[1/1] argocd/shop:cart  ${CART}:1.2.0\n\nWould change 1 value in 1 file\n`,
  });
  await expect(read(file)).rejects.toThrow('ENOENT');

  expect(JSON.parse((await command(docker, '--json')).stdout)).toMatchObject({
    written: true,
    diff: dry.stdout,
    changes: [{ file, line: 3, policy: 'argocd/shop:cart', from: '1.0.0', to: '1.2.0' }],
  });
  expect(await read(file)).toContain(`${CART}:1.2.0`);
  expect(JSON.parse((await command(docker, '--json')).stdout)).toMatchObject({
    written: false,
    findings: [],
  });
  await runProgram('git', ['apply', '--reverse'], { cwd: folder, stdin: dry.stdout, signal });
  await expect(read(file)).rejects.toThrow('ENOENT');
});

const templateOf = (source: object) => ({
  metadata: { name: '{{env}}', annotations: settings({ 'image-list': `cart=${CART}:{{range}}` }) },
  spec: specOf('chart', source),
});
const listOf = (...elements: object[]) => [{ list: { elements } }];

test.each<[string, string, Files]>([
  [
    'a values file',
    'chart/values.yaml',
    { 'shop.yaml': application('shop', specOf('chart'), { ...TO_GIT, 'write-back-target': 'helmvalues' }) },
  ],
  [
    'an Application that Windows saved, after an empty document',
    'shop.yaml',
    {
      'shop.yaml':
        `\ufeff---\n# none\n---\n${application('shop', specOf('chart', pinned()), FOLLOWS_CART)}`.replaceAll(
          '\n',
          '\r\n',
        ),
    },
  ],
  [
    'an Application that an ImageUpdater selects',
    'shop.yaml',
    {
      'shop.yaml': application('shop', specOf('shop/prod', { kustomize: { images: [`${CART}:1.0.0`] } })),
      'updater.yaml': imageUpdater('shops', {
        applicationRefs: [{ namePattern: '*', images: [{ alias: 'cart', imageName: `${CART}:1.x` }] }],
      }),
    },
  ],
  [
    "an overlay's patch, and not the base under it",
    'apps/prod/tag.yaml',
    {
      'apps/base/kustomization.yaml': 'resources: [shop.yaml]\n',
      'apps/base/shop.yaml': application('shop', specOf('chart', pinned()), FOLLOWS_CART),
      'apps/prod/kustomization.yaml': 'resources: [../base]\npatches: [{path: tag.yaml}]\n',
      'apps/prod/tag.yaml': application('shop', { source: pinned() }),
    },
  ],
  [
    "the values of a parent's chart",
    'apps/values.yaml',
    {
      'root.yaml': application('root', specOf('apps')),
      'apps/Chart.yaml': 'apiVersion: v2\nname: apps\nversion: 1.0.0\n',
      'apps/values.yaml': 'cart: 1.0.0\n',
      'apps/templates/shop.yaml': application(
        'shop',
        specOf('chart', { helm: { parameters: [{ name: 'image.tag', value: '{{ .Values.cart }}' }] } }),
        FOLLOWS_CART,
      ),
    },
  ],
  [
    'the element of a list, and not the variable in the template',
    'set.yaml',
    {
      'set.yaml': applicationSet({
        template: templateOf(pinned('{{tag}}')),
        generators: listOf({ env: 'a', range: '1.x', tag: '1.0.0' }),
      }),
    },
  ],
  [
    'a template whose Applications agree',
    'set.yaml',
    {
      'set.yaml': applicationSet({
        template: templateOf(pinned()),
        generators: listOf({ env: 'a', range: '1.x' }, { env: 'b', range: '1.x' }),
      }),
    },
  ],
])('only the version changes in %s', async (_, file, files) => {
  const { read, update } = await setUp(files);
  const before = await read(file);
  expect(await update()).toMatchObject({ edited: [file], found: [] });
  expect(await read(file)).toBe(before.replace('1.0.0', '1.2.0'));
  expect(await update()).toMatchObject({ edited: [], found: [] });
});

test('an Application with no override gets one', async () => {
  const { read, update } = await setUp({ 'shop.yaml': application('shop', specOf('chart'), FOLLOWS_CART) });
  await update();
  expect(parseYaml(await read('shop.yaml'))).toEqual(
    parseYaml(application('shop', specOf('chart', pinned('1.2.0')), FOLLOWS_CART)),
  );
});

const toValues = (range: string) => ({
  'image-list': `cart=${CART}:${range}`,
  'write-back-method': 'git',
  'write-back-target': 'helmvalues',
});

test.each<[string, Files, string[]]>([
  [
    'a parameter outranks the file',
    { 'shop.yaml': application('shop', specOf('chart', pinned()), toValues('1.x')) },
    ['error Overridden'],
  ],
  [
    'the Applications of a template disagree',
    {
      'set.yaml': applicationSet({
        template: templateOf(pinned()),
        generators: listOf({ env: 'a', range: '1.x' }, { env: 'b', range: '2.x' }),
      }),
    },
    ['error UpdateFailed', 'error UpdateFailed'],
  ],
  [
    'the source is in another repository',
    {
      'shop.yaml': application(
        'shop',
        specOf('chart', { repoURL: 'https://git.test/acme/other' }),
        FOLLOWS_CART,
      ),
    },
    ['note NotRendered'],
  ],
  [
    'the Application is suspended',
    {
      'shop.yaml': application('shop', specOf('chart'), TO_GIT).replace(
        'annotations:',
        '$&\n    fairlead.dev/suspend: "true"',
      ),
    },
    ['note Skipped'],
  ],
  [
    'the Application is in a dry run',
    {
      'shop.yaml': application('shop', specOf('chart'), TO_GIT).replace(
        'annotations:',
        '$&\n    fairlead.dev/dry-run: "true"',
      ),
    },
    ['note Skipped'],
  ],
  ...['suspend', 'dry-run'].map((name): [string, Files, string[]] => [
    `its ImageUpdater has ${name}`,
    {
      'shop.yaml': application('shop', specOf('chart'), TO_GIT),
      'updater.yaml': imageUpdater(
        'shops',
        { applicationRefs: [{ namePattern: '*', useAnnotations: true }] },
        { [`fairlead.dev/${name}`]: 'true' },
      ),
    },
    ['note Skipped'],
  ]),
])('nothing is written if %s', async (_, files, found) => {
  expect(await (await setUp(files)).update()).toMatchObject({ diff: '', found });
});

test("the command doesn't call a skipped Application up to date", async () => {
  const elsewhere = { ...TO_GIT, 'git-branch': 'staging' };
  const { folder, mirror } = await setUp({ 'shop.yaml': application('shop', specOf('chart'), elsewhere) });
  const env = { DOCKER_CONFIG: folder };
  const { stderr } = await fairlead(['update', '.', '--mirror', mirror], { cwd: folder, env });
  expect(stderr).toMatch(/Nothing changed; 1 skipped/);
});

test.each(['linked/values.yaml', '.git/values.yaml', 'module/values.json'])(
  'the file %s is not written, since it is not in this repository',
  async (file) => {
    const helm = { valueFiles: [`/${file}`], ignoreMissingValueFiles: true };
    const { folder, update } = await setUp({
      'shop.yaml': application('shop', specOf('chart', { helm }), {
        ...TO_GIT,
        'write-back-target': `helmvalues:/${file}`,
      }),
      'module/.git': 'gitdir: ../.git/modules/module\n',
    });
    const outside = await checkoutOf({});
    await symlink(outside, join(folder, 'linked'));
    const { diff, found } = await update();
    expect({ diff, findings: found.length, outside: await readdir(outside) }).toEqual({
      diff: '',
      findings: 1,
      outside: [],
    });
  },
);

test('Applications that want different versions in one file are told so, and a path selects one', async () => {
  const files = {
    'a/shop.yaml': application('a', specOf('chart'), toValues('1.x')),
    'b/shop.yaml': application('b', specOf('chart'), toValues('2.x')),
  };
  const { read, update } = await setUp(files);
  expect(await update()).toMatchObject({ changes: [{ to: '1.2.0' }], found: ['error PolicyConflict'] });
  expect(await update(['b'])).toMatchObject({ changes: [{ to: '2.0.0' }], found: [] });
  expect(await read('chart/values.yaml')).toContain('tag: 2.0.0 # the cart');
});

test('policies and Applications of one repository are updated together', async () => {
  const { update } = await setUp({
    ...fleet,
    'apps/shop.yaml': application('shop', specOf('chart'), toValues('2.x')),
  });
  expect(await update()).toMatchObject({
    found: [],
    changes: [
      { file: 'shop/base/pod.yaml', policy: 'shop:cart' },
      { file: 'chart/values.yaml', policy: 'argocd/shop:cart', line: 3 },
    ],
  });
});

test('a chart is fetched to prove the edit of its values, which another source lends', async () => {
  const charts = await ChartServer.start();
  onTestFinished(() => charts.stop());
  const files = {
    'values.yaml': workloads['chart/values.yaml'],
    'templates/pod.yaml': workloads['chart/templates/pod.yaml'],
  };
  await charts.publish({ name: 'shop', version: '1.0.0', files });
  const sources = [
    { repoURL: charts.url, chart: 'shop', targetRevision: '1.x', helm: { valueFiles: ['$git/prod.yaml'] } },
    { repoURL: REPOSITORY, ref: 'git' },
  ];
  const { read, update } = await setUp({
    'shop.yaml': application(
      'shop',
      { sources },
      { ...TO_GIT, 'write-back-target': 'helmvalues:/prod.yaml' },
    ),
    'prod.yaml': 'replicas: 2\n',
  });
  expect(await update()).toMatchObject({ found: [], changes: [{ from: '1.0.0', to: '1.2.0' }] });
  expect(parseYaml(await read('prod.yaml'))).toEqual({ replicas: 2, image: { tag: '1.2.0' } });
});

test('registries.conf says where an image is read', async () => {
  const other = await StandInRegistry.start();
  onTestFinished(() => other[Symbol.asyncDispose]());
  other.push('shop/cart', ['1.5.0']);
  const { folder, update } = await setUp({
    'shop.yaml': application('shop', specOf('chart'), TO_GIT),
    'registries.conf': `registries: [{name: hub, prefix: hub.test, api_url: "http://${other.host}"}]`,
  });
  expect((await update([], join(folder, 'registries.conf'))).changes).toMatchObject([{ to: '1.5.0' }]);
});

test('an image that must be signed is verified with the key in the checkout, and never written without it', async () => {
  const imagesVerification = { cosignKey: { secretName: 'cosign', key: 'pub' } };
  const entry = { namePattern: 'shop', images: [{ alias: 'cart', imageName: `${CART}:1.x` }] };
  const files = {
    'shop.yaml': application('shop', specOf('chart')),
    'updater.yaml': imageUpdater('shops', { imagesVerification, applicationRefs: [entry] }),
  };
  expect(await (await setUp(files)).update()).toMatchObject({ diff: '', found: ['error VerificationError'] });
  const pub = generateKeyPairSync('ec', { namedCurve: 'P-256' }).publicKey.export({
    type: 'spki',
    format: 'pem',
  });
  const key = manifest('v1', 'Secret', 'argocd/cosign', `stringData: ${JSON.stringify({ pub })}`);
  expect(await (await setUp({ ...files, 'key.yaml': key })).update()).toMatchObject({
    diff: '',
    found: ['error NotSigned'],
  });
});

test('an edit of a list that the parent ignores comes with a warning', async () => {
  const root = specOf(
    'apps',
    {},
    {
      ignoreDifferences: [{ group: '*', kind: '*', managedFieldsManagers: ['argocd-image-updater'] }],
      syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
    },
  );
  const { update } = await setUp({
    'root.yaml': application('root', root),
    'apps/shop.yaml': application('shop', specOf('chart', pinned()), FOLLOWS_CART),
  });
  expect(await update()).toMatchObject({ edited: ['apps/shop.yaml'], found: ['warning ChangeIgnored'] });
});
