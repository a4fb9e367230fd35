import { type ChildProcess, fork } from 'node:child_process';
import type { Child, Ending, Launch, Observer } from './child.ts';

export type Order = { id: number } & ({ launch: Launch } | { end: Ending });

export type Report = { id: number } & (
  | { pid: number }
  | { stream: 'stdout' | 'stderr'; chunk: Buffer }
  | { code: number | null; signal: string | null }
  | { error: string; errorCode: string | undefined }
);

/**
 * Has a small process of ours start programs. Node starts one by forking, which stops the event loop for a time
 * that grows with the process's memory. In the controller that would make each build cost more, the more
 * objects there are.
 */
export class Launcher {
  readonly #process: ChildProcess;
  readonly #observers = new Map<number, Observer>();
  #lastId = 0;
  #isGone = false;

  constructor() {
    this.#process = fork(new URL('./launcher-main.js', import.meta.url), {
      execArgv: ['--max-semi-space-size=1', '--v8-pool-size=1'],
      // These would load a debugger, an agent or certificates that it has no use for.
      env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // Ctrl-C must not reach it, since we finish the work under way.
      detached: true,
    })
      .on('message', (report: Report) => this.#deliver(report))
      .on('error', (error) => this.#abandon(error.message))
      .on('close', (code, signal) => this.#abandon(signal ?? `exit code ${code}`));
  }

  /** Then it starts nothing more, and another must take its place. */
  get isGone(): boolean {
    return this.#isGone;
  }

  start(launch: Launch, observer: Observer): Child {
    const id = ++this.#lastId;
    this.#observers.set(id, observer);
    this.#send({ id, launch });
    return { end: (signal) => this.#send({ id, end: signal }) };
  }

  #send(order: Order): void {
    // If it can't be sent, the launcher has ended, which fails every run that it had.
    if (this.#process.connected) this.#process.send(order, () => {});
  }

  #deliver(report: Report): void {
    const observer = this.#observers.get(report.id);
    if ('pid' in report) return void observer?.started(report.pid);
    if ('chunk' in report) return void observer?.output(report.stream, report.chunk);
    this.#observers.delete(report.id);
    if ('error' in report)
      observer?.failed(Object.assign(new Error(report.error), { code: report.errorCode }));
    else observer?.ended(report.code, report.signal);
  }

  #abandon(cause: string): void {
    this.#isGone = true;
    const message = `the process that starts Fairlead's programs was lost (${cause}); another takes its place`;
    // The code marks it as the machine's fault, not the input's.
    const error = Object.assign(new Error(message), { code: 'ECHILD' });
    for (const observer of this.#observers.values()) observer.failed(error);
    this.#observers.clear();
  }
}
