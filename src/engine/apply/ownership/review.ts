import { annotationOf } from '../../../api/annotations.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { UnknownKindError, unlessForbidden } from '../../../clients/kube/errors.ts';
import { Superseded } from '../../../runtime/context.ts';
import { type Identity, impersonationOf, isSameTenant } from '../../credentials/cluster.ts';
import type { ApplyContext } from '../applied-state.ts';
import { asksTo } from '../conventions.ts';
import { idOf, refOfId } from '../inventory.ts';
import { CRD, groupKindOf } from '../order.ts';
import { may } from '../rights.ts';
import { definedKind } from '../ssa/prepare.ts';
import { describeBlocker } from './blocker.ts';
import { type Claim, claimsOn, credibleClaims, isRival } from './claims.ts';
import { takesDataAlong } from './data.ts';
import {
  type Deletion,
  type DeletionCause,
  type DeletionFacts,
  decideDeletion,
  type Heir,
  unhindered,
} from './decide.ts';
import { isData, isOwner } from './inputs.ts';
import type { PeerBlocker, Scope } from './peers.ts';
import { idsIn } from './registry.ts';

export interface ReviewOptions {
  cause: DeletionCause;
  /** What the owner goes on applying. A Namespace or CRD that would take any of it along is kept. */
  staying?: readonly ObjectRef[] | undefined;
  /** Default: its labels name this owner. */
  owns?(live: KubeObject): boolean;
  /** A reason to leave it, beside `prune: disabled`. */
  spares?(live: KubeObject): boolean;
  preexisting?(live: KubeObject): boolean;
}

type Blockers = Pick<DeletionFacts, 'inputBlockers' | 'peerBlockers'>;

/** One of `refs` that would go with this Namespace or CRD. */
export function dependentOf(live: KubeObject, refs: readonly ObjectRef[]): ObjectRef | undefined {
  if (groupKindOf(live) === 'Namespace')
    return refs.find(({ namespace }) => namespace === live.metadata.name);
  return groupKindOf(live) === CRD ? refs.find((ref) => groupKindOf(ref) === definedKind(live)) : undefined;
}

/** Gathers the facts that `decideDeletion` needs, for the objects that one run means to delete. */
export class DeletionReview {
  readonly #acting: ApplyContext;
  readonly #refs: readonly ObjectRef[];
  readonly #options: ReviewOptions;
  readonly #scope: Scope;
  /** By user, whether another tenant may change these objects, and so could be their next owner. */
  readonly #rights = new Map<string | undefined, boolean>();
  readonly #current = new Map<string, boolean>();
  #blockers: Blockers = { inputBlockers: [], peerBlockers: [] };

  private constructor(refs: readonly ObjectRef[], acting: ApplyContext, options: ReviewOptions) {
    this.#acting = acting;
    this.#refs = refs;
    this.#options = options;
    const { droppedBySource } = acting.run.record;
    const isSourceOnly = options.cause === 'prune' && refs.every((ref) => droppedBySource?.has(idOf(ref)));
    this.#scope = isSourceOnly ? 'read' : 'upstream';
  }

