import type { Keeper } from '../apply/holdings.ts';
import type { Namespaces } from '../apply/namespaces.ts';
import type { ArtifactStore } from '../artifacts/store.ts';
import type { Clusters } from '../credentials/cluster.ts';
import type { Builder } from '../render/build.ts';
import type { Environment } from '../runtime/environment.ts';
import type { Peers } from './peers.ts';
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
  keeper: Keeper;
  namespaces: Namespaces;
  peers: Peers;
  triage: Triage;
}
