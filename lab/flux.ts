import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram } from '../src/clients/exec/run.ts';
import type { ClusterAddress } from './cluster.ts';
import { kubeconfigOf } from './kube-client.ts';

export interface FluxResult {
  code: number;
  stdout: string;
  stderr: string;
}

/**
 * Runs the real `flux` against the lab's cluster, with its home in `folder`. Its kubeconfig names no other server.
 * Don't use the commands that ask GitHub for a release: `install`, `bootstrap` and `check`.
 * `build` and `diff` write to the folder of `--path`, so nothing else may read it while they run.
 */
export async function flux(
  address: ClusterAddress,
  folder: string,
  args: readonly string[],
  contextNamespace?: string,
): Promise<FluxResult> {
  const home = await mkdtemp(join(folder, 'flux-'));
  const kubeconfig = join(home, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf(address, { namespace: contextNamespace }), { mode: 0o600 });
  const { code, stdout, stderr } = await runProgram('flux', [...args, `--kubeconfig=${kubeconfig}`], {
    env: { HOME: home, TMPDIR: home },
    signal: new AbortController().signal,
    timeoutMs: 120_000,
    pool: 'waiting',
    okCodes: [0, 1, 2],
  });
  return { code, stdout: stdout.toString(), stderr };
}
