import { sha256 } from '../../../src/base/digest.ts';
import { expect, ociRepository, pullSecret, test } from '../../support/index.ts';
import { archiveOf, artifactOf, external, generator, servedFiles } from './support.ts';

test('an OCI artifact is chosen by tag, range or digest, and a layer by its type', async ({
  cluster,
  registry,
}) => {
  const locked = registry.private();
  const chart = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
  const chartBytes = await archiveOf({ 'web/Chart.yaml': 'name: web', 'web/logo.png': '' });
  const push = async (tags: string[], text: string) =>
    locked.pushArtifact('app', tags, {
      config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
      layers: [
        {
          mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip',
          content: await archiveOf({ 'a.yaml': text, 'a.md': '' }),
        },
        { mediaType: chart, content: chartBytes },
      ],
      annotations: { 'org.opencontainers.image.revision': text },
    });
  const [one, two] = [
    await push(['latest', '1.0.0', '1.1.0-rc.1'], 'one'),
    await push(['1.2.0', '1.3.0_build'], 'two'),
  ];
  const app = ociRepository('app', `${locked.prefix}/app`, { ignore: '*.md' });
  const change = async (spec: object) => {
    await cluster.patch(app, { spec });
    return cluster.untilReady(app);
  };
  await cluster.apply(app, pullSecret('login', locked.dockerConfig()));
  await cluster.untilFailed(app, 'OCIArtifactPullFailed', /401/);

  const latest = await change({ secretRef: { name: 'login' } });
  expect(artifactOf(latest)).toMatchObject({
    revision: `latest@${one}`,
    metadata: { 'org.opencontainers.image.revision': 'one' },
  });
  expect(await servedFiles(latest)).toEqual({ 'a.yaml': 'one' });
  expect(artifactOf(await change({ ref: { semver: '>=1.0.0-0', tag: '1.0.0' } })).revision).toBe(
    `1.2.0@${two}`,
  );
  expect(artifactOf(await change({ ref: { semverFilter: '-rc' } })).revision).toBe(`1.1.0-rc.1@${one}`);

  const copied = await change({
    ref: { semverFilter: null },
    layerSelector: { mediaType: chart, operation: 'copy' },
  });
  expect(artifactOf(copied)).toMatchObject({
    revision: `1.3.0_build@${two}`,
    digest: `sha256:${sha256(chartBytes)}`,
  });
  expect(Buffer.from(await (await fetch(String(copied.status?.url))).arrayBuffer())).toEqual(chartBytes);
  expect(artifactOf(await change({ ref: { digest: one } })).revision).toBe(one);

  await cluster.patch(app, { spec: { layerSelector: { mediaType: 'text/plain' } } });
  expect(await cluster.untilFailed(app, 'OCIArtifactLayerOperationFailed')).toMatch(chart);
  await cluster.patch(app, { spec: { ref: { digest: null, semver: null, tag: 'gone' } } });
  expect(await cluster.untilFailed(app, 'OCIArtifactPullFailed')).toMatch('no tag gone');
});

test('spec.verify is Unsupported, and withholds the artifact that was fetched without it', async ({
  cluster,
  registry,
}) => {
  const one = await registry.pushArtifact('app', 'latest', {
    config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
    layers: [
      {
        mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip',
        content: await archiveOf({ 'a.yaml': 'a' }),
      },
    ],
  });
  const app = ociRepository('app', registry.image('app'), { ref: { digest: one } });
  const user = generator('app', 'OCIRepository');
  await cluster.apply(app, user);
  await cluster.untilReady(external('app-copy'), { revision: one });
  await cluster.patch(app, { spec: { verify: { provider: 'notation' } } });
  expect(await cluster.untilFailed(app, 'Unsupported')).toBe(
    'a notation signature is not supported. Sign with cosign, and set the provider to cosign',
  );
  await cluster.untilFailed(user, 'SourceFetchFailed', /has not passed its spec.verify/);
});
