import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Failure } from '../../../../src/base/failure.ts';
import { restrictTree } from '../../../../src/base/file-tree.ts';
import { stringifyYaml } from '../../../../src/dialects/yaml.ts';
import { readFolderAsArtifact } from '../../../../src/engine/artifacts/folder.ts';
import { Builder, isBuildCurrent } from '../../../../src/engine/render/kustomize/build.ts';
import { generatedKustomization } from '../../../../src/engine/render/kustomize/kustomization-file.ts';
import { runKustomize } from '../../../../src/engine/render/kustomize/kustomize.ts';
import { RecordingTree } from '../../../../src/engine/render/kustomize/source-reads.ts';
import type { BuildSpec } from '../../../../src/engine/render/kustomize/spec.ts';
import { BuildStage } from '../../../../src/engine/render/kustomize/stage.ts';
import { temporaryFolder, writeFiles } from '../../../clients/git/backend.ts';
import { serve } from '../../../clients/http/serve.ts';
import { build, configMap, type Files, namesOf, refusalOf, signal, treeOf } from './support.ts';

const plugin = (kind: string, fields: object) => ({
  apiVersion: 'builtin',
  kind,
  metadata: { name: 'p' },
  ...fields,
});
const inline = (kind: string, fields: object) => stringifyYaml(plugin(kind, fields));
const target = { kind: 'ConfigMap', name: 'own' };
const mergePatch = configMap('own', { seen: 'theirs' });
const jsonPatch = [{ op: 'add', path: '/data/seen', value: 'theirs' }];
const replacement = {
  sourceValue: 'theirs',
  targets: [{ select: target, fieldPaths: ['data.seen'], options: { create: true } }],
};

/** Each way to name a file: the fields that name `path`, and content that suits them. */
const routes: Record<string, [fields: (path: string) => object, content: unknown]> = {
  resources: [(path) => ({ resources: ['own.yaml', path] }), configMap('theirs')],
  bases: [(path) => ({ bases: [path] }), configMap('theirs')],
  'a field in another case': [(path) => ({ PATCHEſ: [{ Path: path }] }), mergePatch],
  patches: [(path) => ({ patches: [{ path }] }), mergePatch],
  patchesStrategicMerge: [(path) => ({ patchesStrategicMerge: [path] }), mergePatch],
  patchesJson6902: [(path) => ({ patchesJson6902: [{ path, target }] }), jsonPatch],
  replacements: [(path) => ({ replacements: [{ path }] }), replacement],
  configurations: [
    (path) => ({ configurations: [path], commonAnnotations: { a: 'b' } }),
    { commonAnnotations: [{ path: 'theirs', create: true }] },
  ],
  crds: [(path) => ({ crds: [path], namePrefix: 'theirs' }), '{}'],
  openapi: [(path) => ({ openapi: { path }, namePrefix: 'theirs' }), '{"definitions": {}}'],
  'generator files': [(path) => ({ configMapGenerator: [{ name: 'g', files: [path] }] }), 'theirs'],
  'generator keyed files': [(path) => ({ secretGenerator: [{ name: 'g', files: [`theirs=${path}`] }] }), 'x'],
  'generator envs': [(path) => ({ secretGenerator: [{ name: 'g', envs: [path] }] }), 'theirs=1'],
  'generator env': [(path) => ({ configMapGenerator: [{ name: 'g', env: path }] }), 'theirs=1'],
  transformers: [
    (path) => ({ transformers: [path] }),
    plugin('PrefixTransformer', { prefix: 'theirs', fieldSpecs: [{ path: 'metadata/name' }] }),
  ],
  generators: [(path) => ({ generators: [path] }), plugin('ConfigMapGenerator', { literals: ['theirs=1'] })],
  validators: [(path) => ({ validators: [path], namePrefix: 'theirs' }), plugin('HashTransformer', {})],
  ConfigMapGenerator: [
    (path) => ({ generators: [inline('ConfigMapGenerator', { files: [path] })] }),
    'theirs',
  ],
  SecretGenerator: [(path) => ({ generators: [inline('SecretGenerator', { envs: [path] })] }), 'theirs=1'],
  PatchTransformer: [(path) => ({ transformers: [inline('PatchTransformer', { path })] }), mergePatch],
  PatchJson6902Transformer: [
    (path) => ({ transformers: [inline('PatchJson6902Transformer', { path, target })] }),
    jsonPatch,
  ],
  PatchStrategicMergeTransformer: [
    (path) => ({ transformers: [inline('PatchStrategicMergeTransformer', { paths: [path] })] }),
    mergePatch,
  ],
  ReplacementTransformer: [
    (path) => ({ transformers: [inline('ReplacementTransformer', { replacements: [{ path }] })] }),
    replacement,
  ],
  ValueAddTransformer: [
    (targetFilePath) => ({ transformers: [inline('ValueAddTransformer', { targetFilePath })] }),
    { targets: [{ fieldPath: 'data/theirs' }] },
  ],
};

