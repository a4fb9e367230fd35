import { abortable, sleep } from '../base/concurrency.ts';
import { describeError } from '../base/failure.ts';
import { hasStatus } from '../clients/kube/errors.ts';
import type { Environment } from './environment.ts';
import { Loop, type LoopDefinition } from './loop.ts';
import { withStandby } from './standby-loop.ts';

const SYNC_RETRY_MS = 250;
/** After an abort, the time for runs to notice and for their child processes to end. */
const ABORT_GRACE_MS = 3000;

/** Starts and stops all the loops of a process. */
export class Manager {
  readonly #env: Environment;
  readonly #working: AbortController;
  readonly #notReadyReasons = new Map<string, string>();
  #state: 'not started' | 'running' | 'stopping' = 'not started';
  #loops: readonly Loop[] = [];

  /** `working` is the controller of `env.kube.signal`. */
  constructor(env: Environment, working: AbortController) {
    this.#env = env;
    this.#working = working;
  }

  get loops(): readonly Loop[] {
    return this.#loops;
  }

  get whyNotReady(): string | undefined {
    if (this.#state !== 'running') return this.#state;
    return [...this.#notReadyReasons.values()].join('\n') || undefined;
  }

  /** Resolves when every loop has started. A loop that can't list its kind retries, and blocks no other. */
  async start(definitions: readonly LoopDefinition[], stopping: AbortSignal): Promise<void> {
    this.#loops = definitions.map((definition) => new Loop(withStandby(definition, this.#env), this.#env));
    this.#state = 'running';
    await Promise.all(this.#loops.map((loop) => this.#startLoop(loop, stopping)));
  }

  /** Lets runs finish for `graceMs`, then aborts them. */
  async stop(graceMs: number): Promise<void> {
    this.#state = 'stopping';
    const drained = Promise.all(this.#loops.map((loop) => loop.stop())).then(() => this.#env.events.flush());
    await Promise.race([drained, sleep(graceMs)]);
    this.#working.abort();
    await Promise.race([drained, sleep(ABORT_GRACE_MS)]);
  }

  async #startLoop(loop: Loop, stopping: AbortSignal): Promise<void> {
    const { kind } = loop.definition.type;
    this.#notReadyReasons.set(kind, `${kind}: listing`);
    for (;;) {
      try {
        await abortable(loop.start(), stopping);
        this.#notReadyReasons.delete(kind);
        return;
      } catch (error) {
        const fix = hasStatus(error, 403)
          ? '. Allow it in RBAC, or narrow --controllers or --watch-namespaces'
          : '';
        this.#notReadyReasons.set(kind, `${kind}: ${describeError(error)}${fix}`);
        await sleep(SYNC_RETRY_MS, stopping);
      }
    }
  }
}
