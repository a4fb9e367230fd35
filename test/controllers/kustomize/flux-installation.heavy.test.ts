import { conditionIn, configMap, expect, labTest, roleBinding, serviceAccount } from '../../support/index.ts';
import { app, controllerOfFlux, inventoryNames, K, partOfFlux, source } from './support.ts';

// A locked-down Flux stops every controller that starts in its cluster.
const test = labTest({ privateCluster: { controllerManager: false } });

test('a locked-down Flux in Git stops the controller until --ignore-flux-lockdown, and is then neither applied nor pruned', async ({
  cluster,
  git,
  controller,
  startController,
}) => {
  const root = app('root');
  const locked = controllerOfFlux('kustomize-controller', '--no-cross-namespace-refs=true');
  const owned = { ...partOfFlux.labels, [`${K}/name`]: 'root', [`${K}/namespace`]: cluster.namespace };
  const [stopped] = await cluster.apply({
    ...locked,
    metadata: { ...locked.metadata, labels: owned },
    spec: { ...(locked.spec as object), replicas: 0 },
  });
  await git.push({
    'root/flux.yaml': [locked, serviceAccount('kustomize-controller', partOfFlux)],
    'root/root.yaml': root,
  });
  await cluster.apply(source(git.url), root);
  expect(await cluster.untilFailed(root, 'FluxLockdown')).toMatch('--no-cross-namespace-refs=true');
  expect(await cluster.names('ServiceAccount')).toEqual([]);

  await controller.daemon.stop();
  // So far any tenant could have made that Deployment, whose account has no rights.
  await (await startController({ args: ['--no-remote-bases'] })).stop();
  const rights = roleBinding({ name: 'default', namespace: cluster.namespace }, 'cluster-admin');
  await cluster.apply({ ...rights, kind: 'ClusterRoleBinding' });
  await expect(startController()).rejects.toThrow(/locked down with --no-cross-namespace-refs/);
  await startController({ args: ['--ignore-flux-lockdown'] });
  const ready = await cluster.untilReady(root);
  expect(conditionIn(ready, 'FluxSkipped')?.message).toMatch(
    `Deployment/${cluster.namespace}/kustomize-controller`,
  );
  expect(inventoryNames(ready)).toEqual(['kustomize-controller', 'root']);

  const listed = ['apps_Deployment', '_ServiceAccount'].map((type) => ({
    id: `${cluster.namespace}_kustomize-controller_${type}`,
    v: 'v1',
  }));
  await cluster.patch(root, { status: { inventory: { entries: listed } } }, { subresource: 'status' });
  const pruned = await cluster.untilReady(root, {
    revision: await git.push({ 'root/flux.yaml': configMap('note') }),
  });
  expect(inventoryNames(pruned)).toEqual(['note', 'root']);
  expect(pruned.metadata.finalizers).toEqual(['finalizers.fluxcd.io']);
  expect(await cluster.names('ServiceAccount')).toEqual(['kustomize-controller']);
  expect((await cluster.get(locked)).metadata).toMatchObject({ uid: stopped?.metadata.uid, generation: 1 });
});
