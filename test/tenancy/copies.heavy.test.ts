import { readdir, rm, writeFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { chartFiles } from '../../lab/charts.ts';
import { serve } from '../clients/http/serve.ts';
import { helmTest, publish, releaseOf, web } from '../controllers/helm/support.ts';
import { automation, fleet, marked } from '../controllers/image/automation/story.ts';
import { artifactOf, generator, servedFiles } from '../controllers/source/support.ts';
import { grant, team } from '../runtime/access/support.ts';
import {
  type Cluster,
  configMap,
  expect,
  helmRelease,
  imagePolicy,
  imageRepository,
  kustomization,
  labTest,
  ref,
} from '../support/index.ts';

const flags = ['--multi-tenant', '--storage-open'];
const test = helmTest({ args: flags });
const withOwnControllers = labTest({ controller: false });

const LAPSED = /no longer granted/;
const files = { 'ours/a.yaml': configMap('a'), 'theirs/b.yaml': configMap('b') };
const sharing = (to: string, ...paths: string[]) =>
  grant(to, [{ kind: 'GitRepository', name: 'fleet', paths }]);
const copyIn = (namespace: string, name = 'copy') => ref('ExternalArtifact', name, namespace);
const outputs = (byName: Record<string, string>) => ({
  artifacts: Object.entries(byName).map(([name, from]) => ({
    name,
    copy: [{ from: `@src/${from}`, to: '@artifact/' }],
  })),
});

function copying(namespace: string, source: object, byName: Record<string, string>, meta = {}) {
  const sources = [{ alias: 'src', kind: 'GitRepository', name: 'fleet', ...source }];
  return generator('copier', '', { sources, ...outputs(byName) }, { namespace, ...meta });
}

function deploying(namespace: string, name = 'copy', meta = {}) {
  const spec = { sourceRef: { kind: 'ExternalArtifact', name }, targetNamespace: namespace };
  return kustomization(name, { ...spec, serviceAccountName: 'deployer' }, { namespace, ...meta });
}

async function download(cluster: Cluster, source: ReturnType<typeof ref>): Promise<number> {
  return (await fetch(artifactOf(await cluster.get(source)).url)).status;
}

test.for([
  ['running', {}],
  ['paused', { metadata: { annotations: { 'source.extensions.fluxcd.io/reconcile': 'disabled' } } }],
  ['invalid', { spec: { pathPattern: '@nowhere/{a}' } }],
  ['waiting for a source', { spec: { sources: [{ alias: 'src', kind: 'GitRepository', name: 'none' }] } }],
] as const)(
  'a copy ends and returns with its Grant while its generator is %s',
  async ([, patch], { cluster, git }) => {
    const a = await team(cluster, 'a');
    await git.push(files);
    const copier = copying(a, { namespace: cluster.namespace }, { own: 'ours/**', copy: 'theirs/**' });
    const [own, app] = [deploying(a, 'own'), deploying(a)];
    await cluster.apply(...fleet(git), sharing(a, 'ours', 'theirs'), copier, own, app);
    for (const one of [own, app]) await cluster.untilReady(one);
    await cluster.patch(copier, patch);

    await cluster.apply(sharing(a, 'ours'));
    await cluster.untilFailed(app, 'AccessDenied', /no longer granted.*"theirs"/);
    await cluster.untilFailed(copyIn(a), 'AccessDenied', LAPSED);
    expect([await download(cluster, copyIn(a)), await download(cluster, copyIn(a, 'own'))]).toEqual([
      403, 200,
    ]);
    expect(await cluster.names('ConfigMap', a)).toEqual(['a', 'b']);
    await cluster.delete(ref('ConfigMap', 'a', a), ref('ConfigMap', 'b', a));
    await cluster.reconcile(app);
    await cluster.reconcile(own);
    expect(await cluster.names('ConfigMap', a)).toEqual(['a']);

    await cluster.apply(await cluster.untilGrantSuggested(app));
    await cluster.untilReady(copyIn(a));
    await cluster.until(ref('ConfigMap', 'b', a));
  },
);

test('a copy that was passed on to a third namespace, and copied again, ends with the first Grant', async ({
  cluster,
  git,
}) => {
  const [a, c] = [await team(cluster, 'a'), await team(cluster, 'c')];
  await git.push(files);
  const app = deploying(c);
  await cluster.apply(
    ...fleet(git),
    sharing(a, 'theirs'),
    copying(a, { namespace: cluster.namespace }, { copy: 'theirs/**' }),
    grant(c, [{ kind: 'ExternalArtifact', name: 'copy' }], a),
    copying(c, { kind: 'ExternalArtifact', name: 'copy', namespace: a }, { copy: '**' }),
    app,
  );
  await cluster.untilReady(app);

  await cluster.delete(sharing(a));
  expect(await cluster.untilFailed(app, 'AccessDenied', LAPSED)).not.toMatch(/fleet|theirs/);
  expect(await download(cluster, copyIn(c))).toBe(403);
  await cluster.apply(sharing(a, 'theirs'));
  await cluster.untilReady(app);
});

test('a suspended chart ends with the Grant for its values file', async ({ cluster, git }) => {
  const a = await team(cluster, 'a');
  const chart = web('1.0.0', configMap('web', { from: '{{ .Values.from }}' }));
  await git.push({ ...chartFiles(chart, 'ours'), 'theirs/values.yaml': 'from: theirs' });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const template = { chart: 'ours', sourceRef, valuesFiles: ['theirs/values.yaml', 'ours/values-prod.yaml'] };
  const spec = {
    chart: { spec: { ...template, ignoreMissingValuesFiles: true } },
    serviceAccountName: 'deployer',
  };
  const release = helmRelease('web', spec, { namespace: a });
  const packaged = ref('HelmChart', `${a}-web`);
  await cluster.apply(...fleet(git), sharing(a, 'ours', 'theirs'), release);
  await cluster.untilReady(release);

  await cluster.patch(packaged, { spec: { suspend: true } });
  await cluster.apply(sharing(a, 'ours'));
  await cluster.untilFailed(release, 'AccessDenied', /theirs\/values.yaml/);
  expect([await download(cluster, packaged), await cluster.names('ConfigMap', a)]).toEqual([403, ['web']]);
  await cluster.apply(sharing(a, 'ours', 'theirs'));
  await cluster.untilReady(release);
});

test('a suspended chart of a HelmRepository is served only while that chart is granted', async ({
  cluster,
  charts,
}) => {
  const a = await team(cluster, 'a');
  await publish(cluster, charts, web('1.0.0', configMap('web')));
  const sharingChart = (name: string) =>
    grant(a, [{ kind: 'HelmRepository', name: 'charts', paths: [name] }]);
  const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace };
  const release = releaseOf('web', { serviceAccountName: 'deployer', of: { sourceRef } }, { namespace: a });
  const packaged = ref('HelmChart', `${a}-web`);
  await cluster.apply(sharingChart('web'), release);
  await cluster.untilReady(release);
  await cluster.patch(packaged, { spec: { suspend: true } });
  expect(await download(cluster, packaged)).toBe(200);

  await cluster.apply(sharingChart('other'));
  await cluster.untilFailed(release, 'AccessDenied');
  expect(await download(cluster, packaged)).toBe(403);
});

