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
import { Superseded } from '../../../runtime/context.ts';
import { impersonationOf, isSameTenant, type TenantIdentity } from '../../credentials/cluster.ts';
import { patchableAmong } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { hasBehaviour } from '../conventions.ts';
import { deletionUninstallsFlux } from '../flux-pause.ts';
import { idOf, refOfId } from '../inventory.ts';
import { type Blocker, describeBlocker } from '../ownership/blocker.ts';
import { claimsOn, credibleClaims, isOtherOwner, type OwnerClaim } from '../ownership/claims.ts';
import { isConfigMapOrSecret, isOwner } from '../ownership/inputs.ts';
import type { PeerBlocker, PeerScope } from '../ownership/peers.ts';
import { inventoryIdsOf } from '../ownership/registry.ts';
import { definedKind } from '../ssa/prepare.ts';
import { deletionLosesData, leadsToCleanUp } from './data-loss.ts';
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
import { PeerRights } from './peer-rights.ts';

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

/** Who has not processed the commit. The blockers hold up all the objects. */
interface Lags extends Blockers {
  /** The peers of other tenants that may patch only some of the objects, and hold up only those. */
  partial: readonly PeerBlocker[];
}

function blockersOfAll({ inputBlockers, peerBlockers }: Lags): Blocker[] {
  return [...inputBlockers, ...peerBlockers];
}

