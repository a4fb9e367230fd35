import type { LiveObject } from '../lab/kube-client.ts';
import { nameOf } from './object-name.ts';
import type { Stage } from './stage.ts';
import { CONTROL, DEPENDENCIES, FOLDERS, releaseIn, WORKLOAD_KINDS, WORKLOADS } from './world.ts';

/** A Kustomization's word, through its status, that a Deployment is healthy at a commit. */
interface Assurance {
  deployment: string;
  commit: string;
  /** The newest release that had become available when we heard it. */
  available: number;
}

/** Watches the cluster, for faults that may be over before anyone looks. */
export class Witness {
  readonly #stage: Stage;
  /** Every UID that each name has had. */
  readonly #uids = new Map<string, Set<string | undefined>>();
  readonly #assurances = new Map<string, Assurance>();
  readonly #confirmed = new Set<Assurance>();
  readonly #stopping = new AbortController();
  readonly #watching: Promise<unknown>;

  constructor(stage: Stage) {
    this.#stage = stage;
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
      if (FOLDERS.includes(name)) this.#hear(`${name} was Ready`, name, object.status?.lastAppliedRevision);
      const dependency = DEPENDENCIES[name];
      if (dependency) this.#hear(`${name} went ahead`, dependency, object.status?.lastAttemptedRevision);
    }
  }

  recreated(): string[] {
    return [...this.#uids].flatMap(([name, uids]) => {
      const lives = [...uids].filter((uid) => !this.#stage.deletedByHand.has(uid)).length;
      return lives > 1 ? `${name} has had ${lives} UIDs` : [];
    });
  }

  async skippedWaits(): Promise<string[]> {
    const skipped: string[] = [];
    for (const [what, assurance] of this.#assurances) {
      const { deployment, commit, available } = assurance;
      if (this.#confirmed.has(assurance)) continue;
      const wanted = releaseIn(await this.#stage.git.read(`${deployment}/deployment.yaml`, commit));
      if (available < wanted) skipped.push(`${what} before Deployment/${deployment} was available`);
      else this.#confirmed.add(assurance);
    }
    return skipped;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#watching;
  }

  #hear(what: string, deployment: string, revision: unknown): void {
    if (typeof revision !== 'string') return;
    const commit = revision.slice(-40);
    const key = `${what} at ${commit}`;
    const available = this.#stage.rollouts.finished.get(deployment) ?? -1;
    if (!this.#assurances.has(key)) this.#assurances.set(key, { deployment, commit, available });
  }

  async #watch(kind: string, namespace: string): Promise<void> {
    const observations = this.#stage.cluster.kube.observe({ kind, namespace }, this.#stopping.signal);
    for await (const { changed } of observations) this.note(changed);
  }
}