test('a chart whose version is unchanged is packaged again without a dependency that is no longer granted', async ({
  cluster,
  git,
}) => {
  const a = await team(cluster, 'a');
  const dependencies = [{ name: 'extra', version: '1.0.0', repository: 'file://../theirs' }];
  const chart = web('1.0.0', configMap('web'));
  await git.push({
    ...chartFiles({ ...chart, metadata: { dependencies } }, 'ours'),
    ...chartFiles({ ...web('1.0.0', configMap('extra')), name: 'extra' }, 'theirs'),
  });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const spec = { chart: { spec: { chart: 'ours', sourceRef } }, serviceAccountName: 'deployer' };
  const [release, packaged] = [helmRelease('web', spec, { namespace: a }), ref('HelmChart', `${a}-web`)];
  await cluster.apply(...fleet(git), sharing(a, 'ours', 'theirs'), release);
  await cluster.untilReady(release);
  const revision = await git.push(chartFiles(chart, 'ours'));
  await cluster.untilReady(ref('GitRepository', 'fleet'), { revision });
  const before = await cluster.reconcile(packaged);
  expect(Object.keys(await servedFiles(before)).join()).toContain('extra');

  await cluster.apply(sharing(a, 'ours'));
  const after = await cluster.until(
    packaged,
    (live) => artifactOf(live).digest !== artifactOf(before).digest,
  );
  expect(Object.keys(await servedFiles(after)).join()).not.toContain('extra');
  await cluster.reconcile(release);
  await cluster.untilReady(release);
});

test("a team's automation stops writing the tag that its policy chose under a deleted Grant", async ({
  cluster,
  git,
  registry,
}) => {
  const a = await team(cluster, 'a');
  await registry.push('web', ['1.1.0'], { notify: false });
  await git.push({ 'web.yaml': marked('1.0.0', `${a}:web:tag`) });
  const imageRepositoryRef = { name: 'web', namespace: cluster.namespace };
  const policy = imagePolicy('web', { imageRepositoryRef }, { namespace: a });
  const [images, bot] = [
    grant(a, [{ kind: 'ImageRepository', name: 'web' }]),
    automation({}, { namespace: a }),
  ];
  await cluster.apply(
    imageRepository('web', registry.image('web')),
    images,
    policy,
    ...fleet(git, { namespace: a }),
  );
  await cluster.untilReady(policy);
  await cluster.delete(images);
  await cluster.untilFailed(policy, 'AccessDenied');

  await cluster.apply(bot);
  await cluster.reconcile(bot);
  expect(await git.read('web.yaml')).toContain('1.0.0');
  await cluster.apply(images);
  await cluster.untilEvent(bot, 'pushed commit');
});

