import { randomUUID } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { describe } from '../../base/failure.ts';
import type { Environment } from '../../runtime/environment.ts';
import { Lease } from '../../runtime/leader.ts';
import type { Loop } from '../../runtime/loop.ts';
import { forwardTo } from './forward.ts';
import { addressKey, LEASE_LABELS, SHARE } from './lease-metadata.ts';
import type { RunFlags } from './options.ts';
import { reportOverlaps } from './overlap.ts';
import type { Listener } from './servers.ts';
import { leaseName } from './settings.ts';
import { shareOf } from './share.ts';

/** undici announces here that it is about to write a request's first byte. */
const BEFORE_EACH_REQUEST = 'undici:client:sendHeaders';

/** This replica's part in leader election. Until it leads, `listeners` forward to the replica that does. */
export class Election {
  readonly name: string;
  readonly #env: Environment;
  readonly #lease: Lease;
  #leading = false;

  constructor(flags: RunFlags, env: Environment, listeners: Readonly<Record<string, Listener | undefined>>) {
    const { namespace } = env.kube.config;
    const annotations: Record<string, string> = { [SHARE]: JSON.stringify(shareOf(flags, namespace)) };
    for (const [name, listener] of Object.entries(listeners)) {
      if (!listener) continue;
      annotations[addressKey(name)] = reachableAt(listener, flags.advertiseHost);
      listener.handler = forwardTo(() => this.#lease.holder?.annotations?.[addressKey(name)]);
    }
    this.name = leaseName(flags, env.settings);
    this.#env = env;
    this.#lease = new Lease(env.kube, {
      name: this.name,
      namespace,
      identity: `${hostname()}_${randomUUID()}`,
      metadata: { labels: LEASE_LABELS, annotations },
      durationMs: flags.leaderElectionLeaseDuration,
      renewDeadlineMs: flags.leaderElectionRenewDeadline,
      retryMs: flags.leaderElectionRetryPeriod,
      log: env.log,
    });
  }

  get isLeading(): boolean {
    return this.#leading;
  }

  /** It has seen another hold the Lease, which proves that it can reach the API server and take over. */
  get isStandingBy(): boolean {
    return !this.#leading && this.#lease.holder !== undefined;
  }

  /** Returns once we lead. From then on, losing the Lease ends the process with no draining: another may be working. */
  async lead(stopping: AbortSignal, loops: () => readonly Loop[]): Promise<void> {
    const { kube, log } = this.#env;
    log.info({ lease: this.name }, 'Waiting for the Lease');
    await this.#lease.acquire(stopping);
    this.#leading = true;
    log.info({}, 'Leading');
    const abdicate = () => {
      log.error({}, 'Lost the Lease');
      process.exit(1);
    };
    this.#lease.hold(kube.signal).then(abdicate, () => log.debug({}, 'Stopped renewing the Lease'));
    // A process that was paused resumes its work before its timers fire, so each request asks for itself.
    subscribe(BEFORE_EACH_REQUEST, () => this.#lease.hasLapsed && !kube.signal.aborted && abdicate());
    reportOverlaps(this.#env, { name: this.name, namespace: kube.config.namespace }, loops);
  }

  resign(): Promise<void> {
    return this.#lease
      .release()
      .catch((error: unknown) =>
        this.#env.log.warn({ error: describe(error) }, 'The Lease was not released'),
      );
  }
}

function reachableAt({ address }: Listener, host: string | undefined): string {
  if (!host) return address;
  return `${isIPv6(host) ? `[${host}]` : host}${address.slice(address.lastIndexOf(':'))}`;
}
