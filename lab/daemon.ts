import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { appendFileSync, closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { sleep } from '../src/base/concurrency.ts';
import { requireTool } from '../src/clients/exec/tools.ts';
import { noMetadataServices } from './clouds/metadata.ts';

const START_TIMEOUT_MS = 180_000;

/**
 * Execs the program, and starts a background watcher on the stdin pipe. The kernel closes that pipe
 * when this process exits, even on `kill -9`, and the watcher then kills the whole process group.
 */
const DIE_WITH_PARENT_SCRIPT =
  'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

export interface DaemonOptions {
  program: string;
  args: readonly string[];
  /** Receives standard output and standard error, across restarts. */
  logFile: string;
  cwd?: string;
  env?: Readonly<Record<string, string | undefined>>;
  /** Polled until it returns true. A rejection counts as false. */
  isReady(): Promise<boolean>;
}

/** A server process that can be stopped and restarted, and never outlives this process. */
export class Daemon {
  readonly #options: DaemonOptions;
  #child: ChildProcess | undefined;

  constructor(options: DaemonOptions) {
    this.#options = options;
    appendFileSync(options.logFile, '');
  }

  get logFile(): string {
    return this.#options.logFile;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    if (this.#child) return;
    const { program, isReady } = this.#options;
    const child = this.#spawn();
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await isReady().catch(() => false))) {
      const ended = this.#child !== child;
      if (ended || Date.now() > deadline) {
        await this.stop();
        const what = ended ? 'ended while starting' : 'did not become ready';
        throw new Error(`${basename(program)} ${what}:\n${this.logTail()}`);
      }
      await sleep(50);
    }
  }

  /** Resolves to the exit code, which is null if the signal ended the process. */
  async stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    const child = this.#child;
    if (!child) return null;
    const exited = once(child, 'exit');
    child.kill(signal);
    await exited;
    return child.exitCode;
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.stop(signal);
    await this.start();
  }

  log(): string {
    return readFileSync(this.#options.logFile, 'utf8');
  }

  logTail(lines = 30): string {
    return this.log().trimEnd().split('\n').slice(-lines).join('\n');
  }

  #spawn(): ChildProcess {
    const { program, args, logFile, cwd, env } = this.#options;
    const log = openSync(logFile, 'a');
    const child = spawn('/bin/sh', ['-c', DIE_WITH_PARENT_SCRIPT, 'sh', requireTool(program), ...args], {
      cwd,
      env: { PATH: process.env.PATH, ...noMetadataServices, ...env },
      stdio: ['pipe', log, log],
      detached: true,
    });
    closeSync(log);
    this.#child = child;
    child.on('exit', () => {
      this.#child = undefined;
      child.stdin?.destroy();
    });
    return child;
  }
}

export interface TemporaryFolder {
  path: string;
  remove(): Promise<void>;
}

/** A folder that is removed when this process exits. `rm` retries in case a server was still writing. */
export function temporaryFolder(purpose: string): TemporaryFolder {
  const path = mkdtempSync(join(tmpdir(), `fairlead-${purpose}-`));
  const script = 'read -r _; rm -rf "$1" || { sleep 1; rm -rf "$1"; }';
  const cleaner = spawn('/bin/sh', ['-c', script, 'sh', path], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const exited = once(cleaner, 'exit');
  return {
    path,
    async remove() {
      cleaner.stdin.destroy();
      await exited;
    },
  };
}

/**
 * A free loopback port below the ephemeral range, so no outgoing connection can take it before its
 * server listens, or while that server restarts.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    // `fetch` refuses port 10080.
    const port = randomInt(10_100, 32_000);
    if ((await reserve(port)) && (await canListen(port))) return port;
  }
}

/** Binds the same UDP port until this process exits, so that no other lab process picks the number. */
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket('udp4').unref();
    socket.on('error', () => socket.close(() => resolve(false)));
    socket.bind(port, '127.0.0.1', () => resolve(true));
  });
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

export async function respondsOk(url: string): Promise<boolean> {
  const response = await fetch(url, { signal: AbortSignal.timeout(10_000) });
  await response.arrayBuffer();
  return response.ok;
}
