import { once } from 'node:events';
import { kindOf } from '../api/kinds.ts';
import { Kustomization } from '../api/kustomization.ts';
import { backoffMs, sleep } from '../base/concurrency.ts';
import { describe } from '../base/failure.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { Graph } from '../inspect/cluster/graph.ts';
import { describeGaps, followSnapshot, type SnapshotRequest } from '../inspect/cluster/load.ts';
import { type Scope, Snapshot } from '../inspect/cluster/snapshot.ts';
import { isApplication } from '../inspect/cluster/summary.ts';
import type { ClusterStatus } from './protocol.ts';
import { announceChange } from './turns.ts';

const RETRY_MS = { first: 250, longest: 10_000 };
const NOTHING = new Snapshot([], { read: [], forbidden: [] });

/**
 * What the user may see of the cluster, kept up by watches. It sends `change`. When a watch can't go on, it
 * says why and reads everything anew, since the cause may be a right that was taken away.
 */
export class LiveCluster extends EventTarget {
  readonly #name: string;
  #snapshot = () => NOTHING;
  #graph = new Graph(NOTHING);
  #trouble: string | undefined;
  #reading = new AbortController();

  constructor(kube: KubeClient, name: string, request: SnapshotRequest) {
    super();
    this.#name = name;
    void this.#follow(kube, request);
  }

  /** Built when asked for, so a cluster that nobody looks at costs only its watches. */
  get graph(): Graph {
    const snapshot = this.#snapshot();
    if (this.#graph.snapshot !== snapshot) this.#graph = new Graph(snapshot);
    return this.#graph;
  }

  get status(): ClusterStatus {
    const snapshot = this.#snapshot();
    return {
      name: this.#name,
      loaded: snapshot !== NOTHING,
      trouble: this.#trouble,
      gaps: describeGaps(snapshot.coverage),
      forbidden: seesNothing(snapshot),
    };
  }

  /** Finds out anew what the user may list. */
  refresh(): void {
    this.#reading.abort();
  }

  async #follow(kube: KubeClient, request: SnapshotRequest): Promise<void> {
    for (let failures = 0; ; failures++) {
      this.#reading = new AbortController();
      const started = performance.now();
      await this.#readUntilStopped(kube, request, this.#reading);
      if (!this.#trouble || performance.now() - started > RETRY_MS.longest) failures = 0;
      await sleep(backoffMs(failures, RETRY_MS.first, RETRY_MS.longest));
    }
  }

  async #readUntilStopped(
    kube: KubeClient,
    request: SnapshotRequest,
    reading: AbortController,
  ): Promise<void> {
    const { signal } = reading;
    const fail = (error: unknown) => {
      if (signal.aborted) return;
      reading.abort();
      this.#report(describe(error));
    };
    try {
      const snapshot = await followSnapshot(
        kube.withSignal(signal),
        request,
        () => announceChange(this),
        fail,
      );
      signal.throwIfAborted();
      this.#snapshot = snapshot;
      this.#report(undefined);
      await once(signal, 'abort');
    } catch (error) {
      fail(error);
    }
  }

  #report(trouble: string | undefined): void {
    this.#trouble = trouble;
    announceChange(this);
  }
}

/** A kind that isn't installed counts as read, so the test is a kind that every installation has. */
function seesNothing({ coverage, objects }: Snapshot): boolean {
  const isKustomization = ({ kind }: Scope) => kind === Kustomization.kind;
  const isBarred = coverage.forbidden.some(isKustomization) && !coverage.read.some(isKustomization);
  return isBarred && !objects.some((object) => kindOf(object) || isApplication(object));
}