  /** Lets those who are at work on the commit get through it, then has the API server confirm this run's inputs. */
  static async open(refs: readonly ObjectRef[], acting: ApplyContext, options: ReviewOptions) {
    const { ctx, run, state } = acting;
    const review = new DeletionReview(refs, acting, options);
    const now = Date.now();
    let since = refs.length > 0 ? 0 : now;
    for (const id of refs.map(idOf)) {
      if (!state.leaving.has(id)) state.leaving.set(id, now);
      since = Math.max(since, state.leaving.get(id) ?? now);
    }
    do {
      await review.#askRights();
      await run.untilQuiet(() => Object.values(review.#currentBlockers()).flat(), since);
    } while (review.#strangers().length > 0);
    review.#blockers = review.#currentBlockers();
    await ctx.confirmCurrent();
    if (options.cause !== 'finalize') await review.#confirmSources();
    return review;
  }

  /** The decision for an object that a Kustomization of the same tenant has built, which needs no request. */
  decideMoved(ref: ObjectRef): Deletion | undefined {
    const { ctx, target } = this.#acting;
    const claims = claimsOn(idOf(ref), this.#acting).filter(
      ({ owner, declared, identity }) =>
        declared && owner.kind === Kustomization.kind && isSameTenant(identity, target),
    );
    if (claims.length === 0 || ctx.self.kind !== Kustomization.kind) return undefined;
    return this.decideOn(ref, { heirs: claims.map((claim) => this.#heirOf(claim)) });
  }

  async decide(live: KubeObject): Promise<Deletion> {
    const { state, target, run } = this.#acting;
    const { owns, spares, preexisting } = this.#options;
    const claims = await credibleClaims(live, this.#acting);
    return this.decideOn(refOf(live), {
      holdsData: takesDataAlong(refOf(live), target.cluster ? undefined : run.registry),
      owned: owns?.(live) ?? true,
      protected: asksTo('keep', state.conventions, live) || (spares?.(live) ?? false),
      preexisting: preexisting?.(live) ?? false,
      contains: this.#wantedIn(live),
      heirs: claims.map((claim) => this.#heirOf(claim)),
    });
  }

  /** Facts that aren't given are taken to allow the deletion. */
  decideOn(ref: ObjectRef, facts: Partial<DeletionFacts>): Deletion {
    const id = idOf(ref);
    const now = Date.now();
    const { inputBlockers, peerBlockers } = this.#blockers;
    return decideDeletion({
      ...unhindered(this.#options.cause, ref, now),
      inputBlockers,
      peerBlockers: this.#acting.run.survey.peers.holdingUp(ref, peerBlockers),
      since: this.#acting.state.leaving.get(id) ?? now,
      ...facts,
    });
  }

  /** Runs the owner again at `deadline`, or once nobody is at work and other blockers remain than were seen. */
  wakeOnNews(deadline: number): void {
    const summary = (blockers: Blockers) =>
      [...new Set(Object.values(blockers).flat().map(describeBlocker))].sort().join();
    const seen = summary(this.#blockers);
    const isNews = () => {
      const blockers = this.#currentBlockers();
      const all = Object.values(blockers).flat();
      this.#acting.run.survey.expedite(all);
      return all.every(({ cause }) => cause !== 'working') && summary(blockers) !== seen;
    };
    this.#acting.run.wakeWhen(isNews, deadline);
  }

  #currentBlockers(): Blockers {
    const { survey, ref } = this.#acting.run;
    const { cause } = this.#options;
    if (cause === 'remediate') return { inputBlockers: [], peerBlockers: [] };
    if (cause === 'recreate' || cause === 'reinstall')
      return { inputBlockers: survey.awaitedBy(ref), peerBlockers: [] };
    const suppliers = survey.inputBlockers(ref);
    const peers = this.#laggingPeers()
      .filter((lag) => this.#counts(lag))
      .map(({ blocker }) => blocker);
    if (cause === 'prune') return { inputBlockers: suppliers, peerBlockers: peers };
    // A deleted owner builds nothing, but those who applied it may be about to create its heir.
    const parents = suppliers.filter((blocker) => isOwner(blocker.ref) && blocker.cause !== 'removal');
    return { inputBlockers: [], peerBlockers: [...parents, ...peers] };
  }

  #laggingPeers(): PeerBlocker[] {
    const { survey, ref } = this.#acting.run;
    return survey.peers.blockers(ref, this.#scope);
  }

  /** Another tenant's trouble holds nothing up, unless it may change these objects and has asked to adopt. */
  #counts({ peer, identity, blocker: { cause } }: PeerBlocker): boolean {
    if (this.#isOurs(identity)) return true;
    const mayInherit =
      this.#isStranger(identity) && this.#rights.get(impersonationOf(identity)?.user) === true;
    return mayInherit && (cause === 'working' || annotationOf(peer, 'adopt') === 'true');
  }

  /** An owner in our own cluster may create an heir that applies to another. */
  #isOurs(identity: Identity): boolean {
    const { target } = this.#acting;
    return isSameTenant({ ...identity, cluster: identity.cluster || target.cluster }, target);
  }

  #isStranger(identity: Identity): boolean {
    return identity.cluster === this.#acting.target.cluster && !this.#isOurs(identity);
  }

  /** The other tenants that have not got through the commit, and whose rights are still to be asked for. */
  #strangers(): Identity[] {
    if (this.#options.cause !== 'prune' && this.#options.cause !== 'finalize') return [];
    return this.#laggingPeers()
      .map(({ identity }) => identity)
      .filter((identity) => this.#isStranger(identity) && !this.#rights.has(impersonationOf(identity)?.user));
  }

  async #askRights(): Promise<void> {
    const kinds = new Map(this.#refs.map((ref) => [`${ref.namespace} ${groupKindOf(ref)}`, ref]));
    for (const identity of this.#strangers()) {
      const impersonation = impersonationOf(identity);
      if (this.#rights.has(impersonation?.user)) continue;
      const kube = this.#acting.target.kube.as(impersonation);
      let allowed = false;
      for (const ref of kinds.values())
        allowed ||= (await unlessForbidden(may(kube, 'patch', ref)).catch(ignoreUnknownKind)) ?? false;
      this.#rights.set(impersonation?.user, allowed);
    }
  }

  /** The run has confirmed what it read itself. A source's artifact may be of a spec that has since changed. */
  async #confirmSources(): Promise<void> {
    const { ctx, run } = this.#acting;
    const { graph } = run.survey;
    for (const { ref, object } of graph.readBy(graph.node(run.ref))) {
      if (!object || isOwner(ref) || isData(ref)) continue;
      const live = await ctx.kube.get(ref, { metadataOnly: true });
      if (live?.metadata.generation !== object.metadata.generation) throw new Superseded();
    }
  }

  #heirOf({ owner, proven, declared, listed, labelled }: Claim): Heir {
    const current = this.#current.get(labelOf(owner)) ?? this.#acting.run.survey.isCurrent(owner);
    this.#current.set(labelOf(owner), current);
    return { owner, applied: proven || (declared && labelled), declared, listed, current };
  }

  #wantedIn(live: KubeObject): DeletionFacts['contains'] {
    const { target, run } = this.#acting;
    if (!['Namespace', CRD].includes(groupKindOf(live))) return undefined;
    const own = dependentOf(live, this.#options.staying ?? []);
    if (own) return { ref: own };
    for (const owner of run.registry.owners()) {
      // One that would go too can't be asking for anything to stay. If Git wants it, its parent says so.
      const wouldGo = !target.cluster && dependentOf(live, [refOf(owner)]);
      const { graph } = run.survey;
      if (wouldGo || !isRival(owner, this.#acting) || graph.isLeaving(graph.node(refOf(owner)))) continue;
      const record = run.registry.recordOf(owner);
      const isTrusted = isSameTenant(run.registry.identityOf(owner), target);
      const wanted = [...(record?.declared ?? idsIn(owner))].filter(
        (id) => isTrusted || record?.applied.has(id),
      );
      const ref = dependentOf(
        live,
        wanted.flatMap((id) => refOfId(id) ?? []),
      );
      if (ref) return { ref, owner: { ...refOf(owner), namespace: owner.metadata.namespace ?? '' } };
    }
    return undefined;
  }
}

function ignoreUnknownKind(error: unknown): undefined {
  if (!(error instanceof UnknownKindError)) throw error;
}
