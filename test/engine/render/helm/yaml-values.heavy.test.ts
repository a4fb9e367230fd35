import fc from 'fast-check';
import { chartArchive, type LabChart } from '../../../../lab/charts.ts';
import { HelmRelease } from '../../../../src/api/helm-release.ts';
import { parseResource } from '../../../../src/api/parse.ts';
import { valueAt } from '../../../../src/base/json.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';
import { ChartReader } from '../../../../src/engine/render/helm/charts/chart.ts';
import { renderRelease } from '../../../../src/engine/render/helm/render.ts';
import { helmTest, publish, releaseOf, web } from '../../../controllers/helm/support.ts';
import { type Cluster, configMap, deployment, expect, manifest, ref } from '../../../support/index.ts';

const test = helmTest();

/** Ways to write the last value of a document. */
const endings = [
  ...['|', '|-', '|+', '>', '>-', '>+'].flatMap((style) => [
    `${style}\n    one\n    two`,
    `${style}\n    one \n\n      deeper\n    ---\n    two  \n\n`,
  ]),
  '|2\n      indented\n    less',
  '|\n\n    after an empty line',
  '|2\n    \ttab\n    # no comment\n    🙂',
  '|\r\n    one\r\n    two\r',
  '|',
  '"  \\n\\tescaped\\u2028\\r\\n\\n"',
  "'one\n\n    two '",
  'plain\n    continued',
  '|\n    one\u2028    two\u0085    three\u2029    four',
  "'one\u2028    two'",
  // YAML forbids these, and Helm reads them.
  '\n  |\n    one\n    two',
  '# note\n\n  >2-\n      one',
  '|# note\n    one',
  String.raw`"it\'s"`,
  '!!binary aGkK',
  '!!str 010',
  ...['2001-12-14', '12:30:45', '=', '"yes"', '"0o17"', '"1_000"', '"1e3"', '"<<"', '"~"', '1.2.3'],
];

