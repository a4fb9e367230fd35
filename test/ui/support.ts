import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { kubeconfigOf } from '../../lab/kube-client.ts';
import { startUi, type Ui } from '../../lab/ui.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { Model } from '../../src/ui/page/model.ts';
import type { Delta } from '../../src/ui/protocol.ts';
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

export const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
export const tokenOf = (ui: Ui) => new URL(ui.link()).hash.replace('#token=', '');

/** Not `fetch`, which neither sends another Host nor leaves a path as it is. */
export async function send(ui: Ui, route: string, headers = {}): Promise<IncomingMessage> {
  const [method, path] = route.split(' ');
  const request = httpRequest(new URL(ui.link()).origin, { method, path, headers, agent: false }).end();
  const [response] = await once(request, 'response');
  return response;
}

export const signIn = async (ui: Ui) =>
  bearer(await text(await send(ui, 'POST /api/session', bearer(tokenOf(ui)))));

/** The lines of a stream, in a list that grows as they come. */
export async function linesOf<T>(...call: Parameters<typeof send>): Promise<T[]> {
  const lines: T[] = [];
  createInterface(await send(...call))
    .on('line', (line) => lines.push(JSON.parse(line)))
    .on('error', () => {});
  return lines;
}

export const modelOf = (deltas: readonly Delta[]) =>
  deltas.reduce((model, delta) => model.withDelta(delta), new Model());
