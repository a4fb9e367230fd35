/** Stand-ins for the manifests that install Flux, and a kubelet that runs the real programs for them. */
import { valueAt } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { fairleadCrds } from '../controller.ts';
import type { Daemon } from '../daemon.ts';
import type { KubeClient } from '../kube-client.ts';
import type { FluxController } from './programs.ts';

export const FLUX_NAMESPACE = 'flux-system';

const RBAC = 'rbac.authorization.k8s.io';
const labels = { 'app.kubernetes.io/part-of': 'flux' };

function partOfFlux(apiVersion: string, kind: string, name: string, fields: object = {}): KubeObject {
  const namespace = /^(?:Cluster|Namespace)/.test(kind) ? undefined : FLUX_NAMESPACE;
  return { apiVersion, kind, metadata: { name, namespace, labels }, ...fields };
}

/** The spec of a Deployment. Nothing pulls its image, and no program gets its arguments. */
export function controllerSpec(name: string, args: readonly string[] = []): object {
  const containers = [{ name: 'manager', image: `127.0.0.1:1/fluxcd/${name}:v1.9.0`, args }];
  const template = { metadata: { labels: { app: name } }, spec: { serviceAccountName: name, containers } };
  return { replicas: 1, selector: { matchLabels: { app: name } }, template };
}

/** Flux's installation in parts, each under the name of its file in a distribution of the Flux Operator. */
export async function fluxManifests(
  controllers: readonly FluxController[],
): Promise<Record<string, KubeObject[]>> {
  const crds = (await fairleadCrds())
    .filter(({ metadata }) => metadata.name.endsWith('.fluxcd.io'))
    .map((crd) => ({ ...crd, metadata: { ...crd.metadata, labels } }));
  // The Flux Operator replaces arguments by their position.
  const args = [
    '--events-addr=',
    '--watch-all-namespaces',
    '--log-level=info',
    '--log-encoding=json',
    '--enable-leader-election',
    '--storage-path=/data',
    '--storage-adv-addr=',
  ];
  const partsOf = (name: FluxController, index: number) => [
    ...(index === 0 ? crds : []),
    partOfFlux('v1', 'ServiceAccount', name),
    partOfFlux('v1', 'Service', name, { spec: { selector: { app: name }, ports: [{ port: 80 }] } }),
    partOfFlux('apps/v1', 'Deployment', name, { spec: controllerSpec(name, args) }),
  ];
  const rights = {
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: controllers.map((name) => ({ kind: 'ServiceAccount', name, namespace: FLUX_NAMESPACE })),
  };
  const policy = { spec: { podSelector: {}, policyTypes: ['Ingress'] } };
  return {
    namespace: [partOfFlux('v1', 'Namespace', FLUX_NAMESPACE)],
    rbac: [partOfFlux(`${RBAC}/v1`, 'ClusterRoleBinding', 'cluster-reconciler', rights)],
    policies: [partOfFlux('networking.k8s.io/v1', 'NetworkPolicy', 'allow-egress', policy)],
    ...Object.fromEntries(controllers.map((name, index) => [name, partsOf(name, index)])),
  };
}

/** Runs each daemon while the Deployment of its name in flux-system wants a replica, until `signal` aborts. */
export async function followDeployments(
  kube: KubeClient,
  daemons: ReadonlyMap<string, Daemon>,
  signal: AbortSignal,
): Promise<void> {
  const selection = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: FLUX_NAMESPACE };
  for await (const { objects } of kube.observe(selection, signal)) {
    const wanted = [...objects.values()]
      .filter(({ spec }) => valueAt(spec, 'replicas') !== 0)
      .map(({ metadata }) => metadata.name);
    await Promise.all(
      [...daemons].map(([name, daemon]) => (wanted.includes(name) ? daemon.start() : daemon.stop('SIGTERM'))),
    );
  }
}
