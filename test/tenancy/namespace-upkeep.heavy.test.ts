import { configMap, expect, labTest, namespace, ref } from '../support/index.ts';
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
