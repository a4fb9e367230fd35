import { Failure } from '../../../base/failure.ts';
import { withScratch } from '../../../base/scratch.ts';
import { type Caller, ExitError, run } from '../../../clients/exec/run.ts';
import { explainRefusal, refuseHazards } from './diagnose.ts';
import { limits, overLimit } from './limits.ts';
import { OFFLINE_ENV } from './offline.ts';
import { Stage } from './stage.ts';

/** Runs kustomize with its defaults: its restrictor on, and no Helm, functions or plugins. */
export async function runKustomize(stage: Stage, caller: Caller): Promise<Buffer> {
  const { signal } = caller;
  await refuseHazards(stage);
  return withScratch('build', async (scratch) => {
    await stage.writeTo(scratch, signal);
    try {
      const { stdout } = await run('kustomize', ['build', Stage.root], {
        ...caller,
        cwd: scratch,
        // One build is one thread's work.
        env: { ...OFFLINE_ENV, GOMAXPROCS: '1' },
        timeoutMs: limits.timeoutMs,
        maxOutputBytes: limits.outputBytes,
      });
      return stdout;
    } catch (error) {
      if (error instanceof Failure && error.reason === 'Timeout' && !signal.aborted)
        throw overLimit(error.message);
      throw error instanceof ExitError ? await explainRefusal(error.stderr, stage) : error;
    }
  });
}
