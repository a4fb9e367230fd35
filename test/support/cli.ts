import { noMetadataServices } from '../../lab/clouds/metadata.ts';
import { fairleadBin } from '../../lab/controller.ts';
import { type RunOptions, runProgram } from '../../src/clients/exec/run.ts';
import { labDirectory } from './lab-directory.ts';

export interface CliResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs the built command line to its end, in a clean environment. */
export async function fairlead(
  args: readonly string[],
  options: Partial<RunOptions> = {},
): Promise<CliResult> {
  // Only the global setup builds dist/, so without it this would test an old build.
  labDirectory();
  const { code, stdout, stderr } = await runProgram(process.execPath, [fairleadBin, ...args], {
    signal: new AbortController().signal,
    timeoutMs: 240_000,
    pool: 'waiting',
    okCodes: [0, 1, 2],
    ...options,
    env: { ...noMetadataServices, ...options.env },
  });
  return { code, stdout: stdout.toString(), stderr };
}
