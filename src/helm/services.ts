import { HelmRelease } from '../api/helm-release.ts';
import type { Conventions } from '../apply/conventions.ts';
import type { Namespaces } from '../apply/namespaces.ts';
import type { OwnerRegistry } from '../apply/ownership/registry.ts';
import type { Watches } from '../apply/watches.ts';
import type { ArtifactStore } from '../artifacts/store.ts';
import type { Clusters } from '../credentials/cluster.ts';
import type { Environment } from '../runtime/environment.ts';
import type { ReconcileContext } from '../runtime/reconcile-context.ts';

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
