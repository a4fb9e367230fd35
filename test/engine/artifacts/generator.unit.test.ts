import { expect, test } from 'vitest';
import { Failure } from '../../../src/base/failure.ts';
import { type FileTree, restrictTree } from '../../../src/base/file-tree.ts';
import { packTarGz } from '../../../src/engine/artifacts/archive.ts';
import { buildOutput } from '../../../src/engine/artifacts/generator/copy.ts';
import { type GeneratorOutput, outputsOf } from '../../../src/engine/artifacts/generator/outputs.ts';
import { snapshotOf, textsIn } from './trees.ts';

const { signal } = new AbortController();
const repo = snapshotOf({
  'apps/Cart/prod/a.yaml': 'a',
  'apps/Cart/README.md': 'readme',
  'apps/web/prod/b.yaml': 'b',
  'apps/top.yaml': 'top',
  'values.yaml': 'image: {name: web, tag: "1"}\nports: [1, 2]\n',
  'prod.yaml': 'image: {tag: "2"}\n---\nports: [3]\n',
  'list.yaml': '[1]',
  'dist/deep/x.tgz': await packTarGz(snapshotOf({ 'in/x.yaml': 'x' }), signal),
});
const granted = restrictTree(repo, ['apps/web'], (path) => new Failure('AccessDenied', `no ${path}`));
const sourcesOf = (tree: FileTree) => new Map([['repo', { tree }]]);

type Copy = GeneratorOutput['copy'][number];
const copy = (from: string, to = '', more: Partial<Copy> = {}) => ({
  from: `@repo/${from}`,
  to: `@artifact/${to}`,
  ...more,
});
const build = async (copies: Copy[], tree: FileTree = repo) =>
  textsIn(await buildOutput({ name: 'out', copy: copies }, sourcesOf(tree), signal));

test.each<[Copy, string[]]>([
  [copy('apps/top.yaml', 'renamed.yaml'), ['renamed.yaml']],
  [copy('apps/top.yaml', 'in/'), ['in/top.yaml']],
  [copy('apps/web/', 'in'), ['in/web/prod/b.yaml']],
  [copy('apps/web/**', 'in/'), ['in/prod/b.yaml']],
  [copy('apps/*.yaml'), ['apps/top.yaml']],
  [copy('apps/*/prod'), ['apps/Cart/prod/a.yaml', 'apps/web/prod/b.yaml']],
  [copy('apps/**', '', { exclude: ['*.{md,txt}', 'web/**', 'apps/top.yaml'] }), ['Cart/prod/a.yaml']],
  [copy('apps/top.yaml', '', { exclude: ['top.*'] }), []],
  [copy('dist/**'), ['deep/x.tgz']],
  [copy('**/*.tgz', 'out', { strategy: 'Extract' }), ['out/in/x.yaml']],
  [copy('dist/deep/x.tgz', '', { strategy: 'Extract' }), ['in/x.yaml']],
])('%j gives %j', async (one, paths) => {
  expect(Object.keys(await build([one]))).toEqual(paths);
});

test('a later copy replaces a file, or merges maps into it', async () => {
  const first = copy('values.yaml');
  expect(await build([first, copy('apps/top.yaml', 'values.yaml')])).toEqual({ 'values.yaml': 'top' });
  const merged = await build([first, copy('prod.yaml', 'values.yaml', { strategy: 'Merge' })]);
  expect(merged['values.yaml']).toMatch(/^image:\n +name: web\n +tag: .2.\nports:\n *- 3\n$/);
  await expect(build([first, copy('list.yaml', 'values.yaml', { strategy: 'Merge' })])).rejects.toThrow(
    'not a YAML map',
  );
});

test.each<[Copy, RegExp]>([
  [copy('gone'), /out: copying @repo\/gone: .*no such file/],
  [copy('gone/**'), /nothing that matches/],
  [copy('apps', '', { strategy: 'Extract' }), /no \.tar\.gz or \.tgz/],
  [copy('../other'), /leads outside/],
  [copy('apps', '../other'), /leads outside/],
  [copy('apps', '', { exclude: ['{a,b}'.repeat(30)] }), /more than 256 choices/],
  [{ from: '@typo/a', to: '@artifact/' }, /names no alias/],
])('%j fails', async (one, message) => {
  await expect(build([one])).rejects.toThrow(message);
});

test('a copy that reaches past the granted paths is refused, not shrunk', async () => {
  expect(await build([copy('apps/web/**')], granted)).toEqual({ 'prod/b.yaml': 'b' });
  const extract = copy('**/*.tgz', '', { strategy: 'Extract' });
  for (const one of [copy('apps/**'), copy('apps/*/prod'), copy('apps/web/../Cart'), copy('gone'), extract]) {
    await expect(build([one], granted), one.from).rejects.toMatchObject({ reason: 'AccessDenied' });
  }
});

test('a path pattern repeats the artifacts for each folder', () => {
  const expand = (pathPattern: string, name: string, tree: FileTree = repo) =>
    outputsOf(
      { sources: [], pathPattern, artifacts: [{ name, copy: [copy('apps/{app}/**')] }] },
      sourcesOf(tree),
    );
  expect(expand('@repo/apps/{app}/{env}', '{app}-{env}')).toEqual([
    { name: 'cart-prod', labels: { app: 'cart', env: 'prod' }, copy: [copy('apps/Cart/**')] },
    { name: 'web-prod', labels: { app: 'web', env: 'prod' }, copy: [copy('apps/web/**')] },
  ]);
  expect(expand('@repo/apps/web/p{app}', '{app}', granted).map(({ name }) => name)).toEqual(['rod']);
  expect(() => expand('@repo/apps/{app}', '{app}', granted)).toThrow('no apps');
  expect(() => expand('@repo/apps/{app}', 'same')).toThrow('"same" appears twice');
  expect(() => expand('@repo/apps/{app}', '{typo}')).toThrow('{typo} is not captured');
  expect(() => expand('@repo/apps/{app}', '{app}_x')).toThrow('cannot name an ExternalArtifact');
  expect(() => expand('@repo/apps/{app', '{app}')).toThrow('malformed capture');
});
