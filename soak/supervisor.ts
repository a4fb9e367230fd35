import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '../lab/daemon.ts';

/** Starts the controller again whenever it ends, as a kubelet would. */
export class Supervisor {
  /** The end of the log, for each time that a ready controller ended though nobody had killed it. */
  readonly crashes: string[] = [];
  readonly #daemon: Daemon;
  readonly #supervising: Promise<void>;
  #state: 'ready' | 'starting' | 'stopped' = 'ready';
  #killed: number | undefined;

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
    this.#supervising = this.#supervise();
  }

  get isReady(): boolean {
    return this.#state === 'ready' && this.#daemon.pid !== undefined && this.#daemon.pid !== this.#killed;
  }

  /** Resolves to false if there was no ready controller to kill. */
  async kill(signal: NodeJS.Signals): Promise<boolean> {
    if (!this.isReady) return false;
    this.#killed = this.#daemon.pid;
    await this.#daemon.stop(signal);
    return true;
  }

  async stop(): Promise<void> {
    this.#state = 'stopped';
    await this.#daemon.stop();
    await this.#supervising;
  }

  async #supervise(): Promise<void> {
    for (let pid = this.#daemon.pid; this.#state !== 'stopped'; await sleep(50)) {
      if (this.#daemon.pid !== undefined) continue;
      if (this.#state === 'ready' && pid !== this.#killed) this.crashes.push(this.#daemon.logTail(15));
      this.#state = 'starting';
      // It may refuse to start while the API server is down.
      await this.#daemon.start().catch(() => {});
      pid = this.#daemon.pid;
      if (pid !== undefined && this.#state === 'starting') this.#state = 'ready';
    }
  }
}
