import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { ChartServer, chartArchive, type LabChart } from '../../../../lab/charts.ts';
import { valueAt } from '../../../../src/base/json.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';
import { ChartReader } from '../../../../src/engine/render/helm/charts/chart.ts';
import { renderRelease } from '../../../../src/engine/render/helm/render.ts';
import { goYaml } from '../../../../src/engine/render/helm/values/go-yaml.ts';
import { configMap, deployment, job, manifest } from '../../../support/builders.ts';
import { releaseOf } from './support.ts';

const { signal } = new AbortController();
const noValuesFrom = { sharedData: async () => undefined, conceal: () => {} };

async function render(files: LabChart['files'], spec: object = {}, metadata?: object) {
  const archive = await chartArchive({ name: 'web', version: '1.0.0', files, metadata });
  const chart = await new ChartReader(signal).readArchive(archive);
  return renderRelease({ release: releaseOf(spec), chart, values: noValuesFrom }, signal);
}

const names = (objects: KubeObject[]) => objects.map(({ metadata }) => metadata.name);

test('post-renderers run in order, then common metadata and owner labels, on hooks as the strategy says', async () => {
  const files = {
    'templates/all.yaml': [
      deployment('web', 'app:1.0.0', {}, { annotations: { in: '{{ .Release.Namespace }}' } }),
      job('migrate', 'app:1.0.0', {}, { annotations: { 'helm.sh/hook': 'pre-install' } }),
    ],
  };
  const spec = {
    targetNamespace: 'team1',
    commonMetadata: { labels: { tier: 'front' } },
    postRenderers: [
      { kustomize: { images: [{ name: 'app', newName: 'shop' }] } },
      { kustomize: { images: [{ name: 'shop', newTag: '2.0' }] } },
    ],
  };
  const combined = await render(files, spec);
  expect(combined.objects[0]?.metadata).toMatchObject({
    annotations: { in: 'team1', 'meta.helm.sh/release-name': 'team1-web' },
    labels: {
      tier: 'front',
      'helm.toolkit.fluxcd.io/name': 'web',
      'helm.toolkit.fluxcd.io/namespace': 'admin',
    },
  });
  expect(JSON.stringify(combined.objects)).toContain('"shop:2.0"');
  expect(JSON.stringify(combined.hooks)).toContain('"shop:2.0"');

  const noHooks = await render(files, { ...spec, postRenderStrategy: 'nohooks' });
  expect(JSON.stringify(noHooks.objects)).toContain('"shop:2.0"');
  expect(JSON.stringify(noHooks.hooks)).toContain('"app:1.0.0"');
});

test('a hook needs no name if it is not post-rendered', async () => {
  const hook = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'check-' } };
  const marked = { ...hook, metadata: { ...hook.metadata, annotations: { 'helm.sh/hook': 'test' } } };
  const files = { 'templates/all.yaml': [configMap('a'), marked, marked] };
  const { objects, hooks } = await render(files, { postRenderStrategy: 'nohooks' });
  expect(names(objects)).toEqual(['a']);
  expect(hooks).toMatchObject([marked, marked]);
  for (const postRenderStrategy of ['combined', 'separate'])
    await expect(render(files, { postRenderStrategy })).rejects.toMatchObject({
      message: 'a ConfigMap hook has no metadata.name, which post-rendering needs',
      fix: 'Give it one, or set spec.postRenderStrategy to nohooks',
    });
  await expect(render({ 'templates/a.yaml': hook }, { postRenderStrategy: 'nohooks' })).rejects.toThrow(
    'metadata.name of ConfigMap is missing',
  );
});

test('a chart cannot look up a host', async () => {
  const { objects } = await render({
    'templates/a.yaml': configMap('a', { address: '{{ getHostByName `localhost` }}' }),
    'values.schema.json': JSON.stringify({
      $schema: 'http://json-schema.org/draft-07/schema#',
      $ref: '#/$defs/a',
      $defs: { a: {} },
    }),
  });
  expect(objects[0]?.data).toEqual({ address: '' });
});

