import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UNGUARDED } from '../../src/base/address-guard.ts';
import { Mirrors } from '../../src/base/mirrors.ts';
import { decodeRecord } from '../../src/controllers/helm/release/record.ts';
import { packTarGz } from '../../src/engine/artifacts/archive.ts';
import { type MemoryTree, memoryFile } from '../../src/engine/artifacts/memory-tree.ts';
import type { RegistryContext } from '../../src/engine/credentials/registry.ts';
import { ChartReader, lockedDependencies } from '../../src/engine/render/helm/charts/chart.ts';
import { condenseIndex } from '../../src/engine/render/helm/charts/chart-index.ts';
import { openChartRepository } from '../../src/engine/render/helm/charts/repository.ts';
import { crdsOf } from '../../src/engine/render/helm/crds.ts';
import { helmTemplate } from '../../src/engine/render/helm/runner/run-helm.ts';
import { withValuesSchemas } from '../../src/engine/render/helm/schema.ts';
import { composeValues } from '../../src/engine/render/helm/values/compose.ts';
import { parseValues } from '../../src/engine/render/helm/values/merge.ts';
import { setValueAtPath } from '../../src/engine/render/helm/values/set.ts';
import { serve } from '../clients/http/serve.ts';
import { snapshotOf } from '../engine/artifacts/trees.ts';
import {
  endless,
  expectRefusal,
  KIB,
  type Limit,
  MIB,
  signal,
  stopClock,
  testAtAndPast,
  testPast,
  times,
  zippedEntry,
  zippedZeros,
} from './support.ts';

const CHART = 'name: web\nversion: 1.0.0\n';
const read = (tree: MemoryTree) => new ChartReader(signal).readUnpacked(tree);
const chartWith = (files: Record<string, string | Buffer>) =>
  read(snapshotOf({ 'Chart.yaml': CHART, ...files }));
const subchartsIn = (folders: string[]) =>
  chartWith(Object.fromEntries(folders.map((folder) => [`${folder}Chart.yaml`, CHART])));
const record = (zipped: Buffer) => decodeRecord(Buffer.from(zipped.toString('base64')).toString('base64'));
const index = (text: string) => condenseIndex(Buffer.from(text));

function chartOfSize(mebibytes: number) {
  const tree = snapshotOf({ 'Chart.yaml': CHART.padEnd(KIB) });
  const file = memoryFile(Buffer.alloc(MIB - KIB));
  for (let n = 0; n < mebibytes; n++) tree.addFile(`${n}`, file);
  return read(tree);
}

async function download(listed: string | undefined) {
  const server = await serve((request, response) =>
    listed && request.url === '/index.yaml' ? response.end(listed) : endless(request, response),
  );
  const context = { signal, guard: UNGUARDED, mirrors: new Mirrors() } as RegistryContext;
  return (await openChartRepository({ url: server.url }, context).find('web', '*')).download();
}

function valuesFrom(references: number, text: string) {
  const refs = times(references, (n) => ({
    kind: 'ConfigMap' as const,
    name: 'a',
    targetPath: `k${n}[${2 ** 16}]`,
  }));
  const sharedData = async () => ({ 'values.yaml': Buffer.from(text) });
  return composeValues({ valuesFrom: refs }, { sharedData, conceal: () => {} });
}

async function render(template: string) {
  const chart = await chartWith({ 'Chart.yaml': `apiVersion: v2\n${CHART}`, 'templates/a.yaml': template });
  return helmTemplate({ operands: ['web'], namespace: 'shop', flags: [], signal }, { chart, values: {} });
}

testAtAndPast([
  ['MiB in a chart', 100, chartOfSize, 'more than 100 MiB'],
  ['subcharts', 1000, (n) => subchartsIn(times(n, (i) => `charts/${i}/`)), 'more than 1000 subcharts'],
  ['nested subcharts', 16, (n) => subchartsIn(times(n, (i) => 'charts/a/'.repeat(i + 1))), 'deeper than 16'],
  ['Chart.yaml', 256 * KIB, (n) => chartWith({ 'Chart.yaml': CHART.padEnd(n, '#') }), 'larger than 256 KiB'],
  ...['requirements.yaml', 'Chart.lock', 'requirements.lock'].map(
    (name): Limit => [
      name,
      256 * KIB,
      async (n) => lockedDependencies(await chartWith({ [name]: '#'.repeat(n) })),
      `${name} is larger than 256 KiB`,
    ],
  ),
  [
    'a values file',
    16 * MIB,
    (n) => parseValues(Buffer.from('a: 1\n---\nb: 1 '.padEnd(n - 1, '#').concat('\n')), 'values.yaml'),
    'more than 16 MiB',
  ],
  ['an index in flow style', MIB, (n) => index('---\n{apiVersion: v1} '.padEnd(n, '#')), 'larger than 1 MiB'],
  ['keys in a path', 30, (n) => setValueAtPath({}, `a${'.a'.repeat(n)}`, 'x'), 'deeper than 30 levels'],
  ['indexes in a path', 30, (n) => setValueAtPath({}, `a${'[0]'.repeat(n)}`, 'x'), 'deeper than 30 levels'],
  ['an index in a path', 65_536, (n) => setValueAtPath({}, `a[${n}]`, 'x'), 'up to 65536'],
  [
    'skipped list entries, in 50,000s',
    20,
    (n) => setValueAtPath({}, 'a', `x,${times(n, (i) => `k${i}[50000]=x`)}`),
    'more than 1000000 list entries',
  ],
]);

