import { Failure } from '../../base/failure.ts';
import { type RunOptions, runProgram } from '../exec/run.ts';

const TIMEOUT_MS = 20_000;

/** Runs gpg or ssh-keygen and returns stdout. A user's key can be slow, so it avoids the builds' pool. */
export async function runKeyTool(
  tool: 'gpg' | 'ssh-keygen',
  args: readonly string[],
  options: Pick<RunOptions, 'signal' | 'env' | 'stdin' | 'okCodes'>,
): Promise<Buffer> {
  try {
    return (await runProgram(tool, args, { ...options, pool: 'network', timeoutMs: TIMEOUT_MS })).stdout;
  } catch (error) {
    if (!(error instanceof Failure && error.reason === 'Timeout') || options.signal.aborted) throw error;
    throw new Failure('LimitExceeded', `${tool} needed more than ${TIMEOUT_MS / 1000}s for the key`, {
      fix: 'Use a smaller key, or protect it with fewer rounds',
    });
  }
}
