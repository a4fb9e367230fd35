import { isSuspended } from '../../../api/common-fields.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { getOrInsert, groupBy } from '../../../base/collections.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { TenantIdentity } from '../../credentials/cluster.ts';
import type { Blocker } from './blocker.ts';
import { fetchesAmong, lagOfFetch, type SourceCommit } from './fetched-commits.ts';
import { isOwner } from './inputs.ts';
import { lagWhileSuspended } from './lag.ts';
import type { OwnerRegistry } from './registry.ts';
import type { SupplyGraph, SupplyNode } from './supply-graph.ts';

/** An owner that has not declared its objects for the latest commit, and what blocks it. */
export interface PeerBlocker {
  /** Its manifest, if it doesn't exist yet. */
  peer: KubeObject;
  identity: TenantIdentity;
  blocker: Blocker;
}

/**
 * - `read`: the commit is in a repository that the owner reads. For suppliers' commits, only known pending
 *   writes count, since the object's next owner may have been declared there first.
 * - `upstream`: the commit may be a supplier's.
 */
export type PeerScope = 'read' | 'upstream';

type OwnerNode = SupplyNode & { object: KubeObject };

/** What finding an owner's peers needs to know about the other owners' progress. */
interface PeerProgress {
  readonly graph: SupplyGraph;
  lacksInput(owner: ObjectRef): boolean;
  isRead(ref: ObjectRef): boolean;
  blockersAt(node: SupplyNode): readonly Blocker[];
  pendingAt(node: SupplyNode, id: string): Blocker[];
}

/** Finds the owners to which a commit may have moved an object. Results are memoized. */
export class Peers {
  readonly #progress: PeerProgress;
  readonly #registry: OwnerRegistry;
  readonly #answers = new Map<string, readonly PeerBlocker[]>();
  #lagging: readonly PeerBlocker[] | undefined;
  #laggingByRepository: ReadonlyMap<string, readonly PeerBlocker[]> | undefined;
  #fetchesByBranch: ReadonlyMap<string, Array<{ fetch: SourceCommit; reader: OwnerNode }>> | undefined;

  constructor(progress: PeerProgress, registry: OwnerRegistry) {
    this.#progress = progress;
    this.#registry = registry;
  }

