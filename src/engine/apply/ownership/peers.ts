import { Kustomization } from '../../../api/kustomization.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { Identity } from '../../credentials/cluster.ts';
import type { Blocker } from './blocker.ts';
import { type Fetch, fetchesAmong, lagOfFetch } from './fetches.ts';
import type { Node, SupplyGraph } from './graph.ts';
import { isOwner, isSuspended } from './inputs.ts';
import { lagWhileSuspended } from './progress.ts';
import type { OwnerRegistry } from './registry.ts';

/** An owner that has not said what it wants at the latest commit, and what holds it up. */
export interface PeerBlocker {
  /** Its manifest, if it doesn't exist yet. */
  peer: KubeObject;
  identity: Identity;
  blocker: Blocker;
}

/**
 * - `read`: the commit is in a repository that the owner reads. Of its suppliers' commits, only what they are known
 *   to change counts, since an heir may have been declared there first.
 * - `upstream`: the commit may be a supplier's.
 */
export type Scope = 'read' | 'upstream';

type Owner = Node & { object: KubeObject };

/** What finding an owner's peers needs to know about the other owners' progress. */
interface CommitProgress {
  readonly graph: SupplyGraph;
  lacksInput(owner: ObjectRef): boolean;
  isRead(ref: ObjectRef): boolean;
  blockersAt(node: Node): readonly Blocker[];
  pendingAt(node: Node, id: string): Blocker[];
}

/** The part of a survey that says to whom a commit may have moved an object. Each answer is worked out once. */
export class Peers {
  readonly #survey: CommitProgress;
  readonly #registry: OwnerRegistry;
  readonly #answers = new Map<string, readonly PeerBlocker[]>();
  #lagging: readonly PeerBlocker[] | undefined;
  #laggingByRepository: ReadonlyMap<string, readonly PeerBlocker[]> | undefined;
  #fetchesByBranch: ReadonlyMap<string, ReadonlyArray<{ fetch: Fetch; reader: Owner }>> | undefined;

  constructor(survey: CommitProgress, registry: OwnerRegistry) {
    this.#survey = survey;
    this.#registry = registry;
  }

  /** The owners, of any tenant, that share a commit with this one and have not got through it. */
  blockers(owner: ObjectRef, scope: Scope): PeerBlocker[] {
    const { graph } = this.#survey;
    const self = graph.node(owner);
    const deleted = self.object?.metadata.deletionTimestamp ? self.object : undefined;
    const remembered = deleted && this.#registry.recordOf(deleted)?.repositories;
    const upstream = this.#sharing(graph.upstreamOf(self), remembered);
    const sharing =
      scope === 'upstream'
        ? upstream
        : [...this.#sharing(graph.readBy(self)), ...upstream.filter(({ blocker }) => blocker.pending)];
    // Deleted while we weren't running, there is no telling which commits fed it.
    const possible =
      deleted && !remembered ? this.#allLagging().filter(({ peer }) => this.#registry.runsHere(peer)) : [];
    return [...sharing, ...possible].filter(
      ({ blocker }) => blocker.pending || graph.node(blocker.ref) !== self,
    );
  }

  /** The Kustomizations that are still building a commit of this owner's, and so may yet create a missing input. */
  possibleSuppliers(owner: ObjectRef): Blocker[] {
    const survey = this.#survey;
    if (!survey.lacksInput(owner)) return [];
    // Those that lack one too are waiting in the same way.
    const lacksAny = (peer: KubeObject) =>
      [...survey.graph.upstreamOf(survey.graph.node(refOf(peer)))].some(
        ({ ref }) => isOwner(ref) && survey.lacksInput(ref),
      );
    return this.blockers(owner, 'upstream').flatMap(({ peer, identity: { serviceAccount }, blocker }) => {
      const isTrusted = !serviceAccount || serviceAccount.namespace === owner.namespace;
      return peer.kind === Kustomization.kind && blocker.cause === 'working' && isTrusted && !lacksAny(peer)
        ? [blocker]
        : [];
    });
  }

  /** Owners wait for an input or supplier to go before they build. So its deletion waits neither for them, nor for who waits for them. */
  holdingUp(doomed: ObjectRef, blockers: readonly Blocker[]): readonly Blocker[] {
    const { graph } = this.#survey;
    if (!isOwner(doomed) && !this.#survey.isRead(doomed)) return blockers;
    const removals = this.#allLagging().filter(({ blocker }) => blocker.cause === 'removal');
    const node = graph.node(doomed);
    if (!removals.some(({ blocker }) => blocker.pending && graph.node(blocker.pending) === node))
      return blockers;
    const readers = [...new Set(removals.map(({ peer }) => graph.node(refOf(peer))))];
    const waitsForReader = ({ ref, cause }: Blocker) =>
      (cause === 'dependency' || cause === 'outage') &&
      readers.some((reader) => graph.waitsFor(graph.node(ref), reader));
    return blockers.filter((blocker) => blocker.cause !== 'removal' && !waitsForReader(blocker));
  }

  #sharing(nodes: ReadonlySet<Node>, remembered: readonly string[] = []): readonly PeerBlocker[] {
    const repositories = [...this.#survey.graph.repositoriesIn(nodes), ...remembered];
    const fetches = fetchesAmong(nodes);
    const key = [...repositories, ...fetches.map(({ node }) => node.id)].join();
    const answer = this.#answers.get(key) ?? [
      ...new Set(repositories.flatMap((repository) => this.#laggingAt(repository))),
      ...this.#behind(fetches),
    ];
    this.#answers.set(key, answer);
    return answer;
  }

  #laggingAt(repository: string): readonly PeerBlocker[] {
    const { graph } = this.#survey;
    this.#laggingByRepository ??= grouped(this.#allLagging(), ({ blocker }) =>
      graph.repositoriesIn(graph.upstreamOf(graph.node(blocker.ref))),
    );
    return this.#laggingByRepository.get(repository) ?? [];
  }

  /** The owners whose own GitRepository has yet to fetch a commit that one of these has. */
  #behind(fetches: readonly Fetch[]): PeerBlocker[] {
    this.#fetchesByBranch ??= grouped(
      this.#stayingOwners().flatMap((reader) =>
        fetchesAmong(this.#survey.graph.upstreamOf(reader)).map((fetch) => ({ fetch, reader })),
      ),
      ({ fetch }) => [fetch.branch],
    );
    return [...new Set(fetches.map(({ branch }) => branch))]
      .flatMap((branch) => this.#fetchesByBranch?.get(branch) ?? [])
      .flatMap(({ fetch, reader }) => {
        const lag = lagOfFetch(fetch, fetches, this.#registry);
        return lag ? this.#heldUp(reader.object, [lag]) : [];
      });
  }

  #stayingOwners(): Owner[] {
    const { graph } = this.#survey;
    return graph
      .owners()
      .filter((node): node is Owner => node.object !== undefined && !graph.isLeaving(node));
  }

