import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '../../src/base/failure.ts';
import { valueAt } from '../../src/base/json.ts';
import { requireTool } from '../../src/clients/exec/tools.ts';

/** Runs an installer or a builder with this shell's environment, which holds its mirrors and authorities. */
export async function longCommand(program: string, args: readonly string[], cwd?: string): Promise<string> {
  // These would make npm act on this checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:package|lifecycle|config_(?:local_)?prefix)/.test(name),
  );
  const options = { cwd, env: Object.fromEntries(inherited), maxBuffer: 64 * 1024 * 1024 };
  try {
    return (await promisify(execFile)(requireTool(program), args, options)).stdout;
  } catch (error) {
    // buildah prints what went wrong in a step to standard output.
    throw new Error(`${messageOf(error)}\n${String(valueAt(error, 'stdout')).slice(-4000)}`);
  }
}