function teamA(files: Files, scope = ['base', 'teams/a']) {
  const all = { 'teams/a/own.yaml': configMap('own', { a: 'b' }), ...files };
  return restrictTree(treeOf(all), scope, (path) => new Failure('AccessDenied', `${path} is not granted`));
}

const buildTeamA = (files: Files, spec: BuildSpec = {}) =>
  build({}, { path: 'teams/a', ...spec }, { tree: teamA(files) });

test.each(Object.entries(routes))(
  '%s reads a granted file and nothing else',
  async (_name, [fields, content]) => {
    const outside = await temporaryFolder();
    await writeFiles(outside, { file: typeof content === 'string' ? content : stringifyYaml(content) });
    const server = await serve((_request, response) => response.end());
    const naming = (path: string) =>
      buildTeamA({
        'teams/a/kustomization.yaml': { resources: ['own.yaml'], ...fields(path) },
        'teams/a/.git/file': content,
        'teams/b/file': content,
        'base/file': content,
      });

    expect(JSON.stringify(await naming('../../base/file'))).toContain('theirs');
    const refusals = [
      ['../b/file', /^AccessDenied: teams\/a\/kustomization.yaml:\d+: teams\/b\/file is not granted$/],
      ['../b/gone', /^AccessDenied: teams\/a\/kustomization.yaml:\d+: teams\/b\/gone is not granted$/],
      [`../../../../../../../..${outside}/file`, /leads outside the source/],
      [join(outside, 'file'), /is absolute/],
      ['.git/file', /leads into .git/],
      [`${server.url}/file.yaml`, /--no-remote-bases/],
    ] as const;
    for (const [path, expected] of refusals) expect(await refusalOf(naming(path)), path).toMatch(expected);
    expect(server.requests).toEqual([]);
  },
);

test("another team's folder is denied as spec.path, as a base and as a component, optional or not", async () => {
  const theirs = { 'teams/b/kustomization.yaml': { kind: 'Component', namePrefix: 'b-' } };
  const attempts: [Files, BuildSpec][] = [
    [{}, { path: 'teams/b' }],
    [{}, { path: 'teams/a/../b' }],
    [{}, { path: 'teams' }],
    [{}, { path: '../..' }],
    [{}, { components: ['../b'] }],
    [{}, { components: ['../gone'], ignoreMissingComponents: true }],
    [{ 'teams/a/kustomization.yaml': { resources: ['../b'] } }, {}],
    [{ 'teams/a/kustomization.yaml': { components: ['../b'] } }, {}],
    [
      {
        'teams/a/kustomization.yaml': { resources: ['../../base'] },
        'base/kustomization.yaml': { components: ['../teams/b'] },
      },
      {},
    ],
  ];
  for (const [files, spec] of attempts) {
    expect(await refusalOf(buildTeamA({ ...theirs, ...files }, spec))).toMatch(/^AccessDenied/);
  }
});

