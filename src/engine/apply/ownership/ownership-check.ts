/** Whether an owner may apply over an object that exists. */
import { annotationKey } from '../../../api/annotations.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { isSameTenant } from '../../credentials/cluster.ts';
import type { ApplyContext } from '../applied-state.ts';
import { idOf } from '../inventory.ts';
import { credibleClaims } from './claims.ts';

export class OwnershipConflict extends Failure {
  readonly ref: ObjectRef;

  constructor(ref: ObjectRef, owner: ObjectId) {
    const message = `${formatRef(ref)} belongs to ${formatRef(owner)}, which applies as another tenant`;
    super('OwnershipConflict', message, {
      fix: `Remove it from one of the two, or take it over with the annotation ${annotationKey('adopt')}: "true"`,
    });
    this.ref = ref;
  }
}

export interface OwnershipCheck {
  /** The same tenant's other owner, whose labels the object has. */
  coOwner: ObjectId | undefined;
  /** The owners that lose the object once we apply it. */
  displaced: ObjectId[];
}

/**
 * Decides whether we may apply over a live object, and throws if it is another tenant's.
 * `listed` says that our inventory had it before this run.
 */
export async function checkOwnership(
  live: KubeObject,
  applyCtx: ApplyContext,
  { adopt, listed }: { adopt: boolean; listed: boolean },
): Promise<OwnershipCheck> {
  const { ctx, target, run } = applyCtx;
  const ref = refOf(live);
  const isOurs = run.record.applied.has(idOf(ref));
  const claims = await credibleClaims(live, applyCtx);
  const holders = claims.filter(
    (claim) => claim.proven || (!isOurs && (claim.labelled || (claim.listed && !listed))),
  );
  if (adopt) {
    for (const { owner } of holders) await ctx.access(owner, { use: 'adopt' });
    return { coOwner: undefined, displaced: holders.map(({ owner }) => owner) };
  }
  const otherTenant = holders.find(({ identity }) => !isSameTenant(identity, target));
  if (otherTenant) throw new OwnershipConflict(ref, otherTenant.owner);
  const coOwner = claims.find(
    ({ labelled, owner, identity }) =>
      labelled && owner.kind === ctx.self.kind && isSameTenant(identity, target),
  );
  return { coOwner: coOwner?.owner, displaced: [] };
}
