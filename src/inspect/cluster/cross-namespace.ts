import type { AccessMode } from '../../api/spec-references.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import type { PathScope } from '../../base/paths.ts';
import { refusalOf } from '../../runtime/access/access-denied.ts';
import { type AccessRequest, decideAccess, type Permission } from '../../runtime/access/decide.ts';
import { type TenancySettings, tenancySettings } from '../../runtime/access/settings.ts';
import { denialOf, reportedDenialsOf } from './denials.ts';
import type { ClusterSnapshot } from './snapshot.ts';

/**
 * The state of a cross-namespace reference.
 * - `ungranted`: not denied, and no Grant covers it. So such references are enabled, or come from an admin.
 * - `unknown`: not denied, and the user may not read the Grants or labels that would allow it.
 */
export type CrossNamespaceAccess = { use: AccessMode } & (
  | { state: 'allowed'; by: Permission['by']; grants: readonly string[]; paths: PathScope }
  | { state: 'refused'; message: string; fix: string | undefined; grant: KubeObject | undefined }
  | { state: 'ungranted' | 'unknown' }
);

const DEFAULT_SETTINGS = tenancySettings();
const MULTI_TENANT_SETTINGS = tenancySettings({ multiTenant: true });

/**
 * Evaluates a reference with the controller's `decideAccess`. If neither `given` nor a TenantReport
 * has the controller's flags, a reference counts as refused only if its object's status says so.
 */
export function evaluateAccess(
  reference: AccessRequest,
  snapshot: ClusterSnapshot,
  given?: TenancySettings,
): CrossNamespaceAccess | undefined {
  const { from, to, use } = reference;
  if (from.namespace === to.namespace) return undefined;
  const reported = reportedDenialsOf(snapshot.get(from), snapshot).find(
    (it) => it.to && formatRef(it.to) === formatRef(to),
  );
  if (reported)
    return { use, state: 'refused', message: reported.message, fix: reported.fix, grant: reported.grant };

  const settings = given ?? snapshot.viewOf(from.namespace)?.settings;
  const decision = decideAccess(reference, settings ?? MULTI_TENANT_SETTINGS, snapshot);
  if (decision.allowed)
    return { use, state: 'allowed', by: decision.by, grants: decision.grants, paths: decision.paths };
  const withDefaults = settings ? decision : decideAccess(reference, DEFAULT_SETTINGS, snapshot);
  if (withDefaults.allowed && withDefaults.by === 'accessFrom')
    return { use, state: 'allowed', by: withDefaults.by, grants: [], paths: 'all' };

  const lacksLabels =
    !snapshot.labelsOf(from.namespace) &&
    snapshot.grantsIn(to.namespace).some(({ spec }) => spec.to.namespaceSelector);
  if (lacksLabels || !snapshot.hasGrants(to.namespace, from.namespace)) return { use, state: 'unknown' };
  if (!settings) return { use, state: 'ungranted' };
  return { use, state: 'refused', ...denialOf(refusalOf(reference, settings, decision)) };
}