test("a chart's schema can refer to no file", async () => {
  const refers = (schema: object) => ({ 'values.schema.json': JSON.stringify(schema) });
  const refused = /needs file:\/\/\/other.json: only HTTP and HTTPS/;
  for (const schema of [
    { properties: { a: { $ref: 'other.json' } } },
    { $schema: 'file:///other.json' },
    { $ref: 'file:///other.json', examples: [{ $id: 'file:///other.json' }] },
    { $ref: '#/examples/0', examples: [{ $ref: 'FILE:///other.json' }] },
  ]) {
    await expect(render(refers(schema))).rejects.toThrow(refused);
  }
  const subchart = await chartArchive({
    name: 'sub',
    version: '1.0.0',
    files: refers({ $ref: 'other.json' }),
  });
  await expect(render({ 'charts/sub-1.0.0.tgz': subchart })).rejects.toThrow(refused);
  await expect(render({ 'charts\\sub\\values.schema.json': '{}' })).rejects.toThrow('holds a backslash');
  const unchecked = await render(refers({ $ref: 'other.json' }), {
    install: { disableSchemaValidation: true },
  });
  expect(unchecked.objects).toEqual([]);
});

test('values are checked against the documents that a schema refers to or bundles', async () => {
  const server = await ChartServer.start();
  onTestFinished(() => server.stop());
  const old = {
    $schema: 'http://json-schema.org/draft-04/schema#',
    id: 'moved/old.json',
    allOf: [{ $ref: 'number.json' }],
  };
  server.files.set('/old.json', Buffer.from(JSON.stringify(old)));
  server.files.set('/moved/number.json', Buffer.from('{"type": "number"}'));
  const schema = {
    $id: `${server.url}/root.json`,
    properties: { fetched: { $ref: '/old.json' }, bundled: { $ref: 'text.json' } },
    $defs: { text: { $id: 'text.json', type: 'string' } },
  };
  const withValues = (values: object) => render({ 'values.schema.json': JSON.stringify(schema) }, { values });
  await withValues({ fetched: 1, bundled: 'text' });
  expect(server.requests).toEqual(['/old.json 200', '/moved/number.json 200']);
  await expect(withValues({ fetched: 'text' })).rejects.toThrow('want number');
  await expect(withValues({ bundled: 1 })).rejects.toThrow('want string');
});

test('a reference to a part of the schema itself is followed, and nothing is fetched', async () => {
  const server = await ChartServer.start();
  onTestFinished(() => server.stop());
  const [text, url] = [{ type: 'string' }, `${server.url}/text.json`];
  const refers = ($ref: string, rest: object) => ({ properties: { a: { $ref } }, ...rest });
  const draft = (number: number) => ({ $schema: `http://json-schema.org/draft-0${number}/schema#` });
  const schemas = [
    refers(url, { $defs: { t: { $id: url, ...text } } }),
    refers('text.json', { $defs: { t: { $id: 'text.json', ...text } } }),
    refers('/parts/text', { $id: `${server.url}/root`, $defs: { t: { $id: 'parts/text', ...text } } }),
    refers(`${url}#/definitions/t`, { $defs: { all: { $id: url, definitions: { t: text } } } }),
    refers(`${url}#t`, { $defs: { all: { $id: `${url}#`, $defs: { t: { $anchor: 't', ...text } } } } }),
    refers(url, {
      $defs: { t: { $id: url, $ref: 'inner.json', $defs: { i: { $id: 'inner.json', ...text } } } },
    }),
    refers('urn:example:text', { $defs: { t: { $id: 'urn:example:text', ...text } } }),
    refers('tag:example.com,2024:text', { $defs: { t: { $id: 'tag:example.com,2024:text', ...text } } }),
    refers(`${url}#/$defs/t`, { $id: url, $defs: { t: text } }),
    refers('values.schema.json#/$defs/t', { $defs: { t: text } }),
    refers(url, { ...draft(7), definitions: { t: { $id: url, ...text } } }),
    refers('#text', { ...draft(7), definitions: { t: { $id: '#text', ...text } } }),
    refers(url, { ...draft(4), definitions: { t: { id: url, ...text } } }),
  ];
  for (const schema of schemas) {
    const rendering = render({ 'values.schema.json': JSON.stringify(schema) }, { values: { a: 1 } });
    await expect.soft(rendering, JSON.stringify(schema)).rejects.toThrow("at '/a': got number, want string");
  }
  const sub = { name: 'sub', version: '1.0.0', files: { 'values.schema.json': JSON.stringify(schemas[0]) } };
  await render({ 'charts/sub-1.0.0.tgz': await chartArchive(sub) }, { values: { sub: { a: 'text' } } });
  expect(server.requests).toEqual([]);
});

