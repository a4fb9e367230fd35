import { wantsToAdopt } from '../../../api/annotations.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { getOrInsert } from '../../../base/collections.ts';
import {
  CRD,
  formatRef,
  groupKindOf,
  type KubeObject,
  type ObjectRef,
  refOf,
} from '../../../base/objects.ts';
import { unlessForbidden, unlessUnknownKind } from '../../../clients/kube/errors.ts';
import { Superseded } from '../../../runtime/context.ts';
import { impersonationOf, isSameTenant, type TenantIdentity } from '../../credentials/cluster.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { hasBehaviour } from '../conventions.ts';
import { idOf, refOfId } from '../inventory.ts';
import { describeBlocker } from '../ownership/blocker.ts';
import { claimsOn, credibleClaims, isOtherOwner, type OwnerClaim } from '../ownership/claims.ts';
import { isConfigMapOrSecret, isOwner } from '../ownership/inputs.ts';
import type { PeerBlocker, PeerScope } from '../ownership/peers.ts';
import { inventoryIdsOf } from '../ownership/registry.ts';
import { definedKind } from '../ssa/prepare.ts';
import { deletionLosesData } from './data-loss.ts';
import {
  type Blockers,
  blockersFor,
  type Claimant,
  type DeletionCause,
  type DeletionDecision,
  type DeletionFacts,
  decideDeletion,
  defaultDeletionFacts,
  mayBeMove,
} from './decide.ts';

export interface ReviewOptions {
  cause: DeletionCause;
  /** Objects that the owner still applies. A Namespace or CRD that contains any of them is kept. */
  staying?: readonly ObjectRef[] | undefined;
  /** Whether the object is this owner's. Default: true. In `pruneObjects`: whether its labels say so. */
  owns?(live: KubeObject): boolean;
  /** Protects an object as `prune: disabled` does. */
  isProtected?(live: KubeObject): boolean;
  preexisting?(live: KubeObject): boolean;
}

/** One of `refs` that deleting this Namespace or CRD would also delete. */
export function containedIn(live: KubeObject, refs: readonly ObjectRef[]): ObjectRef | undefined {
  if (groupKindOf(live) === 'Namespace')
    return refs.find(({ namespace }) => namespace === live.metadata.name);
  return groupKindOf(live) === CRD ? refs.find((ref) => groupKindOf(ref) === definedKind(live)) : undefined;
}

/** Gathers the facts that `decideDeletion` needs, for the objects that one run means to delete. */
export class DeletionReview {
  readonly #applyCtx: ApplyContext;
  readonly #refs: readonly ObjectRef[];
  readonly #options: ReviewOptions;
  readonly #scope: PeerScope;
  /** By user: whether another tenant may patch these objects, and so could be their next owner. */
  readonly #rights = new Map<string | undefined, boolean>();
  readonly #current = new Map<string, boolean>();
  #blockers: Blockers = { inputBlockers: [], peerBlockers: [] };

  private constructor(refs: readonly ObjectRef[], applyCtx: ApplyContext, options: ReviewOptions) {
    this.#applyCtx = applyCtx;
    this.#refs = refs;
    this.#options = options;
    const { droppedBySource } = applyCtx.run.record;
    const isSourceOnly = options.cause === 'prune' && refs.every((ref) => droppedBySource?.has(idOf(ref)));
    this.#scope = isSourceOnly ? 'read' : 'upstream';
  }

