import { ApplicationReport } from '../../api/application-report.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { describeError, Failure } from '../../base/failure.ts';
import { listAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { accessDenied } from '../../runtime/access/access-denied.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { decideNamespace } from '../../runtime/access/grants/decide-namespace.ts';
import { factsOf } from '../../runtime/access/grants/granted-namespace.ts';
import { namespaceGrantRulesOf } from '../../runtime/access/grants/namespace-grant.ts';
import { tenancySettings } from '../../runtime/access/settings.ts';
import { requestOf, storedGrants } from '../../runtime/access/stored-grants.ts';
import { storedCondition, storedFix } from '../../runtime/status.ts';
import { isApplication } from './applications/argo-status.ts';
import { applicationDenialsOf } from './applications/denials.ts';
import type { Denial } from './denial.ts';
import { type ClusterSnapshot, objectIdOf } from './snapshot.ts';

export function denialOf(failure: Failure): Denial {
  return { message: describeError(failure), fix: failure.fix, grant: failure.grant };
}

/** The refusal in an object's Ready condition first, if there is one, then those that didn't stop the object. */
export function reportedDenialsOf(object: KubeObject | undefined, snapshot: ClusterSnapshot): Denial[] {
  // A report's refusals are its Application's.
  if (!object || object.kind === ApplicationReport.kind) return [];
  if (isApplication(object)) return applicationDenialsOf(object, snapshot);
  const from = objectIdOf(object);
  const stored = storedGrants(object);
  const others = stored.others.flatMap((grant): Denial[] => {
    const request = requestOf(grant, from);
    if (!request) return [];
    const { to, use } = request;
    return [{ ...denialOf(accessDenied(request, tenancySettings({ multiTenant: true }))), to, use }];
  });
  const { status, reason, message = '' } = storedCondition(object, 'Ready') ?? {};
  if (status !== 'False' || reason !== 'AccessDenied') return others;
  const own = stored.forReady;
  const grant = own?.kind === NamespaceGrant.kind ? withCurrentTerms(own, from, snapshot) : own;
  const { to, use } = (grant && requestOf(grant, from)) ?? {};
  return [{ message, fix: storedFix(object), grant, ...(to && { to, use }) }, ...others];
}

/** Takes only the name of the namespace from the status, if the user may read what the terms follow from. */
function withCurrentTerms(
  stored: KubeObject,
  from: ObjectId,
  snapshot: ClusterSnapshot,
): KubeObject | undefined {
  if (![NamespaceGrant.kind, 'Namespace'].every((kind) => snapshot.covers({ kind }))) return stored;
  const owner = snapshot.ownershipOf(from.namespace);
  const requester = owner
    ? owner.requester
    : factsOf(snapshot.get({ kind: 'Namespace', name: from.namespace }));
  if (!requester) return undefined;
  const grants = snapshot.list(NamespaceGrant).flatMap((grant) => namespaceGrantRulesOf(grant) ?? []);
  const name = String(listAt(stored.spec, 'names')[0]);
  const decision = decideNamespace({ name, requester, others: [] }, grants);
  return decision instanceof Failure ? decision.grant : undefined;
}
