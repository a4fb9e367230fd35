import { z } from 'zod';
import { Grant } from '../../api/grant.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { groupBy } from '../../base/collections.ts';
import { describe } from '../../base/failure.ts';
import { type KubeObject, labelOf } from '../../base/objects.ts';
import type { PathScope } from '../../base/paths.ts';
import { Patterns } from '../../dialects/patterns.ts';
import {
  decide,
  type Party,
  type Permission,
  type Reference,
  type Use,
} from '../../runtime/access/decide.ts';
import { faultOf, type GrantRules } from '../../runtime/access/grants.ts';
import { grantFor, refusal } from '../../runtime/access/refusal.ts';
import { type TenancySettings, tenancySettings } from '../../runtime/access/settings.ts';
import { storedCondition } from '../../runtime/status.ts';
import type { Snapshot } from './snapshot.ts';

/**
 * How a reference into another namespace stands.
 * - `ungranted`: no Grant covers it and nothing has refused it, so references are open or its namespace is an admin's.
 * - `unknown`: nothing has refused it, and the user may not read what would allow it.
 */
export type Crossing = { use: Use } & (
  | { state: 'allowed'; by: Permission['by']; grants: readonly string[]; paths: PathScope }
  | { state: 'refused'; message: string; grant: object }
  | { state: 'ungranted' | 'unknown' }
);

export interface Refusal {
  message: string;
  /** What was asked for, and the Grant that would allow it. Absent where no Grant can. */
  remedy?: { to: Party; use: Use; grant: object };
}

const OPEN = tenancySettings();
const CLOSED = tenancySettings({ multiTenant: true });

const proposedGrant = z.object({
  apiVersion: z.literal(Grant.apiVersion),
  kind: z.literal(Grant.kind),
  metadata: z.object({ name: z.string(), namespace: z.string() }),
  spec: Grant.spec,
});

/** What the controller has refused an object, by the object's own account. */
export function refusalOf(object: KubeObject | undefined): Refusal | undefined {
  const { status, reason, message = '' } = (object && storedCondition(object, 'Ready')) ?? {};
  if (status !== 'False' || reason !== 'AccessDenied') return undefined;
  const grant = proposedGrant.safeParse(jsonEnding(message)).data;
  const [resource] = grant?.spec.resources ?? [];
  if (!grant || !resource) return { message };
  const to = { kind: resource.kind, namespace: grant.metadata.namespace, name: resource.name };
  return { message, remedy: { to, use: resource.access, grant } };
}

function jsonEnding(message: string): unknown {
  try {
    return JSON.parse(message.slice(message.indexOf('{"apiVersion"')));
  } catch {
    return undefined;
  }
}

/**
 * Judges references with the controller's own `decide`. A cluster doesn't tell the controller's flags, so
 * without `settings` only the controller's own word counts as a refusal.
 */
export function crossingsIn(snapshot: Snapshot, settings?: TenancySettings) {
  const grantsFor = grantIndex(snapshot);
  return (reference: Reference): Crossing | undefined => {
    const { from, to, use } = reference;
    if (from.namespace === to.namespace) return undefined;
    const { message = '', remedy } = refusalOf(snapshot.get(from)) ?? {};
    if (remedy && labelOf(remedy.to) === labelOf(to))
      return { use, state: 'refused', message, grant: remedy.grant };

    const namespaceLabels = snapshot.get({ kind: 'Namespace', name: from.namespace })?.metadata.labels;
    const accessFrom =
      to.kind === ImageRepository.kind ? snapshot.resource(ImageRepository, to)?.spec.accessFrom : undefined;
    const evidence = { grants: grantsFor(reference), namespaceLabels, accessFrom };
    const decision = decide(reference, { ...evidence, settings: settings ?? CLOSED });
    if (decision.allowed)
      return { use, state: 'allowed', by: decision.by, grants: decision.grants, paths: decision.paths };
    const ifOpen = settings ? decision : decide(reference, { ...evidence, settings: OPEN });
    if (ifOpen.allowed && ifOpen.by === 'accessFrom')
      return { use, state: 'allowed', by: ifOpen.by, grants: [], paths: 'all' };

    const lacksLabels =
      !evidence.namespaceLabels && evidence.grants.some(({ spec }) => spec.to.namespaceSelector);
    if (lacksLabels || !snapshot.covers({ kind: Grant.kind, namespace: to.namespace }))
      return { use, state: 'unknown' };
    if (!settings) return { use, state: 'ungranted' };
    return {
      use,
      state: 'refused',
      message: describe(refusal(reference, settings)),
      grant: grantFor(reference),
    };
  };
}

/** `decide` compiles every Grant that it is given, so with thousands of references it gets only those that may matter. */
function grantIndex(snapshot: Snapshot) {
  const byNamespace = groupBy(
    snapshot
      .resources(Grant)
      .filter(({ metadata, spec }) => !metadata.deletionTimestamp && !faultOf(spec))
      .map(({ metadata: { name, namespace }, spec }) => ({
        name,
        namespace,
        spec,
        named: spec.to.namespaces && new Patterns(spec.to.namespaces),
      })),
    ({ namespace }) => namespace,
  );
  return ({ from, to }: Reference): GrantRules[] =>
    (byNamespace.get(to.namespace) ?? []).filter(
      ({ spec, named }) => spec.to.namespaceSelector || named?.matches(from.namespace),
    );
}
