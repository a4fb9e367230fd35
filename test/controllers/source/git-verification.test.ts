import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { localRepository } from '../../clients/git/backend.ts';
import { serve } from '../../clients/http/serve.ts';
import { conditionIn, expect, gitRepository, manifest, secret, test } from '../../support/index.ts';
import { sshSigner, withPgpSigner } from './signing.ts';
import { artifactOf, external, generator } from './support.ts';

test('spec.verify passes only a signed commit, and withholds the older artifact until then', async ({
  cluster,
  folder,
}) => {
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

test('a chart and an include are withdrawn with their unverified source, even if another is missing', async ({
  cluster,
}) => {
  const repo = await localRepository();
  await repo.commit({ 'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n' });
  const url = `${(await serve(repo.handler)).url}/repo`;
  const [base, shop] = [gitRepository('base', url), gitRepository('shop', url)];
  const both = gitRepository('both', url, {
    include: ['base', 'shop'].map((name) => ({ repository: { name } })),
  });
  const chart = manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', 'web', {
    spec: { chart: 'web', sourceRef: { kind: 'GitRepository', name: 'shop' }, interval: '1h' },
  });
  await cluster.apply(base, shop, both, chart);
  const { digest } = artifactOf(await cluster.untilReady(chart));
  await cluster.untilReady(both);
  await cluster.delete(base);
  await cluster.untilFailed(both, 'NotFound');

  await cluster.patch(shop, { spec: { verify: { secretRef: { name: 'keys' } } } });
  for (const copy of [chart, both]) {
    await cluster.untilFailed(copy, undefined, /has not passed its spec.verify/);
    expect(artifactOf(await cluster.get(copy))).toBeUndefined();
  }
  await cluster.patch(shop, { spec: { verify: null } });
  expect(artifactOf(await cluster.untilReady(chart)).digest).toBe(digest);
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
