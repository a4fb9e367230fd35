import { app, creating, isNamespaceActive, source } from '../controllers/kustomize/support.ts';
import {
  conditionIn,
  deployment,
  expect,
  imageOf,
  labTest,
  readFolder,
  ref,
  sharedPath,
} from '../support/index.ts';

// Flux's manifests name the namespace flux-system and cluster-wide roles.
const test = labTest({ privateCluster: {} });

test('podinfo deploys with another image into a namespace that is created and deleted with it', async ({
  cluster,
  git,
}) => {
  const targetNamespace = cluster.name('podinfo');
  const images = [{ name: 'ghcr.io/stefanprodan/podinfo', newTag: '9.9.9' }];
  const podinfo = app('kustomize', { targetNamespace, images, wait: true }, creating);
  await git.push(await readFolder(sharedPath('upstream/podinfo')));
  await cluster.apply(source(git.url), podinfo);
  await cluster.untilReady(podinfo);
  const live = await cluster.get(deployment('podinfo', '', {}, { namespace: targetNamespace }));
  expect(imageOf(live)).toBe('ghcr.io/stefanprodan/podinfo:9.9.9');

  await cluster.delete(podinfo);
  await cluster.untilGone(podinfo);
  expect(await isNamespaceActive(cluster, targetNamespace)).toBe(false);
});

test("Flux's own controllers and CRDs are not applied, nor its RBAC pruned", async ({ cluster, git }) => {
  const root = app('root', { path: '.' });
  const crd = ref('CustomResourceDefinition', 'kustomizations.kustomize.toolkit.fluxcd.io');
  const { resourceVersion } = (await cluster.get(crd)).metadata;
  await git.push(await readFolder(sharedPath('upstream/flux-install')));
  await cluster.apply(source(git.url), root);
  expect(conditionIn(await cluster.untilReady(root), 'FluxSkipped')?.message).toMatch(
    'Deployment/flux-system/',
  );
  expect(await cluster.names('Deployment', 'flux-system')).toEqual([]);
  const accounts = await cluster.names('ServiceAccount', 'flux-system');
  expect(accounts).toContain('kustomize-controller');

  await cluster.untilReady(root, { revision: await git.push({ 'gotk-components.yaml': null }) });
  // Users' routes for webhooks lead to this one.
  expect(await cluster.names('Service', 'flux-system')).toEqual(['webhook-receiver']);
  expect(await cluster.names('ServiceAccount', 'flux-system')).toEqual(accounts);
  expect(await cluster.find(ref('ClusterRoleBinding', 'cluster-reconciler-flux-system'))).toBeDefined();
  expect(await isNamespaceActive(cluster, 'flux-system')).toBe(true);
  expect((await cluster.get(crd)).metadata.resourceVersion).toBe(resourceVersion);
});