  /** The owners, of any tenant, that share a commit with this owner and have not processed it. */
  blockers(owner: ObjectRef, scope: PeerScope): PeerBlocker[] {
    const { graph } = this.#progress;
    const self = graph.node(owner);
    const deleted = self.object?.metadata.deletionTimestamp ? self.object : undefined;
    const remembered = deleted && this.#registry.recordOf(deleted)?.repositories;
    const upstream = this.#sharing(graph.upstreamOf(self), remembered);
    const sharing =
      scope === 'upstream'
        ? upstream
        : [...this.#sharing(graph.readBy(self)), ...upstream.filter(({ blocker }) => blocker.pending)];
    // If it was deleted while Fairlead was down, its repositories are unknown, so every local peer counts.
    const possible =
      deleted && !remembered ? this.#allLagging().filter(({ peer }) => this.#registry.runsHere(peer)) : [];
    return [...sharing, ...possible].filter(
      ({ blocker }) => blocker.pending || graph.node(blocker.ref) !== self,
    );
  }

  /** The Kustomizations that are still building a commit of this owner's, and so may yet create a missing input. */
  possibleSuppliers(owner: ObjectRef): Blocker[] {
    const progress = this.#progress;
    if (!progress.lacksInput(owner)) return [];
    // Skip peers that also lack an input: they are waiting in the same way.
    const lacksAny = (peer: KubeObject) =>
      [...progress.graph.upstreamOf(progress.graph.node(refOf(peer)))].some(
        ({ ref }) => isOwner(ref) && progress.lacksInput(ref),
      );
    return this.blockers(owner, 'upstream').flatMap(({ peer, identity, blocker }) => {
      const { cluster, serviceAccount } = identity;
      const isTrusted = !cluster && (!serviceAccount || serviceAccount.namespace === owner.namespace);
      return peer.kind === Kustomization.kind && blocker.cause === 'working' && isTrusted && !lacksAny(peer)
        ? [blocker]
        : [];
    });
  }

  /** Deleting an input or supplier never waits for owners that await the deletion, or their dependents. */
  blockersForDeleting(target: ObjectRef, blockers: readonly Blocker[]): readonly Blocker[] {
    const { graph } = this.#progress;
    if (!isOwner(target) && !this.#progress.isRead(target)) return blockers;
    const removals = this.#allLagging().filter(({ blocker }) => blocker.cause === 'removal');
    const node = graph.node(target);
    if (!removals.some(({ blocker }) => blocker.pending && graph.node(blocker.pending) === node))
      return blockers;
    const readers = [...new Set(removals.map(({ peer }) => graph.node(refOf(peer))))];
    const waitsForReader = ({ ref, cause }: Blocker) =>
      (cause === 'dependency' || cause === 'outage') &&
      readers.some((reader) => graph.waitsFor(graph.node(ref), reader));
    return blockers.filter((blocker) => blocker.cause !== 'removal' && !waitsForReader(blocker));
  }

  #sharing(nodes: ReadonlySet<SupplyNode>, remembered: readonly string[] = []): readonly PeerBlocker[] {
    const repositories = [...this.#progress.graph.repositoriesIn(nodes), ...remembered];
    const fetches = fetchesAmong(nodes);
    const key = [...repositories, ...fetches.map(({ node }) => node.id)].join();
    return getOrInsert(this.#answers, key, () => [
      ...new Set(repositories.flatMap((repository) => this.#laggingAt(repository))),
      ...this.#behind(fetches),
    ]);
  }

  #laggingAt(repository: string): readonly PeerBlocker[] {
    const { graph } = this.#progress;
    if (!this.#laggingByRepository) {
      const byRepository = new Map<string, PeerBlocker[]>();
      for (const lag of this.#allLagging()) {
        for (const upstream of graph.repositoriesIn(graph.upstreamOf(graph.node(lag.blocker.ref))))
          getOrInsert(byRepository, upstream, () => []).push(lag);
      }
      this.#laggingByRepository = byRepository;
    }
    return this.#laggingByRepository.get(repository) ?? [];
  }

  /** The owners whose own GitRepository has yet to fetch a commit that one of these has. */
  #behind(fetches: readonly SourceCommit[]): PeerBlocker[] {
    this.#fetchesByBranch ??= groupBy(
      this.#stayingOwners().flatMap((reader) =>
        fetchesAmong(this.#progress.graph.upstreamOf(reader)).map((fetch) => ({ fetch, reader })),
      ),
      ({ fetch }) => fetch.branch,
    );
    return [...new Set(fetches.map(({ branch }) => branch))]
      .flatMap((branch) => this.#fetchesByBranch?.get(branch) ?? [])
      .flatMap(({ fetch, reader }) => {
        const lag = lagOfFetch(fetch, fetches, this.#registry);
        return lag ? this.#toPeerBlockers(reader.object, [lag]) : [];
      });
  }

  #stayingOwners(): OwnerNode[] {
    const { graph } = this.#progress;
    return graph
      .owners()
      .filter((node): node is OwnerNode => node.object !== undefined && !graph.isLeaving(node));
  }

  #allLagging(): readonly PeerBlocker[] {
    this.#lagging ??= this.#stayingOwners().flatMap((owner) => this.#lagsOf(owner));
    return this.#lagging;
  }

  /** Why it is unknown what an owner, or an owner that it will create, declares at the latest commit. */
  #lagsOf(owner: OwnerNode): PeerBlocker[] {
    const { object } = owner;
    const blockers = [...this.#progress.graph.upstreamOf(owner)].flatMap((one) =>
      this.#progress.blockersAt(one),
    );
    if (isSuspended(object)) {
      const own = lagWhileSuspended(object, this.#registry);
      return this.#toPeerBlockers(object, [
        ...blockers.filter(({ cause }) => cause === 'working'),
        ...(own ? [own] : []),
      ]);
    }
    const removals = blockers.filter(({ cause }) => cause === 'removal');
    // The owner builds nothing until its input is deleted, so other blockers are irrelevant.
    return [
      ...this.#toPeerBlockers(object, removals.length > 0 ? removals : blockers),
      ...this.#pendingOwners(owner),
    ];
  }

  /** An owner yet to be created may have a different tenant than its parent, so it counts for both tenants. */
  #pendingOwners(parent: OwnerNode): PeerBlocker[] {
    const { graph } = this.#progress;
    return [...(this.#registry.recordOf(parent.object)?.pending ?? [])].flatMap(([id, { ref, manifest }]) => {
      if (!isOwner(ref) || !this.#registry.covers(ref) || graph.node(ref).object) return [];
      const blockers = this.#progress.pendingAt(parent, id);
      const isCredible = manifest && graph.suppliersOf(graph.node(ref)).owners.includes(parent);
      return [
        ...this.#toPeerBlockers(parent.object, blockers),
        ...(isCredible ? this.#toPeerBlockers(manifest, blockers) : []),
      ];
    });
  }

  #toPeerBlockers(peer: KubeObject, blockers: readonly Blocker[]): PeerBlocker[] {
    if (blockers.length === 0) return [];
    const identity = this.#registry.identityOf(peer);
    return blockers.map((blocker) => ({ peer, identity, blocker }));
  }
}
