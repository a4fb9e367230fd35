/** Which other owners want an object, and on what evidence. */

import { isSuspended } from '../../../api/common-fields.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { impersonationOf, isSameTenant, type TenantIdentity } from '../../credentials/cluster.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { isLabelledFor, labelledOwner } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { ownerKinds } from './inputs.ts';
import { inventoryIdsOf } from './registry.ts';

export interface OwnerClaim {
  owner: ObjectId & ObjectRef;
  identity: TenantIdentity;
  /** We saw it apply the object. */
  proven: boolean;
  /** We saw it build the object. False if we haven't seen it build, as when it is suspended or another shard's. */
  declared: boolean;
  /** Its status lists the object. */
  listed: boolean;
  /** The object's labels name it. */
  labelled: boolean;
}

/** The claims of other owners that apply to the same cluster. It makes no requests. */
export function claimsOn(id: string, applyCtx: ApplyContext, live?: KubeObject): OwnerClaim[] {
  const { registry } = applyCtx.run;
  return registry
    .ownersOf(id)
    .filter((owner) => registry.wants(owner, id) && isOtherOwner(owner, applyCtx))
    .map((owner) => claimOf(owner, id, registry.lists(owner, id), applyCtx, live));
}

/**
 * The trustworthy claims on a live object. A tenant can edit a status, a label or a manifest, so these count
 * against another tenant only if their author has the right to patch the object anyway.
 */
export async function credibleClaims(live: KubeObject, applyCtx: ApplyContext): Promise<OwnerClaim[]> {
  const { target } = applyCtx;
  const ref = refOf(live);
  const credible: OwnerClaim[] = [];
  for (const claim of [...claimsOn(idOf(ref), applyCtx, live), ...(await unwatchedClaims(live, applyCtx))]) {
    const isTrusted = claim.proven || isSameTenant(claim.identity, target);
    if (isTrusted || (await canI(target.kube.as(impersonationOf(claim.identity)), 'patch', ref)))
      credible.push(claim);
  }
  return credible;
}

/** Whether this is another owner in the same cluster. Ignores same-tenant owners that are being deleted. */
export function isOtherOwner(owner: KubeObject, { ctx, target, run }: ApplyContext): boolean {
  const identity = run.registry.identityOf(owner);
  if (formatRef(refOf(owner)) === formatRef(ctx.self) || identity.cluster !== target.cluster) return false;
  const { graph } = run.progress;
  return !(isSameTenant(identity, target) && graph.isLeaving(graph.node(refOf(owner))));
}

/** The claims of owners that the object's labels name, in namespaces that this instance doesn't watch. */
async function unwatchedClaims(live: KubeObject, applyCtx: ApplyContext): Promise<OwnerClaim[]> {
  const { ctx, target, run } = applyCtx;
  const id = idOf(refOf(live));
  const claims: OwnerClaim[] = [];
  for (const { apiVersion, kind, group } of ownerKinds) {
    const name = labelledOwner(live, { group });
    if (!name || run.registry.covers({ apiVersion, kind, ...name })) continue;
    const owner = await unlessForbidden(ctx.kube.get({ apiVersion, kind, ...name }));
    if (!owner || owner.metadata.deletionTimestamp || !inventoryIdsOf(owner).includes(id)) continue;
    if (run.registry.identityOf(owner).cluster === target.cluster)
      claims.push(claimOf(owner, id, true, applyCtx, live));
  }
  return claims;
}

function claimOf(
  owner: KubeObject,
  id: string,
  listed: boolean,
  { run }: ApplyContext,
  live?: KubeObject,
): OwnerClaim {
  const record = run.registry.recordOf(owner);
  return {
    owner: { ...refOf(owner), namespace: owner.metadata.namespace ?? '' },
    identity: run.registry.identityOf(owner),
    proven: run.registry.hasApplied(owner, id),
    declared: record?.declared !== undefined && !(listed && isSuspended(owner)),
    listed,
    labelled: isLabelledFor(live, owner),
  };
}

/** Whether an object has the labels of a co-owner that no longer declares it. */
export function hasStaleCoOwnerLabels(id: string, applyCtx: ApplyContext): boolean {
  const coOwner = applyCtx.state.coOwners.get(id);
  return coOwner !== undefined && !claimsOn(id, applyCtx).some(({ owner }) => formatRef(owner) === coOwner);
}

/** The objects that other owners apply too, if there are any. Another tenant's status is no evidence. */
export function overlapOf(applyCtx: ApplyContext): { message: string; others: ObjectRef[] } | undefined {
  const { target, run, state } = applyCtx;
  const others = new Map<string, ObjectRef>();
  const lines = [...run.record.applied].sort().flatMap((id) => {
    const ref = state.drift.get(id)?.ref;
    const sharers = (ref ? claimsOn(id, applyCtx) : []).filter(
      ({ proven, listed, declared, identity }) =>
        proven || (listed && !declared && isSameTenant(identity, target)),
    );
    for (const { owner } of sharers) others.set(formatRef(owner), owner);
    const names = sharers.map(({ owner }) => run.nameOf(owner));
    return ref && names.length > 0 ? [`${formatRef(ref)} is also declared by ${shortList(names)}`] : [];
  });
  if (lines.length === 0) return undefined;
  return {
    message: `${shortList(lines, 5, '; ')}. Declare each object in one place`,
    others: [...others.values()],
  };
}
