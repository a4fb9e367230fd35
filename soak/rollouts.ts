import { setTimeout as sleep } from 'node:timers/promises';
import { isTransientError, type KubeClient, KubeError, type LiveObject } from '../lab/kube-client.ts';
import { imageOf } from '../lab/objects.ts';
import { releaseIn, WORKLOADS } from './desired-state.ts';

/** Long enough for faults to strike during the wait, and for the controller to report it. */
const ROLLOUT_MS = 2500;

/** Stands in for Kubernetes' own controllers: each change of a Deployment becomes available after a while. */
export class Rollouts {
  /** By Deployment, the newest release that has been made available. */
  readonly finished = new Map<string, number>();
  readonly #kube: KubeClient;
  readonly #stopping = new AbortController();
  readonly #following: Promise<void>;

  constructor(kube: KubeClient) {
    this.#kube = kube;
    this.#following = this.#follow();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#following;
  }

  async #follow(): Promise<void> {
    const started = new Set<string>();
    const deployments = { kind: 'Deployment', namespace: WORKLOADS };
    for await (const { changed } of this.#kube.observe(deployments, this.#stopping.signal)) {
      for (const deployment of changed) {
        const key = `${deployment.metadata.uid} ${deployment.metadata.generation}`;
        if (!started.has(key)) void this.#rollOut(deployment);
        started.add(key);
      }
    }
  }

  async #rollOut(deployment: LiveObject): Promise<void> {
    const { name, generation, uid } = deployment.metadata;
    const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    const conditions = [
      { type: 'Available', status: 'True' },
      { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
    ];
    await sleep(ROLLOUT_MS);
    for (; !this.#stopping.signal.aborted; await sleep(200)) {
      try {
        const live = await this.#kube.find(deployment);
        if (!live || live.metadata.uid !== uid || live.metadata.generation !== generation) return;
        this.finished.set(name, Math.max(this.finished.get(name) ?? -1, releaseIn(imageOf(live) ?? '')));
        const patch = {
          metadata: { resourceVersion: live.metadata.resourceVersion },
          status: { observedGeneration: generation, ...counts, conditions },
        };
        return void (await this.#kube.patch(live, patch, { subresource: 'status' }));
      } catch (error) {
        const hasChanged = error instanceof KubeError && [404, 409].includes(error.status);
        if (!hasChanged && !isTransientError(error)) throw error;
      }
    }
  }
}
