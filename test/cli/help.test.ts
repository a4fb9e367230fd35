import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, fairlead, test } from '../support/index.ts';

test("--version prints the package's version", async () => {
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
