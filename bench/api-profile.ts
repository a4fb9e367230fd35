import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { runCommand } from '../lab/command.ts';
import type { Rig } from './rig.ts';

/** A request for a profile must name its length, so a run of unknown length is covered in parts. */
const PART = '/debug/pprof/profile?seconds=5';

/** Writes the API server's CPU profiles, for `go tool pprof`, until it is disposed of. */
export async function profileApiServer(
  { cluster }: Rig,
  folder: string,
  name: string,
): Promise<AsyncDisposable> {
  await mkdir(folder, { recursive: true });
  const env = { KUBECONFIG: cluster.address.kubeconfig };
  let isOver = false;
  const recording = (async () => {
    for (let part = 1; !isOver; part++) {
      const file = join(folder, `api-server-${name}-${part}.pprof`);
      await runCommand('sh', ['-c', 'kubectl get --raw "$1" > "$2"', 'sh', PART, file], { env });
    }
  })();
  return {
    [Symbol.asyncDispose]() {
      isOver = true;
      return recording;
    },
  };
}
