import { KubeError, type LiveObject } from '../../lab/kube-client.ts';
import { listAt } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { app, creating, source } from '../controllers/kustomize/support.ts';
import { team } from '../runtime/access/support.ts';
import { type Cluster, conditionIn, type Git, manifest } from '../support/index.ts';

export interface Person {
  user: string;
  group?: string;
}

/** A team with a source of its own. */
export async function teamWithSource(cluster: Cluster, git: Git, suffix: string): Promise<string> {
  const name = await team(cluster, suffix);
  await cluster.apply(source(git.url, { namespace: name }));
  return name;
}

/** A Kustomization of the folder `shop`, which requests its target namespace. */
export function requesting(home: string, targetNamespace: string, name = 'preview'): KubeObject {
  const spec = { path: 'shop', targetNamespace, serviceAccountName: 'deployer' };
  return app(name, spec, { namespace: home, ...creating });
}

export function teamsGrant(cluster: Cluster, terms: object = {}): KubeObject {
  const spec = {
    to: { namespaces: [cluster.name('team-*')] },
    names: ['{namespace}--*'],
    clusterRole: 'edit',
  };
  return manifest('fairlead.dev/v1', 'NamespaceGrant', cluster.name('teams'), {
    spec: { ...spec, ...terms },
  });
}

export function accountOf(namespace: string): Person {
  return { user: `system:serviceaccount:${namespace}:deployer` };
}

/** A request by a person whom the API server knows only by name and group. Resolves to the HTTP status of a refusal. */
export function requestAs(
  cluster: Cluster,
  { user, group }: Person,
  path: string,
  body?: KubeObject,
): Promise<LiveObject | number> {
  const headers = { 'impersonate-user': user, ...(group && { 'impersonate-group': group }) };
  return cluster.kube
    .request(body ? 'POST' : 'GET', `/api/v1/namespaces/${path}`, { body, headers })
    .catch((error) => {
      if (error instanceof KubeError) return error.status;
      throw error;
    });
}

export async function mayReadSecrets(cluster: Cluster, person: Person, namespace: string): Promise<boolean> {
  return (await requestAs(cluster, person, `${namespace}/secrets`)) !== 403;
}

export function untilCondition(cluster: Cluster, object: KubeObject, type: string, text: string) {
  return cluster.until(object, (live) => conditionIn(live, type)?.message.includes(text), `${type}: ${text}`);
}

export function recordsIn(grant: LiveObject): unknown[] {
  return [...listAt(grant, 'status', 'namespaces')];
}

/** What docs/namespaces.md tells an administrator to do. */
export async function handOver(cluster: Cluster, grant: KubeObject, name: string, requester: string) {
  const uidOf = async (of: string) => (await cluster.get(manifest('v1', 'Namespace', of))).metadata.uid;
  const value = {
    name,
    uid: await uidOf(name),
    requester,
    requesterUid: await uidOf(requester),
    serviceAccount: `${requester}/deployer`,
  };
  await cluster.patch(grant, [{ op: 'add', path: '/status/namespaces/-', value }], { subresource: 'status' });
  return value;
}
