import { basename } from 'node:path';
import type { Duplex } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { withDeadline } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { truncateMiddle } from '../../base/text.ts';
import { type ChildHandle, type ChildObserver, type SpawnOptions, startChild } from './child.ts';
import { limitPrefix, tooOldFailure } from './host-programs.ts';
import { Launcher } from './launcher.ts';
import {
  goEnvironment,
  maxProgramBytes,
  type PoolName,
  pools,
  processScheduler,
  reservedBytesOf,
} from './pools.ts';
import type { ProcessRequest } from './process-scheduler.ts';
import { processUsage } from './resources.ts';
import { requireTool } from './tools.ts';

export const DEFAULT_TIMEOUT_MS = 60_000;
const MIB = 1024 * 1024;
const STDERR_KEPT_BYTES = 64 * 1024;
/** Time to drop locks and temporary files between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;

/** On whose behalf a program runs. */
export interface Caller {
  signal: AbortSignal;
  /** Namespaces are served round-robin, so one's slow builds or rollouts can't delay another's. */
  namespace?: string | undefined;
}

export interface RunOptions extends Caller, Pick<ProcessRequest, 'whileQueued'> {
  /** Counted from when the process starts, not while it queues. Default: one minute. */
  timeoutMs?: number;
  /** Users can raise `timeoutMs` through `spec.timeout`. */
  timedBySpec?: boolean;
  cwd?: string;
  /** The whole environment, beside PATH, a neutral locale and a HOME that doesn't exist. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Secrets go here, in `env` or in a private file; never in arguments, which any process can read. */
  stdin?: string | Uint8Array;
  /** Gets our end of a socket that the program, and those it starts, have as descriptor 3. */
  onChannel?(channel: Duplex): void;
  pool?: PoolName;
  /** The size of the program's input, used to estimate how much memory it needs. */
  inputBytes?: number | undefined;
  /** Files for it to read. TMPDIR may be in memory, so they are written only at its turn, and count as its memory. */
  files?: { bytes: number; write(): Promise<void> } | undefined;
  maxOutputBytes?: number;
  /** The error for exceeding `maxOutputBytes`, if the caller knows the cause and the fix. */
  tooMuchOutput?(limit: string): Failure;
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

/** An unexpected exit code. Not a Failure, because only the caller knows the reason and the fix. */
export class ExitError extends Error {
  override readonly name = 'ExitError';
  readonly code: number;
  readonly stdout: Buffer;
  readonly stderr: string;

