import { application, argoCrds } from '../../lab/argocd.ts';
import { createSshKey } from '../../lab/keys.ts';
import { StandInRegistry } from '../../lab/stand-in-registry.ts';
import { argoTest, ownCrds } from '../controllers/argocd/support.ts';
import { expect, gitRepository, secret } from '../support/index.ts';

const test = argoTest(async () => [...argoCrds, ...(await ownCrds('gitrepositories'))]);

test("an Application's write-back doesn't stop a GitRepository that verifies its branch", async ({
  cluster,
  git,
}) => {
  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.1.0');
  const image = `${registry.host}/cart`;
  const start = await git.commit({ 'shop/Chart.yaml': 'name: cart\n' });
  const source = gitRepository('fleet', git.url, { verify: { secretRef: { name: 'keys' } } });
  const app = application('shop', {
    source: { repoURL: git.url, path: 'shop' },
    running: [`${image}:1.0.0`],
    annotations: { 'image-list': `cart=${image}`, 'write-back-method': 'git:secret:git' },
  });
  const keys = secret('keys', { 'ann.sshpub': (await createSshKey()).publicKey });
  await cluster.apply(secret('git', git.credentials), keys, source, app);
  await cluster.untilEvent(app, /a push to main would stop GitRepository/);
  expect(await git.head()).toBe(start);

  await cluster.delete(source);
  await expect.poll(() => git.head()).not.toBe(start);
});
