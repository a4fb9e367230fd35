import { Grant } from '../../api/grant.ts';
import type { AccessMode } from '../../api/spec-references.ts';
import { describeError, type Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { accessDenied } from '../../runtime/access/access-denied.ts';
import type { AccessRequest, ObjectId } from '../../runtime/access/decide.ts';
import { tenancySettings } from '../../runtime/access/settings.ts';
import { GRANT_SUGGESTED, storedCondition, storedFix, storedGrants } from '../../runtime/status.ts';
import { objectIdOf } from './snapshot.ts';

export interface Denial {
  message: string;
  /** The end of `message`, if it says what to do. */
  fix: string | undefined;
  /** The Grant or NamespaceGrant that would end it, if there is one. */
  grant: KubeObject | undefined;
  /** What was asked for, where a Grant says so. */
  to?: ObjectId;
  use?: AccessMode;
}

export function denialOf(failure: Failure): Denial {
  return { message: describeError(failure), fix: failure.fix, grant: failure.grant };
}

/** The refusal in an object's Ready condition first, if there is one, then those that didn't stop the object. */
export function reportedDenialsOf(object: KubeObject | undefined): Denial[] {
  if (!object) return [];
  const from = objectIdOf(object);
  const { status, reason, message = '' } = storedCondition(object, 'Ready') ?? {};
  const isStopped = status === 'False' && reason === 'AccessDenied';
  const grants = storedGrants(object);
  const own =
    isStopped && storedCondition(object, GRANT_SUGGESTED)?.reason === reason ? grants.shift() : undefined;
  const others = grants.flatMap((grant): Denial[] => {
    const request = requestOf(grant, from);
    if (!request) return [];
    const { to, use } = request;
    return [{ ...denialOf(accessDenied(request, tenancySettings({ multiTenant: true }))), grant, to, use }];
  });
  if (!isStopped) return others;
  const { to, use } = (own && requestOf(own, from)) ?? {};
  return [{ message, fix: storedFix(object), grant: own, ...(to && { to, use }) }, ...others];
}

export function requestOf({ kind, metadata, spec }: KubeObject, from: ObjectId): AccessRequest | undefined {
  const rules = kind === Grant.kind ? Grant.spec.safeParse(spec).data : undefined;
  const [resource] = rules?.resources ?? [];
  if (!resource || !metadata.namespace) return undefined;
  return {
    from: { ...from, namespace: rules?.to.namespaces?.[0] ?? from.namespace },
    to: { kind: resource.kind, namespace: metadata.namespace, name: resource.name },
    use: resource.access,
    paths: resource.paths ?? [''],
    branch: resource.branches?.[0],
  };
}
