import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sha256 } from '../../../src/base/digest.ts';
import { serve } from '../../clients/http/serve.ts';
import { expect, gitRepository, manifest, test } from '../../support/index.ts';
import { archiveOf, artifactOf, external, generator, servedFiles } from './support.ts';

test('a generator makes an artifact for each folder, and renews only those that a commit changed', async ({
  cluster,
  git,
  controller,
}) => {
  const first = await git.push({ 'apps/cart/a.yaml': 'a', 'apps/web/b.yaml': 'b' });
  const apps = generator('apps', 'GitRepository', {
    pathPattern: '@src/apps/{app}',
    commonMetadata: { labels: { team: 'shop' } },
    artifacts: [
      { name: '{app}', copy: [{ from: '@src/apps/{app}/**', to: '@artifact/' }] },
      { name: '{app}-traced', originRevision: '@src', copy: [{ from: '@src/apps/{app}', to: '@artifact/' }] },
    ],
  });
  await cluster.apply(apps);
  await cluster.untilFailed(apps, 'SourceFetchFailed', /was not found/);
  await cluster.apply(gitRepository('apps', git.url));
  expect((await cluster.untilReady(apps)).metadata.finalizers).toEqual([
    'source.extensions.fluxcd.io/finalizer',
  ]);
  const cart = await cluster.untilReady(external('cart'));
  expect(await servedFiles(cart)).toEqual({ 'a.yaml': 'a' });
  expect(cart.metadata.labels).toMatchObject({ app: 'cart', team: 'shop' });
  expect(artifactOf(cart).revision).toBe(`latest@${artifactOf(cart).digest}`);
  expect(artifactOf(await cluster.get(external('web-traced'))).metadata).toEqual({
    'org.opencontainers.image.revision': `main@sha1:${first}`,
  });

  await git.push({ 'apps/web': null, 'apps/pay/c.yaml': 'c' });
  await cluster.untilGone(external('web-traced'));
  expect(await cluster.names('ExternalArtifact')).toEqual(['cart', 'cart-traced', 'pay', 'pay-traced']);
  expect(await cluster.get(external('cart'))).toEqual(cart);

  await cluster.delete(external('pay'));
  await cluster.untilReady(external('pay'));
  await rm(join(controller.storagePath, 'artifacts', dirname(artifactOf(cart).path)), { recursive: true });
  await fetch(artifactOf(cart).url);
  await cluster.until(cart, ({ metadata }) => metadata.resourceVersion !== cart.metadata.resourceVersion);
  expect(await servedFiles(await cluster.untilReady(cart))).toEqual({ 'a.yaml': 'a' });

  await cluster.patch(apps, {
    spec: { artifacts: [{ name: '{app}', copy: [{ from: '@src/gone', to: '@artifact/' }] }] },
  });
  await cluster.untilFailed(apps, 'BuildFailed', /@src\/gone/);
  expect(await cluster.names('ExternalArtifact')).toHaveLength(4);
  await cluster.delete(apps);
  await cluster.untilGone(apps);
  expect(await cluster.names('ExternalArtifact')).toEqual([]);
});

test("another controller's ExternalArtifact is read from its URL, and never taken over", async ({
  cluster,
}) => {
  const archive = await archiveOf({ 'a.yaml': 'a' });
  const { url } = await serve((_request, response) => response.end(archive));
  const theirs = manifest('source.toolkit.fluxcd.io/v1', 'ExternalArtifact', 'theirs', { spec: {} });
  const copier = generator('theirs', 'ExternalArtifact');
  await cluster.apply(theirs, copier);
  await cluster.untilFailed(copier, 'SourceFetchFailed', /has no artifact yet/);

  const artifact = {
    url,
    path: 'a',
    revision: 'v1',
    digest: `sha256:${sha256(archive)}`,
    lastUpdateTime: '2030-01-01T00:00:00Z',
  };
  await cluster.patch(theirs, { status: { artifact } }, { subresource: 'status' });
  const copied = await cluster.untilReady(external('theirs-copy'), { revision: 'v1' });
  expect(await servedFiles(copied)).toEqual({ 'a.yaml': 'a' });

  await cluster.patch(copier, {
    spec: { artifacts: [{ name: 'theirs', copy: [{ from: '@src/**', to: '@artifact/' }] }] },
  });
  await cluster.untilFailed(copier, 'ReconciliationFailed', /this generator did not make it/);
  await cluster.delete(copier);
  await cluster.untilGone(copier);
  expect(await cluster.names('ExternalArtifact')).toEqual(['theirs']);
});
