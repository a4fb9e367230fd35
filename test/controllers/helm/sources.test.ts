import { rm } from 'node:fs/promises';
import { ChartServer, chartArchive, chartFiles, pushChart } from '../../../lab/charts.ts';
import { sha256 } from '../../../src/base/digest.ts';
import { packTarGz } from '../../../src/engine/artifacts/archive.ts';
import { snapshotOf } from '../../engine/artifacts/trees.ts';
import {
  conditionIn,
  configMap,
  expect,
  gitRepository,
  helmRelease,
  helmRepository,
  kustomization,
  manifest,
  ociRepository,
  ref,
  secret,
} from '../../support/index.ts';
import { artifactOf, servedFiles } from '../source/support.ts';
import { helmTest, releaseOf, settings, web } from './support.ts';

const test = helmTest({ controller: false });

function helmChart(name: string, spec: object) {
  const defaults = { interval: '1h', chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
  return manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', name, { spec: { ...defaults, ...spec } });
}

test('a private repository gives its highest version, and its password to no other host', async ({
  cluster,
  startController,
  onTestFinished,
}) => {
  const controller = await startController();
  const credentials = { username: 'reader', password: 'open-sesame' };
  const [locked, other] = [await ChartServer.start(credentials), await ChartServer.start(credentials)];
  onTestFinished(async () => void (await Promise.all([locked.stop(), other.stop()])));
  await locked.publish(web('1.9.0'), web('1.10.0'), web('2.0.0'), web('1.2.0'));
  const [repository, chart] = [helmRepository('charts', locked.url), helmChart('web', { version: '1.x' })];
  await cluster.apply(repository, chart, secret('login', credentials));
  expect(await cluster.untilFailed(repository, 'AuthenticationFailed')).toMatch('401');
  await cluster.patch(repository, { spec: { secretRef: { name: 'login' } } });
  await cluster.untilReady(chart, { revision: '1.10.0' });
  await cluster.reconcile(repository);
  await cluster.reconcile(chart);
  expect(locked.requests.filter((line) => !line.endsWith('401'))).toEqual([
    '/index.yaml 200',
    '/web-1.10.0.tgz 200',
    '/index.yaml 304',
  ]);

  await other.publish(web('1.11.0'));
  locked.files.set(
    '/index.yaml',
    Buffer.from(String(other.files.get('/index.yaml')).replace('web-1', `${other.url}/web-1`)),
  );
  await cluster.reconcile(repository);
  expect(await cluster.untilFailed(chart, 'AuthenticationFailed')).toMatch(other.url);
  other.files.set('/web-1.11.0.tgz', await chartArchive(web('1.11.0', settings())));
  await cluster.patch(repository, { spec: { passCredentials: true } });
  await cluster.untilFailed(chart, 'ChartPullError', /does not match its digest/);
  expect(controller.daemon.log()).not.toContain(credentials.password);
});

test('charts come from a registry by range or by chartRef, where a tag that is pushed again upgrades, and from an ExternalArtifact', async ({
  cluster,
  charts,
  registry,
  startController,
}) => {
  await startController();
  const chart = (version: string, said: string) => web(version, configMap('{{ .Release.Name }}', { said }));
  await pushChart(registry, chart('1.0.0', 'old'));
  await pushChart(registry, chart('1.1.0+build', 'new'));
  const ranged = releaseOf('ranged', { of: { version: '1.x' } });
  const pinned = helmRelease('pinned', { chartRef: { kind: 'OCIRepository', name: 'web' } });
  const source = ociRepository('web', registry.image('web'), { ref: { tag: '1.0.0' } });
  await cluster.apply(
    helmRepository('charts', `oci://${registry.prefix}`, { type: 'oci' }),
    source,
    ranged,
    pinned,
  );
  await cluster.untilReady(ranged, { revision: '1.1.0+build' });
  await cluster.untilReady(pinned);

  const digest = await pushChart(registry, chart('1.0.0', 'again'));
  const { status } = await cluster.untilReady(pinned, { revision: `1.0.0+${digest.slice(7, 19)}` });
  expect(status?.history).toMatchObject([{ ociDigest: digest }, { version: 1 }]);
  expect((await cluster.get(ref('ConfigMap', 'pinned'))).data).toEqual({ said: 'again' });

  const archive = await chartArchive(chart('1.0.0', 'external'));
  charts.files.set('/web.tgz', archive);
  const hash = `sha256:${sha256(archive)}`;
  const lastUpdateTime = '2030-01-01T00:00:00Z';
  const artifact = {
    url: `${charts.url}/web.tgz`,
    path: 'web.tgz',
    revision: hash,
    digest: hash,
    lastUpdateTime,
  };
  const external = manifest('source.toolkit.fluxcd.io/v1', 'ExternalArtifact', 'web', { spec: {} });
  await cluster.apply(external);
  await cluster.patch(external, { status: { artifact } }, { subresource: 'status' });
  await cluster.patch(pinned, { spec: { chartRef: { kind: external.kind } } });
  await cluster.untilReady(pinned, { revision: `1.0.0+${hash.slice(7, 19)}` });
  expect((await cluster.get(ref('ConfigMap', 'pinned'))).data).toEqual({ said: 'external' });
});

test('a chart in Git gets its dependencies through mirrors, its values files, and each commit if it asks', async ({
  cluster,
  charts,
  git,
  startController,
}) => {
  await startController({ args: [`--mirror=https://charts.invalid=${charts.url}`] });
  const part = (name: string, version: string) => ({
    ...web(version, configMap('{{ .Chart.Name }}', { version })),
    name,
  });
  await charts.publish(part('db', '1.0.0'), part('db', '1.5.0'));
  const dependencies = [
    { name: 'db', version: '1.x', repository: 'https://charts.invalid', alias: 'store' },
    { name: 'cache', version: '*', repository: 'file://../cache' },
  ];
  const files = {
    'Chart.lock': { dependencies: [{ name: 'db', version: '1.0.0' }] },
    '.helmignore': 'draft*',
    'templates/draft.yaml': 'not: [yaml',
    'templates/settings.yaml': settings(),
    'values.yaml': { data: { a: 'default', b: 'default' } },
  };
  await git.push({
    ...chartFiles({ name: 'web', version: '1.0.0', metadata: { dependencies }, files }),
    ...chartFiles(part('cache', '0.1.0')),
    'prod.yaml': { data: { b: 'prod' } },
  });
  const of = {
    chart: './web',
    sourceRef: { kind: 'GitRepository', name: 'fleet' },
    valuesFiles: ['web/values.yaml', 'prod.yaml'],
    reconcileStrategy: 'Revision',
  };
  const app = releaseOf('web', { of });
  await cluster.apply(gitRepository('fleet', git.url), app);
  await cluster.untilReady(app);
  const dataOf = async (name: string) => (await cluster.get(ref('ConfigMap', name))).data;
  expect(await Promise.all(['web', 'store', 'cache'].map(dataOf))).toEqual([
    { a: 'default', b: 'prod' },
    { version: '1.0.0' },
    { version: '0.1.0' },
  ]);

  const commit = await git.push({ 'prod.yaml': { data: { b: 'newer' } } });
  await cluster.untilReady(app, { revision: `1.0.0+${commit.slice(0, 12)}.1` });
  expect(await dataOf('web')).toEqual({ a: 'default', b: 'newer' });
});

test('on an empty disk, suspended sources fetch their own revisions again, and drift is still corrected', async ({
  cluster,
  git,
  registry,
  charts,
  startController,
}) => {
  const { daemon, storagePath } = await startController();
  const cart = configMap('cart', { size: '1' });
  await git.push({ 'cart.yaml': cart });
  const publishFile = async (text: string) => {
    const content = await packTarGz(snapshotOf({ 'a.yaml': text }), new AbortController().signal);
    // Gitea drops a manifest that loses its last tag.
    await registry.pushArtifact('app', ['latest', text], {
      config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
      layers: [{ mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip', content }],
    });
  };
  await publishFile('one');
  await charts.publish(web('1.0.0', settings()));
  const [shop, stale] = [kustomization('shop'), helmRepository('stale', charts.url)];
  const sources = [
    gitRepository('shop', git.url),
    ociRepository('app', registry.image('app')),
    helmChart('web', {}),
  ];
  await cluster.apply(helmRepository('charts', charts.url), stale, ...sources, shop);
  await cluster.untilReady(shop);
  const before = [];
  for (const source of [...sources, stale]) {
    before.push(artifactOf(await cluster.untilReady(source)));
    await cluster.patch(source, { spec: { suspend: true } });
  }

  await daemon.stop();
  await rm(storagePath, { recursive: true, force: true });
  await git.push({ 'cart.yaml': configMap('cart', { size: '2' }) });
  await publishFile('two');
  await charts.publish(web('1.1.0', settings()));
  await cluster.delete(cart);
  await daemon.start();

  expect((await cluster.until(cart)).data).toEqual({ size: '1' });
  for (const [index, source] of sources.entries()) {
    const { revision, digest, lastUpdateTime } = before[index] ?? {};
    const restored = await cluster.until(
      source,
      (live) => artifactOf(live).lastUpdateTime !== lastUpdateTime,
    );
    expect(artifactOf(restored)).toMatchObject({ revision, digest });
    expect(await servedFiles(restored)).not.toEqual({});
  }
  const refused = await cluster.until(
    stale,
    (live) => conditionIn(live, 'ArtifactInStorage')?.status === 'False',
  );
  expect(conditionIn(refused, 'ArtifactInStorage')?.message).toMatch('the index has changed');
});
