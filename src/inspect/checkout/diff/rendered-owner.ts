import type { Failure } from '../../../base/failure.ts';
import type { KubeObject, ObjectRef } from '../../../base/objects.ts';
import type { CompareOptions } from '../../../engine/apply/ssa/compare.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';

/** What one Kustomization or HelmRelease would apply, and by which rules. */
export interface RenderedOwner {
  owner: ObjectId;
  objects: KubeObject[];
  /** A chart's hooks, which run but are not part of the release's objects. */
  hooks: KubeObject[];
  /** Set if an unreadable input makes the objects differ from the controller's. */
  missingInput: Failure | undefined;
  /** It applies to another cluster. */
  remote: boolean;
  rules: Omit<CompareOptions, 'kube'>;
  /** For objects that name no namespace. */
  namespace?: string;
  /** Namespaces that are missing are created. */
  createsNamespaces: boolean;
  /** Previously applied objects, which are deleted if the build no longer declares them. */
  prunable: readonly ObjectRef[];
  skipsPrune(live: KubeObject): boolean;
}