test("a symlink leads nowhere, neither to another team's file nor out of the source", async () => {
  const [source, outside] = [await temporaryFolder(), await temporaryFolder()];
  await writeFiles(outside, { 'map.yaml': stringifyYaml(configMap('outside')) });
  await writeFiles(source, {
    'teams/b/map.yaml': stringifyYaml(configMap('theirs')),
    'teams/a/links/own.yaml': stringifyYaml(configMap('own')),
    'teams/a/links/file.yaml': { link: '../../b/map.yaml' },
    'teams/a/links/folder': { link: outside },
    'teams/a/file/kustomization.yaml': 'resources: [../links/file.yaml]',
    'teams/a/folder/kustomization.yaml': 'resources: [../links/folder/map.yaml]',
  });
  const tree = await readFolderAsArtifact(source);
  expect(namesOf(await build({}, { path: 'teams/a/links' }, { tree }))).toEqual(['own']);
  for (const path of ['teams/a/file', 'teams/a/folder', 'teams/a/links/folder']) {
    expect(await refusalOf(build({}, { path }, { tree }))).toMatch('is not in the source');
  }
});

test('a narrower Grant takes effect although the build is cached', async () => {
  const files = {
    'teams/a/kustomization.yaml': { resources: ['../../base/a.yaml'] },
    'base/a.yaml': configMap('a'),
  };
  const [builder, spec] = [new Builder(), { path: 'teams/a' }];
  const { inputs } = await builder.build({ tree: teamA(files), spec }, signal);
  const narrower = { tree: teamA(files, ['teams/a']), spec };
  expect(() => isBuildCurrent(inputs, narrower)).toThrow('base/a.yaml is not granted');
  expect(await refusalOf(builder.build(narrower, signal))).toMatch(/^AccessDenied/);
});

test('a path that a patch puts into a transformer is confined like any other', async () => {
  const patchedTo = (path: string) =>
    buildTeamA({
      'teams/a/kustomization.yaml': { resources: ['own.yaml'], transformers: ['plugins'] },
      'teams/a/plugins/kustomization.yaml': {
        resources: ['plugin.yaml'],
        commonAnnotations: { 'config.kubernetes.io/local-config': 'true' },
        patches: [
          { target: { name: 'p' }, patch: JSON.stringify([{ op: 'add', path: '/path', value: path }]) },
        ],
      },
      'teams/a/plugins/plugin.yaml': plugin('PatchTransformer', {}),
      'teams/b/patch.yaml': mergePatch,
      'base/patch.yaml': mergePatch,
    });
  expect(await patchedTo('../../base/patch.yaml')).toMatchObject([{ data: { seen: 'theirs' } }]);
  expect(await refusalOf(patchedTo('../b/patch.yaml'))).toMatch(/^AccessDenied/);
});

test('inline text that kustomize would take for a URL is not fetched', async () => {
  const server = await serve((_request, response) => response.end());
  for (const field of ['patchesStrategicMerge', 'transformers']) {
    await refusalOf(build({ 'kustomization.yaml': { [field]: [`${server.url}/x#a: b\nc: d`] } }));
  }
  expect(server.requests).toEqual([]);
});

test('charts and plugins that run programs fail the build', async () => {
  const annotations = { 'config.kubernetes.io/function': 'exec: {path: ./run}' };
  const kustomizations = [
    { helmCharts: [{ name: 'shop' }] },
    { generators: [inline('HelmChartInflationGenerator', { name: 'shop' })] },
    { generators: [inline('Run', { apiVersion: 'acme.test/v1', metadata: { name: 'run', annotations } })] },
  ];
  for (const kustomization of kustomizations) {
    expect(await refusalOf(build({ 'kustomization.yaml': kustomization }))).toMatch(
      /^BuildFailed: kustomization.yaml:\d.* may not run/,
    );
  }
});

