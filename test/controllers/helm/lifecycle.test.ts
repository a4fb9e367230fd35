import fc from 'fast-check';
import { valueAt } from '../../../src/base/json.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  job,
  manifest,
  ref,
  secret,
} from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

test('a release is stored in one namespace, installed in another, upgraded and removed', async ({
  cluster,
  charts,
  helm,
}) => {
  const team = await cluster.addNamespace('team');
  const place = configMap('place', { namespace: '{{ .Release.Namespace }}' });
  const migrate = job('migrate', 'app:1', {}, hook('pre-install'));
  await publish(
    cluster,
    charts,
    web('1.0.0', place, migrate, settings(), deployment('web'), secret('own', { a: 'b' })),
  );
  const app = releaseOf('web', {
    targetNamespace: team,
    releaseName: 'web',
    values: { data: { a: '1', b: '2' } },
  });
  await cluster.apply(app);
  const { status } = await cluster.untilReady(app);

  expect((await cluster.get(ref('ConfigMap', 'place', team))).data).toEqual({ namespace: team });
  expect((await cluster.get(ref('Job', 'migrate', team))).status).toMatchObject({ succeeded: 1 });
  expect(await cluster.names('Secret')).toEqual(['sh.helm.release.v1.web.v1']);
  expect(await cluster.names('Secret', team)).toEqual(['own']);
  expect(JSON.parse(await helm('get', 'values', 'web', '-o', 'json'))).toEqual({ data: { a: '1', b: '2' } });
  expect(status).toMatchObject({
    storageNamespace: cluster.namespace,
    history: [{ name: 'web', namespace: team, version: 1, status: 'deployed', action: 'install' }],
    inventory: { entries: expect.arrayContaining([{ id: `${team}_web_apps_Deployment`, v: 'v1' }]) },
  });
  const { metadata } = await cluster.get(ref('ConfigMap', 'web', team));
  expect(metadata.managedFields?.map(({ manager }) => manager)).toEqual(['helm-controller']);
  expect(metadata.labels).toMatchObject({ 'helm.toolkit.fluxcd.io/name': 'web' });

  await cluster.patch(app, { spec: { values: { data: { b: null } } } });
  await cluster.untilReady(app);
  expect((await cluster.get(ref('ConfigMap', 'web', team))).data).toEqual({ a: '1' });
  await publish(cluster, charts, web('1.1.0', settings(), deployment('web')));
  await cluster.untilReady(app, { revision: '1.1.0' });
  expect(await cluster.names('ConfigMap', team)).toEqual(['web']);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 superseded', '3 deployed']);

  await cluster.delete(app);
  await cluster.untilGone(app);
  expect([...(await cluster.names('ConfigMap', team)), ...(await cluster.names('Secret'))]).toEqual([]);
  await cluster.untilGone(manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', `${cluster.namespace}-web`));
});

test('values follow their ConfigMap, nulls included, and are dropped unless they are preserved', async ({
  cluster,
  charts,
  helm,
}) => {
  await publish(cluster, charts, {
    name: 'web',
    version: '1.0.0',
    files: { 'values.yaml': { data: { own: 'x' } }, 'templates/a.yaml': settings() },
  });
  const from = (text: string) => configMap('values', { 'values.yaml': text });
  const app = releaseOf('web', { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] });
  const dataAfter = async (version: number, text: string) => {
    await cluster.apply(from(text));
    await cluster.until(app, ({ status }) =>
      JSON.stringify(status?.history ?? []).includes(`"version":${version}`),
    );
    await cluster.untilReady(app);
    return (await cluster.get(ref('ConfigMap', 'web'))).data;
  };
  await cluster.apply(app);
  expect(await dataAfter(1, 'data: {own: null, a: "1"}\nlong: 12345678901234567890')).toEqual({ a: '1' });
  expect(await dataAfter(2, '')).toEqual({ own: 'x' });
  await cluster.patch(app, { spec: { upgrade: { preserveValues: true } } });
  await dataAfter(3, 'data: {a: "1"}');
  expect(await dataAfter(4, 'data: {b: "2"}')).toEqual({ own: 'x', a: '1', b: '2' });
  await cluster.reconcile(app);
  expect(await helm.history('web')).toHaveLength(4);
});

