import { Application } from '../../../api/application.ts';
import { textAt } from '../../../base/json.ts';
import { groupOf, isDnsLabel } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { accountMay } from '../../../engine/apply/access-review.ts';
import { flagOf, isBefore, type UpdaterProcess } from './process.ts';

const MAX_NAMESPACES = 100;

/** Undefined stands for all. */
export type UpdatedNamespaces = readonly string[] | undefined;

/** Where its flags let it update Applications. A flag that can't be read may allow any. */
function configuredNamespaces(process: UpdaterProcess): UpdatedNamespaces {
  const flag = isBefore(process, 1) ? 'application-namespace' : 'watch-namespaces';
  const given = flagOf(process, flag)?.trim();
  if (given === '*' || process.unreadable.has(flag)) return undefined;
  if (given)
    return given
      .split(',')
      .map((name) => name.trim())
      .filter(isDnsLabel)
      .slice(0, MAX_NAMESPACES);
  if (isBefore(process, 0, 15)) return [flagOf(process, 'argocd-namespace') || process.namespace];
  return isBefore(process, 1, 2) ? undefined : [process.namespace];
}

/** Whether its account may change Applications in a namespace, or in all. Undefined if we may not ask. */
export function mayUpdateIn(
  { metadata, spec }: UpdaterProcess['deployment'],
  namespace: string | undefined,
  kube: Pick<KubeClient, 'create'>,
): Promise<boolean | undefined> {
  const name = textAt(spec, 'template', 'spec', 'serviceAccountName') || 'default';
  const right = {
    verb: 'update',
    group: groupOf(Application.apiVersion),
    resource: 'applications',
    namespace,
  };
  return accountMay(kube, { name, namespace: metadata.namespace }, right);
}

/**
 * Where it does update Applications. A tenant can write a Deployment with any image and flags, and must not stop
 * other teams' updates that way. So one that isn't trusted counts beyond its namespace only with the rights for that.
 */
export async function updatedNamespaces(
  process: UpdaterProcess,
  isTrusted: boolean,
  kube: Pick<KubeClient, 'create'>,
): Promise<UpdatedNamespaces> {
  const configured = configuredNamespaces(process);
  // Argo CD's API server has rights of its own.
  if (isTrusted && flagOf(process, 'applications-api') === 'argocd') return configured;
  const counts = async (namespace: string | undefined) =>
    namespace === process.namespace ||
    ((await mayUpdateIn(process.deployment, namespace, kube)) ?? isTrusted);
  if (!configured) return (await counts(undefined)) ? undefined : [process.namespace];
  const allowed: string[] = [];
  for (const namespace of configured) if (await counts(namespace)) allowed.push(namespace);
  return allowed;
}
