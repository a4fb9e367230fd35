import { type RunOptions, run } from '../src/clients/exec/run.ts';

export type CommandOptions = Partial<RunOptions>;

/** Runs a program to its end, and returns what it printed. */
export async function command(
  tool: string,
  args: readonly string[],
  options: CommandOptions = {},
): Promise<string> {
  const signal = new AbortController().signal;
  const { stdout } = await run(tool, args, { signal, timeoutMs: 180_000, pool: 'waiting', ...options });
  return stdout.toString();
}
