import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import type { BuildReads } from '../../engine/tenancy/build-reads.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { LiveClusterIndex } from './cluster-index.ts';
import { grantReconciler } from './grant.ts';
import { namespaceGrantReconciler } from './namespace-grant.ts';
import { tenantReportLoops } from './tenant-report.ts';

interface Shared {
  env: Environment;
  flags: { controllers: readonly string[]; argocdNamespace: string };
  buildReads: BuildReads;
}

export function loops({ env, flags, buildReads }: Shared): LoopDefinition[] {
  const index = new LiveClusterIndex(env, flags.controllers.includes('kustomize') ? buildReads : undefined);
  const grants = grantReconciler({ index, argocdNamespace: flags.argocdNamespace });
  // An instance with exact namespace names may have only Roles, which can't watch a cluster-scoped kind.
  if (env.settings.namespaces.exactNames) return [grants];
  // It has no right to create namespaces and bindings, and no sources to report.
  if (servesOnlyArgo(flags.controllers)) return [grants];
  return [grants, namespaceGrantReconciler, ...(env.dryRun ? [] : tenantReportLoops(env))];
}
