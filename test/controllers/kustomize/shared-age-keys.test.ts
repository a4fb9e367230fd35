import { expect, labTest, roleBinding, secret } from '../../support/index.ts';
import { ageKey, decryptingWith, encryptedSecret, secretValues } from '../../support/sops.ts';
import { app, source } from './support.ts';

const test = labTest({ controller: false });

test('the shared age keys serve a Kustomization with no Secret of its own, and their change wakes it', async ({
  cluster,
  git,
  startController,
}) => {
  const [key, other] = await Promise.all([ageKey(), ageKey()]);
  const namespace = await cluster.addNamespace('shop');
  const sealed = await encryptedSecret(
    { name: 'db', namespace, password: 'shared-words' },
    { age: key.recipient },
  );
  await git.push({ 'shop/db.yaml': sealed, 'own/db.yaml': sealed });
  // With no namespace in the flag, the Secret is in Fairlead's own. Only a change can end a failure in time.
  await cluster.apply(
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'fairlead' } },
    {
      ...roleBinding({ name: 'fairlead', namespace: cluster.namespace }, 'cluster-admin', {
        name: cluster.name('admin'),
      }),
      kind: 'ClusterRoleBinding',
    },
  );
  await startController({
    kubeconfig: await cluster.kubeconfigFor('fairlead'),
    args: ['--sops-age-secret=age', '--min-retry-delay=15m'],
  });
  const shop = app('shop', decryptingWith(), { namespace });
  await cluster.apply(source(git.url, { namespace }), shop);
  await cluster.untilFailed(shop, 'BuildFailed', new RegExp(`Secret ${cluster.namespace}/age doesn't exist`));

  await cluster.apply(secret('age', { 'a.agekey': other.identity }));
  await cluster.untilFailed(shop, 'BuildFailed', /none of the keys decrypts it.*of --sops-age-secret/);
  await cluster.apply(secret('age', { 'a.agekey': other.identity, 'b.agekey': key.identity }));
  await cluster.untilReady(shop);
  expect(await secretValues(cluster, 'db', namespace)).toEqual({ password: 'shared-words' });

  const own = app('own', decryptingWith('keys'), { namespace });
  await cluster.apply(secret('keys', { 'a.agekey': other.identity }, { namespace }), own);
  await cluster.untilFailed(own, 'BuildFailed', /none of the keys decrypts it/);
});

test('a tenant may use the shared age keys only while their Secret lists it', async ({
  cluster,
  git,
  startController,
}) => {
  const { identity, recipient } = await ageKey();
  const namespace = await cluster.addNamespace('team');
  await git.push({
    'shop/db.yaml': await encryptedSecret(
      { name: 'db', namespace, password: 'shared-words' },
      { age: recipient },
    ),
  });
  await startController({
    args: [
      '--multi-tenant',
      `--admin-namespaces=${cluster.namespace}`,
      `--sops-age-secret=${cluster.namespace}/age`,
    ],
  });
  const keysFor = (namespaces: string) =>
    secret(
      'age',
      { 'a.agekey': identity },
      { annotations: { 'fairlead.dev/decrypt-namespaces': namespaces } },
    );
  const shop = app('shop', decryptingWith(), { namespace });
  await cluster.apply(
    secret('age', { 'a.agekey': identity }),
    roleBinding({ name: 'default', namespace }, 'admin', { namespace }),
    source(git.url, { namespace }),
    shop,
  );
  await cluster.untilFailed(
    shop,
    'BuildFailed',
    /list .*-team in the annotation fairlead.dev\/decrypt-namespaces/,
  );

  await cluster.apply(keysFor('*-team'));
  await cluster.untilReady(shop);
  expect(await secretValues(cluster, 'db', namespace)).toEqual({ password: 'shared-words' });

  await cluster.apply(keysFor('*-other'));
  await cluster.untilFailed(shop, 'BuildFailed', /none of the keys decrypts it/);
});
