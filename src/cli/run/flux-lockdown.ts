import { asFailure } from '../../base/failure.ts';
import type { Logger } from '../../base/log.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { isFluxItself, lockdownFailure, PART_OF } from '../../engine/apply/flux-installation.ts';
import { withoutLookAlikes } from '../../inspect/cluster/running-flux.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';

/** Throws if Flux's Deployments in the cluster, running or not, are stricter than we are. */
export async function checkLiveLockdown(kube: KubeClient, ours: TenancySettings, log: Logger): Promise<void> {
  // No Flux is stricter than this, so what tenants have deployed needn't even be read.
  if (ours.multiTenant) return;
  const listing = kube.list(
    { apiVersion: 'apps/v1', kind: 'Deployment' },
    { labelSelector: `${PART_OF}=flux` },
  );
  const deployments = await unlessForbidden(listing).catch((error: unknown) => {
    throw asFailure(error, 'ClusterUnreachable').wrap(
      "cannot list Flux's Deployments, to compare their lockdown flags",
    );
  });
  if (!deployments)
    log.warn(
      {},
      "Flux's lockdown flags were not compared with ours: we may not list Deployments in all namespaces",
    );
  const stricter = (deployments ?? []).filter((one) => isFluxItself(one) && lockdownFailure([one], ours));
  const isTrusted = (namespace: string) => ours.adminNamespaces.matches(namespace);
  const failure = lockdownFailure(await withoutLookAlikes(stricter, kube, isTrusted), ours);
  if (failure) throw failure;
}
