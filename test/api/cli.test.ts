import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crdOf } from '../../src/api/crd.ts';
import { kinds } from '../../src/api/kinds.ts';
import { parseYamlDocuments } from '../../src/dialects/yaml.ts';
import { expect, fairlead, test } from '../support/index.ts';

test('crds prints the same objects as YAML and as JSON', async () => {
  const [yaml, json] = await Promise.all([fairlead(['crds']), fairlead(['crds', '--json'])]);
  const items = kinds.map(crdOf);
  expect([yaml.code, json.code]).toEqual([0, 0]);
  expect(parseYamlDocuments(yaml.stdout)).toEqual(items);
  expect(JSON.parse(json.stdout)).toEqual({ apiVersion: 'v1', kind: 'List', items });
});

test.for([
  [[], 'Usage: fairlead'],
  [['crd'], 'Did you mean crds?'],
  [['crds', '--yaml'], "unknown option '--yaml'"],
] as const)('bad usage exits 2 and prints only to stderr: %j', async ([args, message]) => {
  expect(await fairlead(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test("--version prints the package's", async () => {
  const { version } = JSON.parse(await readFile(new URL('../../package.json', import.meta.url), 'utf8'));
  expect(await fairlead(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test('--help loads no library but commander', async ({ folder }) => {
  // The coverage report lists every script that the process loaded.
  const help = await fairlead(['--help'], { env: { NODE_V8_COVERAGE: folder } });
  expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining('crds') });

  const [report = ''] = await readdir(folder);
  const libraries = (await readFile(join(folder, report), 'utf8')).match(/(?<=node_modules\/)[^/]+/g);
  expect([...new Set(libraries)]).toEqual(['commander']);
});