function blockersOfAny(lags: Lags): Blocker[] {
  return [...blockersOfAll(lags), ...lags.partial.map(({ blocker }) => blocker)];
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
  readonly #rights: PeerRights;
  readonly #current = new Map<string, boolean>();
  #lags: Lags = { inputBlockers: [], peerBlockers: [], partial: [] };

  private constructor(refs: readonly ObjectRef[], applyCtx: ApplyContext, options: ReviewOptions) {
    this.#applyCtx = applyCtx;
    this.#refs = refs;
    this.#rights = new PeerRights(applyCtx.target.kube, refs);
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
      await review.#rights.learn(review.#uncheckedTenants());
      await run.waitForWorkingBlockers(() => blockersOfAll(review.#currentLags()), since);
    } while (review.#uncheckedTenants().length > 0);
    review.#lags = review.#currentLags();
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
    const { ctx, state, target, run } = this.#applyCtx;
    const { cause, staying = [], owns, isProtected, preexisting } = this.#options;
    const claims = await credibleClaims(live, this.#applyCtx);
    const isContainer = ['Namespace', CRD].includes(groupKindOf(live));
    const contents = isContainer ? this.#refs.filter((ref) => containedIn(live, [ref])) : [];
    const facts = {
      holdsData:
        deletionLosesData(refOf(live), target.cluster ? undefined : run.registry) ||
        (cause === 'prune' && leadsToCleanUp(refOf(live), ctx.object, staying)),
      owned: owns?.(live) ?? true,
      protected:
        hasBehaviour('keep', state.conventions, live) ||
        (!target.cluster && deletionUninstallsFlux(live)) ||
        (isProtected?.(live) ?? false),
      preexisting: preexisting?.(live) ?? false,
      contains: isContainer ? await this.#wantedIn(live) : undefined,
      claimants: claims.map((claim) => this.#claimantOf(claim)),
    };
    return this.decideOn(refOf(live), facts, contents);
  }

  /** Omitted facts default to values that allow the deletion. Whoever holds up one of `contents` holds up `ref`. */
  decideOn(
    ref: ObjectRef,
    facts: Partial<DeletionFacts>,
    contents: readonly ObjectRef[] = [],
  ): DeletionDecision {
    const id = idOf(ref);
    const now = Date.now();
    const { progress, nameOf } = this.#applyCtx.run;
    const { inputBlockers, peerBlockers, partial } = this.#lags;
    const own = partial.flatMap(({ identity, blocker }) =>
      [ref, ...contents].some((one) => this.#rights.mayPatch(identity, one)) ? blocker : [],
    );
    return decideDeletion({
      ...defaultDeletionFacts(this.#options.cause, ref, now),
      inputBlockers,
      peerBlockers: progress.peers.blockersForDeleting(
        ref,
        own.length > 0 ? [...peerBlockers, ...own] : peerBlockers,
      ),
      nameOf,
      since: this.#applyCtx.state.deletingSince.get(id) ?? now,
      ...facts,
    });
  }

  /** Runs the owner again at `deadline`, or once the blockers have changed and none is still working. */
  wakeOnBlockerChange(deadline: number): void {
    const summary = (lags: Lags) =>
      [...new Set(blockersOfAny(lags).map((blocker) => describeBlocker(blocker)))].sort().join();
    const seen = summary(this.#lags);
    const hasChanged = () => {
      const lags = this.#currentLags();
      this.#applyCtx.run.progress.expedite(blockersOfAny(lags));
      return blockersOfAll(lags).every(({ cause }) => cause !== 'working') && summary(lags) !== seen;
    };
    this.#applyCtx.run.wakeWhen(hasChanged, deadline);
  }

  #currentLags(): Lags {
    const { progress, ref } = this.#applyCtx.run;
    const peers = this.#laggingPeers();
    const holdsAll = ({ identity }: PeerBlocker) =>
      this.#isSameTenant(identity) || this.#rights.mayPatchAll(identity);
    const blockers = blockersFor(this.#options.cause, {
      awaited: () => progress.awaitedBy(ref),
      suppliers: () => progress.inputBlockers(ref),
      peers: () => peers.filter(holdsAll).map(({ blocker }) => blocker),
    });
    const partial = peers.filter((peer) => !holdsAll(peer) && this.#rights.mayPatchAny(peer.identity));
    return { ...blockers, partial };
  }

  /** Another tenant's peer counts only in the same cluster, and while it is working or has `adopt` set. */
  #laggingPeers(): PeerBlocker[] {
    const { run, target } = this.#applyCtx;
    if (!mayBeMove(this.#options.cause)) return [];
    return run.progress.peers
      .blockers(run.ref, this.#scope)
      .filter(
        ({ peer, identity, blocker }) =>
          this.#isSameTenant(identity) ||
          (identity.cluster === target.cluster && (blocker.cause === 'working' || wantsToAdopt(peer))),
      );
  }

  /** A peer that applies to the local cluster may create an owner that applies to our target cluster. */
  #isSameTenant(identity: TenantIdentity): boolean {
    const { target } = this.#applyCtx;
    return isSameTenant({ ...identity, cluster: identity.cluster || target.cluster }, target);
  }

  /** Other tenants that lag behind the commit, and whose rights have not been checked yet. */
  #uncheckedTenants(): TenantIdentity[] {
    return this.#laggingPeers()
      .map(({ identity }) => identity)
      .filter((identity) => !this.#isSameTenant(identity) && !this.#rights.knows(identity));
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

  async #wantedIn(live: KubeObject): Promise<DeletionFacts['contains']> {
    const { target, run } = this.#applyCtx;
    const own = containedIn(live, this.#options.staying ?? []);
    if (own) return { ref: own };
    for (const owner of run.registry.owners()) {
      // An owner that would be deleted too protects nothing. If still declared, its parent protects it.
      const wouldGo = !target.cluster && containedIn(live, [refOf(owner)]);
      const { graph } = run.progress;
      if (wouldGo || !isOtherOwner(owner, this.#applyCtx) || graph.isLeaving(graph.node(refOf(owner))))
        continue;
      const wanted = [...(run.registry.recordOf(owner)?.declared ?? inventoryIdsOf(owner))]
        .flatMap((id) => refOfId(id) ?? [])
        .filter((ref) => containedIn(live, [ref]));
      const ref = await this.#credibleAmong(wanted, owner);
      if (ref) return { ref, owner: { ...refOf(owner), namespace: owner.metadata.namespace ?? '' } };
    }
    return undefined;
  }

  /** As in `credibleClaims`, another tenant's word counts only for an object that it has applied or may patch. */
  async #credibleAmong(wanted: readonly ObjectRef[], owner: KubeObject): Promise<ObjectRef | undefined> {
    const { target, run } = this.#applyCtx;
    const identity = run.registry.identityOf(owner);
    if (isSameTenant(identity, target)) return wanted[0];
    const applied = wanted.find((ref) => run.registry.hasApplied(owner, idOf(ref)));
    if (applied) return applied;
    // Only what this run would delete is asked about, so a forged inventory can't multiply the requests.
    const ids = new Set(wanted.map(idOf));
    const moving = this.#refs.filter((ref) => ids.has(idOf(ref)));
    return (await patchableAmong(target.kube.as(impersonationOf(identity)), moving))[0];
  }
}
