import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { Duplex } from 'node:stream';
import { Semaphore, withDeadline } from '../base/concurrency.ts';
import { Failure } from '../base/failure.ts';
import { shorten } from '../base/text.ts';
import { findTool, requireTool } from './tools.ts';

const MIB = 1024 * 1024;
const STDERR_KEPT_BYTES = 64 * 1024;
/** Time to drop locks and temporary files between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;

/** Separate pools, so that a hung server or a slow rollout can't starve builds. */
const pools = {
  compute: new Semaphore(availableParallelism() + 1),
  // Several times the workers that one namespace can hold, so its hanging servers can't take them all.
  network: new Semaphore(192),
  waiting: new Semaphore(64),
};

export interface RunOptions {
  signal: AbortSignal;
  /** Counted from when the process starts, not while it queues. Default: one minute. */
  timeoutMs?: number;
  cwd?: string;
  /** The whole environment, beside PATH, a neutral locale and a HOME that doesn't exist. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Secrets go here, in `env` or in a private file; never in arguments, which any process can read. */
  stdin?: string | Uint8Array;
  /** Gets our end of a socket that the program, and those it starts, have as descriptor 3. */
  onChannel?(channel: Duplex): void;
  pool?: keyof typeof pools;
  maxOutputBytes?: number;
  maxMemoryBytes?: number;
  /** For each file that it writes. Default: no limit. */
  maxFileBytes?: number;
  /** Exit codes that are results rather than errors. Default: 0 alone. */
  okCodes?: readonly number[];
}

export interface RunResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** A program ended badly. It is no Failure: the caller knows the reason and the fix. */
export class ExitError extends Error {
  override readonly name = 'ExitError';
  readonly code: number;
  readonly stdout: Buffer;
  readonly stderr: string;

  constructor(tool: string, { code, stdout, stderr }: RunResult) {
    super(shorten(stderr.trim(), 4000) || `${tool} exited with code ${code}`);
    this.code = code;
    this.stdout = stdout;
    this.stderr = stderr;
  }
}

const started = new Map<string, number>();
const liveGroups = new Set<number>();
process.on('exit', () => {
  for (const pid of liveGroups) signalGroup(pid, 'SIGKILL');
});

/** How many processes of each program were started, for metrics. */
export function processesStarted(): ReadonlyMap<string, number> {
  return started;
}

/** The one way to run a program: no shell, a clean environment, a deadline and limits. */
export async function run(tool: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const program = requireTool(tool);
  const { timeoutMs = 60_000, pool = 'compute', okCodes = [0] } = options;
  const timedOut = () =>
    new Failure('Timeout', `${basename(tool)} did not finish within ${timeoutMs / 1000}s`, {
      fix: 'Check that what it waits for is reachable, or raise spec.timeout',
    });
  const result = await pools[pool].run(
    () =>
      withDeadline(options.signal, timeoutMs, timedOut, (signal) =>
        supervise(program, args, { ...options, signal }),
      ),
    options.signal,
  );
  if (!okCodes.includes(result.code)) throw new ExitError(basename(tool), result);
  return result;
}

/** Wraps a command so that it dies with us and can't take the machine's memory, where Linux allows. */
function confined(
  program: string,
  args: readonly string[],
  maxMemoryBytes: number,
  maxFileBytes?: number,
): string[] {
  const fileLimit = maxFileBytes ? [`--fsize=${maxFileBytes}`] : [];
  const setpriv = findTool('setpriv');
  const prlimit = findTool('prlimit');
  return [
    ...(setpriv ? [setpriv, '--pdeathsig', 'KILL', '--'] : []),
    // The data limit, not the address space: Go programs reserve far more than they use.
    ...(prlimit ? [prlimit, `--data=${maxMemoryBytes}`, '--core=0', ...fileLimit, '--'] : []),
    program,
    ...args,
  ];
}

/** Settles only once the process is gone, so that a caller's lock covers its whole life. */
function supervise(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const { signal, maxOutputBytes = 128 * MIB, maxMemoryBytes = 2048 * MIB } = options;
  const name = basename(program);
  const [command = program, ...commandArgs] = confined(program, args, maxMemoryBytes, options.maxFileBytes);
  started.set(name, (started.get(name) ?? 0) + 1);

  return new Promise((resolve, reject) => {
    const child = spawn(command, commandArgs, {
      cwd: options.cwd,
      env: { PATH: process.env.PATH, HOME: '/nonexistent', LC_ALL: 'C', ...options.env },
      // Its own process group, so that helpers such as ssh end with it.
      detached: true,
      stdio: options.onChannel && ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    child.on('error', reject);
    const { pid } = child;
    if (pid === undefined) return;
    liveGroups.add(pid);
    const channel = child.stdio[3];
    if (channel instanceof Duplex) options.onChannel?.(channel.on('error', () => {}));

    const stdout: Buffer[] = [];
    let stdoutBytes = 0;
    let stderr = '';
    let stoppedBy: unknown;
    let killTimer: NodeJS.Timeout | undefined;
    const stop = (why: unknown) => {
      if (killTimer) return;
      stoppedBy = why;
      signalGroup(pid, 'SIGTERM');
      killTimer = setTimeout(() => {
        signalGroup(pid, 'SIGKILL');
        // A daemon that left the group may still hold the pipes open.
        for (const stream of child.stdio) stream?.destroy();
      }, GRACE_MS);
    };
    const abort = () => stop(signal.reason);
    signal.addEventListener('abort', abort, { once: true });

    child.stdout.on('data', (chunk: Buffer) => {
      stdoutBytes += chunk.length;
      if (stdoutBytes <= maxOutputBytes) stdout.push(chunk);
      else stop(overLimit(`${name} printed more than ${maxOutputBytes / MIB} MiB`));
    });
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      stderr = shorten(stderr + chunk, STDERR_KEPT_BYTES);
    });
    // A program may exit without reading its input; its exit code tells that story.
    child.stdin.on('error', () => {}).end(options.stdin);

    child.on('close', (code, killedBy) => {
      liveGroups.delete(pid);
      clearTimeout(killTimer);
      signal.removeEventListener('abort', abort);
      if (killTimer) reject(stoppedBy);
      else if (code !== 0 && /^(?:fatal|runtime)\b.*(?:out of|cannot allocate) memory/im.test(stderr)) {
        reject(overLimit(`${name} needed more than ${maxMemoryBytes / MIB} MiB of memory`));
      } else if (code === null) reject(new Error(`${name} was ended by ${killedBy}`));
      else resolve({ code, stdout: joined(stdout, stdoutBytes), stderr });
    });
  });
}

/** Not `Buffer.concat`: a short result would share a pooled 8 KiB, which a cache would keep and not count. */
function joined(chunks: readonly Buffer[], size: number): Buffer {
  const whole = Buffer.allocUnsafeSlow(size);
  let offset = 0;
  for (const chunk of chunks) offset += chunk.copy(whole, offset);
  return whole;
}

function overLimit(message: string): Failure {
  return new Failure('LimitExceeded', message, {
    fix: 'Look for a loop in the input, or split it into smaller parts',
  });
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // It has already ended.
  }
}
