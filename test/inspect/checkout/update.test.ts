import { writeFileSync } from 'node:fs';
import { chmod, chown, mkdir, readdir, readFile, stat, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { type StandInOptions, StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { runProgram } from '../../../src/clients/exec/run.ts';
import type { UpdateOptions } from '../../../src/inspect/checkout/update/report.ts';
import { updateCheckout } from '../../../src/inspect/checkout/update/update.ts';
import { writeEdits } from '../../../src/inspect/checkout/update/write.ts';
import { signal } from '../../engine/render/kustomize/support.ts';
import { fairlead } from '../../support/cli.ts';
import {
  appended,
  checkoutOf,
  edited,
  type Files,
  fleet,
  imagePolicy,
  imageRepository,
  kustomization,
  manifest,
  marker,
  OWN_SOURCE,
  podWith,
  ROUTINE,
} from '../fleet.ts';

const POD = 'shop/base/pod.yaml';

async function setUp(changes: Files = {}, options?: StandInOptions) {
  const registry = await StandInRegistry.start(options);
  onTestFinished(() => registry[Symbol.asyncDispose]());
  const digest = registry.push('shop/cart', ['1.0.0', '1.2.0', '2.0.0']);
  const folder = await checkoutOf({ ...fleet, ...changes });
  const mirror = `hub.test=${registry.host}`;
  const read = (file: string) => readFile(join(folder, file), 'utf8');
  const updated = (more: Partial<UpdateOptions> = {}) =>
    updateCheckout(folder, {
      dryRun: false,
      mirrors: new Mirrors([mirror]),
      signal,
      onProgress: () => {},
      ...more,
    });
  return { registry, digest, folder, mirror, read, updated };
}

test("the command signs in with the user's Docker login, prints a diff that Git takes, and writes only that", async () => {
  const login = { username: 'dev', password: 'hunter2' };
  const windows = `\ufeff${fleet[POD].replaceAll('\n', '\r\n')}`;
  const { registry, folder, mirror, read } = await setUp({ [POD]: windows }, { auth: 'token', login });
  const docker = await checkoutOf({ 'config.json': JSON.stringify({ auths: { [registry.host]: login } }) });
  const command = (DOCKER_CONFIG: string, ...flags: string[]) =>
    fairlead(['update', '.', '--mirror', mirror, ...flags], { cwd: folder, env: { DOCKER_CONFIG } });

  const refused = await command(folder);
  expect(refused).toMatchObject({ code: 1, stdout: '' });
  expect(refused.stderr).toMatch(/shop\/base\/policy.yaml:3: error: scan failed: .*docker login/s);

  const dry = await command(docker, '--dry-run');
  expect(dry).toMatchObject({
    code: 0,
    stderr: '[1/1] shop:cart  hub.test/shop/cart:1.2.0\n\nWould change 1 value in 1 file\n',
  });
  expect(await read(POD)).toBe(windows);

  await chmod(join(folder, POD), 0o750);
  if (process.getuid?.() === 0) await chown(join(folder, POD), 1234, 1234);
  const { mode, uid, gid } = await stat(join(folder, POD));
  const done = await command(docker, '--json');
  expect(JSON.parse(done.stdout)).toMatchObject({
    written: true,
    diff: dry.stdout,
    changes: [
      {
        file: POD,
        line: 7,
        policy: 'shop:cart',
        from: 'hub.test/shop/cart:1.0.0',
        to: 'hub.test/shop/cart:1.2.0',
      },
    ],
  });
  expect(await read(POD)).toBe(windows.replace('1.0.0', '1.2.0'));
  expect(await stat(join(folder, POD))).toMatchObject({ mode, uid, gid });
  expect(JSON.parse((await command(docker, '--json')).stdout)).toMatchObject({ written: false, changes: [] });
  await runProgram('git', ['apply', '--reverse'], { cwd: folder, stdin: dry.stdout, signal });
  expect(await read(POD)).toBe(windows);
});

test("the user's Docker login is not sent to a registry that the checkout calls insecure", async () => {
  const login = { username: 'dev', password: 'hunter2' };
  const insecure = appended('shop/base/repository.yaml', '  insecure: true\n');
  const { registry, folder, mirror } = await setUp(insecure, { auth: 'token', login });
  const docker = await checkoutOf({ 'config.json': JSON.stringify({ auths: { [registry.host]: login } }) });
  const refused = await fairlead(['update', '.', '--mirror', mirror], {
    cwd: folder,
    env: { DOCKER_CONFIG: docker },
  });
  expect(refused).toMatchObject({ code: 1, stdout: '' });
  expect(refused.stderr).toContain('your Docker login is not sent');
});

test('an annotation needs no marker, a digest is pinned, and a second run changes nothing', async () => {
  const { digest, read, updated } = await setUp({
    [POD]: podWith('hub.test/shop/cart:1.0.0'),
    ...edited(
      'clusters/prod/shop.yaml',
      'name: shop,',
      'name: shop, annotations: {fairlead.dev/image-policies: "shop:*"},',
    ),
    ...edited('shop/base/automation.yaml', './shop', './'),
    ...appended('shop/base/policy.yaml', '  digestReflectionPolicy: IfNotPresent\n'),
  });
  expect((await updated()).findings).toEqual([]);
  expect(await read('shop/prod/kustomization.yaml')).toMatch(
    new RegExp(`images:\\n *- name: hub.test/shop/cart\\n *newTag: 1.2.0\\n *digest: ${digest}\\n`),
  );
  expect(await updated()).toMatchObject({ changes: [], diff: '' });
});

test('one failing scan stops no other, and a policy that nothing uses is not scanned for', async () => {
  const policyFor = (name: string) =>
    `---\n${imageRepository(name, `image: hub.test/shop/${name}`, 'interval: 1h')}---\n${imagePolicy(name, `imageRepositoryRef: {name: ${name}}`, 'policy: {alphabetical: {}}')}`;
  const { registry, updated } = await setUp(
    appended(
      POD,
      '---\n',
      podWith(`hub.test/shop/gone:a ${marker('shop:gone')}`, 'gone'),
      policyFor('gone'),
      policyFor('unused'),
    ),
  );
  const { changes, findings } = await updated();
  expect(changes.map(({ to }) => to)).toEqual(['hub.test/shop/cart:1.2.0']);
  expect(findings).toMatchObject([{ severity: 'error', object: 'ImagePolicy/shop/gone' }]);
  expect(registry.requests.join()).not.toContain('unused');
});

test('a group in braces is no variable, and a variable among the exclusions stops the choice', async () => {
  const braced = (name: string) => `\${${name}}`;
  const filter = `{pattern: '^(?P<major>1)\\.(\\d+)', extract: '${braced('major')}.${braced('2')}.0'}`;
  const grouped = await setUp(appended('shop/base/policy.yaml', `  filterTags: ${filter}\n`));
  expect(await grouped.updated()).toMatchObject({
    changes: [{ to: 'hub.test/shop/cart:1.2.0' }],
    findings: [],
  });

  const excluding = await setUp({
    ...appended('shop/base/repository.yaml', `  exclusionList: ['${braced('withdrawn')}']\n`),
    ...appended('clusters/prod/shop.yaml', '  postBuild: {substituteFrom: [{kind: Secret, name: vars}]}\n'),
  });
  expect(await excluding.updated()).toMatchObject({
    changes: [],
    findings: [{ message: expect.stringContaining('it uses a variable') }],
  });
});

test('a tag that the list omits is kept until the registry says that it is gone', async () => {
  const { registry, updated } = await setUp(edited(POD, '1.0.0', '1.2.0'));
  registry.unlisted.add('1.2.0');
  expect((await updated()).changes).toEqual([]);
  registry.deleteTag('shop/cart', '1.2.0');
  expect((await updated()).changes).toMatchObject([{ to: 'hub.test/shop/cart:1.0.0' }]);
});

test.each<[string, Files, number]>([
  ['outside its path', edited('shop/base/automation.yaml', './shop', './clusters'), 0],
  ['while it is suspended', appended('shop/base/automation.yaml', '  suspend: true\n'), 0],
  ['everywhere if there is none', edited('shop/base/kustomization.yaml', '  - automation.yaml\n', ''), 1],
])('markers are followed as the automation would: %s', async (_name, files, changes) => {
  expect((await (await setUp(files)).updated()).changes).toHaveLength(changes);
});

test('a file that is saved during the scan is not overwritten', async () => {
  const { folder, read, updated } = await setUp();
  const onProgress = () => writeFileSync(join(folder, POD), 'mine');
  await expect(updated({ onProgress })).rejects.toThrow('changed while the registries were scanned');
  expect(await read(POD)).toBe('mine');
});

test('a file that cannot be written leaves all the others as they were', async () => {
  const root = await checkoutOf({ 'a.yaml': 'old' });
  // A path with room for the file's name but not for a longer one stops even root.
  let deep = '';
  while (
    await writeFile(join(root, deep, 'x'.repeat(40)), '').then(
      () => true,
      () => false,
    )
  ) {
    deep = join(deep, 'd'.repeat(20));
    await mkdir(join(root, deep));
  }
  await writeFile(join(root, deep, 'b.yaml'), 'old');
  const edits = ['a.yaml', join(deep, 'b.yaml')].map((file) => ({
    file,
    before: Buffer.from('old'),
    after: Buffer.from('new'),
  }));
  await expect(writeEdits(root, edits)).rejects.toThrow('b.yaml, so nothing was written');
  expect(await readFile(join(root, 'a.yaml'), 'utf8')).toBe('old');
  expect((await readdir(root)).join()).not.toContain('.fairlead');
});

test('Git takes the diff of a first line after a byte order mark, and another repository inside is left alone', async () => {
  const values = `\ufefftag: 1.0.0 ${marker('shop:cart:tag')}\n`;
  const { folder, read, updated } = await setUp({
    'shop/mes données.yaml': values,
    'shop/vendor/.git': 'gitdir: ../../.git/modules/vendor',
    'shop/vendor/values.yaml': values,
  });
  const { diff, changes } = await updated({ dryRun: true });
  await runProgram('git', ['apply'], { cwd: folder, stdin: diff, signal });
  expect(await read('shop/mes données.yaml')).toBe(values.replace('1.0.0', '1.2.0'));
  expect(changes.map(({ file }) => file)).toEqual([POD, 'shop/mes données.yaml']);
});

test.each<[string, Files, string]>([
  ['is invalid', edited('shop/base/automation.yaml', '1h', 'hourly'), 'shop/base/automation.yaml'],
  [
    'is in a build that fails',
    {
      ...edited('shop/base/kustomization.yaml', '  - automation.yaml\n', ''),
      'shop/base/automation.yaml': null,
      'clusters/prod/bots.yaml': kustomization('flux-system/bots', 'path: bots', OWN_SOURCE, ...ROUTINE),
      'bots/automation.yaml': `${fleet['shop/base/automation.yaml']}  suspend: true\n`,
      'bots/broken.yaml': 'kind: [',
    },
    'bots/automation.yaml',
  ],
])('an automation that %s is an error, and nothing edits in its place', async (_name, files, file) => {
  const { changes, findings } = await (await setUp(files)).updated();
  expect(changes).toEqual([]);
  expect(findings).toContainEqual(
    expect.objectContaining({ file, severity: 'error', reason: 'UpdateFailed' }),
  );
});

test.each([
  ['is a symlink', 'linked', 'shop'],
  ['holds a symlink', 'linked/pod.yaml', `../${POD}`],
])('an update path that %s is followed, as by the controller', async (_name, link, target) => {
  const { folder, read, updated } = await setUp(edited('shop/base/automation.yaml', './shop', './linked'));
  await mkdir(join(folder, link, '..'), { recursive: true });
  await symlink(target, join(folder, link));
  expect(await updated()).toMatchObject({ changes: [{ file: POD }], findings: [] });
  expect(await read(POD)).toContain('cart:1.2.0');
});

test("with no automation, one cluster's choice never reaches another's files", async () => {
  const clusterOf = (name: string, range: string) => ({
    [`${name}/app.yaml`]: [
      podWith(`hub.test/shop/cart:1.0.0 ${marker('shop:cart')}`),
      imageRepository('shop/cart', 'image: hub.test/shop/cart', 'interval: 1h'),
      imagePolicy('shop/cart', 'imageRepositoryRef: {name: cart}', `policy: {semver: {range: ${range}}}`),
    ].join('---\n'),
  });
  const { updated } = await setUp({
    ...Object.fromEntries(Object.keys(fleet).map((file) => [file, null])),
    ...clusterOf('prod', '^1'),
    ...clusterOf('staging', '^2'),
  });
  expect(await updated()).toMatchObject({ changes: [], findings: [{ reason: 'PolicyConflict' }] });
  expect(await updated({ paths: ['staging'] })).toMatchObject({
    changes: [{ file: 'staging/app.yaml', to: 'hub.test/shop/cart:2.0.0' }],
    findings: [],
  });
});

/** The automation and the marked Pod are a ResourceSet's templates. */
const inResourceSet = (inputs: string): Files => {
  const pod = podWith(`hub.test/shop/cart:1.0.0 ${marker('shop:cart')}`, 'shop/pod-<< inputs.team >>');
  const automation = fleet['shop/base/automation.yaml'].replace('name: shop', 'name: shop, namespace: shop');
  const item = (text: string) => `    - ${text.trimEnd().replaceAll('\n', '\n      ')}`;
  const spec = `spec:\n  ${inputs}\n  resources:\n${item(automation)}\n${item(pod)}`;
  return { 'shop/base/automation.yaml': manifest('fluxcd.controlplane.io/v1', 'ResourceSet', 'teams', spec) };
};

test("a ResourceSet's automation runs, and a marker in a template changes only its value", async () => {
  const { read, updated } = await setUp(inResourceSet('inputs: [{team: a}, {team: b}]'));
  const before = await read('shop/base/automation.yaml');
  expect((await updated()).findings).toEqual([]);
  expect(await read('shop/base/automation.yaml')).toBe(before.replace('1.0.0', '1.2.0'));
});

test.each([
  ['fails', 'inputs: [{tean: a}]', 2],
  ['has its inputs elsewhere', 'inputsFrom: [{name: teams}]', 1],
])('nothing is updated if the ResourceSet with the automation %s', async (_, inputs, errors) => {
  const { changes, findings } = await (await setUp(inResourceSet(inputs))).updated();
  expect(changes).toEqual([]);
  expect(findings).toHaveLength(errors);
  expect(findings[0]).toMatchObject({ severity: 'error', reason: 'UpdateFailed' });
});
