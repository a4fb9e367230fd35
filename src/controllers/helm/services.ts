import type { HelmRelease } from '../../api/helm-release.ts';
import type { NamespaceManager } from '../../engine/apply/namespaces/namespaces.ts';
import type { OwnerRegistry } from '../../engine/apply/ownership/registry.ts';
import type { AppliedWatches } from '../../engine/apply/watches.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { ClusterClients } from '../../engine/credentials/cluster.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';

export type HelmContext = ReconcileContext<HelmRelease['status']>;

/** What all runs of the controller share. */
export interface HelmServices {
  env: Environment;
  store: ArtifactStore;
  clusters: ClusterClients;
  registry: OwnerRegistry;
  watches: AppliedWatches;
  namespaces: NamespaceManager;
}
