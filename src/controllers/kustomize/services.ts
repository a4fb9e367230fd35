import type { Namespaces } from '../../engine/apply/namespaces/namespaces.ts';
import type { OwnerRegistry } from '../../engine/apply/ownership/registry.ts';
import type { Watches } from '../../engine/apply/watches.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { Clusters } from '../../engine/credentials/cluster.ts';
import type { Builder } from '../../engine/render/kustomize/build.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { DeployedRevisions } from './deployed-revisions.ts';
import type { Triage } from './triage.ts';

export interface KustomizeFlags {
  overrideManager?: string[];
  /** As `group/Kind`. */
  customApplyStageKinds?: string[];
  ignoreFluxLockdown?: boolean;
}

/** What all runs of the controller share. */
export interface Services {
  env: Environment;
  flags: KustomizeFlags;
  store: ArtifactStore;
  builder: Builder;
  clusters: Clusters;
  registry: OwnerRegistry;
  watches: Watches;
  namespaces: Namespaces;
  deployed: DeployedRevisions;
  triage: Triage;
}
