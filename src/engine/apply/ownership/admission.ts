/** Whether an owner may apply over an object that exists. */
import { annotationKey } from '../../../api/annotations.ts';
import { Failure } from '../../../base/failure.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import { isSameTenant } from '../../credentials/cluster.ts';
import type { ApplyContext } from '../applied-state.ts';
import { idOf } from '../inventory.ts';
import { credibleClaims } from './claims.ts';

export class OwnershipConflict extends Failure {
  readonly ref: ObjectRef;

  constructor(ref: ObjectRef, owner: Party) {
    super(
      'OwnershipConflict',
      `${labelOf(ref)} belongs to ${labelOf(owner)}, which applies as another tenant`,
      {
        fix: `Remove it from one of the two, or take it over with the annotation ${annotationKey('adopt')}: "true"`,
      },
    );
    this.ref = ref;
  }
}

export interface Admission {
  /** The same tenant's other owner, whose labels the object has. */
  coOwner: Party | undefined;
  /** Those who lose it once we have applied it. */
  displaced: Party[];
}

/**
 * Decides whether we may apply over a live object, and throws if it is another tenant's.
 * `listed` says that our inventory had it before this run.
 */
export async function admit(
  live: KubeObject,
  acting: ApplyContext,
  { adopt, listed }: { adopt: boolean; listed: boolean },
): Promise<Admission> {
  const { ctx, target, run } = acting;
  const ref = refOf(live);
  const isOurs = run.record.applied.has(idOf(ref));
  const claims = await credibleClaims(live, acting);
  const holders = claims.filter(
    (claim) => claim.proven || (!isOurs && (claim.labelled || (claim.listed && !listed))),
  );
  if (adopt) {
    for (const { owner } of holders) await ctx.access(owner, { use: 'adopt' });
    return { coOwner: undefined, displaced: holders.map(({ owner }) => owner) };
  }
  const rival = holders.find(({ identity }) => !isSameTenant(identity, target));
  if (rival) throw new OwnershipConflict(ref, rival.owner);
  const coOwner = claims.find(
    ({ labelled, owner, identity }) =>
      labelled && owner.kind === ctx.self.kind && isSameTenant(identity, target),
  );
  return { coOwner: coOwner?.owner, displaced: [] };
}
