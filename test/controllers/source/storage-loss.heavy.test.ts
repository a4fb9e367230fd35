import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { chartArchive, chartFiles } from '../../../lab/charts.ts';
import type { Controller } from '../../../lab/controller.ts';
import { sha256 } from '../../../src/base/digest.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { packTarGz } from '../../../src/engine/artifacts/archive.ts';
import { snapshotOf } from '../../engine/artifacts/trees.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  gitRepository,
  helmRepository,
  kustomization,
  ociRepository,
} from '../../support/index.ts';
import { helmChart, helmTest, settings, web } from '../helm/support.ts';
import { artifactOf, generator, servedFiles } from './support.ts';

const test = helmTest();

async function archivePathOf(cluster: Cluster, { storagePath }: Controller, source: KubeObject) {
  return join(storagePath, 'artifacts', artifactOf(await cluster.untilReady(source)).path);
}

test('on an empty disk, suspended sources restore their own revisions, so that drift is still corrected', async ({
  controller,
  cluster,
  git,
  registry,
  charts,
}) => {
  const { daemon, storagePath } = controller;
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

test('a wiped storage folder fills again when an artifact is asked for', async ({
  cluster,
  git,
  controller,
}) => {
  const shop = gitRepository('shop', git.url);
  await git.push({ 'a.yaml': 'a' });
  await cluster.apply(shop);
  const before = await cluster.untilReady(shop);
  for (const name of await readdir(controller.storagePath)) {
    await rm(join(controller.storagePath, name), { recursive: true });
  }
  expect((await fetch(artifactOf(before).url)).status).toBe(404);

  await cluster.until(shop, ({ metadata }) => metadata.resourceVersion !== before.metadata.resourceVersion);
  const after = await cluster.untilReady(shop);
  expect(artifactOf(after).digest).toBe(artifactOf(before).digest);
  expect(await servedFiles(after)).toEqual({ 'a.yaml': 'a' });
});

test('after a restart, a suspended source says why its lost archive cannot be restored', async ({
  cluster,
  git,
  controller,
}) => {
  const wiped = gitRepository('wiped', git.url);
  await git.push({ 'a.yaml': 'a' });
  await cluster.apply(wiped);
  await rm(await archivePathOf(cluster, controller, wiped));
  await cluster.patch(wiped, { spec: { suspend: true } });
  await cluster.patch(wiped, { spec: { ignore: 'b.yaml' } });
  await controller.daemon.restart('SIGKILL');

  const user = generator('wiped', 'GitRepository');
  await cluster.apply(user);
  await cluster.untilFailed(
    user,
    'SourceFetchFailed',
    /is suspended, and its artifact is gone.*different files.*Resume it/,
  );
  await cluster.patch(wiped, { spec: { suspend: false } });
  await cluster.untilReady(user);
});

test('a suspended HelmChart is restored if its status has the digest of numbered subcharts', async ({
  cluster,
  charts,
}) => {
  const db = 'apiVersion: v2\nname: db\nversion: 1.0.0\n';
  const withDb = (folder: string) => ({
    name: 'web',
    version: '1.0.0',
    files: { [`charts/${folder}/Chart.yaml`]: db },
  });
  const chart = helmChart('web', {});
  await charts.publish(withDb('db'));
  await cluster.apply(helmRepository('charts', charts.url), chart);
  const { digest } = artifactOf(await cluster.untilReady(chart));
  await cluster.patch(chart, { spec: { suspend: true } });

  const artifact = { digest: `sha256:${sha256(await chartArchive(withDb('0')))}` };
  expect(artifact.digest).not.toBe(digest);
  await cluster.patch(chart, { status: { artifact } }, { subresource: 'status' });
  await cluster.requestReconcile(chart);
  await cluster.until(chart, (live) => artifactOf(live).digest === digest);
});

test('a suspended HelmChart is not restored from later files with the same version', async ({
  cluster,
  git,
  controller,
}) => {
  const filesWith = (name: string) => chartFiles(web('1.0.0', configMap(name)));
  const source = gitRepository('charts', git.url);
  const chart = helmChart('web', { sourceRef: { kind: 'GitRepository', name: 'charts' } });
  await git.push(filesWith('released'));
  await cluster.apply(source, chart);
  const archive = await archivePathOf(cluster, controller, chart);
  const later = await git.push(filesWith('unreleased'));
  await cluster.reconcile(source);
  await cluster.until(chart, ({ status }) => String(status?.observedSourceArtifactRevision).includes(later));

  await rm(archive);
  await cluster.patch(chart, { spec: { suspend: true } });
  const refused = await cluster.until(
    chart,
    (live) => conditionIn(live, 'ArtifactInStorage')?.status === 'False',
  );
  expect(conditionIn(refused, 'ArtifactInStorage')?.message).toMatch('the chart has changed');
});

test('a suspended HelmChart is not restored under a name that climbs out of its folder', async ({
  cluster,
  charts,
  controller,
}) => {
  const chart = helmChart('web', {});
  await charts.publish(web('1.0.0', settings()));
  await cluster.apply(helmRepository('charts', charts.url), chart);
  await rm(await archivePathOf(cluster, controller, chart));
  await cluster.patch(chart, { spec: { suspend: true, chart: 'granted/../web' } });

  const refused = await cluster.until(
    chart,
    (live) => conditionIn(live, 'ArtifactInStorage')?.status === 'False',
  );
  expect(conditionIn(refused, 'ArtifactInStorage')?.message).toMatch('is not the name of a chart');
});

test('after a restart, deleting a suspended source removes its archive', async ({
  cluster,
  git,
  controller,
}) => {
  const kept = gitRepository('kept', git.url);
  await git.push({ 'a.yaml': 'a' });
  await cluster.apply(kept);
  const archive = await archivePathOf(cluster, controller, kept);
  await cluster.patch(kept, { spec: { suspend: true } });
  await controller.daemon.restart('SIGKILL');

  expect(existsSync(archive)).toBe(true);
  await cluster.delete(kept);
  await expect.poll(() => existsSync(archive)).toBe(false);
});
