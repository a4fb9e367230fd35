import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from '../../src/base/digest.ts';
import { groupOf, type KubeObject, timestamp, versionOf } from '../../src/base/objects.ts';
import { IMAGE, podOf, runIn } from '../cli/install/support.ts';
import { helmTest, releaseOf, web } from '../controllers/helm/support.ts';
import {
  type Cluster,
  deployment,
  expect,
  gitRepository,
  helmRepository,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  kustomization,
  namespace,
  parseManifests,
  ref,
  runCommand,
  secret,
  sharedPath,
  toYaml,
} from '../support/index.ts';

const test = helmTest({ controller: false, privateCluster: { crds: async () => [] } });

const FLUX = 'flux-system';
const [inFlux, inShop] = [{ namespace: FLUX }, { namespace: 'shop' }];
const LOCKDOWN = ['--no-cross-namespace-refs=true', '--default-service-account=default'];
const ownedBy = (group: string, name: string) => ({
  [`${group}.toolkit.fluxcd.io/name`]: name,
  [`${group}.toolkit.fluxcd.io/namespace`]: FLUX,
});

function rootFile(resources: string[]): string {
  const operations = LOCKDOWN.map((value) => ({
    op: 'add',
    path: '/spec/template/spec/containers/0/args/-',
    value,
  }));
  const target = { kind: 'Deployment', name: '(kustomize|helm)-controller' };
  return toYaml({ resources, patches: [{ target, patch: JSON.stringify(operations) }] });
}

/** Applies a build and records it as kustomize-controller does. No Flux runs here, so this stands in for it. */
async function applyAsFlux(cluster: Cluster, built: KubeObject[], revision: string): Promise<void> {
  const objects = built.map((object) => {
    const labels = { ...object.metadata.labels, ...ownedBy('kustomize', FLUX) };
    return { ...object, metadata: { ...object.metadata, labels } };
  });
  const first = objects.filter(({ kind }) => ['CustomResourceDefinition', 'Namespace'].includes(kind));
  await cluster.applyAs('kustomize-controller', ...first);
  for (const crd of first.filter(({ kind }) => kind !== 'Namespace'))
    await cluster.until(crd, ({ status }) =>
      status?.conditions?.some((one) => one.type === 'Established' && one.status === 'True'),
    );
  await cluster.applyAs('kustomize-controller', ...objects);
  for (const object of objects.filter(({ apiVersion }) => apiVersion.includes('fluxcd.io')))
    await cluster.patch(object, { metadata: { finalizers: ['finalizers.fluxcd.io'] } });

  const entries = objects.map(({ apiVersion, kind, metadata }) => ({
    id: [metadata.namespace ?? '', metadata.name, groupOf(apiVersion), kind].join('_'),
    v: versionOf(apiVersion),
  }));
  const status = {
    observedGeneration: 1,
    lastAppliedRevision: `main@sha1:${revision}`,
    inventory: { entries },
  };
  await cluster.patch(
    ref('Kustomization', FLUX, FLUX),
    { status },
    { subresource: 'status', fieldManager: 'gotk-kustomize-controller' },
  );
}

/** Makes a release that `helm` installed look like helm-controller's. */
async function recordAsFlux(cluster: Cluster): Promise<void> {
  const workload = ref('Deployment', 'web', 'shop');
  const { managedFields = [] } = (await cluster.until(workload, ({ status }) => status?.readyReplicas === 1))
    .metadata;
  const renamed = managedFields.map((entry) =>
    entry.manager === 'helm' ? { ...entry, manager: 'helm-controller' } : entry,
  );
  await cluster.patch(workload, { metadata: { managedFields: renamed } });
  const [now, digest] = [timestamp(), `sha256:${sha256('')}`];
  const release = {
    name: 'web',
    namespace: 'shop',
    version: 1,
    status: 'deployed',
    chartName: 'web',
    chartVersion: '1.0.0',
  };
  const history = [{ ...release, digest, configDigest: digest, firstDeployed: now, lastDeployed: now }];
  const status = { observedGeneration: 1, storageNamespace: 'shop', history };
  await cluster.patch(
    ref('HelmRelease', 'web', FLUX),
    { status },
    { subresource: 'status', fieldManager: 'helm-controller' },
  );
}

