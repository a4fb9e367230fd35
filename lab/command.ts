import { type RunOptions, runProgram } from '../src/clients/exec/run.ts';

export type CommandOptions = Partial<RunOptions>;

/** Runs a program to completion, and returns its stdout. */
export async function runCommand(
  tool: string,
  args: readonly string[],
  options: CommandOptions = {},
): Promise<string> {
  const signal = new AbortController().signal;
  const { stdout } = await runProgram(tool, args, {
    signal,
    timeoutMs: 180_000,
    pool: 'waiting',
    ...options,
  });
  return stdout.toString();
}
