import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { kubeconfigOf } from '../../lab/kube-client.ts';
import { startUi, type Ui } from '../../lab/ui.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { type Cluster, manifest } from '../support/index.ts';

const RBAC = 'rbac.authorization.k8s.io';

/** A `fairlead ui` that ends with the test. */
export async function uiFor(kubeconfig: string, ...args: string[]): Promise<Ui> {
  const ui = await startUi(kubeconfig, args);
  onTestFinished(ui.stop);
  return ui;
}

/** Gives the service account `tenant` these verbs on everything in its own namespace. */
export function tenantRights(
  cluster: Cluster,
  verbs: readonly string[],
): [role: KubeObject, binding: KubeObject] {
  return [
    manifest(`${RBAC}/v1`, 'Role', 'tenant', { rules: [{ apiGroups: ['*'], resources: ['*'], verbs }] }),
    manifest(`${RBAC}/v1`, 'RoleBinding', 'tenant', {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'tenant' },
      subjects: [{ kind: 'ServiceAccount', name: 'tenant', namespace: cluster.namespace }],
    }),
  ];
}

/** A kubeconfig for `tenant` that reaches the API server at another address, such as a fault proxy's. */
export async function tenantThrough(server: string, cluster: Cluster, folder: string): Promise<string> {
  const path = join(folder, 'kubeconfig');
  const access = { ...cluster.address, server, token: await cluster.tokenFor('tenant') };
  await writeFile(path, kubeconfigOf(access, { namespace: cluster.namespace }));
  return path;
}
