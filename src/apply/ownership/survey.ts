import { Kustomization } from '../../api/kustomization.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../base/objects.ts';
import { storedCondition } from '../../runtime/status.ts';
import type { Blocker } from './blocker.ts';
import { branchOf, type Node, SupplyGraph } from './graph.ts';
import { inputsOf, isOwner, isSuspended } from './inputs.ts';
import { activityOf, artifactOf, inputVersionsOf, lagOf, lagWhileSuspended } from './progress.ts';
import { areSameVersions, keyOfVersions } from './record.ts';
import type { OwnerRegistry } from './registry.ts';

/** An owner that has not said what it wants at the latest commit, and what holds it up. */
export interface PeerBlocker {
  peer: KubeObject;
  blocker: Blocker;
}

const latest = new WeakMap<OwnerRegistry, Survey>();

/** Works out who has not got through the latest commit, and whom that concerns. It reads only memory. */
export class Survey {
  readonly graph: SupplyGraph;
  readonly #registry: OwnerRegistry;
  readonly #version: number;
  readonly #blockers = new Map<Node, readonly Blocker[]>();
  #lagging: readonly PeerBlocker[] | undefined;
  #read: ReadonlySet<Node> | undefined;

  private constructor(registry: OwnerRegistry) {
    this.#registry = registry;
    this.#version = registry.changes.version;
    this.graph = new SupplyGraph(registry);
  }

  /** All who ask before the next change share one. */
  static of(registry: OwnerRegistry): Survey {
    const last = latest.get(registry);
    const survey = last && last.#version === registry.changes.version ? last : new Survey(registry);
    latest.set(registry, survey);
    return survey;
  }

