import { type ChildProcess, fork } from 'node:child_process';
import type { ChildHandle, ChildObserver, KillSignal, SpawnOptions } from './child.ts';

export type LauncherRequest = { id: number } & ({ launch: SpawnOptions } | { kill: KillSignal });

export type LauncherEvent = { id: number } & (
  | { pid: number }
  | { stream: 'stdout' | 'stderr'; chunk: Buffer }
  | { code: number | null; signal: string | null }
  | { error: string; errorCode: string | undefined }
);

/**
 * Starts programs from a small helper process. Node starts a program by forking, which blocks the event loop
 * for a time that grows with memory use. In the controller, builds would get slower as objects are added.
 */
export class Launcher {
  readonly #process: ChildProcess;
  readonly #observers = new Map<number, ChildObserver>();
  #lastId = 0;
  #isGone = false;

  constructor() {
    this.#process = fork(new URL('./launcher-main.js', import.meta.url), {
      execArgv: ['--max-semi-space-size=1', '--v8-pool-size=1'],
      // These would load a debugger, an agent or certificates that the launcher doesn't need.
      env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // Ctrl-C must not reach the launcher, because the controller finishes running work before it exits.
      detached: true,
    })
      .on('message', (event: LauncherEvent) => this.#deliver(event))
      .on('error', (error) => this.#failAll(error.message))
      .on('close', (code, signal) => this.#failAll(signal ?? `exit code ${code}`));
  }

  /** If true, this launcher can start nothing more and must be replaced. */
  get isGone(): boolean {
    return this.#isGone;
  }

  start(launch: SpawnOptions, observer: ChildObserver): ChildHandle {
    const id = ++this.#lastId;
    this.#observers.set(id, observer);
    this.#send({ id, launch });
    return { kill: (signal) => this.#send({ id, kill: signal }) };
  }

  #send(request: LauncherRequest): void {
    // If sending fails, the launcher has exited, and `#failAll` fails all of its runs.
    if (this.#process.connected) this.#process.send(request, () => {});
  }

  #deliver(event: LauncherEvent): void {
    const observer = this.#observers.get(event.id);
    if ('pid' in event) return void observer?.started(event.pid);
    if ('chunk' in event) return void observer?.output(event.stream, event.chunk);
    this.#observers.delete(event.id);
    if ('error' in event) observer?.failed(Object.assign(new Error(event.error), { code: event.errorCode }));
    else observer?.ended(event.code, event.signal);
  }

  #failAll(cause: string): void {
    this.#isGone = true;
    const message = `the process that starts Fairlead's programs was lost (${cause}); another takes its place`;
    // The code marks this as a system error, not an error in the user's input.
    const error = Object.assign(new Error(message), { code: 'ECHILD' });
    for (const observer of this.#observers.values()) observer.failed(error);
    this.#observers.clear();
  }
}
