import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { archiveOf, ChartServer, chartFiles, pushChart } from '../../../../lab/charts.ts';
import { toYaml } from '../../../../lab/manifests.ts';
import { mapLimited } from '../../../../src/base/concurrency.ts';
import { messageOf } from '../../../../src/base/failure.ts';
import type { ArgoSource } from '../../../../src/engine/argocd/application.ts';
import { renderedImages } from '../../../../src/engine/render/argocd/render-source.ts';
import { withFiles } from '../../../../src/engine/render/argocd/source-files.ts';
import { deployment, expect, labTest, manifest, secret } from '../../../support/index.ts';
import { chart, examples, placeExample, publishedCharts } from './examples.ts';
import { applicationWith, publicRenderer } from './support.ts';

const test = labTest({ controller: false });

test('each option of a source gives the images that it gives in Argo CD', async ({ git, folder }) => {
  const charts = await ChartServer.start();
  onTestFinished(() => charts.stop());
  await charts.publish(...publishedCharts);
  const place = (index: number) => ({
    git: git.url,
    charts: charts.url,
    name: `e${index}`,
    namespace: 'shop-prod',
  });
  const files = examples.map((example, index) => placeExample(example, place(index)).files);
  const commit = await git.commit(Object.assign({}, ...files));
  const renderer = publicRenderer(folder);

  await mapLimited(examples, 4, async (example, index) => {
    const { spec, images } = placeExample(example, { ...place(index), commit });
    const outcome = await renderer.images(applicationWith(`e${index}`, spec)).catch(messageOf);
    expect.soft(outcome, example.name).toEqual(example.fails ? expect.stringMatching(example.fails) : images);
  });
});

const running = (image: string) => toYaml(deployment('cart', image));
const withSource = (source: object) => applicationWith('cart', { source: { path: 'app', ...source } });

test('a revision is a branch, a tag, a range, a commit or HEAD', async ({ git, folder }) => {
  const commitOf = (tag: string, branch?: string) =>
    git.commit({ 'app/cart.yaml': running(`cart:${tag}`) }, { branch });
  const first = await commitOf('first');
  await git.tag('v1.0.0');
  await git.tag('stable');
  await commitOf('annotated');
  await git.tag('v1.10.0', { message: 'A release' });
  await commitOf('prefixed');
  await git.tag('cart/1.11.0');
  await commitOf('head');
  await commitOf('branch', 'stable');
  const { images } = publicRenderer(folder);
  const at = (targetRevision?: string, tagPrefix?: string) =>
    images(withSource({ repoURL: git.url, targetRevision, tagPrefix })).then(String, messageOf);

  expect(await Promise.all([at(), at('HEAD'), at('main'), at('stable'), at('refs/tags/stable')])).toEqual(
    ['head', 'head', 'head', 'branch', 'first'].map((tag) => `cart:${tag}`),
  );
  expect(await Promise.all([at(first), at('v1.0.0'), at('1.*'), at('>=1.0.0', 'cart/')])).toEqual(
    ['first', 'first', 'annotated', 'prefixed'].map((tag) => `cart:${tag}`),
  );
  expect(await at('2.*')).toContain('has no branch or tag for "2.*"');
});

test('a chart or manifests come from a registry', async ({ registry, folder }) => {
  await pushChart(registry, chart('cart'));
  await pushChart(registry, chart('cart', {}, undefined, '1.1.0'));
  const content = await archiveOf({ 'app/cart.yaml': running('cart:packed') });
  const digest = await registry.pushArtifact('manifests', '1.2.0', {
    config: { mediaType: 'application/vnd.oci.empty.v1+json', content: '{}' },
    layers: [{ mediaType: 'application/vnd.oci.image.layer.v1.tar+gzip', content }],
  });
  const { images } = publicRenderer(folder);
  const repoURL = registry.image('cart').replace(/\/cart$/, '');
  const sources = [
    { repoURL, chart: 'cart', targetRevision: '1.0.0' },
    { repoURL, chart: 'cart', targetRevision: '1.x' },
    { repoURL: `oci://${repoURL}/cart`, path: '.', targetRevision: '1.0.0' },
    { repoURL: `oci://${repoURL}/manifests`, targetRevision: '1.x' },
    { repoURL: `oci://${repoURL}/manifests`, targetRevision: digest },
  ];
  expect((await Promise.all(sources.map((source) => images(withSource(source))))).flat()).toEqual(
    ['chart-1.0.0', 'chart-1.1.0', 'chart-1.0.0', 'packed', 'packed'].map((tag) => `cart:${tag}`),
  );
});

