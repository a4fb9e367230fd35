import { annotationKey } from '../api/annotations.ts';
import { Failure } from '../base/failure.ts';
import { valueAt } from '../base/json.ts';
import { groupOf, type KubeObject, labelOf, type ObjectRef, refOf } from '../base/objects.ts';
import { impersonationOf, isSameTenant, type Target } from '../credentials/cluster.ts';
import type { KubeClient } from '../kube/client.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Party } from '../tenancy/decide.ts';
import type { Holdings } from './holdings.ts';
import { idOf } from './inventory.ts';
import { groupKindOf } from './order.ts';
import type { Claim } from './owners.ts';

/** One run of one owner. */
export interface Acting {
  ctx: RunContext;
  target: Target;
  holdings: Holdings;
}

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

/** Asks the API server whether the client's identity may do something to an object. */
export async function may(
  kube: KubeClient,
  verb: string,
  ref: Omit<ObjectRef, 'name'> & { name?: string },
): Promise<boolean> {
  const { plural: resource } = await kube.resolve(ref);
  const { name } = ref;
  // The API server takes a Namespace to be inside itself.
  const namespace = groupKindOf(ref) === 'Namespace' ? name : ref.namespace;
  const review = await kube.create({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    metadata: { name: '' },
    spec: { resourceAttributes: { verb, group: groupOf(ref.apiVersion), resource, name, namespace } },
  });
  return valueAt(review, 'status', 'allowed') === true;
}

/**
 * The claims on a live object that deserve a hearing. A status, a label or a manifest is a tenant's own word,
 * so it counts against another tenant only if its author has the right to change the object anyway.
 */
export async function credibleClaims(live: KubeObject, { ctx, target, holdings }: Acting): Promise<Claim[]> {
  const ref = refOf(live);
  const credible: Claim[] = [];
  for (const claim of await holdings.owners.allClaimsOn(idOf(ref), ctx.self, target.cluster, live)) {
    const isTrusted = claim.proven || isSameTenant(claim.identity, target);
    if (isTrusted || (await may(target.kube.as(impersonationOf(claim.identity)), 'patch', ref)))
      credible.push(claim);
  }
  return credible;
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
  acting: Acting,
  { adopt, listed }: { adopt: boolean; listed: boolean },
): Promise<Admission> {
  const { ctx, target, holdings } = acting;
  const ref = refOf(live);
  const isOurs = holdings.ledger.applied.has(idOf(ref));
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