  /** Waits for owners that are working on the commit, then has the API server confirm this run's inputs. */
  static async open(refs: readonly ObjectRef[], applyCtx: ApplyContext, options: ReviewOptions) {
    const { ctx, run, state } = applyCtx;
    const review = new DeletionReview(refs, applyCtx, options);
    const now = Date.now();
    let since = refs.length > 0 ? 0 : now;
    for (const id of refs.map(idOf)) {
      if (!state.deletingSince.has(id)) state.deletingSince.set(id, now);
      since = Math.max(since, state.deletingSince.get(id) ?? now);
    }
    do {
      await review.#checkRights();
      await run.waitForWorkingBlockers(() => Object.values(review.#currentBlockers()).flat(), since);
    } while (review.#uncheckedTenants().length > 0);
    review.#blockers = review.#currentBlockers();
    await ctx.confirmCurrent();
    if (options.cause !== 'finalize') await review.#confirmSources();
    return review;
  }

  /** Decides without a request, if another Kustomization of the same tenant declares the object. */
  decideMoved(ref: ObjectRef): DeletionDecision | undefined {
    const { ctx, target } = this.#applyCtx;
    const claims = claimsOn(idOf(ref), this.#applyCtx).filter(
      ({ owner, declared, identity }) =>
        declared && owner.kind === Kustomization.kind && isSameTenant(identity, target),
    );
    if (claims.length === 0 || ctx.self.kind !== Kustomization.kind) return undefined;
    return this.decideOn(ref, { claimants: claims.map((claim) => this.#claimantOf(claim)) });
  }

  async decide(live: KubeObject): Promise<DeletionDecision> {
    const { state, target, run } = this.#applyCtx;
    const { owns, isProtected, preexisting } = this.#options;
    const claims = await credibleClaims(live, this.#applyCtx);
    return this.decideOn(refOf(live), {
      holdsData: deletionLosesData(refOf(live), target.cluster ? undefined : run.registry),
      owned: owns?.(live) ?? true,
      protected: hasBehaviour('keep', state.conventions, live) || (isProtected?.(live) ?? false),
      preexisting: preexisting?.(live) ?? false,
      contains: this.#wantedIn(live),
      claimants: claims.map((claim) => this.#claimantOf(claim)),
    });
  }

  /** Omitted facts default to values that allow the deletion. */
  decideOn(ref: ObjectRef, facts: Partial<DeletionFacts>): DeletionDecision {
    const id = idOf(ref);
    const now = Date.now();
    const { inputBlockers, peerBlockers } = this.#blockers;
    return decideDeletion({
      ...defaultDeletionFacts(this.#options.cause, ref, now),
      inputBlockers,
      peerBlockers: this.#applyCtx.run.progress.peers.blockersForDeleting(ref, peerBlockers),
      since: this.#applyCtx.state.deletingSince.get(id) ?? now,
      ...facts,
    });
  }

  /** Runs the owner again at `deadline`, or once the blockers have changed and none is still working. */
  wakeOnBlockerChange(deadline: number): void {
    const summary = (blockers: Blockers) =>
      [...new Set(Object.values(blockers).flat().map(describeBlocker))].sort().join();
    const seen = summary(this.#blockers);
    const hasChanged = () => {
      const blockers = this.#currentBlockers();
      const all = Object.values(blockers).flat();
      this.#applyCtx.run.progress.expedite(all);
      return all.every(({ cause }) => cause !== 'working') && summary(blockers) !== seen;
    };
    this.#applyCtx.run.wakeWhen(hasChanged, deadline);
  }

  #currentBlockers(): Blockers {
    const { progress, ref } = this.#applyCtx.run;
    return blockersFor(this.#options.cause, {
      awaited: () => progress.awaitedBy(ref),
      suppliers: () => progress.inputBlockers(ref),
      peers: () => this.#laggingPeers().flatMap((lag) => (this.#canBlock(lag) ? lag.blocker : [])),
    });
  }

  #laggingPeers(): PeerBlocker[] {
    const { progress, ref } = this.#applyCtx.run;
    return progress.peers.blockers(ref, this.#scope);
  }

  /** Another tenant's peer blocks only if it may patch these objects, and is working or has `adopt` set. */
  #canBlock({ peer, identity, blocker: { cause } }: PeerBlocker): boolean {
    if (this.#isSameTenant(identity)) return true;
    const mayTakeOver =
      this.#isOtherTenant(identity) && this.#rights.get(impersonationOf(identity)?.user) === true;
    return mayTakeOver && (cause === 'working' || wantsToAdopt(peer));
  }

  /** A peer that applies to the local cluster may create an owner that applies to our target cluster. */
  #isSameTenant(identity: TenantIdentity): boolean {
    const { target } = this.#applyCtx;
    return isSameTenant({ ...identity, cluster: identity.cluster || target.cluster }, target);
  }

  #isOtherTenant(identity: TenantIdentity): boolean {
    return identity.cluster === this.#applyCtx.target.cluster && !this.#isSameTenant(identity);
  }

  /** Other tenants that lag behind the commit, and whose rights have not been checked yet. */
  #uncheckedTenants(): TenantIdentity[] {
    if (!mayBeMove(this.#options.cause)) return [];
    return this.#laggingPeers()
      .map(({ identity }) => identity)
      .filter(
        (identity) => this.#isOtherTenant(identity) && !this.#rights.has(impersonationOf(identity)?.user),
      );
  }

  async #checkRights(): Promise<void> {
    const kinds = new Map(this.#refs.map((ref) => [`${ref.namespace} ${groupKindOf(ref)}`, ref]));
    for (const identity of this.#uncheckedTenants()) {
      const impersonation = impersonationOf(identity);
      if (this.#rights.has(impersonation?.user)) continue;
      const kube = this.#applyCtx.target.kube.as(impersonation);
      let allowed = false;
      for (const ref of kinds.values())
        allowed ||= (await unlessUnknownKind(unlessForbidden(canI(kube, 'patch', ref)))) ?? false;
      this.#rights.set(impersonation?.user, allowed);
    }
  }

  /** `confirmCurrent` covers only the run's own reads. An artifact may come from an outdated source spec. */
  async #confirmSources(): Promise<void> {
    const { ctx, run } = this.#applyCtx;
    const { graph } = run.progress;
    for (const { ref, object } of graph.readBy(graph.node(run.ref))) {
      if (!object || isOwner(ref) || isConfigMapOrSecret(ref)) continue;
      const live = await ctx.kube.get(ref, { metadataOnly: true });
      if (live?.metadata.generation !== object.metadata.generation) throw new Superseded();
    }
  }

  #claimantOf({ owner, proven, declared, listed, labelled }: OwnerClaim): Claimant {
    const { progress } = this.#applyCtx.run;
    const current = getOrInsert(this.#current, formatRef(owner), () => progress.isCurrent(owner));
    return { owner, applied: proven || (declared && labelled), declared, listed, current };
  }

  #wantedIn(live: KubeObject): DeletionFacts['contains'] {
    const { target, run } = this.#applyCtx;
    if (!['Namespace', CRD].includes(groupKindOf(live))) return undefined;
    const own = containedIn(live, this.#options.staying ?? []);
    if (own) return { ref: own };
    for (const owner of run.registry.owners()) {
      // An owner that would be deleted too protects nothing. If still declared, its parent protects it.
      const wouldGo = !target.cluster && containedIn(live, [refOf(owner)]);
      const { graph } = run.progress;
      if (wouldGo || !isOtherOwner(owner, this.#applyCtx) || graph.isLeaving(graph.node(refOf(owner))))
        continue;
      const record = run.registry.recordOf(owner);
      const isTrusted = isSameTenant(run.registry.identityOf(owner), target);
      const wanted = [...(record?.declared ?? inventoryIdsOf(owner))].filter(
        (id) => isTrusted || record?.applied.has(id),
      );
      const ref = containedIn(
        live,
        wanted.flatMap((id) => refOfId(id) ?? []),
      );
      if (ref) return { ref, owner: { ...refOf(owner), namespace: owner.metadata.namespace ?? '' } };
    }
    return undefined;
  }
}
