import { groupBy } from '../../base/collections.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { isFluxItself } from '../../engine/apply/flux-installation.ts';

/** Sentences with the commands that delete Flux's stopped Deployments. One that runs serves someone else. */
export async function fluxRemovalAdvice(kube: KubeClient): Promise<string[]> {
  const deployments = await unlessForbidden(kube.list({ apiVersion: 'apps/v1', kind: 'Deployment' }));
  const stopped = (deployments ?? []).filter(
    (one) => isFluxItself(one) && valueAt(one.spec, 'replicas') === 0,
  );
  return [...groupBy(stopped, ({ metadata }) => metadata.namespace)].map(([namespace, group]) => {
    const command = `kubectl -n ${namespace} delete deployment ${group.map(({ metadata }) => metadata.name).join(' ')}`;
    return `Once you are sure that you won't go back, remove Flux with "${command}"; see docs/migrating.md.`;
  });
}