test('a key named << in a transformer is merged or dropped as by kustomize, and confined', async () => {
  const withPatch = (line: string) =>
    buildTeamA({
      'teams/a/kustomization.yaml': { resources: ['own.yaml'], transformers: ['plugin.yaml'] },
      'teams/a/plugin.yaml': `${stringifyYaml(plugin('PatchTransformer', {}))}${line}\n`,
      'teams/b/patch.yaml': mergePatch,
      'base/patch.yaml': mergePatch,
    });
  const patched = [{ data: { seen: 'theirs' } }];
  expect(await withPatch('<<: {path: ../../base/patch.yaml}')).toMatchObject(patched);
  expect(await refusalOf(withPatch('<<: {path: ../b/patch.yaml}'))).toMatch(/^AccessDenied/);
  for (const quoted of ['"<<": {patch: x}', 'options: {"<<": x}'])
    expect(await withPatch(`path: ../../base/patch.yaml\n${quoted}`), quoted).toMatchObject(patched);
});

test('a reference that staging missed would still fail, even one to loopback', async () => {
  const outside = await temporaryFolder();
  const theirs = stringifyYaml(configMap('theirs'));
  await writeFiles(outside, { 'file.yaml': theirs });
  const server = await serve((_request, response) => response.end(theirs));
  for (const reference of [join(outside, 'file.yaml'), `${server.url}/file.yaml`]) {
    const stage = new BuildStage();
    const unchecked = generatedKustomization(
      { tree: new RecordingTree(treeOf({})), path: '' },
      { resources: [reference] },
    );
    stage.writeKustomization(stage.addFolder(unchecked), unchecked);
    expect(await refusalOf(runKustomize(stage, { signal }))).toMatch('kustomize failed');
  }
  expect(server.requests).toEqual([]);
});

describe('input past a limit is refused', () => {
  const levels = (count: number, resources: (next: string) => string[]): Files =>
    Object.fromEntries([
      ...Array.from({ length: count }, (_, level) => [
        `l${level}/kustomization.yaml`,
        { resources: resources(`../l${level + 1}`) },
      ]),
      [`l${count}/kustomization.yaml`, { resources: [] }],
    ]);
  const aliases = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
  );
  const bomb = ['kind: ConfigMap', 'metadata: {name: bomb}', 'a0: &a0 [x]', ...aliases].join('\n');
  const mebibyte = Buffer.alloc(2 ** 20);

  test.each<[string, Files, RegExp]>([
    [
      'a cycle',
      { ...levels(2, (next) => [next]), 'l2/kustomization.yaml': { resources: ['../l1'] } },
      /l2\/kustomization.yaml:2: a cycle of kustomizations: l0 -> l1 -> l2 -> l1/,
    ],
    ['bases that double at each level', levels(40, (next) => [next, next]), /more than 20000 references/],
    ['an alias bomb in a manifest', { 'l0/bomb.yaml': bomb }, /l0\/bomb.yaml: .*aliases expand/],
    [
      'an alias bomb in UTF-16',
      { 'l0/bomb.yaml': Buffer.from(`\ufeff${bomb}`, 'utf16le') },
      /l0\/bomb.yaml: .*aliases expand/,
    ],
    [
      'an alias bomb in a kustomization',
      { 'l0/kustomization.yaml': bomb },
      /l0\/kustomization.yaml: .*aliases expand/,
    ],
    [
      'an alias bomb in a patch',
      { 'l0/kustomization.yaml': { patches: [{ patch: bomb }] } },
      /l0\/kustomization.yaml:2: .*aliases expand/,
    ],
    [
      'too many bytes',
      { 'l0/kustomization.yaml': { crds: Array(130).fill('big') }, 'l0/big': mebibyte },
      /more than 128 MiB/,
    ],
  ])('%s', async (_name, files, expected) => {
    expect(await refusalOf(build(files, { path: 'l0' }))).toMatch(expected);
  });

  test('but anchors in moderation build', async () => {
    const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: &name shop}\ndata: {name: *name }';
    expect(namesOf(await build({ 'map.yaml': text }))).toEqual(['shop']);
  });
});
