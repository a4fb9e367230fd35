import { rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sha256 } from '../../../src/base/digest.ts';
import { packTarGz } from '../../../src/engine/artifacts/archive.ts';
import { localRepository } from '../../clients/git/backend.ts';
import { serve } from '../../clients/http/serve.ts';
import { snapshotOf } from '../../engine/artifacts/trees.ts';
import {
  conditionIn,
  expect,
  gitRepository,
  manifest,
  ociRepository,
  pullSecret,
  ref,
  secret,
  test,
} from '../../support/index.ts';
import { sshSigner, withPgpSigner } from './signing.ts';
import { artifactOf, generator, servedFiles } from './support.ts';

const archiveOf = (files: Record<string, string>) =>
  packTarGz(snapshotOf(files), new AbortController().signal);
const external = (name: string) => ref('ExternalArtifact', name);

test('a generator follows its folders, and renews only the artifacts that a commit changed', async ({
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

test('only signed commits pass, and an older artifact is not used meanwhile', async ({ cluster, folder }) => {
  const repo = await localRepository();
  const unsigned = await repo.commit({ 'a.yaml': 'a' });
  const shop = gitRepository('shop', `${(await serve(repo.handler)).url}/repo`);
  const user = generator('shop', 'GitRepository');
  await cluster.apply(shop, user);
  await cluster.untilReady(external('shop-copy'), { revision: unsigned });

  await cluster.patch(shop, { spec: { verify: { secretRef: { name: 'keys' } } } });
  await cluster.untilFailed(shop, 'VerificationError', /keys doesn't exist/);
  await cluster.untilFailed(user, 'SourceFetchFailed', /has not passed its spec.verify/);
  expect(artifactOf(await cluster.get(external('shop-copy')))).toBeUndefined();

  await withPgpSigner(folder, async ({ publicKey, id, env }) => {
    await cluster.apply(secret('keys', { 'broken.asc': 'no key' }));
    await cluster.untilFailed(shop, 'InvalidCommitSignature', /has no PGP or SSH signature/);
    await repo.gitWith(env, 'commit', '--allow-empty', '-S', '-m', 'Signed');
    await cluster.requestReconcile(shop);
    await cluster.untilFailed(shop, 'InvalidCommitSignature', /key that is not trusted/);

    await cluster.apply(secret('keys', { 'broken.asc': 'no key', 'ann.asc': publicKey }));
    const verified = await cluster.untilReady(shop);
    expect(conditionIn(verified, 'SourceVerified')?.message).toMatch(`with key '${id}'`);
    expect(verified.status?.sourceVerificationMode).toBe('HEAD');
    await cluster.untilReady(external('shop-copy'), { revision: await repo.git('rev-parse', 'HEAD') });
  });

  await writeFile(join(folder, 'commit'), `${await repo.git('cat-file', 'commit', 'HEAD')} and altered\n`);
  await repo.git(
    'update-ref',
    'HEAD',
    await repo.git('hash-object', '-w', '-t', 'commit', join(folder, 'commit')),
  );
  await cluster.requestReconcile(shop);
  await cluster.untilFailed(shop, 'InvalidCommitSignature', /signature that is not valid/);
});

test('a tag must be signed under its own name, by a key that is still trusted', async ({
  cluster,
  folder,
}) => {
  const repo = await localRepository();
  const [ann, bob] = [await sshSigner(folder, 'ann'), await sshSigner(folder, 'bob')];
  await repo.commit({ 'a.yaml': 'a' });
  await repo.git(...ann.flags, 'tag', '-s', '-m', 'release', 'v1.0.0');
  await repo.git('tag', 'plain');
  await repo.git('tag', 'v9.0.0', 'v1.0.0');
  const verify = { mode: 'Tag', secretRef: { name: 'keys' } };
  const shop = gitRepository('shop', `${(await serve(repo.handler)).url}/repo`, { verify });
  const change = (spec: object) => cluster.patch(shop, { spec });
  await cluster.apply(secret('keys', { 'team.sshpub': `${bob.publicKey}\n${ann.publicKey}` }), shop);
  await cluster.untilFailed(shop, 'InvalidVerificationMode');
  await change({ ref: { tag: 'plain' } });
  await cluster.untilFailed(shop, 'InvalidGitObject');
  await change({ ref: { tag: 'v9.0.0' } });
  await cluster.untilFailed(shop, 'InvalidTagSignature', /was made as 'v1.0.0'/);
  await change({ ref: { tag: 'v1.0.0' }, verify: { mode: 'TagAndHEAD' } });
  await cluster.untilFailed(shop, 'InvalidCommitSignature');
  await change({ verify });
  expect(conditionIn(await cluster.untilReady(shop), 'SourceVerified')?.message).toMatch(
    /tag 'v1.0.0@.*SHA256:/,
  );

  await cluster.apply(secret('keys', { 'team.sshpub': `${bob.publicKey}\n# ${ann.publicKey}` }));
  await cluster.untilFailed(shop, 'InvalidTagSignature', /not trusted/);
});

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
  await cluster.untilFailed(app, 'AuthenticationFailed');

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

  const user = generator('app', 'OCIRepository');
  await cluster.apply(user);
  await cluster.untilReady(external('app-copy'), { revision: one });
  await cluster.patch(app, { spec: { verify: { provider: 'cosign' } } });
  expect(await cluster.untilFailed(app, 'Unsupported')).toBe(
    'spec.verify (a cosign signature) is not supported. To deploy without that check, remove spec.verify',
  );
  await cluster.untilFailed(user, 'SourceFetchFailed', /has not passed its spec.verify/);
});
