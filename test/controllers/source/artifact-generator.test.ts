import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sha256 } from '../../../src/base/digest.ts';
import { expect, gitRepository, manifest, test } from '../../support/index.ts';
import { artifactOf, external, generator, servedFiles } from './support.ts';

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

test('a takeover keeps the revision that Flux gave the same files, until they change', async ({
  cluster,
  git,
}) => {
  await git.push({ 'b.yaml': 'b', 'in/a.yaml': 'a' });
  const copy = [
    { from: '@src/b.yaml', to: '@artifact/all/' },
    { from: '@src/in', to: '@artifact/all/' },
    { from: '@src/in', to: '@artifact/one/' },
  ];
  const apps = generator('apps', 'GitRepository', { artifacts: [{ name: 'all', copy }] });
  const spec = { sourceRef: { kind: apps.kind, name: 'apps' } };
  const left = manifest('source.toolkit.fluxcd.io/v1', 'ExternalArtifact', 'all', { spec });
  // Flux gave these files this name in the scenario "archives are extracted".
  const [path, digest] = ['all/486413757.tar.gz', `sha256:${sha256('packed by Flux')}`];
  const revision = `latest@${digest}`;
  const artifact = { url: git.url, path, digest, revision, lastUpdateTime: '2020-01-01T00:00:00Z' };
  await cluster.apply(left);
  await cluster.patch(left, { status: { artifact } }, { subresource: 'status' });

  await cluster.apply(gitRepository('apps', git.url), apps);
  await cluster.untilReady(apps);
  await cluster.reconcile(apps);
  const taken = await cluster.untilReady(left);
  expect(artifactOf(taken).revision).toBe(revision);
  expect(Object.keys(await servedFiles(taken))).toHaveLength(3);
  const statusWrites = taken.metadata.managedFields?.filter(
    ({ manager, subresource }) => manager === 'source-watcher' && subresource === 'status',
  );
  expect(statusWrites?.map(({ operation }) => operation)).toEqual(['Apply']);

  await git.push({ 'b.yaml': 'new' });
  const changed = await cluster.until(left, (live) => artifactOf(live).revision !== revision);
  expect(artifactOf(changed).revision).toBe(`latest@${artifactOf(changed).digest}`);
});
