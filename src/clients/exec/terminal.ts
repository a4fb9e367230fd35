/** Runs a program that may talk to the user, such as a kubeconfig's credential plugin. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isatty } from 'node:tty';
import { requireTool } from './tools.ts';

const MAX_OUTPUT_BYTES = 1024 * 1024;

export interface TerminalOptions {
  env: NodeJS.ProcessEnv;
  /** Lets it read our stdin. Its stderr is always ours. */
  readsStdin: boolean;
  signal: AbortSignal;
}

const running = new Set<{ since: number }>();
let finishedMs = 0;

export function stdinIsTerminal(): boolean {
  return isatty(0);
}

/** Whether a person can see what a program asks. */
export function isAttended(): boolean {
  return isatty(0) || isatty(2);
}

/** While this holds, nothing else may draw on the terminal. */
export function isTerminalInUse(): boolean {
  return running.size > 0;
}

/** How long such programs have had a person's attention so far. No deadline counts that time. */
export function attendedMs(): number {
  if (!isAttended()) return 0;
  return [...running].reduce((sum, { since }) => sum + performance.now() - since, finishedMs);
}

/**
 * Returns its stdout. Unlike `runProgram`, this sets no deadline and no limits, which a browser that the program
 * opens would inherit. It also stays in our process group, since only that may read from the terminal.
 */
export async function runInTerminal(
  tool: string,
  args: readonly string[],
  { env, readsStdin, signal }: TerminalOptions,
): Promise<string> {
  const child = spawn(requireTool(tool), args, {
    env,
    signal,
    stdio: [readsStdin ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const run = { since: performance.now() };
  const stop = () => child.kill();
  running.add(run);
  process.once('exit', stop);
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (output.length < MAX_OUTPUT_BYTES) output += text;
  });
  try {
    const [code, killedBy] = await once(child, 'close');
    if (code !== 0) throw new Error(killedBy ? `it was ended by ${killedBy}` : `it exited with code ${code}`);
    return output;
  } finally {
    // After an abort, neither it nor a program that it started may keep us alive.
    child.stdout.destroy();
    child.unref();
    process.off('exit', stop);
    running.delete(run);
    finishedMs += performance.now() - run.since;
  }
}
