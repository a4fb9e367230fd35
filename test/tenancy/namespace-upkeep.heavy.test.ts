import { FINALIZER } from '../../src/api/annotations.ts';
import { instanceLabels } from '../../src/cli/install/instance.ts';
import { runIn } from '../cli/install/support.ts';
import {
  configMap,
  expect,
  labTest,
  manifest,
  namespace,
  ref,
  secret,
  serviceAccount,
} from '../support/index.ts';
import { accountOf, mayReadSecrets, requesting, teamsGrant, teamWithSource } from './namespace-stories.ts';

// In a shared cluster, other files' controllers would maintain the grant.
const test = labTest({ controller: false, privateCluster: {} });

test('where no instance maintains a grant, people are not bound, and a binding still goes with its requester', async ({
  cluster,
  git,
  startController,
}) => {
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const a = await teamWithSource(cluster, git, 'team-a');
  // A new cluster takes a moment to fill its built-in roles.
  await expect.poll(() => mayReadSecrets(cluster, accountOf(a), a)).toBe(true);
  const preview = `${a}--preview`;
  await cluster.apply(
    teamsGrant(cluster, { subjects: [{ kind: 'User', name: 'eli' }] }),
    requesting(a, preview),
  );
  await startController({
    args: ['--multi-tenant', '--controllers=source,kustomize', `--watch-namespaces=${a}`],
  });
  await cluster.untilFailed(requesting(a, preview), undefined, /no instance keeps them up to date/);
  expect(await cluster.find(namespace(preview))).toBeUndefined();

  await cluster.apply(teamsGrant(cluster));
  await cluster.untilReady(requesting(a, preview));
  expect(await cluster.names('RoleBinding', preview)).toEqual(['fairlead-namespace-grant']);
  await cluster.patch(requesting(a, preview), { spec: { deletionPolicy: 'Orphan' } });
  await cluster.delete(namespace(a));
  await cluster.untilGone(ref('RoleBinding', 'fairlead-namespace-grant', preview));
  expect(await cluster.names('ConfigMap', preview)).toEqual(['cart']);
});

test('after an uninstall, a grant can be deleted, and leaves its bindings', async ({
  cluster,
  git,
  startController,
}) => {
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const a = await teamWithSource(cluster, git, 'team-a');
  const [preview, grant] = [`${a}--preview`, teamsGrant(cluster)];
  const controller = await startController({ args: ['--multi-tenant'] });
  await cluster.apply(grant, requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  const hasFinalizer = ({ metadata }) => metadata.finalizers?.includes(FINALIZER);
  await cluster.until(grant, hasFinalizer);
  const labels = instanceLabels({ name: 'fairlead', namespace: cluster.namespace });
  const uninstall = async () => {
    await cluster.apply(serviceAccount('fairlead', { labels }));
    expect(await runIn(cluster, 'uninstall', '-n', cluster.namespace)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`NamespaceGrant/${grant.metadata.name} finalizer removed`),
    });
  };

  // The controller plays another instance, which goes on maintaining the grant.
  await uninstall();
  await cluster.until(grant, hasFinalizer);

  await controller.stop();
  await uninstall();
  await cluster.delete(grant);
  await cluster.untilGone(grant);
  expect(await cluster.names('RoleBinding', preview)).toEqual(['fairlead-namespace-grant']);
});

// Last, since the file's cluster is left without the CRD.
test("deleting the grants' CRD takes nothing from their namespaces", async ({
  cluster,
  git,
  startController,
}) => {
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const a = await teamWithSource(cluster, git, 'team-a');
  const preview = `${a}--preview`;
  const copy = [{ kind: 'Secret', namespace: cluster.namespace, name: 'pull' }];
  const grant = teamsGrant(cluster, { copy, cleanup: 'Always' });
  await startController({ args: ['--multi-tenant'] });
  await cluster.apply(secret('pull', { key: 'value' }), grant, requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  await cluster.reconcile(grant);

  const crd = manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'namespacegrants.fairlead.dev');
  await cluster.delete(crd);
  await cluster.untilGone(crd);
  await cluster.reconcile(requesting(a, preview));
  await cluster.untilReady(requesting(a, preview));
  expect(await cluster.names('RoleBinding', preview)).toEqual(['fairlead-namespace-grant']);
  expect(await cluster.names('Secret', preview)).toEqual(['pull']);
});
