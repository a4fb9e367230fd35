/** Starts one process and reports on it. The launcher loads this too, so it imports only Node's own modules. */
import { spawn } from 'node:child_process';
import { Duplex } from 'node:stream';

/** Plain data, so that it can be sent to the launcher. */
export interface SpawnOptions {
  command: string;
  args: readonly string[];
  cwd: string | undefined;
  env: Readonly<Record<string, string | undefined>>;
  stdin: string | Uint8Array | undefined;
}

export interface ChildObserver {
  started(pid: number): void;
  /** No more of that stream is read until a returned promise settles. */
  output(stream: 'stdout' | 'stderr', chunk: Buffer): Promise<void> | void;
  /** The process is gone, and all of its output has been reported. */
  ended(code: number | null, signal: string | null): void;
  failed(error: Error): void;
}

export type KillSignal = 'SIGTERM' | 'SIGKILL';

export interface ChildHandle {
  /** Signals the whole process group. */
  kill(signal: KillSignal): void;
}

const liveGroups = new Set<number>();
process.on('exit', () => {
  for (const pid of liveGroups) signalGroup(pid, 'SIGKILL');
});

/** `onChannel` gets our end of a socket that the program has as descriptor 3. */
export function startChild(
  launch: SpawnOptions,
  observer: ChildObserver,
  onChannel?: (channel: Duplex) => void,
): ChildHandle {
  const child = spawn(launch.command, launch.args, {
    cwd: launch.cwd,
    env: launch.env,
    // Its own process group, so that helpers such as ssh end with it.
    detached: true,
    stdio: onChannel && ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  child.on('error', observer.failed);
  const { pid } = child;
  if (pid === undefined) return { kill() {} };
  liveGroups.add(pid);
  observer.started(pid);
  const channel = child.stdio[3];
  if (channel instanceof Duplex) onChannel?.(channel.on('error', () => {}));

  for (const name of ['stdout', 'stderr'] as const) {
    const stream = child[name];
    stream.on('data', (chunk: Buffer) => {
      const taken = observer.output(name, chunk);
      if (!taken) return;
      stream.pause();
      void taken.then(() => stream.resume());
    });
  }
  // A program may exit without reading its input. Its exit code reports any failure.
  child.stdin.on('error', () => {}).end(launch.stdin);
  child.on('close', (code, signal) => {
    liveGroups.delete(pid);
    observer.ended(code, signal);
  });
  return {
    kill(signal) {
      signalGroup(pid, signal);
      // A daemon that left the group may still hold the pipes open.
      if (signal === 'SIGKILL') for (const stream of child.stdio) stream?.destroy();
    },
  };
}

function signalGroup(pid: number, signal: KillSignal): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // It has already ended.
  }
}
