import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { stringifyYaml } from '../../../../src/dialects/yaml.ts';
import {
  chartVersionsOf,
  chooseChartVersion,
  condenseIndex,
} from '../../../../src/engine/render/helm/charts/chart-index.ts';
import { indexEntries, indexEntry, indexedVersions } from './support.ts';

const index = {
  apiVersion: 'v1',
  entries: { ...indexEntries('web', '123', 'db'), empty: [] },
  generated: 'now',
};

test.for([
  ['as helm writes it', stringifyYaml(index)],
  ['with indented lists and folded lines', stringify(index, { aliasDuplicateObjects: false })],
  ['with CRLF and a byte order mark', `\uFEFF${stringifyYaml(index).replaceAll('\n', '\r\n')}`],
  ['in flow style', stringify(index, { collectionStyle: 'flow' })],
  [
    'with an alias',
    stringifyYaml(index)
      .replace("created: '", "created: &time '")
      .replace(/(?<=\n {2}db:.*?)created: [^\n]*/s, 'created: *time'),
  ],
  ['in JSON', JSON.stringify(index, null, 1)],
] as const)('an index %s gives every version', async ([, text]) => {
  const condensed = await condenseIndex(Buffer.from(text));
  expect(JSON.parse(condensed.toString()).apiVersion).toBe('v1');
  for (const name of ['web', '123', 'db']) {
    const { created, digest } = indexEntry(name, '');
    expect(chartVersionsOf(condensed, name)).toEqual(
      indexedVersions.map((version) => ({ version, created, digest, urls: [`${name}-${version}.tgz`] })),
    );
  }
  expect(chartVersionsOf(condensed, 'we')).toEqual([]);
});

test('a page that is no index is refused without being repeated', async () => {
  await expect(condenseIndex(Buffer.from('<html>private</html>'))).rejects.toThrow(
    /^index.yaml is not the index/,
  );
  await expect(condenseIndex(Buffer.from('private\n'.repeat(200_000)))).rejects.toThrow(
    /^the index is broken/,
  );
});

test('an exact version wins, then the highest in the range, then the newest build', async () => {
  const listed = [
    ['1.10.0+b', '2031-01-02'],
    ['2.0.0-rc.1'],
    ['1.9.0'],
    ['1.10.0+a', '2031-01-01'],
    ['latest'],
  ].map(([version = '', created]) => ({ version, created, urls: [] }));
  const chosen = async (range: string) => (await chooseChartVersion(listed, range))?.version;
  expect(await Promise.all(['*', '>=1.0.0-0', '1.10.0+a', '~1.9', '3.x'].map(chosen))).toEqual([
    '1.10.0+b',
    '2.0.0-rc.1',
    '1.10.0+a',
    '1.9.0',
    undefined,
  ]);
});