test('a dry source is rendered, and not the branch that it is hydrated to', async ({ git, folder }) => {
  await git.commit({
    'app/cart.yaml': running('cart:1'),
    'app/kustomization.yaml': 'resources: [cart.yaml]',
  });
  const drySource = { repoURL: git.url, path: 'app', kustomize: { images: ['cart:2'] } };
  const sourceHydrator = { drySource, syncSource: { targetBranch: 'prod', path: 'app' } };
  expect(await publicRenderer(folder).images(applicationWith('cart', { sourceHydrator }))).toEqual([
    'cart:2',
  ]);
});

test("a chart's dependency may be in a submodule", async ({ git, folder }) => {
  const shared = await git.another();
  const dependencies = [{ name: 'queue', version: '1.0.0', repository: 'file://../shared/queue' }];
  await git.commit({
    ...chartFiles(chart('cart', {}, { dependencies }), 'app'),
    '.gitmodules': `[submodule "shared"]\n\tpath = shared\n\turl = ../${shared.name}.git\n`,
    shared: { submodule: await shared.commit(chartFiles(chart('queue'))) },
  });
  expect(await publicRenderer(folder).images(withSource({ repoURL: git.url }))).toEqual([
    'cart:chart-1.0.0',
    'queue:chart-1.0.0',
  ]);
});

test('an edit is rendered before it is made, and a Secret never shows', async ({ git, folder }) => {
  const task = manifest('shop.test/v1', 'Task', 'mail', {
    spec: { runs: 'cart:1', args: ['--image=cart:1'] },
  });
  await git.commit({
    'app/all.yaml': toYaml(deployment('cart', 'cart:1'), task, secret('login', { image: 'cart:1' })),
    'app/kustomization.yaml': 'resources: [all.yaml]\n',
  });
  const { read, targetOf } = publicRenderer(folder);
  const target = targetOf(withSource({ repoURL: git.url }));
  const source = target.app.sources[0] as ArgoSource;
  const edits = new Map([['app/.argocd-source-cart.yaml', Buffer.from('kustomize: {images: ["cart:2"]}')]]);

  const before = await renderedImages(target, source, read);
  const after = await renderedImages(target, source, async (one) => withFiles(await read(one), edits));
  expect([before.images, before.count('cart:1')]).toEqual([['cart:1'], 3]);
  expect([after.images, after.count('cart:1')]).toEqual([['cart:2'], 2]);
});

test('a source reads no file of this machine, runs no program and ends', async ({ git, folder }) => {
  const local = join(folder, 'local.yaml');
  await writeFile(local, 'tag: local');
  await git.commit({
    ...chartFiles(chart('cart', { 'tag.txt': 'file' }), 'app'),
    'app/out.yaml': { symlink: local },
    ...chartFiles(chart('cart'), 'loop'),
    'loop/a': { symlink: '.' },
    'loop/b': { symlink: '.' },
    'home/kustomization.yaml': toYaml({ helmGlobals: { chartHome: folder }, helmCharts: [{ name: 'cart' }] }),
    'exec/kustomization.yaml': 'generators: [run.yaml]\n',
    'exec/run.yaml': toYaml(manifest('shop.test/v1', 'Run', 'run', {})),
    'jsonnet/main.jsonnet': '{}',
    'many/kustomization.yaml': toYaml({
      resources: ['../one'],
      helmCharts: Array(100).fill({ name: 'cart' }),
    }),
    'one/kustomization.yaml': toYaml({ helmCharts: [{ name: 'cart' }] }),
    ...chartFiles(chart('cart'), 'one/charts/cart'),
  });
  const { images } = publicRenderer(folder);
  const refusals: Array<[object, RegExp]> = [
    [{ helm: { valueFiles: [local] } }, /has no file/],
    [{ helm: { valueFiles: ['out.yaml'] } }, /has no file/],
    [{ helm: { valueFiles: [`file://${local}`] } }, /the scheme file/],
    [{ helm: { fileParameters: [{ name: `tag=${local},other`, path: 'tag.txt' }] } }, /holds "=" or ","/],
    [{ helm: { releaseName: `--values=${local}` } }, /release name/],
    [{ path: 'loop' }, /more than/],
    [{ path: 'many' }, /more than 100 charts/],
    [{ path: 'home' }, /is absolute/],
    [{ path: 'exec' }, /is a program/],
    [{ path: 'jsonnet' }, /can't render Jsonnet/],
    [{ plugin: {} }, /plugins/],
  ];
  for (const [source, message] of refusals)
    await expect.soft(images(withSource({ repoURL: git.url, ...source }))).rejects.toThrow(message);
});