withOwnControllers(
  'a status that names an older copy opens nothing, on any instance and after a restart',
  async ({ cluster, git, folder, startController }) => {
    const a = await team(cluster, 'a');
    await writeFile(join(folder, 'key'), 'a key that both instances hold');
    const shard = (selector: string) =>
      startController({
        args: [...flags, '--storage-key-file', join(folder, 'key'), '--watch-label-selector', selector],
      });
    const [maker] = await Promise.all([shard('!far'), shard('far')]);
    await git.push(files);
    const copier = copying(a, { namespace: cluster.namespace }, { copy: 'theirs/**' });
    const near = deploying(a);
    const far = { ...near, metadata: { name: 'far', namespace: a, labels: { far: 'yes' } } };
    await cluster.apply(...fleet(git), sharing(a, 'ours', 'theirs'), copier, far);
    await cluster.untilReady(far);
    const older = artifactOf(await cluster.get(copyIn(a)));

    await cluster.apply(sharing(a, 'ours'));
    await cluster.untilFailed(far, 'AccessDenied', LAPSED);
    await cluster.apply(sharing(a, 'ours', 'theirs'));
    await cluster.untilReady(far);
    await cluster.apply(sharing(a, 'ours'));
    await cluster.untilFailed(far, 'AccessDenied', LAPSED);
    await cluster.patch(copier, { spec: outputs({ copy: 'ours/**' }) });
    await cluster.untilReady(far);
    await cluster.patch(copier, {
      metadata: { annotations: { 'source.extensions.fluxcd.io/reconcile': 'disabled' } },
    });
    await cluster.reconcile(copier);
    await maker.daemon.restart('SIGKILL');
    await cluster.patch(copyIn(a), { status: { artifact: older } }, { subresource: 'status' });
    await cluster.apply(near);
    for (const app of [near, far]) await cluster.untilFailed(app, 'AccessDenied', LAPSED);
    expect(await cluster.names('ConfigMap', a)).toEqual(['a']);
  },
);

withOwnControllers(
  'archives that were stored without a record stay in use, upgrade nothing, and still end with their Grant',
  async ({ cluster, git, startController }) => {
    const a = await team(cluster, 'a');
    const { daemon, storagePath } = await startController({ args: flags });
    const chart = (text: string) =>
      chartFiles(web('1.0.0', configMap('{{ .Release.Name }}', { text })), 'charts/web');
    await git.push({ ...files, ...chart('first') });
    const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
    const spec = { chart: { spec: { chart: 'charts/web', sourceRef } }, serviceAccountName: 'deployer' };
    const releases = ['running', 'suspended'].map((name) => helmRelease(name, spec, { namespace: a }));
    const [copier, app] = [copying(a, { namespace: cluster.namespace }, { copy: 'theirs/**' }), deploying(a)];
    const suspended = ref('HelmChart', `${a}-suspended`);
    await cluster.apply(...fleet(git), sharing(a, 'charts', 'theirs'), copier, app, ...releases);
    for (const one of [app, ...releases]) await cluster.untilReady(one);
    await cluster.patch(suspended, { spec: { suspend: true } });
    await cluster.patch(copier, {
      metadata: { annotations: { 'source.extensions.fluxcd.io/reconcile': 'disabled' } },
    });
    await cluster.reconcile(copier);
    const revision = await git.push(chart('second'));
    await cluster.untilReady(ref('GitRepository', 'fleet'), { revision });

    await daemon.stop();
    const folder = join(storagePath, 'artifacts');
    const records = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith('.json'));
    expect(records).toHaveLength(3);
    for (const record of records) await rm(join(folder, record));
    await cluster.delete(ref('ConfigMap', 'b', a));
    await daemon.start();
    await cluster.until(ref('ConfigMap', 'b', a));
    for (const release of releases) {
      await cluster.reconcile(release);
      expect((await cluster.untilReady(release)).status?.history).toMatchObject([{ version: 1 }]);
    }

    await cluster.apply(sharing(a, 'ours'));
    await cluster.untilFailed(app, 'AccessDenied', LAPSED);
    expect([await download(cluster, copyIn(a)), await download(cluster, suspended)]).toEqual([403, 403]);
  },
);

withOwnControllers(
  'a build that was under way when its Grant went is not applied',
  async ({ cluster, git, startController }) => {
    const a = await team(cluster, 'a');
    await startController({ args: ['--no-cross-namespace-refs'] });
    const held: ServerResponse[] = [];
    const base = await serve((_request, response) => held.push(response));
    await git.push({
      ...files,
      'theirs/kustomization.yaml': { resources: ['b.yaml', `${base.url}/c.yaml`] },
    });
    const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
    const building = (path: string) =>
      kustomization(path, { sourceRef, path, targetNamespace: a }, { namespace: a });
    await cluster.apply(...fleet(git), sharing(a, 'ours', 'theirs'), building('ours'));
    await cluster.untilReady(building('ours'));
    await cluster.apply(building('theirs'));
    await expect.poll(() => held.length).toBe(1);

    await cluster.delete(sharing(a));
    await cluster.untilFailed(building('ours'), 'AccessDenied');
    held[0]?.end(JSON.stringify(configMap('c')));
    await cluster.untilFailed(building('theirs'), 'AccessDenied');
    expect(await cluster.names('ConfigMap', a)).toEqual(['a']);
  },
);