  constructor(tool: string, { code, stdout, stderr }: RunResult) {
    super(truncateMiddle(stderr.trim(), 4000) || `${tool} exited with code ${code}`);
    this.code = code;
    this.stdout = stdout;
    this.stderr = stderr;
  }
}

const GO_PROGRAMS = new Set(['helm', 'kustomize', 'sops']);

const started = new Map<string, number>();
let launcher: Launcher | undefined;

/** Call this in a process that grows large. That process must then end with `process.exit`. */
export function useLauncher(): void {
  launcher ??= new Launcher();
}

/** How many processes of each program were started, for metrics. */
export function processesStarted(): ReadonlyMap<string, number> {
  return started;
}

/** The one way to run a program: no shell, a clean environment, a deadline and limits. */
export async function runProgram(
  tool: string,
  args: readonly string[],
  options: RunOptions,
): Promise<RunResult> {
  const program = requireTool(tool);
  const { timeoutMs = DEFAULT_TIMEOUT_MS, pool = 'compute', okCodes = [0] } = options;
  const timedOut = () =>
    new Failure('Timeout', `${basename(tool)} did not finish within ${timeoutMs / 1000}s`, {
      code: 'TimedOut',
      fix: `Check that what it waits for is reachable${options.timedBySpec ? ', or raise spec.timeout' : ''}`,
    });
  const reservedBytes = reservedBytesOf(pool, options.inputBytes);
  const env = { ...(GO_PROGRAMS.has(tool) && goEnvironment(reservedBytes)), ...options.env };
  let pid: number | undefined;
  const onStart = (id: number) => {
    pid = id;
  };
  const usage = () => (pid === undefined ? undefined : processUsage(pid));
  const { signal, namespace, whileQueued, files } = options;
  const fileBytes = files?.bytes;
  const request = { pool: pools[pool], namespace, reservedBytes, fileBytes, signal, whileQueued, usage };
  const { maxMemoryBytes = maxProgramBytes(fileBytes) } = options;
  const result = await processScheduler.run(request, async () => {
    const prefix = await limitPrefix(maxMemoryBytes, options.maxFileBytes);
    await files?.write();
    return withDeadline(signal, timeoutMs, timedOut, (signal) =>
      supervise(program, args, { ...options, env, signal, maxMemoryBytes, prefix }, onStart),
    );
  });
  if (okCodes.includes(result.code)) return result;
  throw (await tooOldFailure(tool, program)) ?? new ExitError(basename(tool), result);
}

/** Settles only once the process is gone, so that a caller's lock covers its whole life. */
function supervise(
  program: string,
  args: readonly string[],
  options: RunOptions & { maxMemoryBytes: number; prefix: readonly string[] },
  onStart: ChildObserver['started'],
): Promise<RunResult> {
  const { signal, maxOutputBytes = 128 * MIB, maxMemoryBytes, prefix } = options;
  const name = basename(program);
  const { tooMuchOutput = (limit) => overLimit(`${name} printed more than ${limit}`) } = options;
  const [command = program, ...commandArgs] = [...prefix, program, ...args];
  started.set(name, (started.get(name) ?? 0) + 1);
  const env = { PATH: process.env.PATH, HOME: '/nonexistent', LC_ALL: 'C', ...options.env };
  const launch = { command, args: commandArgs, cwd: options.cwd, env, stdin: options.stdin };

  return new Promise((resolve, reject) => {
    const stdout: Buffer[] = [];
    let stdoutBytes = 0;
    const decoder = new StringDecoder();
    let stderr = '';
    let stoppedBy: unknown;
    let killTimer: NodeJS.Timeout | undefined;
    const stop = (why: unknown) => {
      if (killTimer) return;
      stoppedBy = why;
      child.kill('SIGTERM');
      killTimer = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
    };
    const abort = () => stop(signal.reason);
    const stopWatching = () => {
      clearTimeout(killTimer);
      signal.removeEventListener('abort', abort);
    };

    const observer: ChildObserver = {
      started: onStart,
      output(stream, chunk) {
        if (stream === 'stderr') {
          stderr = truncateMiddle(stderr + decoder.write(chunk), STDERR_KEPT_BYTES);
          return;
        }
        stdoutBytes += chunk.length;
        if (stdoutBytes <= maxOutputBytes) stdout.push(chunk);
        else stop(tooMuchOutput(`${maxOutputBytes / MIB} MiB`));
      },
      ended(code, killedBy) {
        stopWatching();
        if (killTimer) reject(stoppedBy);
        else if (code !== 0 && /^(?:fatal|runtime)\b.*(?:out of|cannot allocate) memory/im.test(stderr)) {
          const failure = overLimit(`${name} needed more than ${maxMemoryBytes / MIB} MiB of memory`);
          reject(failure.with({ code: 'OutOfMemory' }));
        } else if (code === null) reject(new Error(`${name} was ended by ${killedBy}`));
        else resolve({ code, stdout: concatUnpooled(stdout, stdoutBytes), stderr });
      },
      failed(error) {
        stopWatching();
        reject(error);
      },
    };
    const child = start(launch, observer, options.onChannel);
    signal.addEventListener('abort', abort, { once: true });
  });
}

function start(
  launch: SpawnOptions,
  observer: ChildObserver,
  onChannel: RunOptions['onChannel'],
): ChildHandle {
  // A channel is a socket between us and the program, so we must be its parent.
  if (!launcher || onChannel) return startChild(launch, observer, onChannel);
  if (launcher.isGone) launcher = new Launcher();
  return launcher.start(launch, observer);
}

/** Not `Buffer.concat`: a short result would retain a pooled 8 KiB buffer, which caches don't count. */
function concatUnpooled(chunks: readonly Buffer[], size: number): Buffer {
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
