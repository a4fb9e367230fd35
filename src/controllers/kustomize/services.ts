import type { Kustomization } from '../../api/kustomization.ts';
import type { NamespaceManager } from '../../engine/apply/namespaces/namespaces.ts';
import type { OwnerRegistry } from '../../engine/apply/ownership/registry.ts';
import type { AppliedWatches } from '../../engine/apply/watches.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { ClusterClients } from '../../engine/credentials/cluster.ts';
import type { Builder } from '../../engine/render/kustomize/build.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import type { CommitTriage } from './commit-triage.ts';
import type { DeployedRevisions } from './deployed-revisions.ts';

export type KustomizationContext = ReconcileContext<Kustomization['status']>;

export interface KustomizeFlags {
  overrideManager?: string[];
  /** As `group/Kind`. */
  customApplyStageKinds?: string[];
  ignoreFluxLockdown?: boolean;
}

/** What all runs of the controller share. */
export interface KustomizeServices {
  env: Environment;
  flags: KustomizeFlags;
  store: ArtifactStore;
  builder: Builder;
  clusters: ClusterClients;
  registry: OwnerRegistry;
  watches: AppliedWatches;
  namespaces: NamespaceManager;
  deployed: DeployedRevisions;
  triage: CommitTriage;
}
