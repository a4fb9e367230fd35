import type { LiveObject } from '../lab/kube-client.ts';
import { CONTROL, DEPENDENCIES, FOLDERS, releaseIn, WORKLOAD_KINDS, WORKLOADS } from './desired-state.ts';
import { nameOf } from './object-name.ts';
import type { Testbed } from './testbed.ts';

/** A Kustomization's status, when it implies that a Deployment is healthy at a commit. */
interface HealthClaim {
  deployment: string;
  commit: string;
  /** The newest release that had become available when the status was seen. */
  available: number;
}

/** Watches the cluster, for violations that polling could miss. */
export class ClusterMonitor {
  readonly #testbed: Testbed;
  /** Every UID that each name has had. */
  readonly #uids = new Map<string, Set<string | undefined>>();
  readonly #claims = new Map<string, HealthClaim>();
  readonly #confirmed = new Set<HealthClaim>();
  readonly #stopping = new AbortController();
  readonly #watching: Promise<unknown>;

  constructor(testbed: Testbed) {
    this.#testbed = testbed;
    this.#watching = Promise.all([
      ...WORKLOAD_KINDS.map((kind) => this.#watch(kind, WORKLOADS)),
      this.#watch('Kustomization', CONTROL),
    ]);
  }

  note(objects: readonly LiveObject[]): void {
    for (const object of objects) {
      this.#uids.set(nameOf(object), (this.#uids.get(nameOf(object)) ?? new Set()).add(object.metadata.uid));
      if (object.kind !== 'Kustomization') continue;
      const { name } = object.metadata;
      if (FOLDERS.includes(name))
        this.#recordClaim(`${name} was Ready`, name, object.status?.lastAppliedRevision);
      const dependency = DEPENDENCIES[name];
      if (dependency)
        this.#recordClaim(`${name} went ahead`, dependency, object.status?.lastAttemptedRevision);
    }
  }

  recreated(): string[] {
    return [...this.#uids].flatMap(([name, uids]) => {
      const count = [...uids].filter((uid) => !this.#testbed.deletedByHand.has(uid)).length;
      return count > 1 ? `${name} has had ${count} UIDs` : [];
    });
  }

  async skippedWaits(): Promise<string[]> {
    const skipped: string[] = [];
    for (const [what, claim] of this.#claims) {
      const { deployment, commit, available } = claim;
      if (this.#confirmed.has(claim)) continue;
      const wanted = releaseIn(await this.#testbed.git.read(`${deployment}/deployment.yaml`, commit));
      if (available < wanted) skipped.push(`${what} before Deployment/${deployment} was available`);
      else this.#confirmed.add(claim);
    }
    return skipped;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#watching;
  }

  #recordClaim(what: string, deployment: string, revision: unknown): void {
    if (typeof revision !== 'string') return;
    const commit = revision.slice(-40);
    const key = `${what} at ${commit}`;
    const available = this.#testbed.rollouts.finished.get(deployment) ?? -1;
    if (!this.#claims.has(key)) this.#claims.set(key, { deployment, commit, available });
  }

  async #watch(kind: string, namespace: string): Promise<void> {
    const observations = this.#testbed.cluster.kube.observe({ kind, namespace }, this.#stopping.signal);
    for await (const { changed } of observations) this.note(changed);
  }
}
