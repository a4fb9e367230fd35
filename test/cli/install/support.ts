import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { ControllerOptions } from '../../../lab/controller.ts';
import type { Target } from '../../../lab/kube-client.ts';
import { projectRoot } from '../../../lab/tools.ts';
import { listAt, valueAt } from '../../../src/base/json.ts';
import { runProgram } from '../../../src/clients/exec/run.ts';
import { type Cluster, expect, fairlead } from '../../support/index.ts';

export const IMAGE = '--image=registry.test/fairlead:1.0.0';
export const CHART = join(projectRoot, 'deploy', 'chart');

export function runIn(cluster: Cluster, verb: string, ...args: string[]) {
  return fairlead([verb, '--kubeconfig', cluster.kubeconfig, ...args]);
}

/**
 * What a kubelet would start for a Deployment: its arguments and its service account's token. Loopback
 * stands in for the Pod's address, and a folder for its volume.
 */
export async function podOf(
  cluster: Cluster,
  deployment: Target,
  folder: string,
): Promise<ControllerOptions> {
  const { metadata, spec } = await cluster.get(deployment);
  const pod = valueAt(spec, 'template', 'spec');
  const volume = await mkdtemp(join(folder, 'data-'));
  const args = listAt(listAt(pod, 'containers')[0], 'args')
    .slice(1)
    .map((arg) =>
      String(arg)
        .replace('$(POD_IP)', '127.0.0.1')
        .replace(/=\/data$/, `=${volume}`),
    );
  const kubeconfig = await cluster.kubeconfigFor(
    String(valueAt(pod, 'serviceAccountName')),
    metadata.namespace,
  );
  return { args, kubeconfig };
}

/** Asks the API server whether the service account `namespace:name` may do something, as `kubectl auth can-i` puts it. */
export async function can(cluster: Cluster, account: string, ...request: string[]): Promise<boolean> {
  const args = [
    '--kubeconfig',
    cluster.kubeconfig,
    'auth',
    'can-i',
    `--as=system:serviceaccount:${account}`,
    ...request,
  ];
  const { stdout } = await runProgram('kubectl', args, {
    signal: new AbortController().signal,
    okCodes: [0, 1],
  });
  expect(`${stdout}`).toMatch(/^yes|^no/);
  return `${stdout}`.startsWith('yes');
}
