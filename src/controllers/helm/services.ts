import { HelmRelease } from '../../api/helm-release.ts';
import type { Conventions } from '../../engine/apply/conventions.ts';
import type { Namespaces } from '../../engine/apply/namespaces/namespaces.ts';
import type { OwnerRegistry } from '../../engine/apply/ownership/registry.ts';
import type { Watches } from '../../engine/apply/watches.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { Clusters } from '../../engine/credentials/cluster.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';

export const CONTROLLER = 'helm-controller';

export const helmConventions: Conventions = {
  kind: HelmRelease.kind,
  group: HelmRelease.group,
  fieldManager: CONTROLLER,
  overriddenManagers: [],
};

export type Context = ReconcileContext<HelmRelease['status']>;

/** What all runs of the controller share. */
export interface Services {
  env: Environment;
  store: ArtifactStore;
  clusters: Clusters;
  registry: OwnerRegistry;
  watches: Watches;
  namespaces: Namespaces;
}
