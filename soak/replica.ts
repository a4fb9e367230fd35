import { setTimeout as sleep } from 'node:timers/promises';
import type { Controller } from '../lab/controller.ts';
import type { Daemon } from '../lab/daemon.ts';
import type { FaultProxy } from '../lab/fault-proxy.ts';

/** What a leader logs before it exits, when it could not renew. */
export const LEASE_LOST = 'Lost the Lease';
const RESTART_PAUSE_MS = 1000;

/** One `fairlead run`, started again whenever it ends, as a kubelet would. */
export class Replica {
  readonly name: string;
  readonly daemon: Daemon;
  /** Its own proxy to the API server, so that it can be cut off alone. */
  readonly apiProxy: FaultProxy;
  /** The invariants that it broke, by the check that reports it. */
  readonly violations = { crashes: [] as string[], leaders: [] as string[] };
  /** How often it exited because it lost the Lease. */
  leasesLost = 0;
  readonly #metrics: string;
  readonly #supervising: Promise<void>;
  #state: 'ready' | 'starting' | 'stopped' = 'ready';
  #killed: number | undefined;

  constructor(name: string, { daemon, urls }: Controller, apiProxy: FaultProxy) {
    this.name = name;
    this.daemon = daemon;
    this.apiProxy = apiProxy;
    this.#metrics = `${urls.metrics}/metrics`;
    this.#supervising = this.#supervise();
  }

  get isReady(): boolean {
    return this.#state === 'ready' && this.#isAlive;
  }

  get #isAlive(): boolean {
    return this.daemon.pid !== undefined && this.daemon.pid !== this.#killed;
  }

  wasKilled(pid: number | undefined): boolean {
    return pid === this.#killed;
  }

  /** According to its own metrics. */
  async leads(): Promise<boolean> {
    const metrics = await fetch(this.#metrics, { signal: AbortSignal.timeout(5000) })
      .then((response) => response.text())
      .catch(() => '');
    return this.#isAlive && /^leader_election_master_status\S* 1$/m.test(metrics);
  }

  /** Resolves to false if there was nothing to kill. */
  async kill(signal: NodeJS.Signals): Promise<boolean> {
    if (!this.#isAlive) return false;
    this.#killed = this.daemon.pid;
    await this.daemon.stop(signal);
    return true;
  }

  /** Returns a function that resumes it. */
  freeze(): () => void {
    const { pid } = this.daemon;
    const send = (signal: NodeJS.Signals) => {
      if (pid !== undefined && pid === this.daemon.pid) process.kill(pid, signal);
    };
    send('SIGSTOP');
    return () => send('SIGCONT');
  }

  /** Its requests to the API server get no answer. Returns a function that reconnects it. */
  cutOff(): () => void {
    let isCutOff = true;
    this.apiProxy.inject('hang', { when: () => isCutOff });
    this.apiProxy.dropConnections();
    return () => {
      isCutOff = false;
      this.apiProxy.dropConnections();
    };
  }

  async stop(): Promise<void> {
    this.#state = 'stopped';
    await this.daemon.stop();
    await this.#supervising;
  }

  async #supervise(): Promise<void> {
    for (let pid = this.daemon.pid; this.#state !== 'stopped'; await sleep(50)) {
      if (this.daemon.pid !== undefined) continue;
      if (this.daemon.logTail(1).includes(LEASE_LOST)) this.leasesLost++;
      else if (this.#state === 'ready' && pid !== this.#killed)
        this.violations.crashes.push(this.daemon.logTail(15));
      this.#state = 'starting';
      // It may refuse to start while the API server is down.
      await this.daemon.start().catch(() => sleep(RESTART_PAUSE_MS));
      pid = this.daemon.pid;
      if (pid !== undefined && this.#state === 'starting') this.#state = 'ready';
    }
  }
}

/** The first of `replicas` to say that it leads, or undefined if none has after `ms`. */
export async function untilLeader(replicas: readonly Replica[], ms: number): Promise<Replica | undefined> {
  for (const deadline = Date.now() + ms; ; await sleep(250)) {
    for (const replica of replicas) if (await replica.leads()) return replica;
    if (Date.now() >= deadline) return undefined;
  }
}
