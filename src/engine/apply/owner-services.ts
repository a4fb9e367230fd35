import type { Environment } from '../../runtime/environment.ts';
import type { ArtifactStore } from '../artifacts/store.ts';
import type { ClusterClients } from '../credentials/cluster.ts';
import type { NamespaceManager } from './namespaces/namespaces.ts';
import type { OwnerRegistry } from './ownership/registry.ts';
import type { AppliedWatches } from './watches.ts';

/** What all runs of the Kustomization controller, or of the HelmRelease controller, share. */
export interface OwnerServices {
  env: Environment;
  store: ArtifactStore;
  clusters: ClusterClients;
  registry: OwnerRegistry;
  watches: AppliedWatches;
  namespaces: NamespaceManager;
}
