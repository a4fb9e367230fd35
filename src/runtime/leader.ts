import { z } from 'zod';
import { sleep, withDeadline } from '../base/concurrency.ts';
import { messageOf } from '../base/failure.ts';
import type { Logger } from '../base/log.ts';
import { type KubeObject, type ObjectMeta, type ObjectRef, refOf, refTo } from '../base/objects.ts';
import { KubeClient } from '../clients/kube/client.ts';
import { hasStatus } from '../clients/kube/errors.ts';

export interface LeaseOptions {
  name: string;
  namespace: string;
  identity: string;
  /** Written with each claim, for other processes to read. */
  metadata?: Pick<ObjectMeta, 'labels' | 'annotations'>;
  /** How long other candidates wait after the last renewal that they saw. */
  durationMs: number;
  /** How long we lead without a renewal. Less than `durationMs`, so we stop before a new leader starts. */
  renewDeadlineMs: number;
  retryMs: number;
  log: Logger;
}

export const LEASE = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };

const leaseSpec = z
  .object({
    holderIdentity: z.string().optional(),
    leaseDurationSeconds: z.number().optional(),
    leaseTransitions: z.number().default(0),
  })
  .catch({ leaseTransitions: 0 });

/** Leader election. It compares no clocks: a Lease has expired once we saw it unchanged for its duration. */
export class Lease {
  readonly #kube: KubeClient;
  readonly #options: LeaseOptions;
  readonly #ref: ObjectRef;
  #seen = { version: '', at: 0 };
  #renewedAt = 0;
  #holder: ObjectMeta | undefined;

  constructor(kube: KubeClient, options: LeaseOptions) {
    // Separate connections, so that a renewal never queues behind requests that wait on a slow webhook.
    this.#kube = KubeClient.connect(kube.config, kube.signal).as(kube.impersonation);
    this.#options = options;
    this.#ref = refTo(LEASE, options);
  }

  /** The Lease's metadata when another process was last seen to hold it. */
  get holder(): ObjectMeta | undefined {
    return this.#holder;
  }

  /** If true, another process may soon become the leader. */
  get renewDeadlinePassed(): boolean {
    return this.#remainingMs <= 0;
  }

  get #remainingMs(): number {
    return this.#renewedAt + this.#options.renewDeadlineMs - performance.now();
  }

  async acquire(signal: AbortSignal): Promise<void> {
    while ((await this.#claim(signal, this.#options.renewDeadlineMs)) !== 'held') {
      await sleep(this.#options.retryMs * (1 + Math.random() / 5), signal);
    }
  }

  /** Renews until `signal` aborts, which rejects. Resolves when the Lease is lost. */
  async hold(signal: AbortSignal): Promise<void> {
    const { renewDeadlineMs, retryMs } = this.#options;
    for (;;) {
      await sleep(Math.min(retryMs, this.#remainingMs), signal);
      // A request that hangs must leave time for a retry.
      const timeoutMs = Math.min(this.#remainingMs, renewDeadlineMs / 2);
      if (timeoutMs <= 0 || (await this.#claim(signal, timeoutMs)) === 'taken') return;
    }
  }

  /** Lets a successor start at once. Call it only when all work has stopped. */
  async release(): Promise<void> {
    await this.#withTimeout(undefined, this.#options.retryMs + 2000, async (kube) => {
      const lease = await kube.get(this.#ref);
      if (lease && leaseSpec.parse(lease.spec).holderIdentity === this.#options.identity) {
        await patchLease(kube, lease, { holderIdentity: null });
      }
    });
  }

  async #claim(signal: AbortSignal, timeoutMs: number): Promise<'held' | 'taken' | 'unknown'> {
    const askedAt = performance.now();
    try {
      if (!(await this.#withTimeout(signal, timeoutMs, (kube) => this.#take(kube)))) return 'taken';
      this.#renewedAt = askedAt;
      return 'held';
    } catch (error) {
      signal.throwIfAborted();
      if (!hasStatus(error, 409))
        this.#options.log.warn({ error: messageOf(error) }, 'The Lease could not be written');
      return 'unknown';
    }
  }

  async #take(kube: KubeClient): Promise<boolean> {
    const { identity, durationMs, name, namespace, metadata } = this.#options;
    const now = new Date().toISOString().replace('Z', '000Z');
    const claim = {
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
      renewTime: now,
    };
    const lease = await kube.get(this.#ref);
    if (!lease) {
      const spec = { ...claim, acquireTime: now };
      await kube.create({ ...LEASE, metadata: { ...metadata, name, namespace }, spec });
      return true;
    }
    const {
      holderIdentity,
      leaseDurationSeconds = durationMs / 1000,
      leaseTransitions,
    } = leaseSpec.parse(lease.spec);
    const version = lease.metadata.resourceVersion ?? '';
    if (version !== this.#seen.version) this.#seen = { version, at: performance.now() };
    const ours = holderIdentity === identity;
    if (!ours && holderIdentity) {
      this.#holder = lease.metadata;
      if (performance.now() - this.#seen.at < leaseDurationSeconds * 1000) return false;
    }
    const acquisition = ours ? {} : { acquireTime: now, leaseTransitions: leaseTransitions + 1 };
    await patchLease(kube, lease, { ...claim, ...acquisition }, metadata);
    return true;
  }

  #withTimeout<T>(
    signal: AbortSignal | undefined,
    timeoutMs: number,
    task: (kube: KubeClient) => Promise<T>,
  ): Promise<T> {
    const timedOut = () => new Error('the API server did not answer in time');
    return withDeadline(signal, timeoutMs, timedOut, (bounded) => task(this.#kube.withSignal(bounded)));
  }
}

function patchLease(kube: KubeClient, lease: KubeObject, spec: object, metadata?: object) {
  const { resourceVersion } = lease.metadata;
  return kube.patch(refOf(lease), 'merge', { metadata: { ...metadata, resourceVersion }, spec });
}
