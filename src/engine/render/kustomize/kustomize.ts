import { Failure } from '../../../base/failure.ts';
import { withTempDir } from '../../../base/temp-dir.ts';
import { type Caller, ExitError, runProgram } from '../../../clients/exec/run.ts';
import { explainKustomizeError, refuseUnsafeYaml } from './diagnose.ts';
import { limits, overLimit } from './limits.ts';
import { OFFLINE_ENV } from './offline.ts';
import { BuildStage } from './stage.ts';

/** Runs kustomize with its defaults: its restrictor on, and no Helm, functions or plugins. */
export async function runKustomize(stage: BuildStage, caller: Caller): Promise<Buffer> {
  const { signal } = caller;
  await refuseUnsafeYaml(stage);
  return withTempDir('build', async (scratch) => {
    try {
      const { stdout } = await runProgram('kustomize', ['build', BuildStage.root], {
        ...caller,
        cwd: scratch,
        files: { bytes: stage.writtenBytes, write: () => stage.writeTo(scratch, signal) },
        // One build is one thread's work.
        env: { ...OFFLINE_ENV, GOMAXPROCS: '1' },
        timeoutMs: limits.timeoutMs,
        maxOutputBytes: limits.outputBytes,
      });
      return stdout;
    } catch (error) {
      if (error instanceof Failure && error.reason === 'Timeout' && !signal.aborted)
        throw overLimit(error.message);
      throw error instanceof ExitError ? await explainKustomizeError(error.stderr, stage) : error;
    }
  });
}
