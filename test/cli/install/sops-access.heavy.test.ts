import { app, source } from '../../controllers/kustomize/support.ts';
import { expect, fairlead, labTest, parseManifests, secret } from '../../support/index.ts';
import { ageKey, decryptingWith, encryptedSecret, secretValues } from '../../support/sops.ts';
import { can, IMAGE } from './support.ts';

const test = labTest({ controller: false });

test('an instance with only Roles reads the age keys in its own namespace, and no other Secret there', async ({
  cluster,
  git,
  startController,
}) => {
  const { namespace } = cluster;
  const home = await cluster.addNamespace('ops');
  const { identity, recipient } = await ageKey();
  const sealed = await encryptedSecret({ name: 'db', namespace, password: 'words' }, { age: recipient });
  await git.push({ 'shop/db.yaml': sealed });
  const args = [`--watch-namespaces=${namespace}`, '--sops-age-secret=age'];
  const { stdout } = await fairlead(['install', '--export', IMAGE, '-n', home, '--', ...args]);
  await cluster.apply(
    ...parseManifests(stdout).filter(({ kind }) => /^(?:ServiceAccount|Role)/.test(kind)),
    secret('age', { 'a.agekey': identity }, { namespace: home }),
  );
  await startController({ args, kubeconfig: await cluster.kubeconfigFor('fairlead', home) });
  const shop = app('shop', decryptingWith());
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  expect(await secretValues(cluster, 'db', namespace)).toEqual({ password: 'words' });
  expect(await can(cluster, `${home}:fairlead`, '-n', home, 'get', 'secret/other')).toBe(false);
});