  #allLagging(): readonly PeerBlocker[] {
    this.#lagging ??= this.#stayingOwners().flatMap((owner) => this.#lagsOf(owner));
    return this.#lagging;
  }

  /** All that keeps it unknown what an owner, or one that it will create, wants at the latest commit. */
  #lagsOf(owner: Owner): PeerBlocker[] {
    const { object } = owner;
    const blockers = [...this.#survey.graph.upstreamOf(owner)].flatMap((one) => this.#survey.blockersAt(one));
    if (isSuspended(object)) {
      const own = lagWhileSuspended(object, this.#registry);
      return this.#heldUp(object, [
        ...blockers.filter(({ cause }) => cause === 'working'),
        ...(own ? [own] : []),
      ]);
    }
    const removals = blockers.filter(({ cause }) => cause === 'removal');
    // Until its input has gone it builds nothing, so the rest says no more.
    return [...this.#heldUp(object, removals.length > 0 ? removals : blockers), ...this.#unbornOwners(owner)];
  }

  /** An owner that doesn't exist yet may be another tenant's than its parent is, and both may inherit through it. */
  #unbornOwners(parent: Owner): PeerBlocker[] {
    const { graph } = this.#survey;
    return [...(this.#registry.recordOf(parent.object)?.pending ?? [])].flatMap(([id, { ref, manifest }]) => {
      if (!isOwner(ref) || !this.#registry.covers(ref) || graph.node(ref).object) return [];
      const blockers = this.#survey.pendingAt(parent, id);
      const isCredible = manifest && graph.supplyOf(graph.node(ref)).owners.includes(parent);
      return [
        ...this.#heldUp(parent.object, blockers),
        ...(isCredible ? this.#heldUp(manifest, blockers) : []),
      ];
    });
  }

  #heldUp(peer: KubeObject, blockers: readonly Blocker[]): PeerBlocker[] {
    if (blockers.length === 0) return [];
    const identity = this.#registry.identityOf(peer);
    return blockers.map((blocker) => ({ peer, identity, blocker }));
  }
}

/** Each item under each of its keys. */
function grouped<T>(items: readonly T[], keysOf: (item: T) => readonly string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key) ?? [];
      group.push(item);
      groups.set(key, group);
    }
  }
  return groups;
}
