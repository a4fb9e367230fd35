import { type LabChart, pushChart } from '../../lab/charts.ts';
import { IMAGE, podOf, runIn } from '../cli/install/support.ts';
import { helmTest } from '../controllers/helm/support.ts';
import { deployment, expect, manifest, readFolder, ref, sharedPath } from '../support/index.ts';

const test = helmTest({ controller: false, privateCluster: { crds: async () => [] } });

function crd(group: string, kind: string, plural: string, scope: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const spec = {
    group,
    scope,
    names: { kind, plural },
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  };
  // The API server wants this of every CRD in a group of Kubernetes' own.
  const annotations = { 'api-approved.kubernetes.io': 'unapproved, a stand-in' };
  return manifest(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    `${plural}.${group}`,
    { spec },
    { annotations },
  );
}

const GATEWAY = 'gateway.networking.k8s.io';

/** Stand-ins that bring what the example needs of the real charts: a workload each, and the CRDs. */
const certManager: LabChart = {
  name: 'cert-manager',
  version: '1.19.0',
  files: {
    'templates/app.yaml': deployment('cert-manager'),
    'templates/crds.yaml': crd('cert-manager.io', 'ClusterIssuer', 'clusterissuers', 'Cluster'),
  },
};
const gateway: LabChart = {
  name: 'gateway-helm',
  version: '1.8.0',
  files: {
    'templates/app.yaml': deployment('envoy-gateway'),
    'crds/all.yaml': [
      crd(GATEWAY, 'GatewayClass', 'gatewayclasses', 'Cluster'),
      crd(GATEWAY, 'Gateway', 'gateways', 'Namespaced'),
      crd(GATEWAY, 'HTTPRoute', 'httproutes', 'Namespaced'),
    ],
  },
};
const podinfo: LabChart = {
  name: 'podinfo',
  version: '6.9.0',
  files: {
    'templates/app.yaml': deployment('podinfo'),
    'templates/route.yaml': `apiVersion: ${GATEWAY}/v1\nkind: HTTPRoute\nmetadata: {name: podinfo}\nspec:\n  hostnames: {{ toJson .Values.httpRoute.hostnames }}\n`,
  },
};

test("the staging cluster of Flux's example becomes Ready unchanged, from one install", async ({
  cluster,
  git,
  registry,
  charts,
  folder,
  startController,
}) => {
  await git.push(await readFolder(sharedPath('upstream/flux2-kustomize-helm-example')));
  await Promise.all([
    pushChart(registry, certManager),
    pushChart(registry, gateway),
    charts.publish(podinfo),
  ]);
  const mirrors = [
    `--mirror=quay.io/jetstack/charts/cert-manager=${registry.image(certManager.name)}`,
    `--mirror=docker.io/envoyproxy/gateway-helm=${registry.image(gateway.name)}`,
    `--mirror=https://stefanprodan.github.io/podinfo=${charts.url}`,
  ];
  const root = [`--url=${git.url}`, '--path=clusters/staging'];
  expect(await runIn(cluster, 'install', IMAGE, ...root, '--', ...mirrors)).toMatchObject({ code: 0 });
  await startController(await podOf(cluster, ref('Deployment', 'fairlead', 'fairlead-system'), folder));

  for (const name of ['flux-system', 'infra-controllers', 'infra-configs', 'apps'])
    await cluster.untilReady(ref('Kustomization', name, 'flux-system'));
  await cluster.untilReady(ref('HelmRelease', 'podinfo', 'podinfo'), { revision: podinfo.version });
  const route = await cluster.get(
    manifest(`${GATEWAY}/v1`, 'HTTPRoute', 'podinfo', {}, { namespace: 'podinfo' }),
  );
  expect(route.spec).toEqual({ hostnames: ['podinfo.staging'] });
  expect(
    (await cluster.get(manifest('cert-manager.io/v1', 'ClusterIssuer', 'letsencrypt'))).spec,
  ).toMatchObject({
    acme: { server: expect.stringContaining('staging') },
  });
});