test('CRDs come from the chart and from the subcharts that are on', async () => {
  const crd = (name: string) => manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', name);
  const subchart = (name: string, values = {}) => ({
    [`charts/${name}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0' },
    [`charts/${name}/values.yaml`]: values,
    [`charts/${name}/crds/crd.yaml`]: crd(name),
  });
  const files = {
    'crds/own.yaml': [crd('own'), configMap('stray')],
    ...subchart('a', { enabled: false }),
    ...subchart('b'),
    ...subchart('c'),
  };
  const dependencies = [
    { name: 'a', version: '1.x', alias: 'first', condition: 'first.enabled' },
    { name: 'b', version: '1.x', tags: ['extra'] },
  ];
  expect(names((await render(files, {}, { dependencies })).crds)).toEqual(['own', 'b', 'c']);
  const values = { first: { enabled: true }, tags: { extra: false } };
  expect(names((await render(files, { values }, { dependencies })).crds)).toEqual(['own', 'a', 'c']);
});

test('values are written for their digest exactly as the library inside Helm writes them', async () => {
  const words = [
    'a',
    'word',
    ' ',
    '  ',
    '\n',
    ': ',
    ' #',
    "'",
    '"',
    '-',
    '1',
    '1e3',
    'on',
    '~',
    '.inf',
    '.',
    '+',
    '?',
    '0x1f',
    '2031-03-09',
    '1:30',
    'é',
    '😀',
    '\t',
    '\\',
    '{',
    'a few words that make the line long enough to fold ',
  ];
  const text = fc.array(fc.constantFrom(...words), { maxLength: 9 }).map((parts) => parts.join(''));
  const number = fc.constantFrom(0, -7, 1.5, 1e6, 1234567.5, 1e-5, 1e21, 2 ** 53);
  // Helm's toYaml sorts keys in another way, so each map has one.
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.oneof(number, fc.boolean(), fc.constant(null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 1 }),
    ),
  }));
  const samples = fc.sample(value, { seed: 4, numRuns: 1500 }).map((sample) => ({ a: sample, z: 0 }));
  const template =
    'apiVersion: v1\nkind: X\nmetadata: {name: x}\ntexts:\n{{- range .Values.samples }}\n- {{ toYaml . | b64enc | quote }}\n{{- end }}';
  const { objects } = await render({ 'templates/x.yaml': template }, { values: { samples } });
  const written = (valueAt(objects[0], 'texts') as string[]).map(
    (encoded) => `${Buffer.from(encoded, 'base64')}\n`,
  );
  expect(samples.map((sample) => goYaml(sample))).toEqual(written);
});

test('values reach the chart when their text fills the buffer that Helm reads it with', async () => {
  const values = { a: 'x'.repeat(4096 - '{"a":""}'.length) };
  const { objects } = await render(
    { 'templates/a.yaml': configMap('a', { a: '{{ .Values.a }}' }) },
    { values },
  );
  expect(objects[0]?.data).toEqual(values);
});