  /** Those that may yet change an owner's spec, source or values for the commit that it is about to apply. */
  inputBlockers(owner: ObjectRef): Blocker[] {
    const { graph } = this;
    const self = graph.node(owner);
    const read = [...graph.readBy(self)];
    const suppliers = [...new Set(read.flatMap((node) => graph.supplyOf(node).owners))].filter(
      (one) => one !== self,
    );
    const concerned = new Set(read);
    for (const supplier of suppliers) {
      // Inputs that a commit reaches by one way alone can't be a mix of two commits.
      const otherWays = [
        read,
        ...suppliers.filter((one) => one !== supplier).map((one) => graph.upstreamOf(one)),
      ];
      const shared = new Set(otherWays.flatMap((nodes) => graph.repositoriesIn(nodes)));
      const upstream = graph.upstreamOf(supplier);
      if (graph.repositoriesIn(upstream).some((repository) => shared.has(repository)))
        for (const node of upstream) concerned.add(node);
    }
    const blockers = [...concerned].flatMap((node) => this.#blockersAt(node));
    return [...blockers, ...this.#staleFetches(concerned, concerned)].filter(
      (one) => !this.isOwnWrite(owner, one),
    );
  }

  /** As `inputBlockers`, without those that wait for this owner themselves. */
  awaitedBy(owner: ObjectRef): Blocker[] {
    const self = this.graph.node(owner);
    return this.inputBlockers(owner).filter(({ ref, pending, cause }) => {
      const node = this.graph.node(ref);
      if (!isOwner(ref) || node === self || cause === 'removal') return true;
      return (pending && this.#isWritten(node, pending)) || !this.graph.waitsFor(node, self);
    });
  }

  /** The Kustomizations that are still building a commit of this owner's, and so may yet create a missing input. */
  possibleSuppliers(owner: ObjectRef): Blocker[] {
    if (!this.lacksInput(owner)) return [];
    const lacksAny = (peer: KubeObject) =>
      [...this.graph.upstreamOf(this.graph.node(refOf(peer)))].some(
        ({ ref }) => isOwner(ref) && this.lacksInput(ref),
      );
    // Those that lack one too are waiting in the same way.
    return this.peerBlockers(owner).flatMap(({ peer, blocker }) => {
      const { serviceAccount } = this.#registry.identityOf(peer);
      const isTrusted = !serviceAccount || serviceAccount.namespace === owner.namespace;
      return peer.kind === Kustomization.kind && blocker.cause === 'working' && isTrusted && !lacksAny(peer)
        ? [blocker]
        : [];
    });
  }

  lacksInput(owner: ObjectRef, { required = false } = {}): boolean {
    const { object } = this.graph.node(owner);
    return (object ? inputsOf(object) : []).some(
      (input) =>
        !(required && input.optional) && this.#registry.covers(input) && !this.graph.node(input).object,
    );
  }

  /** The owners, of any tenant, that share a commit with this one and have not got through it. */
  peerBlockers(owner: ObjectRef): PeerBlocker[] {
    const { graph } = this;
    const self = graph.node(owner);
    const upstream = graph.upstreamOf(self);
    const remembered =
      self.object?.metadata.deletionTimestamp && this.#registry.recordOf(self.object)?.repositories;
    const repositories = new Set([...this.repositoriesOf(owner), ...(remembered || [])]);
    // Deleted while we weren't running, there is no telling which commits fed it.
    const isOrphan = self.object?.metadata.deletionTimestamp !== undefined && !remembered;
    const sharesCommit = ({ peer, blocker }: PeerBlocker) =>
      (isOrphan && this.#registry.runsHere(peer)) ||
      graph.repositoriesIn(graph.upstreamOf(graph.node(blocker.ref))).some((one) => repositories.has(one));
    const isOwnWork = ({ blocker: { ref, pending } }: PeerBlocker) => graph.node(ref) === self && !pending;
    return [
      ...this.#laggingPeers().filter((lag) => !isOwnWork(lag) && sharesCommit(lag)),
      ...this.#peersBehindOnFetch(upstream),
    ];
  }

  repositoriesOf(owner: ObjectRef): string[] {
    return [...new Set(this.graph.repositoriesIn(this.graph.upstreamOf(this.graph.node(owner))))];
  }

  /** Whether an owner has built the latest commit. */
  isCurrent(owner: ObjectRef): boolean {
    const { object } = this.graph.node(owner);
    const isBehind = ({ cause }: Blocker) => cause !== 'suspended';
    return !object || ![lagOf(object, this.#registry) ?? [], this.inputBlockers(owner)].flat().some(isBehind);
  }

  /** Whether a blocker is a write that this owner has yet to make, and so can't wait for. */
  isOwnWrite(owner: ObjectRef, { ref, pending }: Blocker): boolean {
    const self = this.graph.node(owner);
    return this.graph.node(ref) === self && !(pending && this.#isWritten(self, pending));
  }

  /** Whether any owner reads this ConfigMap or Secret. */
  isRead(ref: ObjectRef): boolean {
    this.#read ??= new Set(this.#owners().flatMap((owner) => this.graph.inputsOf(owner)));
    return this.#read.has(this.graph.node(ref));
  }

  /** Wakes the owners among `blockers` that have yet to start on their present inputs. */
  expedite(blockers: readonly Blocker[]): void {
    for (const { ref, cause } of blockers) {
      const { object } = this.graph.node(ref);
      if (cause !== 'working' || !object || !isOwner(ref) || !this.#registry.runsHere(object)) continue;
      const versions = inputVersionsOf(object, this.#registry);
      if (!areSameVersions(this.#registry.recordOf(object)?.attempted, versions))
        this.#registry.expedite(ref, keyOfVersions(versions));
    }
  }

  #owners(): Node[] {
    return this.#registry.owners().map((owner) => this.graph.node(refOf(owner)));
  }

  #stayingOwners(): Array<Node & { object: KubeObject }> {
    return this.#owners().filter(
      (node): node is Node & { object: KubeObject } =>
        node.object !== undefined && !this.graph.isLeaving(node),
    );
  }

  #laggingPeers(): readonly PeerBlocker[] {
    this.#lagging ??= this.#stayingOwners().flatMap((node) =>
      this.#lagsOf(node).map((blocker) => ({ peer: node.object, blocker })),
    );
    return this.#lagging;
  }

  /** All that keeps it unknown what an owner wants at the latest commit. */
  #lagsOf(node: Node & { object: KubeObject }): Blocker[] {
    const blockers = [...this.graph.upstreamOf(node)].flatMap((one) => this.#blockersAt(one));
    if (isSuspended(node.object)) {
      const own = lagWhileSuspended(node.object, this.#registry);
      return [...blockers.filter(({ cause }) => cause === 'working'), ...(own ? [own] : [])];
    }
    const removals = blockers.filter(({ cause }) => cause === 'removal');
    // Until its input has gone it builds nothing, so the rest says no more.
    return [...(removals.length > 0 ? removals : blockers), ...this.#unbornOwners(node)];
  }

  /** Its own lag, and what its suppliers are about to do to it. */
  #blockersAt(node: Node): readonly Blocker[] {
    const known = this.#blockers.get(node);
    if (known) return known;
    const { owners, remover } = this.graph.supplyOf(node);
    const blockers = [
      ...this.#ownLag(node),
      ...owners.flatMap((owner) => this.#pendingAt(owner, node.id)),
      ...(remover ? [{ ref: remover.ref, cause: 'removal' as const, pending: node.ref }] : []),
    ];
    this.#blockers.set(node, blockers);
    return blockers;
  }

  #ownLag({ ref, object }: Node): Blocker[] {
    if (this.#registry.listing(ref)) return [{ ref, cause: 'working' }];
    const lag = object && lagOf(object, this.#registry);
    return lag ? [lag] : [];
  }

  #pendingAt({ ref, object }: Node, id: string): Blocker[] {
    const record = object && !isSuspended(object) ? this.#registry.recordOf(object) : undefined;
    const write = record?.pending.get(id);
    if (!record || !write) return [];
    if (write.written) return [{ ref, cause: 'working', pending: write.ref }];
    const activity = activityOf(record);
    return [
      { ref, ...activity, pending: write.certain || activity.cause === 'working' ? write.ref : undefined },
    ];
  }

  #isWritten({ object }: Node, pending: ObjectRef): boolean {
    const record = object && this.#registry.recordOf(object);
    return record?.pending.get(this.graph.node(pending).id)?.written !== undefined;
  }

  /** What an owner that doesn't exist yet will declare is unknown. */
  #unbornOwners(parent: Node & { object: KubeObject }): Blocker[] {
    return [...(this.#registry.recordOf(parent.object)?.pending ?? [])].flatMap(([id, { ref }]) =>
      isOwner(ref) && this.#registry.covers(ref) && !this.graph.node(ref).object
        ? this.#pendingAt(parent, id)
        : [],
    );
  }

  #peersBehindOnFetch(upstream: ReadonlySet<Node>): PeerBlocker[] {
    return this.#stayingOwners().flatMap((node) =>
      this.#staleFetches(this.graph.upstreamOf(node), upstream).map((blocker) => ({
        peer: node.object,
        blocker,
      })),
    );
  }

  /** The GitRepositories in `nodes` that follow the same branch as one in `references`, and have an older commit. */
  #staleFetches(nodes: ReadonlySet<Node>, references: ReadonlySet<Node>): Blocker[] {
    const fetched = (among: ReadonlySet<Node>) =>
      [...among].flatMap(({ ref, object }) => {
        const [branch, artifact] = [branchOf(object), artifactOf(object)];
        return object && branch && artifact && !isSuspended(object)
          ? [{ ref, object, branch, ...artifact }]
          : [];
      });
    return fetched(nodes).flatMap(({ ref, object, branch, revision, lastUpdateTime }) => {
      const newer = fetched(references).find(
        (other) =>
          other.branch === branch && other.revision !== revision && other.lastUpdateTime >= lastUpdateTime,
      );
      if (!newer) return [];
      // Times are in whole seconds, so either may be the one that is behind.
      for (const one of [ref, newer.ref])
        this.#registry.expedite(one, [revision, newer.revision].sort().join());
      const ready = storedCondition(object, 'Ready');
      const since = Date.parse(ready?.lastTransitionTime ?? '');
      return [ready?.status === 'False' ? { ref, cause: 'failure', since } : { ref, cause: 'working' }];
    });
  }
}
