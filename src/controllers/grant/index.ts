import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { grantReconciler } from './grant.ts';
import { namespaceGrantReconciler } from './namespace-grant.ts';
import { tenantReportLoops } from './tenant-report.ts';

export function loops({ env }: { env: Environment }): LoopDefinition[] {
  // An instance with exact namespace names may have only Roles, which can't watch a cluster-scoped kind.
  if (env.settings.namespaces.exactNames) return [grantReconciler];
  return [grantReconciler, namespaceGrantReconciler, ...(env.dryRun ? [] : tenantReportLoops(env))];
}
