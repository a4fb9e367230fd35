import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ControllerOptions } from '../../../lab/controller.ts';
import type { Target } from '../../../lab/kube-client.ts';
import { projectRoot } from '../../../lab/tools.ts';
import { listAt, textAt, valueAt } from '../../../src/base/json.ts';
import { runProgram } from '../../../src/clients/exec/run.ts';
import { dataOf } from '../../../src/runtime/core-kinds.ts';
import { type Cluster, expect, fairlead, ref } from '../../support/index.ts';

export const IMAGE = '--image=registry.test/fairlead:1.0.0';
export const CHART = join(projectRoot, 'deploy', 'chart');

export function runIn(cluster: Cluster, verb: string, ...args: string[]) {
  return fairlead([verb, '--kubeconfig', cluster.kubeconfig, ...args]);
}

/**
 * What a kubelet would start for a Deployment: its arguments, variables, files and its service account's token.
 * Loopback stands in for the Pod's address, and a folder for each volume.
 */
export async function podOf(
  cluster: Cluster,
  deployment: Target,
  folder: string,
): Promise<ControllerOptions> {
  const { metadata, spec } = await cluster.get(deployment);
  const pod = valueAt(spec, 'template', 'spec');
  const volume = await mkdtemp(join(folder, 'data-'));
  const read = async (kind: string, name: string, key: string) =>
    `${dataOf(await cluster.get(ref(kind, name, metadata.namespace)))[key]}`;
  const files = await mkdtemp(join(folder, 'files-'));
  for (const source of listAt(pod, 'volumes').flatMap((one) => listAt(one, 'projected', 'sources'))) {
    const [[type, from] = []] = Object.entries(source as object);
    for (const item of listAt(from, 'items')) {
      const [, annotation = ''] = textAt(item, 'fieldRef', 'fieldPath').split("'");
      const content = annotation
        ? textAt(spec, 'template', 'metadata', 'annotations', annotation)
        : await read(type === 'secret' ? 'Secret' : 'ConfigMap', textAt(from, 'name'), textAt(item, 'key'));
      await writeFile(join(files, textAt(item, 'path')), content);
    }
  }
  const [container] = listAt(pod, 'containers');
  const env: Record<string, string> = {};
  for (const variable of listAt(container, 'env')) {
    const from = valueAt(variable, 'valueFrom', 'secretKeyRef');
    if (from && !valueAt(from, 'optional'))
      env[textAt(variable, 'name')] = await read('Secret', textAt(from, 'name'), textAt(from, 'key'));
  }
  const args = listAt(container, 'args')
    .slice(1)
    .map((arg) =>
      String(arg)
        .replace('$(POD_IP)', '127.0.0.1')
        .replace('=/etc/fairlead-files/', `=${files}/`)
        .replace(/=\/data$/, `=${volume}`),
    );
  const kubeconfig = await cluster.kubeconfigFor(
    String(valueAt(pod, 'serviceAccountName')),
    metadata.namespace,
  );
  return { args, env, kubeconfig };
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
