/** Which other owners want an object, and on what evidence. */
import { groupOf, type KubeObject, keyOf, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { some } from '../../../base/text.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import { type Identity, impersonationOf, isSameTenant } from '../../credentials/cluster.ts';
import type { ApplyContext } from '../applied-state.ts';
import { labelledOwner } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { may } from '../rights.ts';
import { isSuspended, ownerKinds } from './inputs.ts';
import { idsIn } from './registry.ts';

export interface Claim {
  owner: Party & ObjectRef;
  identity: Identity;
  /** We saw it apply the object. */
  proven: boolean;
  /** We saw it build the object. False if we haven't seen it build, as when it is suspended or another shard's. */
  declared: boolean;
  /** Its status lists the object. */
  listed: boolean;
  /** The object's labels name it. */
  labelled: boolean;
}

/** The claims of others who apply to the same cluster, from memory alone. */
export function claimsOn(id: string, acting: ApplyContext, live?: KubeObject): Claim[] {
  const { registry } = acting.run;
  return registry
    .ownersOf(id)
    .filter((owner) => registry.wants(owner, id) && isRival(owner, acting))
    .map((owner) => claimOf(owner, id, registry.lists(owner, id), acting, live));
}

/**
 * The claims on a live object that deserve a hearing. A status, a label or a manifest is a tenant's own word,
 * so it counts against another tenant only if its author has the right to change the object anyway.
 */
export async function credibleClaims(live: KubeObject, acting: ApplyContext): Promise<Claim[]> {
  const { target } = acting;
  const ref = refOf(live);
  const credible: Claim[] = [];
  for (const claim of [...claimsOn(idOf(ref), acting, live), ...(await unwatchedClaims(live, acting))]) {
    const isTrusted = claim.proven || isSameTenant(claim.identity, target);
    if (isTrusted || (await may(target.kube.as(impersonationOf(claim.identity)), 'patch', ref)))
      credible.push(claim);
  }
  return credible;
}

/** Whether it is another owner in the same cluster. One of the same tenant that is about to go no longer counts. */
export function isRival(owner: KubeObject, { ctx, target, run }: ApplyContext): boolean {
  const identity = run.registry.identityOf(owner);
  if (labelOf(refOf(owner)) === labelOf(ctx.self) || identity.cluster !== target.cluster) return false;
  const { graph } = run.survey;
  return !(isSameTenant(identity, target) && graph.isLeaving(graph.node(refOf(owner))));
}

/** Those whom the labels name in namespaces that this instance doesn't watch. */
async function unwatchedClaims(live: KubeObject, acting: ApplyContext): Promise<Claim[]> {
  const { ctx, target, run } = acting;
  const id = idOf(refOf(live));
  const claims: Claim[] = [];
  for (const { apiVersion, kind, group } of ownerKinds) {
    const name = labelledOwner(live, { group });
    if (!name || run.registry.covers({ apiVersion, kind, ...name })) continue;
    const owner = await unlessForbidden(ctx.kube.get({ apiVersion, kind, ...name }));
    if (!owner || owner.metadata.deletionTimestamp || !idsIn(owner).includes(id)) continue;
    if (run.registry.identityOf(owner).cluster === target.cluster)
      claims.push(claimOf(owner, id, true, acting, live));
  }
  return claims;
}

function claimOf(
  owner: KubeObject,
  id: string,
  listed: boolean,
  { run }: ApplyContext,
  live?: KubeObject,
): Claim {
  const record = run.registry.recordOf(owner);
  const named = live && labelledOwner(live, { group: groupOf(owner.apiVersion) });
  return {
    owner: { ...refOf(owner), namespace: owner.metadata.namespace ?? '' },
    identity: run.registry.identityOf(owner),
    proven: record?.applied.has(id) ?? false,
    declared: record?.declared !== undefined && !(listed && isSuspended(owner)),
    listed,
    labelled: named !== undefined && keyOf(named) === keyOf(owner.metadata),
  };
}

/** Whether an object has the labels of a co-owner who no longer wants it. */
export function isAbandoned(id: string, acting: ApplyContext): boolean {
  const lender = acting.state.borrowed.get(id);
  return lender !== undefined && !claimsOn(id, acting).some(({ owner }) => labelOf(owner) === lender);
}

/** The objects that other owners apply too, if there are any. Another tenant's status is no evidence. */
export function overlapOf(acting: ApplyContext): { message: string; others: ObjectRef[] } | undefined {
  const { target, run, state } = acting;
  const others = new Map<string, ObjectRef>();
  const lines = [...run.record.applied].sort().flatMap((id) => {
    const ref = state.drift.get(id)?.ref;
    const sharers = (ref ? claimsOn(id, acting) : []).filter(
      ({ proven, listed, declared, identity }) =>
        proven || (listed && !declared && isSameTenant(identity, target)),
    );
    for (const { owner } of sharers) others.set(labelOf(owner), owner);
    const names = sharers.map(({ owner }) => labelOf(owner));
    return ref && names.length > 0 ? [`${labelOf(ref)} is also declared by ${some(names)}`] : [];
  });
  if (lines.length === 0) return undefined;
  return {
    message: `${some(lines, 5, '; ')}. Declare each object in one place`,
    others: [...others.values()],
  };
}
