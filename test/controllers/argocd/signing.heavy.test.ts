import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { argoCrds } from '../../../lab/argocd.ts';
import { createSshKey } from '../../../lab/keys.ts';
import { configMap, expect, labTest, manifest, runCommand, secret } from '../../support/index.ts';
import { withPgpSigner } from '../source/signing.ts';
import { forPullRequests, KUSTOMIZATION, overlayIn } from './git-support.ts';
import { ARGO, grant, inArgo, ownCrds } from './support.ts';

const test = labTest({
  controller: false,
  privateCluster: {
    controllerManager: false,
    crds: async () => [...argoCrds, ...(await ownCrds('grants')), ...(await ownCrds('applicationreports'))],
  },
});

const flagsFor = (namespace: string) => [
  '--controllers=argocd',
  '--argocd-interval=300ms',
  `--application-namespaces=${namespace}`,
];

test('commits are signed with the SSH key that the file holds at the time, and signed off', async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const { registry, app, tagsOn } = await overlayIn(git);
  const [file, signers] = [join(folder, 'key'), join(folder, 'signers')];
  const rotate = async () => {
    const { privateKey, publicKey } = await createSshKey();
    await writeFile(file, `\uFEFF${privateKey.replaceAll('\n', '\r\n')}`);
    await writeFile(signers, `noreply@argoproj.io ${publicKey}\n`);
  };
  await rotate();
  await startController({
    args: [...flagsFor(cluster.namespace), `--git-commit-signing-key=${file}`, '--git-commit-sign-off'],
  });
  await cluster.apply(secret('git', git.credentials), app('shop', 'cart'));
  for (const tag of ['1.1.0', '1.2.0']) {
    registry.push('cart', tag);
    await expect.poll(tagsOn).toContain(tag);
    const format = '--format=%G? %(trailers:key=Signed-off-by,valueonly)';
    const verdict = await git.git([
      '-c',
      `gpg.ssh.allowedSignersFile=${signers}`,
      'log',
      '-1',
      format,
      'main',
    ]);
    expect(verdict.trim()).toBe('G argocd-image-updater <noreply@argoproj.io>');
    await rotate();
  }
});

test("a GnuPG key writes a verified branch once the project lists it, and vouches for no one else's commit", async ({
  cluster,
  git: plain,
  folder,
  startController,
}) => {
  const git = await forPullRequests(plain);
  await withPgpSigner(folder, async ({ id, publicKey, env }) => {
    const { registry, start, app, tagsOn } = await overlayIn(git);
    registry.push('cart', '1.1.0');
    const inRepository = (...args: string[]) =>
      runCommand(
        'git',
        ['--git-dir', git.folder, '-c', 'user.name=Ann', '-c', 'user.email=ann@example.com', ...args],
        { env },
      );
    const signatureOn = async (branch: string) =>
      (await inRepository('log', '-1', '--format=%G? %GK', branch)).trim();
    const project = (name: string, keyID?: string) =>
      manifest('argoproj.io/v1alpha1', 'AppProject', name, {
        spec: {
          sourceNamespaces: [cluster.namespace],
          sourceRepos: [git.url],
          signatureKeys: keyID ? [{ keyID }] : [],
        },
      });
    const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
    await inArgo(
      cluster,
      secret('repository', { url: git.url, ...git.credentials }, { labels }),
      project('verified', 'ABCDABCDABCDABCD'),
      project('plain'),
      grant(ARGO, cluster.namespace, { kind: 'AppProject', name: '*', access: 'write' }),
    );
    await startController({
      args: [...flagsFor(cluster.namespace), '--multi-tenant', `--git-commit-signing-key=${id}`],
      env,
    });
    const asArgo = { 'write-back-method': 'git' };
    const shop = app('shop', 'cart', { project: 'verified', annotations: asArgo });
    await cluster.apply(shop);
    await cluster.untilEvent(shop, `Have the key ${id} added to their projects`);
    await inArgo(cluster, project('verified', id));
    await cluster.untilEvent(shop, "Have Fairlead's public key added to argocd/argocd-gpg-keys-cm");
    await inArgo(cluster, configMap('argocd-gpg-keys-cm', { [id]: publicKey }));
    await cluster.untilEvent(shop, `the commit ${start.slice(0, 12)} has no PGP or SSH signature`);
    expect(await git.head()).toBe(start);

    const reviewed = await inRepository(
      'commit-tree',
      `-S${id}`,
      '-p',
      start,
      '-m',
      'Reviewed',
      'main^{tree}',
    );
    await git.branch('main', reviewed.trim());
    await expect.poll(tagsOn).toContain('1.1.0');
    expect(await signatureOn('main')).toMatch(new RegExp(`^[GU] ${id}$`));

    // No Application verifies a branch that only holds a proposal, so an unsigned commit below it stops nothing.
    const unsigned = await git.commit(
      { [KUSTOMIZATION]: await git.read(KUSTOMIZATION, start) },
      { branch: 'staging' },
    );
    const proposer = app('proposer', 'cart', {
      project: 'verified',
      source: { targetRevision: 'staging' },
      annotations: asArgo,
      own: { 'pull-request': 'gitea' },
    });
    await cluster.apply(proposer);
    await cluster.untilEvent(proposer, `not signed, since the commit ${unsigned.slice(0, 12)} has no`);
    const proposal = (await git.branches()).find((name) => name.startsWith('image-updater-')) ?? '';
    expect([await tagsOn(proposal), await signatureOn(proposal)]).toEqual([['1.1.0', '1.0.0'], 'N']);
    await cluster.delete(proposer);

    await cluster.apply(secret('git', git.credentials));
    for (const [name, options, why] of [
      ['own-login', {}, "only with Argo CD's credentials"],
      ['other-project', { annotations: asArgo }, "this Application's project doesn't"],
    ] as const) {
      await git.branch(name, reviewed.trim());
      const tenant = app(name, 'cart', { ...options, project: 'plain', source: { targetRevision: name } });
      await cluster.apply(tenant);
      await cluster.untilEvent(tenant, new RegExp(`CommitNotSigned: .*${why}`));
      expect([await tagsOn(name), await signatureOn(name)]).toEqual([['1.1.0', '1.0.0'], 'N']);
    }
  });
});
