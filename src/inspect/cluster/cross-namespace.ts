import { z } from 'zod';
import { Grant } from '../../api/grant.ts';
import type { AccessMode } from '../../api/spec-references.ts';
import { describeError } from '../../base/failure.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import type { PathScope } from '../../base/paths.ts';
import { accessDenied, splitSuggestedGrant, suggestedGrant } from '../../runtime/access/access-denied.ts';
import {
  type AccessRequest,
  decideAccess,
  type ObjectId,
  type Permission,
} from '../../runtime/access/decide.ts';
import { type TenancySettings, tenancySettings } from '../../runtime/access/settings.ts';
import { storedCondition } from '../../runtime/status.ts';
import type { ClusterSnapshot } from './snapshot.ts';

/**
 * The state of a cross-namespace reference.
 * - `ungranted`: not denied, and no Grant covers it. So such references are enabled, or come from an admin.
 * - `unknown`: not denied, and the user may not read the Grants or labels that would allow it.
 */
export type CrossNamespaceAccess = { use: AccessMode } & (
  | { state: 'allowed'; by: Permission['by']; grants: readonly string[]; paths: PathScope }
  | { state: 'refused'; message: string; grant: object }
  | { state: 'ungranted' | 'unknown' }
);

export interface ReportedDenial {
  message: string;
  /** What was asked for, and the Grant that would allow it. Absent where no Grant can. */
  remedy?: { to: ObjectId; use: AccessMode; grant: object };
}

const DEFAULT_SETTINGS = tenancySettings();
const MULTI_TENANT_SETTINGS = tenancySettings({ multiTenant: true });

const proposedGrant = z.object({
  apiVersion: z.literal(Grant.apiVersion),
  kind: z.literal(Grant.kind),
  metadata: z.object({ name: z.string(), namespace: z.string() }),
  spec: Grant.spec,
});

/** The AccessDenied error in an object's Ready condition, if there is one. */
export function reportedDenialOf(object: KubeObject | undefined): ReportedDenial | undefined {
  const { status, reason, message = '' } = (object && storedCondition(object, 'Ready')) ?? {};
  if (status !== 'False' || reason !== 'AccessDenied') return undefined;
  const grant = proposedGrant.safeParse(splitSuggestedGrant(message).grant).data;
  const [resource] = grant?.spec.resources ?? [];
  if (!grant || !resource) return { message };
  const to = { kind: resource.kind, namespace: grant.metadata.namespace, name: resource.name };
  return { message, remedy: { to, use: resource.access, grant } };
}

/**
 * Evaluates a reference with the controller's `decideAccess`. The controller's flags can't be read from the
 * cluster, so without `settings` a reference counts as refused only if its object's status says so.
 */
export function evaluateAccess(
  reference: AccessRequest,
  snapshot: ClusterSnapshot,
  settings?: TenancySettings,
): CrossNamespaceAccess | undefined {
  const { from, to, use } = reference;
  if (from.namespace === to.namespace) return undefined;
  const { message = '', remedy } = reportedDenialOf(snapshot.get(from)) ?? {};
  if (remedy && formatRef(remedy.to) === formatRef(to))
    return { use, state: 'refused', message, grant: remedy.grant };

  const decision = decideAccess(reference, settings ?? MULTI_TENANT_SETTINGS, snapshot);
  if (decision.allowed)
    return { use, state: 'allowed', by: decision.by, grants: decision.grants, paths: decision.paths };
  const withDefaults = settings ? decision : decideAccess(reference, DEFAULT_SETTINGS, snapshot);
  if (withDefaults.allowed && withDefaults.by === 'accessFrom')
    return { use, state: 'allowed', by: withDefaults.by, grants: [], paths: 'all' };

  const lacksLabels =
    !snapshot.labelsOf(from.namespace) &&
    snapshot.grantsIn(to.namespace).some(({ spec }) => spec.to.namespaceSelector);
  if (lacksLabels || !snapshot.covers({ kind: Grant.kind, namespace: to.namespace }))
    return { use, state: 'unknown' };
  if (!settings) return { use, state: 'ungranted' };
  return {
    use,
    state: 'refused',
    message: describeError(accessDenied(reference, settings)),
    grant: suggestedGrant(reference),
  };
}
