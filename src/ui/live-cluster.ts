import { Application } from '../api/application.ts';
import { Kustomization } from '../api/kustomization.ts';
import { backoffMs, sleep } from '../base/concurrency.ts';
import { describeError } from '../base/failure.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { ObjectGraph } from '../inspect/cluster/graph.ts';
import { describeForbidden, type SnapshotRequest, watchSnapshot } from '../inspect/cluster/load.ts';
import { watchRivals } from '../inspect/cluster/rivals.ts';
import { standbyMessages } from '../inspect/cluster/running-flux.ts';
import { type ClusterSnapshot, EMPTY_SNAPSHOT, type ListScope } from '../inspect/cluster/snapshot.ts';
import { isPipelineObject } from '../inspect/cluster/summary.ts';
import type { DescribedRival } from '../runtime/standby.ts';
import type { ClusterStatus } from './protocol.ts';
import { dispatchChange } from './throttle.ts';

const RETRY_MS = { first: 250, max: 10_000 };

/** A request from a browser that has a session. */
export interface ApiRequest {
  /** Its signal aborts when the browser leaves. */
  kube: KubeClient;
  cluster: LiveCluster;
  /** The object that the request is about, if any. */
  id: string;
}

/**
 * Watches what the user may see of the cluster, and dispatches `change`. When a watch fails, it reports the
 * error and lists everything again, since a permission may have been revoked.
 */
export class LiveCluster extends EventTarget {
  readonly #name: string;
  #snapshot = () => EMPTY_SNAPSHOT;
  #graph = new ObjectGraph(EMPTY_SNAPSHOT);
  #rivals: readonly DescribedRival[] = [];
  #error: string | undefined;
  #watches = new AbortController();

  constructor(kube: KubeClient, name: string, request: SnapshotRequest) {
    super();
    this.#name = name;
    void this.#watchWithRetry(kube, request);
  }

  /** Built lazily, so that with no browser open only the watches cost anything. */
  get graph(): ObjectGraph {
    const snapshot = this.#snapshot();
    if (this.#graph.snapshot !== snapshot) this.#graph = new ObjectGraph(snapshot);
    return this.#graph;
  }

  get status(): ClusterStatus {
    const snapshot = this.#snapshot();
    return {
      name: this.#name,
      loaded: snapshot !== EMPTY_SNAPSHOT,
      trouble: this.#error,
      gaps: describeForbidden(snapshot.coverage),
      standby: standbyMessages(this.#rivals, snapshot.objects),
      forbidden: isAllForbidden(snapshot),
    };
  }

  /** Restarts the watches, to pick up changed permissions. */
  refresh(): void {
    this.#watches.abort();
  }

  async #watchWithRetry(kube: KubeClient, request: SnapshotRequest): Promise<void> {
    for (let failures = 0; ; failures++) {
      const started = performance.now();
      await this.#readUntilStopped(kube, request);
      if (!this.#error || performance.now() - started > RETRY_MS.max) failures = 0;
      await sleep(backoffMs(failures, RETRY_MS.first, RETRY_MS.max));
    }
  }

  async #readUntilStopped(kube: KubeClient, request: SnapshotRequest): Promise<void> {
    const watches = new AbortController();
    const { signal } = watches;
    this.#watches = watches;
    const fail = (error: unknown) => {
      if (signal.aborted) return;
      watches.abort();
      this.#report(describeError(error));
    };
    try {
      const onChange = () => dispatchChange(this);
      const snapshot = await watchSnapshot(kube.withSignal(signal), request, onChange, fail);
      signal.throwIfAborted();
      this.#snapshot = snapshot;
      this.#report(undefined);
      // This ends when the signal aborts.
      await watchRivals(kube.withSignal(signal), request.namespaces, (rivals) => {
        this.#rivals = rivals;
        dispatchChange(this);
      });
    } catch (error) {
      fail(error);
    }
  }

  #report(trouble: string | undefined): void {
    this.#error = trouble;
    dispatchChange(this);
  }
}

/** Tests the kinds that deploy, of which a cluster may have only one. A kind that isn't installed counts as read. */
function isAllForbidden({ coverage, objects }: ClusterSnapshot): boolean {
  const deploys = ({ kind }: ListScope) =>
    [Kustomization.kind, Application.kind].includes(kind) && !coverage.uninstalled?.has(kind);
  const isForbidden = coverage.forbidden.some(deploys) && !coverage.read.some(deploys);
  return isForbidden && !objects.some(isPipelineObject);
}
