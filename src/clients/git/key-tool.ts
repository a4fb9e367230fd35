import { Failure } from '../../base/failure.ts';
import { type RunOptions, run } from '../exec/run.ts';

const TIMEOUT_MS = 20_000;

/** Runs a program on a user's key, and gives its output. A key decides how long that takes, so it holds up no build. */
export async function runWithKey(
  tool: 'gpg' | 'ssh-keygen',
  args: readonly string[],
  options: Pick<RunOptions, 'signal' | 'env' | 'stdin' | 'okCodes'>,
): Promise<Buffer> {
  try {
    return (await run(tool, args, { ...options, pool: 'network', timeoutMs: TIMEOUT_MS })).stdout;
  } catch (error) {
    if (!(error instanceof Failure && error.reason === 'Timeout') || options.signal.aborted) throw error;
    throw new Failure('LimitExceeded', `${tool} needed more than ${TIMEOUT_MS / 1000}s for the key`, {
      fix: 'Use a smaller key, or protect it with fewer rounds',
    });
  }
}