test('taking over from a locked-down Flux changes no workload, release or commit, and keeps what Flux installed', async ({
  cluster,
  git,
  registry,
  charts,
  helm,
  folder,
  startController,
}) => {
  const chart = web('1.0.0', deployment('web', 'app:1', {}, { labels: ownedBy('helm', 'web') }));
  await charts.publish(chart);
  await registry.push('cart', '1.0.0');
  const image = `${registry.image('cart')}:1.0.0`;
  const root = kustomization(FLUX, { serviceAccountName: 'kustomize-controller' }, inFlux);
  const place = { releaseName: 'web', targetNamespace: 'shop', storageNamespace: 'shop' };
  const release = releaseOf(
    'web',
    { ...place, serviceAccountName: 'helm-controller', driftDetection: { mode: 'enabled' } },
    inFlux,
  );
  const [policy, automation] = [imagePolicy('cart', {}, inFlux), imageUpdateAutomation(FLUX, {}, inFlux)];
  const files = {
    'kustomization.yaml': rootFile(['gotk-components.yaml', 'gotk-sync.yaml', 'shop.yaml']),
    'gotk-components.yaml': await readFile(sharedPath('upstream/flux-install/gotk-components.yaml'), 'utf8'),
    'gotk-sync.yaml': toYaml(gitRepository(FLUX, git.url, { secretRef: { name: FLUX } }, inFlux), root),
    'shop.yaml': toYaml(
      namespace('shop'),
      deployment('cart', image, {}, inShop),
      helmRepository('charts', charts.url, {}, inFlux),
      release,
      imageRepository('cart', registry.image('cart'), {}, inFlux),
      policy,
      automation,
    ).replace(image, `$& # {"$imagepolicy": "${FLUX}:cart"}`),
  };
  const revision = await git.push(files);
  const checkout = join(folder, 'checkout');
  await mkdir(checkout);
  for (const [name, text] of Object.entries(files)) await writeFile(join(checkout, name), text);
  const built = parseManifests(await runCommand('kustomize', ['build', checkout]));
  await applyAsFlux(cluster, built, revision);
  await cluster.apply(secret(FLUX, git.credentials, inFlux));
  await helm('install', 'web', await helm.file(chart), '-n', 'shop');
  await recordAsFlux(cluster);

  const refused = await runIn(cluster, 'install', IMAGE);
  expect(refused.stdout.match(/^StillRunning/gm)).toHaveLength(6);
  await runCommand('kubectl', [
    '--kubeconfig',
    cluster.kubeconfig,
    '-n',
    FLUX,
    'scale',
    'deployment',
    '--all',
    '--replicas=0',
  ]);
  const controllers = built.filter(
    ({ kind, metadata }) => kind === 'Deployment' && metadata.namespace === FLUX,
  );
  for (const one of controllers)
    await cluster.until(
      one,
      ({ metadata, status }) => !status?.replicas && status?.observedGeneration === metadata.generation,
    );
  await cluster.until(ref('Deployment', 'cart', 'shop'), ({ status }) => status?.readyReplicas === 1);
  const crds = built.filter(({ kind }) => kind === 'CustomResourceDefinition');
  const kept = [
    ...controllers,
    ...crds,
    namespace(FLUX),
    ...['cart', 'web'].map((name) => ref('Deployment', name, 'shop')),
  ];
  const versions = () =>
    Promise.all(
      kept.map(async (one) => `${one.metadata.name} ${(await cluster.get(one)).metadata.resourceVersion}`),
    );
  const before = await versions();

  for (const less of LOCKDOWN)
    await expect(startController({ args: [less] })).rejects.toThrow('Flux is locked down');
  expect(await runIn(cluster, 'install', IMAGE, ...LOCKDOWN)).toMatchObject({ code: 0 });
  await startController(await podOf(cluster, ref('Deployment', 'fairlead', 'fairlead-system'), folder));
  for (const object of [root, release, policy, automation]) {
    await cluster.untilReady(object);
    await cluster.reconcile(object);
  }
  expect(await versions()).toEqual(before);
  expect(await helm.history('web', 'shop')).toEqual(['1 deployed']);
  expect(await git.head()).toBe(revision);

  const withoutFlux = await git.push({
    'gotk-components.yaml': null,
    'kustomization.yaml': rootFile(['gotk-sync.yaml', 'shop.yaml']),
  });
  await cluster.untilReady(root, { revision: withoutFlux });
  await cluster.untilGone(ref('Service', 'source-controller', FLUX));
  await cluster.reconcile(root);
  await cluster.untilReady(root);
  expect(await versions()).toEqual(before);
});
