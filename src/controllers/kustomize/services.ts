import type { Kustomization } from '../../api/kustomization.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import type { OwnerServices } from '../../engine/apply/owner-services.ts';
import type { Builder } from '../../engine/render/kustomize/build.ts';
import type { DecryptionFlags } from '../../engine/render/kustomize/decryption-keys.ts';
import type { BuildReads } from '../../engine/tenancy/build-reads.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import type { CommitTriage } from './commit-triage.ts';
import type { DeployedRevisions } from './deployed-revisions.ts';

export type KustomizationContext = ReconcileContext<Kustomization['status']>;

export interface KustomizeFlags extends DecryptionFlags {
  overrideManager?: string[];
  /** As `group/Kind`. */
  customApplyStageKinds?: string[];
  ignoreFluxLockdown?: boolean;
}

export interface KustomizeServices extends OwnerServices {
  flags: KustomizeFlags;
  mirrors: Mirrors;
  builder: Builder;
  buildReads: BuildReads;
  deployed: DeployedRevisions;
  triage: CommitTriage;
}