function documentOf(name: string, rest: string, annotations = '') {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-${name}\n${annotations}${rest}`;
}

const HOOK = '  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}\n';
const ending = (name: string, text: string, annotations?: string) =>
  documentOf(name, `data:\n  last: ${text}`, annotations);

const workload = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-app
  annotations: &notes {team: shop}
spec:
  replicas: 0o0
  paused: yes
  minReadySeconds: 010
  revisionHistoryLimit: 1_0
  progressDeadlineSeconds: 1e3
  selector: {matchLabels: &labels {app: web}}
  template:
    metadata: {annotations: *notes, labels: {<<: *labels, on: "off", 1.0: x}}
    spec:
      terminationGracePeriodSeconds: 9007199254740993
      containers:
      - name: app
        image: app:1.0.0
        env: [{name: EMPTY, value: }]
        args:
        - |2
            indented
          less
        - >
          folded
            deeper
          text
`;

const chart: LabChart = web(
  '1.0.0',
  [...endings.map((text, n) => ending(`inside-${n}`, text)), workload].join('\n---\n'),
  [...endings.slice(0, 6).map((text, n) => ending(`hook-${n}`, text, HOOK)), '# The end'].join('\n---\n'),
  ...endings
    .slice(0, 6)
    .flatMap((text, n) => [ending(`end-${n}`, text), ending(`last-hook-${n}`, text, HOOK)]),
  documentOf('twice', 'data: {a: first, a: second, empty: }', '  annotations:\n'),
  ending('revision', '|\n    {{ .Release.Revision }} {{ .Release.IsUpgrade }}'),
);

/** By name without the release's. */
function valuesOf(objects: readonly KubeObject[], release: string) {
  const own = objects.filter(({ metadata }) => metadata.name.startsWith(`${release}-`));
  return Object.fromEntries(
    own.map((object) => [object.metadata.name.slice(release.length + 1), object.data ?? object.spec]),
  );
}

async function liveValues({ kube, namespace }: Cluster, release: string) {
  const lists = ['ConfigMap', 'Deployment'].map((kind) => kube.list({ kind, namespace }));
  return valuesOf((await Promise.all(lists)).flat(), release);
}

test('every value is as under a plain helm install, also with post-renderers and with no cluster', async ({
  cluster,
  charts,
  helm,
}) => {
  const postRenderers = [{ kustomize: { images: [{ name: 'other', newTag: '2' }] } }];
  const quickly = { install: { disableWait: true }, upgrade: { disableWait: true } };
  const releases = [releaseOf('ours', quickly), releaseOf('patched', { ...quickly, postRenderers })];
  await publish(cluster, charts, chart);
  await cluster.apply(...releases);
  await helm('install', 'plain', await helm.file(chart));
  const expected = await liveValues(cluster, 'plain');
  expect(expected).toMatchObject({ 'inside-0': { last: 'one\ntwo\n' }, 'hook-0': { last: 'one\ntwo\n' } });

  for (const release of releases) {
    await cluster.untilReady(release);
    expect.soft(await liveValues(cluster, release.metadata.name)).toEqual(expected);
  }

  const { signal } = new AbortController();
  const { objects, hooks } = await renderRelease(
    {
      release: parseResource(HelmRelease, releaseOf('built', { postRenderers }, { namespace: 'shop' })),
      chart: await new ChartReader(signal).readArchive(await chartArchive(chart)),
      values: { sharedData: async () => undefined, conceal: () => {} },
    },
    signal,
  );
  const { app, twice, ...texts } = valuesOf([...objects, ...hooks], 'built');
  expect.soft(expected).toMatchObject(texts);
  expect(Object.keys(texts)).toHaveLength(Object.keys(expected).length - 2);
  expect(valueAt(app, 'template', 'metadata')).toEqual(valueAt(expected.app, 'template', 'metadata'));
});

test('an upgrade keeps the last newline of a value that is random, or depends on the cluster', async ({
  cluster,
  charts,
}) => {
  const seen = '{{ (lookup "v1" "ConfigMap" .Release.Namespace "seen").data.word }}';
  const text = `|\n    {{ .Release.Revision }} ${seen} {{ randNumeric 9 }}`;
  await publish(cluster, charts, web('1.0.0', `${ending('a', text)}\n---\n`));
  await cluster.apply(configMap('seen', { word: 'hello' }), releaseOf('shop'));
  await cluster.untilReady(releaseOf('shop'));
  await cluster.apply(releaseOf('shop', { values: { changed: true } }));
  await cluster.untilReady(releaseOf('shop'));
  expect((await cluster.get(configMap('shop-a'))).data).toEqual({
    last: expect.stringMatching(/^2 hello \d{9}\n$/),
  });
});

test('the last newline stays where only a post-renderer makes the chart fit the cluster', async ({
  cluster,
  charts,
}) => {
  const monitor = manifest('monitoring.lab.test/v1', 'Monitor', 'shop');
  const patches = [{ patch: JSON.stringify({ ...monitor, $patch: 'delete' }) }];
  const release = releaseOf('shop', { postRenderers: [{ kustomize: { patches } }] });
  await publish(cluster, charts, web('1.0.0', `${ending('a', '|\n    one')}\n---\n`, monitor));
  await cluster.apply(release);
  await cluster.untilReady(release);
  expect((await cluster.get(configMap('shop-a'))).data).toEqual({ last: 'one\n' });
});

test('a chart with more invalid YAML than Fairlead repairs is still installed', async ({
  cluster,
  charts,
}) => {
  const keys = Array.from({ length: 100 }, (_, n) => `  key-${n}:\n  |-\n    ${'x'.repeat(4000)}\n`);
  await publish(cluster, charts, web('1.0.0', documentOf('a', `data:\n${keys.join('')}`)));
  await cluster.apply(releaseOf('shop'));
  await cluster.untilReady(releaseOf('shop'));
  expect((await cluster.get(configMap('shop-a'))).data).toHaveProperty('key-99', 'x'.repeat(4000));
});

test('post-rendering changes no value that an identity post-renderer would keep', async ({
  cluster,
  charts,
  helm,
}) => {
  const pieces = [
    'a',
    ' ',
    '\n',
    '\n\n',
    '\t',
    '---',
    ': ',
    ' #',
    'on',
    '0644',
    '1e3',
    '2031-03-09',
    '"',
    "'",
    '\\',
    'é😀',
    '\u0085',
    '\r\n',
    'x '.repeat(50),
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(''));
  const texts = fc.sample(text, { seed: 1, numRuns: 300 });
  const data = Object.fromEntries(
    [...texts, 'ends in two\nbreaks\n\n'].map((value, index) => [`k${index}`, value]),
  );
  const quoted = (value: unknown) => JSON.stringify(value).replaceAll('\u0085', '\\u0085');
  const container = { name: 'web', image: 'app:1', args: texts };
  const workload = deployment('web', '', {
    replicas: 0,
    template: {
      metadata: { labels: { app: 'web' } },
      spec: {
        containers: [container],
        volumes: [{ name: 'v', secret: { secretName: 's', defaultMode: 'MODE' } }],
        terminationGracePeriodSeconds: 'LONG',
      },
    },
  });
  const chart = web(
    '1.0.0',
    quoted(configMap('texts', data)),
    quoted(workload).replace('"MODE"', '0644').replace('"LONG"', '9007199254740993'),
  );
  await publish(cluster, charts, chart);
  const [patched, untouched] = [
    await cluster.addNamespace('patched'),
    await cluster.addNamespace('untouched'),
  ];
  await helm('install', 'web', await helm.file(chart), '-n', untouched);
  const contentIn = async (namespace: string) => ({
    data: (await cluster.get(ref('ConfigMap', 'texts', namespace))).data,
    pod: valueAt(await cluster.get(ref('Deployment', 'web', namespace)), 'spec', 'template'),
  });
  const apps = [
    releaseOf('plain'),
    releaseOf('patched', {
      targetNamespace: patched,
      postRenderers: [{ kustomize: { images: [{ name: 'other', newTag: '2' }] } }],
    }),
  ];
  await cluster.apply(...apps);
  for (const app of apps) await cluster.untilReady(app);

  const expected = await contentIn(untouched);
  expect(expected).toMatchObject({
    data: { k300: data.k300 },
    pod: { spec: { volumes: [{ secret: { defaultMode: 420 } }] } },
  });
  expect(await contentIn(cluster.namespace)).toEqual(expected);
  expect(await contentIn(patched)).toEqual(expected);
  for (const name of ['plain', `${patched}-patched`])
    expect(await helm('get', 'manifest', name)).toContain('terminationGracePeriodSeconds: 9007199254740993');
});
