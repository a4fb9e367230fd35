import { setMaxListeners } from 'node:events';
import type { Kind, KubeClient, LiveObject } from '../../../lab/kube-client.ts';
import { kinds } from '../../../src/api/kinds.ts';
import { getOrInsert } from '../../../src/base/collections.ts';
import { SCENARIO_NAMESPACE } from './scenario.ts';

const builtIn = {
  v1: 'ConfigMap Event LimitRange Namespace PersistentVolumeClaim Pod ResourceQuota Secret Service ServiceAccount',
  'apps/v1': 'DaemonSet Deployment StatefulSet',
  'batch/v1': 'CronJob Job',
  'autoscaling/v2': 'HorizontalPodAutoscaler',
  'policy/v1': 'PodDisruptionBudget',
  'networking.k8s.io/v1': 'Ingress IngressClass NetworkPolicy',
  'rbac.authorization.k8s.io/v1': 'ClusterRole ClusterRoleBinding Role RoleBinding',
  'apiextensions.k8s.io/v1': 'CustomResourceDefinition',
};

export const isFluxKind = ({ apiVersion = '' }: Kind) => apiVersion.includes('.fluxcd.io/');

const watched: Kind[] = [
  ...Object.entries(builtIn).flatMap(([apiVersion, names]) =>
    names.split(' ').map((kind) => ({ apiVersion, kind })),
  ),
  ...kinds.filter(isFluxKind).map(({ apiVersion, kind }) => ({ apiVersion, kind })),
];

/** The objects of all scenarios, from one watch for each kind, so that looking at them costs no request. */
export class ClusterMirror {
  readonly #byKind = new Map<Kind, ReadonlyMap<string | undefined, LiveObject>>();
  /** By scenario and object, the UIDs that the object has had. */
  readonly #uids = new Map<string, Map<string, Set<string | undefined>>>();
  readonly #stopping = new AbortController();
  #byScenario: Map<string, LiveObject[]> | undefined;

  static async start(kube: KubeClient): Promise<ClusterMirror> {
    const mirror = new ClusterMirror();
    setMaxListeners(0, mirror.#stopping.signal);
    await Promise.all(
      watched.map(
        (kind) => new Promise<void>((listed, failed) => mirror.#follow(kube, kind, listed).catch(failed)),
      ),
    );
    return mirror;
  }

  /** Those whose namespace or name was made from this one. */
  objectsOf(namespace: string): LiveObject[] {
    if (!this.#byScenario) {
      this.#byScenario = new Map();
      for (const objects of this.#byKind.values())
        for (const object of objects.values())
          getOrInsert(this.#byScenario, scenarioOf(object), () => []).push(object);
    }
    return this.#byScenario.get(namespace) ?? [];
  }

  /** 1 unless the object was deleted and created again. */
  timesCreated(object: LiveObject): number {
    return this.#uids.get(scenarioOf(object))?.get(identityOf(object))?.size ?? 1;
  }

  forget(namespace: string): void {
    this.#uids.delete(namespace);
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #follow(kube: KubeClient, kind: Kind, listed: () => void): Promise<void> {
    for await (const { objects, changed } of kube.observe(kind, this.#stopping.signal)) {
      this.#byKind.set(kind, objects);
      this.#byScenario = undefined;
      for (const object of changed.filter(scenarioOf)) {
        const uids = getOrInsert(this.#uids, scenarioOf(object), () => new Map());
        getOrInsert(uids, identityOf(object), () => new Set()).add(object.metadata.uid);
      }
      listed();
    }
  }
}

function scenarioOf({ metadata: { namespace, name } }: LiveObject): string {
  return SCENARIO_NAMESPACE.exec(namespace ?? name)?.[0] ?? '';
}

function identityOf({ kind, metadata }: LiveObject): string {
  return `${kind}/${metadata.namespace}/${metadata.name}`;
}
