/** What lets a developer see the objects that Grants share with their namespace. */

import { TenantReport } from '../../api/tenant-report.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { Instance } from './instance.ts';
import { RBAC_API_VERSION } from './rbac.ts';

/**
 * Adds reading TenantReports to `view`, `edit` and `admin`. That gives no right outside the user's own namespace, so
 * nothing has to be withdrawn when a Grant goes. An instance with only Roles writes no reports.
 */
export function developerRbac({ name, namespace, confinedTo }: Instance): KubeObject[] {
  if (confinedTo) return [];
  const labels = Object.fromEntries(
    ['view', 'edit', 'admin'].map((role) => [`rbac.authorization.k8s.io/aggregate-to-${role}`, 'true']),
  );
  const rules = [
    { apiGroups: [TenantReport.group], resources: [TenantReport.plural], verbs: ['get', 'list', 'watch'] },
  ];
  const metadata = { name: `${name}:${namespace}:reports`, labels };
  return [{ apiVersion: RBAC_API_VERSION, kind: 'ClusterRole', metadata, rules }];
}
