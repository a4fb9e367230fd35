import { chartFiles } from '../../../lab/charts.ts';
import { fairleadCrds, installCrds } from '../../../lab/controller.ts';
import { flux } from '../../../lab/flux.ts';
import { app, source } from '../../controllers/kustomize/support.ts';
import { configMap, expect, helmRelease, labTest, manifest, roleBinding } from '../../support/index.ts';

/** As Flux leaves them, and as `flux uninstall` finds them. */
async function crds() {
  const labels = { 'app.kubernetes.io/part-of': 'flux' };
  return (await fairleadCrds()).map((crd) => ({ ...crd, metadata: { ...crd.metadata, labels } }));
}

const test = labTest({ controller: false, privateCluster: { controllerManager: false, crds } });

const [root, shop] = [app('root'), app('shop')];
const release = helmRelease('web', {
  chart: { spec: { chart: 'web', sourceRef: { kind: 'GitRepository', name: 'fleet' } } },
});
const crdOf = (name: string) => manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', name);
const ownerCrds = ['kustomizations.kustomize', 'helmreleases.helm'].map((name) =>
  crdOf(`${name}.toolkit.fluxcd.io`),
);

async function deploy(cluster, git): Promise<void> {
  await installCrds(cluster.kube, await crds());
  await git.push({
    'root/owners.yaml': [shop, release],
    'shop/cart.yaml': configMap('cart'),
    ...chartFiles({ name: 'web', version: '1.0.0', files: { 'templates/page.yaml': configMap('page') } }),
  });
  await cluster.apply(source(git.url), root);
  for (const owner of [root, shop, release]) await cluster.untilReady(owner);
}

async function expectWorkloads(cluster): Promise<void> {
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'page']);
  expect(await cluster.names('Secret')).toEqual(['sh.helm.release.v1.web.v1']);
}

test('a finalizer that was stripped stays off, so deleting the object leaves what it deployed', async ({
  cluster,
  git,
  startController,
}) => {
  await startController();
  await deploy(cluster, git);
  for (const owner of [root, shop, release]) {
    await cluster.patch(owner, { metadata: { finalizers: null } });
    expect((await cluster.reconcile(owner)).metadata.finalizers).toBeUndefined();
    await cluster.untilEvent(owner, 'FinalizerRemoved');
    await cluster.delete(owner);
    await cluster.untilGone(owner);
  }
  await expectWorkloads(cluster);
});

test.for([
  ['an instance with all rights', false],
  ['one that may not read CRDs', true],
] as const)(
  'deleting the CRDs under %s deletes no workload',
  async ([, isConfined], { cluster, git, startController }) => {
    const { namespace } = cluster;
    await cluster.apply(roleBinding({ name: 'fairlead', namespace }, 'cluster-admin'));
    const confined = {
      kubeconfig: await cluster.kubeconfigFor('fairlead'),
      args: [`--watch-namespaces=${namespace}`],
    };
    await installCrds(cluster.kube, await crds());
    await startController(isConfined ? confined : {});
    await deploy(cluster, git);

    await cluster.delete(...ownerCrds);
    for (const crd of ownerCrds) await cluster.untilGone(crd);
    for (const owner of [shop, release])
      await cluster.untilEvent(owner, /CRDDeleted: The CRD .* is being deleted/);
    await expectWorkloads(cluster);
  },
);

test('flux uninstall deletes no workload, and Fairlead says that its CRDs are going', async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  await installCrds(cluster.kube, await crds());
  const { daemon } = await startController();
  await deploy(cluster, git);

  const { code, stderr } = await flux(cluster.address, folder, ['uninstall', '--silent', '--keep-namespace']);
  expect(code, stderr).toBe(0);
  for (const crd of ownerCrds) await cluster.untilGone(crd);
  await expect
    .poll(() => daemon.log())
    .toContain('The CRD kustomizations.kustomize.toolkit.fluxcd.io is being deleted');
  await expectWorkloads(cluster);
});
