import { runProgram } from '../../../src/clients/exec/run.ts';
import { temporaryFolder } from '../git/backend.ts';

/** Runs the real kubectl, helm or crane, with an empty home and none of this process's variables. */
export async function real(
  tool: 'kubectl' | 'helm' | 'crane',
  args: string[],
  env: Record<string, string> = {},
) {
  const { code, stdout, stderr } = await runProgram(tool, args, {
    signal: new AbortController().signal,
    pool: 'network',
    okCodes: [0, 1],
    env: { HOME: await temporaryFolder(), ...env },
  });
  return { ok: code === 0, stdout: stdout.toString().trim(), stderr };
}
