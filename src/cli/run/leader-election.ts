import { randomUUID } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { describeError } from '../../base/failure.ts';
import type { Environment } from '../../runtime/environment.ts';
import { Lease } from '../../runtime/leader.ts';
import type { Loop } from '../../runtime/loop.ts';
import { forwardToLeader } from './forward.ts';
import { instanceScope } from './instance-scope.ts';
import type { RunFlags } from './options.ts';
import { LEASE_LABELS, reportOverlaps, SCOPE_ANNOTATION } from './overlap.ts';
import type { Listener } from './servers.ts';
import { leaseName } from './settings.ts';
import { TlsListener } from './tls-listener.ts';

/** The diagnostics channel on which undici publishes just before it writes a request's first byte. */
const BEFORE_EACH_REQUEST = 'undici:client:sendHeaders';

/** Leader election for this replica. Until it is the leader, `listeners` forward requests to the leader. */
export class LeaderElection {
  readonly name: string;
  readonly #env: Environment;
  readonly #lease: Lease;
  #leading = false;

  constructor(flags: RunFlags, env: Environment, listeners: Readonly<Record<string, Listener | undefined>>) {
    const { namespace } = env.kube.config;
    const annotations: Record<string, string> = {
      [SCOPE_ANNOTATION]: JSON.stringify(instanceScope(flags, namespace)),
    };
    for (const [name, listener] of Object.entries(listeners)) {
      if (!listener) continue;
      const addressAnnotation = `fairlead.dev/${name}-addr`;
      const own = advertisedAddress(listener, flags.advertiseHost);
      annotations[addressAnnotation] = own;
      const leaderAddress = () => this.#lease.holder?.annotations?.[addressAnnotation];
      if (listener instanceof TlsListener) {
        // After a restart, the Lease still names our own address.
        listener.leaderAddress = () =>
          this.#leading || leaderAddress() === own ? undefined : leaderAddress();
      } else listener.handler = forwardToLeader(leaderAddress);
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

  /** This replica has seen another hold the Lease, which proves that it can reach the API server. */
  get isStandingBy(): boolean {
    return !this.#leading && this.#lease.holder !== undefined;
  }

  /** Returns once elected. Losing the Lease later exits without draining, since a new leader may be active. */
  async acquire(stopping: AbortSignal, loops: () => readonly Loop[]): Promise<void> {
    const { kube, log } = this.#env;
    log.info({ lease: this.name }, 'Waiting for the Lease');
    await this.#lease.acquire(stopping);
    this.#leading = true;
    log.info({}, 'Leading');
    const exitOnLostLease = () => {
      log.error({}, 'Lost the Lease');
      process.exit(1);
    };
    this.#lease.hold(kube.signal).then(exitOnLostLease, () => log.debug({}, 'Stopped renewing the Lease'));
    // A paused process resumes work before its timers fire, so check the Lease before each request.
    subscribe(
      BEFORE_EACH_REQUEST,
      () => this.#lease.renewDeadlinePassed && !kube.signal.aborted && exitOnLostLease(),
    );
    reportOverlaps(this.#env, { name: this.name, namespace: kube.config.namespace }, loops);
  }

  release(): Promise<void> {
    return this.#lease
      .release()
      .catch((error: unknown) =>
        this.#env.log.warn({ error: describeError(error) }, 'The Lease was not released'),
      );
  }
}

function advertisedAddress({ address }: Listener, host: string | undefined): string {
  if (!host) return address;
  return `${isIPv6(host) ? `[${host}]` : host}${address.slice(address.lastIndexOf(':'))}`;
}
