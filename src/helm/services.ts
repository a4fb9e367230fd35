import { HelmRelease } from '../api/helm-release.ts';
import type { Conventions } from '../apply/conventions.ts';
import type { Keeper } from '../apply/holdings.ts';
import type { Namespaces } from '../apply/namespaces.ts';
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
  keeper: Keeper;
  namespaces: Namespaces;
}
