import { fairleadCrds } from '../../../lab/controller.ts';
import type { Target } from '../../../lab/kube-client.ts';
import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { type Cluster, labTest, manifest, namespace } from '../../support/index.ts';

export const ARGO = 'argocd';

/**
 * A cluster with these CRDs and no Flux kind. The file's controller follows annotations in each test's own
 * namespace, in those that end in `-team-<letter>` and in Argo CD's; any other is free for a second controller.
 */
export function argoTest(crds: () => Promise<KubeObject[]>) {
  return labTest({
    args: ({ prefix }) => [
      '--controllers=argocd',
      '--multi-tenant',
      '--argocd-interval=300ms',
      `--application-namespaces=/${prefix}-[0-9]+/,*-team-?,${ARGO}`,
      '--argocd-allow-credentials=env:ALLOWED_*',
    ],
    env: { ALLOWED_LOGIN: 'ann:open-sesame', OTHER_LOGIN: 'ann:open-sesame' },
    privateCluster: {
      controllerManager: false,
      crds: async () => [
        ...(await crds()),
        ...(await ownCrds('grants')),
        ...(await ownCrds('applicationreports')),
      ],
    },
  });
}
export type ArgoTest = ReturnType<typeof argoTest>;

export async function ownCrds(plural: string): Promise<KubeObject[]> {
  return (await fairleadCrds()).filter(({ metadata }) => metadata.name.startsWith(`${plural}.`));
}

export function imageUpdater(name: string, spec: object, annotations?: Record<string, string>): KubeObject {
  return manifest(
    'argocd-image-updater.argoproj.io/v1alpha1',
    'ImageUpdater',
    name,
    { spec },
    { annotations },
  );
}

export function grant(from: string, to: string, resource: object): KubeObject {
  const spec = { to: { namespaces: [to] }, resources: [resource] };
  return manifest('fairlead.dev/v1', 'Grant', 'shared', { spec }, { namespace: from });
}

/** Applies objects in Argo CD's namespace. */
export async function inArgo(cluster: Cluster, ...objects: KubeObject[]): Promise<void> {
  await cluster.apply(
    namespace(ARGO),
    ...objects.map((object) => ({ ...object, metadata: { ...object.metadata, namespace: ARGO } })),
  );
}

export function parametersOf(app: KubeObject): Record<string, string> {
  const parameters = (valueAt(app, 'spec', 'source', 'helm', 'parameters') ?? []) as Array<{
    name: string;
    value: string;
  }>;
  return Object.fromEntries(parameters.map(({ name, value }) => [name, value]));
}

export function untilParameter(cluster: Cluster, app: Target, name: string, value: string) {
  return cluster.until(app, (live) => parametersOf(live)[name] === value, `${name}=${value}`);
}

export async function reasonsOf(cluster: Cluster, app: Target): Promise<string[]> {
  return (await cluster.events(app)).map(({ reason }) => reason);
}