test('a change of target leaves one release; deletion spares what is suspended, kept or shared', async ({
  cluster,
  charts,
  helm,
}) => {
  const [first, second] = [await cluster.addNamespace('first'), await cluster.addNamespace('second')];
  const kept = configMap('kept', {}, { annotations: { 'helm.sh/resource-policy': 'keep' } });
  await publish(cluster, charts, web('1.0.0', settings(), kept, configMap('shared')));
  const app = releaseOf('web', { targetNamespace: first });
  await cluster.apply(app);
  await cluster.untilReady(app);
  await cluster.patch(app, { spec: { targetNamespace: second } });
  await cluster.untilReady(app);
  expect(await helm('list', '-q', '-o', 'json')).toBe(`["${second}-web"]\n`);
  expect(await cluster.names('ConfigMap', first)).toEqual(['kept']);

  const other = releaseOf('other', { targetNamespace: second });
  await cluster.apply(other);
  await cluster.untilReady(other);
  await cluster.delete(other);
  await cluster.untilGone(other);
  await cluster.untilEvent(
    other,
    `ConfigMap/${second}/shared is left to HelmRelease/${cluster.namespace}/web`,
  );
  await cluster.patch(app, { spec: { suspend: true } });
  await cluster.delete(app);
  await cluster.untilGone(app);
  expect(await cluster.names('ConfigMap', second)).toEqual(['kept', 'shared', `${second}-web`]);
  expect(await helm.history(`${second}-web`)).toEqual(['1 deployed']);
});

test("deleting the releases' own namespace removes their objects as the spec says, though the records go first", async ({
  cluster,
  charts,
}) => {
  const admin = await cluster.addNamespace('admin');
  await publish(cluster, charts, web('1.0.0', settings(), job('goodbye', 'app:1', {}, hook('post-delete'))));
  const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace };
  const apps = ['a', 'b'].map((name) =>
    releaseOf(
      name,
      {
        of: { sourceRef },
        targetNamespace: cluster.namespace,
        releaseName: name,
        uninstall: { deletionPropagation: 'orphan' },
      },
      { namespace: admin },
    ),
  );
  await cluster.apply(...apps);
  for (const app of apps) await cluster.untilReady(app);
  const { uid = '' } = (await cluster.get(ref('ConfigMap', 'a'))).metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'a', uid }];
  const dependent = configMap('dependent', {}, { ownerReferences });
  await cluster.apply(dependent);
  await cluster.delete(ref('Secret', 'sh.helm.release.v1.a.v1', admin), ref('Namespace', admin));
  for (const app of apps) await cluster.untilGone(app);
  await cluster.until(dependent, ({ metadata }) => !metadata.ownerReferences?.length);
  await expect.poll(() => cluster.names('ConfigMap')).toEqual(['dependent']);
  await expect.poll(() => cluster.names('HelmChart')).toEqual([]);
});

test('a chart of HelmReleases installs a tree, which goes with its root, and may not replace that root', async ({
  cluster,
  charts,
}) => {
  const [east, west] = [await cluster.addNamespace('east'), await cluster.addNamespace('west')];
  const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace };
  const child = (namespace: string, spec = {}) =>
    releaseOf('leaf', { of: { sourceRef }, ...spec }, { namespace });
  const tree = {
    ...web('1.0.0', child(east), child(west, { dependsOn: [{ name: 'leaf', namespace: east }] })),
    name: 'tree',
  };
  await publish(cluster, charts, web('1.0.0', settings()), tree, {
    ...web('1.0.0', releaseOf('snake')),
    name: 'snake',
  });
  const [root, snake] = [
    releaseOf('root', { of: { chart: 'tree' } }),
    releaseOf('snake', { of: { chart: 'snake' } }),
  ];
  await cluster.apply(root, snake);
  await cluster.untilReady(root);
  await cluster.untilReady(child(west));
  expect([...(await cluster.names('ConfigMap', east)), ...(await cluster.names('ConfigMap', west))]).toEqual([
    'leaf',
    'leaf',
  ]);
  expect(await cluster.untilFailed(snake, 'ReleaseConflict')).toMatch('would replace HelmRelease');

  await cluster.delete(root);
  await cluster.untilGone(root);
  for (const namespace of [east, west]) {
    await cluster.untilGone(child(namespace));
    expect(await cluster.names('ConfigMap', namespace)).toEqual([]);
  }
});

