import { z } from 'zod';
import { Grant } from '../../api/grant.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { groupBy } from '../../base/collections.ts';
import { describeError } from '../../base/failure.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import type { PathScope } from '../../base/paths.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { accessDenied, suggestedGrant } from '../../runtime/access/access-denied.ts';
import {
  type AccessMode,
  type AccessRequest,
  decideAccess,
  type ObjectId,
  type Permission,
} from '../../runtime/access/decide.ts';
import { type GrantRules, grantFailure } from '../../runtime/access/grants.ts';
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
  const grant = proposedGrant.safeParse(parseTrailingJson(message)).data;
  const [resource] = grant?.spec.resources ?? [];
  if (!grant || !resource) return { message };
  const to = { kind: resource.kind, namespace: grant.metadata.namespace, name: resource.name };
  return { message, remedy: { to, use: resource.access, grant } };
}

function parseTrailingJson(message: string): unknown {
  try {
    return JSON.parse(message.slice(message.indexOf('{"apiVersion"')));
  } catch {
    return undefined;
  }
}

/**
 * Evaluates references with the controller's `decideAccess`. The controller's flags can't be read from the
 * cluster, so without `settings` a reference counts as refused only if its object's status says so.
 */
export function accessEvaluator(snapshot: ClusterSnapshot, settings?: TenancySettings) {
  const grantsFor = grantIndex(snapshot);
  return (reference: AccessRequest): CrossNamespaceAccess | undefined => {
    const { from, to, use } = reference;
    if (from.namespace === to.namespace) return undefined;
    const { message = '', remedy } = reportedDenialOf(snapshot.get(from)) ?? {};
    if (remedy && formatRef(remedy.to) === formatRef(to))
      return { use, state: 'refused', message, grant: remedy.grant };

    const namespaceLabels = snapshot.get({ kind: 'Namespace', name: from.namespace })?.metadata.labels;
    const accessFrom =
      to.kind === ImageRepository.kind ? snapshot.resource(ImageRepository, to)?.spec.accessFrom : undefined;
    const facts = { grants: grantsFor(reference), namespaceLabels, accessFrom };
    const decision = decideAccess(reference, { ...facts, settings: settings ?? MULTI_TENANT_SETTINGS });
    if (decision.allowed)
      return { use, state: 'allowed', by: decision.by, grants: decision.grants, paths: decision.paths };
    const withDefaults = settings
      ? decision
      : decideAccess(reference, { ...facts, settings: DEFAULT_SETTINGS });
    if (withDefaults.allowed && withDefaults.by === 'accessFrom')
      return { use, state: 'allowed', by: withDefaults.by, grants: [], paths: 'all' };

    const lacksLabels = !facts.namespaceLabels && facts.grants.some(({ spec }) => spec.to.namespaceSelector);
    if (lacksLabels || !snapshot.covers({ kind: Grant.kind, namespace: to.namespace }))
      return { use, state: 'unknown' };
    if (!settings) return { use, state: 'ungranted' };
    return {
      use,
      state: 'refused',
      message: describeError(accessDenied(reference, settings)),
      grant: suggestedGrant(reference),
    };
  };
}

/** Preselects Grants, since `decideAccess` compiles all that it gets, for each of thousands of references. */
function grantIndex(snapshot: ClusterSnapshot) {
  const byNamespace = groupBy(
    snapshot
      .resources(Grant)
      .filter(({ metadata, spec }) => !metadata.deletionTimestamp && !grantFailure(spec))
      .map(({ metadata: { name, namespace }, spec }) => ({
        name,
        namespace,
        spec,
        named: spec.to.namespaces && new Patterns(spec.to.namespaces),
      })),
    ({ namespace }) => namespace,
  );
  return ({ from, to }: AccessRequest): GrantRules[] =>
    (byNamespace.get(to.namespace) ?? []).filter(
      ({ spec, named }) => spec.to.namespaceSelector || named?.matches(from.namespace),
    );
}
