import { IMAGE, podOf, runIn } from '../../cli/install/support.ts';
import { expect, ref, secret } from '../../support/index.ts';
import { cosignTest, pushManifests } from './support.ts';

const test = cosignTest({ privateCluster: { crds: async () => [] } });

test('a cluster that install syncs from a registry gets an artifact only once it is signed', async ({
  cluster,
  cosign,
  registry,
  folder,
  startController,
}) => {
  const key = await cosign.newKey();
  const { image } = await pushManifests(registry, 'fleet', 'one', 'prod');
  const flags = ['--url=oci://registry.test/fleet', '--tag=prod', '--verify-secret-ref=signers'];
  const mirror = `--mirror=registry.test=${registry.prefix}`;
  expect(await runIn(cluster, 'install', IMAGE, ...flags, '--', mirror)).toMatchObject({ code: 0 });
  const [source, root] = ['OCIRepository', 'Kustomization'].map((kind) =>
    ref(kind, 'flux-system', 'flux-system'),
  );
  await cluster.apply(secret('signers', { 'cosign.pub': key.publicKey }, { namespace: 'flux-system' }));
  await cluster.patch(root, { spec: { targetNamespace: cluster.namespace } });
  await startController(await podOf(cluster, ref('Deployment', 'fairlead', 'fairlead-system'), folder));
  await cluster.untilFailed(source, 'VerificationError', /is not signed/);
  expect(await cluster.find(ref('ConfigMap', 'settings'))).toBeUndefined();

  await cosign.sign(image, key, 'bundle');
  await cluster.requestReconcile(source);
  await cluster.until(ref('ConfigMap', 'settings'), ({ data }) => data.text === 'one');

  // The API server's defaults in the stored root are no change.
  expect(await runIn(cluster, 'install', '--path=./')).toMatchObject({ code: 0 });
  expect(await runIn(cluster, 'install', '--unset=verify-secret-ref')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/RootChanged: .*spec.verify/),
  });
});