testPast([
  ['an endless index', () => download(undefined), 'larger than 128 MiB'],
  [
    'an endless chart',
    () => download('{apiVersion: v1, entries: {web: [{version: 1.0.0, urls: [web.tgz]}]}}'),
    'larger than 32 MiB',
  ],
  [
    'a large index with aliases',
    () => index(`apiVersion: v1\nentries:\n  a: &a []\n${times(150_000, (n) => `  c${n}: *a\n`).join('')}`),
    'larger than 1 MiB',
  ],
  [
    'an index of too many versions',
    () => index(`---\n{apiVersion: v1, entries: {web: [${'1,'.repeat(250_001)}]}}`),
    'more than 250000 versions',
  ],
  [
    'a chart whose subcharts are huge beside their files',
    async () => {
      const files = await packTarGz(snapshotOf({ 'web/Chart.yaml': CHART }), signal);
      const subchart = Buffer.concat([zippedEntry('beside', 60 * MIB), files]);
      return chartWith({ 'charts/a.tgz': subchart, 'charts/b.tgz': subchart });
    },
    'more than 100 MiB',
  ],
  [
    'a chart whose CRDs are each a small alias bomb',
    async () => {
      const head = 'apiVersion: v1\nkind: Other\nmetadata: {name: a}\n';
      const bomb = `${head}spec:\n- &a ${'a'.repeat(64 * KIB)}\n${'- *a\n'.repeat(100)}`;
      return crdsOf(await chartWith({ 'crds/a.yaml': bomb, 'crds/b.yaml': bomb }), {});
    },
    'aliases expand to more than 8 MiB',
  ],
  [
    'a dense schema',
    async () =>
      withValuesSchemas(
        await chartWith({ 'values.schema.json': `[${'1,'.repeat(200_000)}1]` }),
        { guard: UNGUARDED, mirrors: new Mirrors(), signal },
        async () => {},
      ),
    'more than 200000 JSON values',
  ],
  ['too much from valuesFrom', () => valuesFrom(17, 'a'), 'more than 16 MiB of values'],
  ['a huge record', () => record(zippedZeros(64 * MIB + 1)), 'more than 64 MiB'],
  [
    'a dense record',
    () => record(gzipSync(`{"hooks":[${'1,'.repeat(200_000)}1]}`)),
    'more than 200000 JSON values',
  ],
]);

test.runIf(process.platform === 'linux')('a template that needs too much memory is refused', () =>
  expectRefusal(() => render('{{ repeat 3000000000 "a" }}'), 'more than 2048 MiB of memory'),
);

test('a chart may render 64 MiB', () =>
  expectRefusal(() => render('kind: A\ndata: {{ repeat 67108864 "a" }}'), 'renders more than 64 MiB'));

test('a template that never ends is given two minutes', async () => {
  stopClock();
  // The timer is for rendering, and then for killing a Helm that ignores SIGTERM.
  const clock = setInterval(() => vi.getTimerCount() >= 1 && vi.advanceTimersByTime(120_000), 10);
  onTestFinished(() => clearInterval(clock));
  const loops =
    '{{ $l := until 10000 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}';
  await expectRefusal(() => render(loops), 'takes over 120s to render');
});

test('a chart whose name no object can have is left out of the index, which would repeat it', async () => {
  const entries = { web: [{ version: '1' }], ['a'.repeat(254)]: [{ version: '1' }] };
  const condensed = await index(JSON.stringify({ apiVersion: 'v1', entries }));
  expect(Object.keys(JSON.parse(condensed.toString()).entries)).toEqual(['web']);
});

test('a values file of very many documents is merged', () => {
  const text = times(20_000, (n) => `a: {k${n}: 1, __proto__: {b: 1}}`).join('\n---\n');
  expect(Object.keys(Object(parseValues(Buffer.from(text), 'values.yaml').a))).toHaveLength(20_001);
});
