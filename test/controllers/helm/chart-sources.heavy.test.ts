import { onTestFinished } from 'vitest';
import { ChartServer, chartArchive, chartFiles, pushChart } from '../../../lab/charts.ts';
import { sha256 } from '../../../src/base/digest.ts';
import {
  configMap,
  expect,
  gitRepository,
  helmRelease,
  helmRepository,
  manifest,
  ociRepository,
  ref,
  secret,
} from '../../support/index.ts';
import { helmChart, helmTest, releaseOf, settings, web } from './support.ts';

const test = helmTest({ controller: false });

test('a private repository needs its Secret, and then serves the highest version in the range once', async ({
  cluster,
  startController,
}) => {
  const controller = await startController();
  const credentials = { username: 'reader', password: 'open-sesame' };
  const locked = await ChartServer.start(credentials);
  onTestFinished(() => locked.stop());
  await locked.publish(web('1.9.0'), web('1.10.0'), web('2.0.0'), web('1.2.0'));
  const [repository, chart] = [helmRepository('charts', locked.url), helmChart('web', { version: '1.x' })];
  await cluster.apply(repository, chart, secret('login', credentials));
  expect(await cluster.untilFailed(repository, 'Failed')).toMatch('401');
  await cluster.patch(repository, { spec: { secretRef: { name: 'login' } } });
  await cluster.untilReady(chart, { revision: '1.10.0' });
  await cluster.reconcile(repository);
  await cluster.reconcile(chart);
  expect(locked.requests.filter((line) => !line.endsWith('401'))).toEqual([
    '/index.yaml 200',
    '/web-1.10.0.tgz 200',
    '/index.yaml 304',
  ]);
  expect(controller.daemon.log()).not.toContain(credentials.password);
});

const saying = (version: string, said: string) => web(version, configMap('{{ .Release.Name }}', { said }));

test('an OCI HelmRepository gives the highest version in the range', async ({
  cluster,
  registry,
  startController,
}) => {
  await startController();
  await pushChart(registry, saying('1.0.0', 'old'));
  await pushChart(registry, saying('1.1.0+build', 'new'));
  const ranged = releaseOf('ranged', { of: { version: '1.x' } });
  await cluster.apply(helmRepository('charts', `oci://${registry.prefix}`, { type: 'oci' }), ranged);
  await cluster.untilReady(ranged, { revision: '1.1.0+build' });
});

test('a version that the repository lists exactly need not be a semver range', async ({
  cluster,
  registry,
  startController,
}) => {
  await startController();
  await pushChart(registry, saying('1.0.0', 'nightly'), 'main');
  const named = releaseOf('named', { of: { version: 'main' } });
  const unlisted = helmChart('unlisted', { version: 'next' });
  await cluster.apply(helmRepository('charts', `oci://${registry.prefix}`, { type: 'oci' }), named, unlisted);
  await cluster.untilReady(named);
  expect((await cluster.get(ref('ConfigMap', 'named'))).data).toEqual({ said: 'nightly' });
  await cluster.untilFailed(unlisted, 'ChartPullError', /next/);
});

test('a chartRef to an OCIRepository upgrades when its tag is pushed again', async ({
  cluster,
  registry,
  startController,
}) => {
  await startController();
  await pushChart(registry, saying('1.0.0', 'old'));
  const pinned = helmRelease('pinned', { chartRef: { kind: 'OCIRepository', name: 'web' } });
  const source = ociRepository('web', registry.image('web'), { ref: { tag: '1.0.0' } });
  await cluster.apply(source, pinned);
  await cluster.untilReady(pinned);

  const digest = await pushChart(registry, saying('1.0.0', 'again'));
  const { status } = await cluster.untilReady(pinned, { revision: `1.0.0+${digest.slice(7, 19)}` });
  expect(status?.history).toMatchObject([{ ociDigest: digest }, { version: 1 }]);
  expect((await cluster.get(ref('ConfigMap', 'pinned'))).data).toEqual({ said: 'again' });
});

test('a chartRef can name an ExternalArtifact', async ({ cluster, charts, startController }) => {
  await startController();
  const archive = await chartArchive(saying('1.0.0', 'external'));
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
  const pinned = helmRelease('pinned', { chartRef: { kind: external.kind, name: 'web' } });
  await cluster.apply(pinned);
  await cluster.untilReady(pinned, { revision: `1.0.0+${hash.slice(7, 19)}` });
  expect((await cluster.get(ref('ConfigMap', 'pinned'))).data).toEqual({ said: 'external' });
});

test('a chart in Git is built with its dependencies and values files, again for each commit under Revision', async ({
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