test('drift is reported or put right with no new revision, a fight is named, and idle intervals cost no write and no process', async ({
  cluster,
  charts,
  controller,
}) => {
  await publish(cluster, charts, web('1.0.0', settings()));
  const ignore = [{ paths: ['/data/free'] }];
  const app = releaseOf('web', {
    interval: '200ms',
    of: { interval: '1h' },
    values: { data: { a: '1', free: '1' } },
    driftDetection: { mode: 'warn', ignore },
  });
  const object = ref('ConfigMap', 'web');
  await cluster.apply(app);
  await cluster.untilReady(app);
  await cluster.patch(object, { data: { a: '2', free: '2' } });
  await cluster.untilEvent(app, /DriftDetected: .*ConfigMap\/.*\/web changed/);
  expect((await cluster.get(object)).data).toEqual({ a: '2', free: '2' });

  await cluster.patch(app, { spec: { driftDetection: { mode: 'enabled' } } });
  const { metadata } = await cluster.untilReady(app);
  const corrected = await cluster.get(object);
  expect(corrected.data).toEqual({ a: '1', free: '2' });
  const metric = async (pattern: RegExp) =>
    Number(pattern.exec(await (await fetch(`${controller.urls.metrics}/metrics`)).text())?.[1]);
  const [processes, runs] = [
    /started_total\{.*"helm"\} (\d+)/,
    /reconcile_total\{.*helmrelease.*success.*\} (\d+)/,
  ];
  const before = { processes: await metric(processes), runs: await metric(runs) };
  await expect.poll(() => metric(runs)).toBeGreaterThan(before.runs + 4);
  expect(await metric(processes)).toBe(before.processes);
  expect(before.processes).toBeGreaterThan(0);
  expect((await cluster.get(app)).metadata.resourceVersion).toBe(metadata.resourceVersion);
  expect((await cluster.get(object)).metadata.resourceVersion).toBe(corrected.metadata.resourceVersion);

  await cluster.patch(app, { spec: { interval: '1h' } });
  await cluster.untilReady(app);
  await cluster.delete(object);
  await cluster.until(object);
  const isFighting = async () => conditionIn(await cluster.get(app), 'Ready')?.reason === 'Reverted';
  await expect
    .poll(async () => {
      await cluster.patch(object, { data: { a: '2' } }, { fieldManager: 'meddler' });
      return isFighting();
    })
    .toBe(true);
  await cluster.untilEvent(app, /Reverted: .*the field manager meddler/);
  expect(await cluster.names('Secret')).toEqual(['sh.helm.release.v1.web.v1']);
});

test('CRDs follow their policy, and healthCheckExprs decide when a custom resource is ready', async ({
  cluster,
  charts,
}) => {
  const group = `${cluster.name('widgets')}.test`;
  const crd = (note: string) =>
    manifest(
      'apiextensions.k8s.io/v1',
      'CustomResourceDefinition',
      `${cluster.name('all')}.${group}`,
      {
        spec: {
          group,
          scope: 'Namespaced',
          names: { kind: 'Widget', plural: cluster.name('all') },
          versions: [
            {
              name: 'v1',
              served: true,
              storage: true,
              schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
            },
          ],
        },
      },
      { annotations: { note } },
    );
  const widget = manifest(`${group}/v1`, 'Widget', 'one');
  const chart = (version: string) => ({
    name: 'web',
    version,
    files: { 'crds/widget.yaml': crd(version), 'templates/widget.yaml': widget },
  });
  const note = async () => (await cluster.get(crd(''))).metadata.annotations?.note;
  await publish(cluster, charts, chart('1.0.0'));
  const healthCheckExprs = [
    {
      apiVersion: widget.apiVersion,
      kind: 'Widget',
      current: "has(status.phase) && status.phase == 'Up'",
      failed: "has(status.phase) && status.phase == 'Down'",
    },
  ];
  const app = releaseOf('web', { healthCheckExprs });
  await cluster.apply(app);
  await cluster.until(app, ({ status }) => status?.inventory);
  await cluster.until(widget);
  await cluster.patch(widget, { status: { phase: 'Down' } });
  expect(await cluster.untilFailed(app, 'InstallFailed')).toMatch('Failed by spec.healthCheckExprs');

  await cluster.patch(widget, { status: { phase: 'Up' } });
  await publish(cluster, charts, chart('1.1.0'));
  await cluster.untilReady(app, { revision: '1.1.0' });
  expect(await note()).toBe('1.0.0');
  await cluster.patch(app, { spec: { upgrade: { crds: 'CreateReplace' }, values: { a: 1 } } });
  const { status } = await cluster.untilReady(app);
  expect(await note()).toBe('1.1.0');
  expect(JSON.stringify(status?.inventory)).toContain('_CustomResourceDefinition');
  await cluster.delete(app);
  await cluster.untilGone(app);
  expect(await note()).toBe('1.1.0');
  await cluster.delete(crd(''));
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
