import { createAuthority, issueCertificate } from '../../../lab/keys.ts';
import { expect, imagePolicy, imageRepository, labTest, manifest, secret } from '../../support/index.ts';

const test = labTest({ args: ['--controllers=image', '--multi-tenant'] });

test("under a Grant, a team's policy gets a digest through the owner's private authority", async ({
  cluster,
  registry,
  gitea,
  proxy,
}) => {
  const digest = await registry.push('cart', '1.0.0');
  const authority = await createAuthority();
  const front = await proxy(gitea.url, { certificate: await issueCertificate(authority) });
  const source = imageRepository('cart', front.through(registry.image('cart')));
  const namespace = await cluster.addNamespace('team');
  const imageRepositoryRef = { name: 'cart', namespace: cluster.namespace };
  const policy = imagePolicy(
    'cart',
    { imageRepositoryRef, digestReflectionPolicy: 'IfNotPresent' },
    { namespace },
  );
  await cluster.apply(source, policy, secret('tls', { 'ca.crt': authority.cert }));
  expect(await cluster.untilFailed(source, 'ReadOperationFailed')).toMatch('certSecretRef');
  await cluster.untilFailed(policy, 'AccessDenied');

  await cluster.patch(source, { spec: { certSecretRef: { name: 'tls' } } });
  const spec = { to: { namespaces: [namespace] }, resources: [{ kind: 'ImageRepository', name: 'cart' }] };
  await cluster.apply(manifest('fairlead.dev/v1', 'Grant', 'team', { spec }));
  expect((await cluster.untilReady(policy)).status?.latestRef).toMatchObject({ tag: '1.0.0', digest });
});
