import { isSuspended } from '../../../api/common-fields.ts';
import type { ObjectRef } from '../../../base/objects.ts';
import type { Blocker } from './blocker.ts';
import { fetchesAmong, lagOfFetch } from './fetched-commits.ts';
import { inputKindOf, inputsOf, isOwner } from './inputs.ts';
import { activityOf, inputVersionsOf, lagOf } from './lag.ts';
import { areSameVersions, keyOfVersions } from './owner-record.ts';
import { Peers } from './peers.ts';
import type { OwnerRegistry } from './registry.ts';
import { SupplyGraph, type SupplyNode } from './supply-graph.ts';

const latest = new WeakMap<OwnerRegistry, CommitProgress>();

/** Works out which owners and sources lag behind the latest commit, and whom they block. No requests. */
export class CommitProgress {
  readonly graph: SupplyGraph;
  readonly peers: Peers;
  readonly #registry: OwnerRegistry;
  readonly #version: number;
  readonly #blockers = new Map<SupplyNode, readonly Blocker[]>();
  readonly #expedited = new Set<Blocker>();
  #read: ReadonlySet<SupplyNode> | undefined;

  private constructor(registry: OwnerRegistry) {
    this.#registry = registry;
    this.#version = registry.changes.version;
    this.graph = new SupplyGraph(registry);
    this.peers = new Peers(this, registry);
  }

  /** All callers share one instance until the registry changes. */
  static of(registry: OwnerRegistry): CommitProgress {
    const last = latest.get(registry);
    const progress = last && last.#version === registry.changes.version ? last : new CommitProgress(registry);
    latest.set(registry, progress);
    return progress;
  }

  /** The owners and sources that may still change this owner's spec, source or values for the same commit. */
  inputBlockers(owner: ObjectRef): Blocker[] {
    const { graph } = this;
    const self = graph.node(owner);
    const read = [...graph.readBy(self)];
    const suppliers = [...new Set(read.flatMap((node) => graph.suppliersOf(node).owners))].filter(
      (one) => one !== self,
    );
    const concerned = new Set(read);
    for (const supplier of suppliers) {
      // If a commit reaches the inputs by only one path, they can't be a mix of two commits.
      const otherWays = [
        read,
        ...suppliers.filter((one) => one !== supplier).map((one) => graph.upstreamOf(one)),
      ];
      const shared = new Set(otherWays.flatMap((nodes) => graph.repositoriesIn(nodes)));
      const upstream = graph.upstreamOf(supplier);
      if (graph.repositoriesIn(upstream).some((repository) => shared.has(repository)))
        for (const node of upstream) concerned.add(node);
    }
    const fetches = fetchesAmong(concerned);
    return [
      ...[...concerned].flatMap((node) => this.blockersAt(node)),
      ...fetches.flatMap((fetch) => lagOfFetch(fetch, fetches, this.#registry) ?? []),
    ].filter((one) => !this.isOwnWrite(owner, one));
  }

  /** As `inputBlockers`, without blockers that are themselves waiting for this owner. */
  awaitedBy(owner: ObjectRef): Blocker[] {
    const self = this.graph.node(owner);
    return this.inputBlockers(owner).filter(({ ref, pending }) => {
      const node = this.graph.node(ref);
      if (!isOwner(ref) || node === self) return true;
      return (pending && this.#isWritten(node, pending)) || !this.graph.waitsFor(node, self);
    });
  }

  lacksInput(owner: ObjectRef, { required = false } = {}): boolean {
    const { object } = this.graph.node(owner);
    return (object ? inputsOf(object) : []).some(
      (input) =>
        !(required && input.optional) && this.#registry.covers(input) && !this.graph.node(input).object,
    );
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

  /** Whether any owner reads this source, ConfigMap or Secret. */
  isRead(ref: ObjectRef): boolean {
    const { graph } = this;
    if (!inputKindOf(ref) || isOwner(ref)) return false;
    this.#read ??= new Set(graph.owners().flatMap((owner) => [...graph.readBy(owner)]));
    return this.#read.has(graph.node(ref));
  }

  /** Wakes the owners among `blockers` that have not started on their current inputs. */
  expedite(blockers: readonly Blocker[]): void {
    for (const blocker of blockers) {
      if (blocker.cause !== 'working' || this.#expedited.has(blocker)) continue;
      this.#expedited.add(blocker);
      const { ref, object } = this.graph.node(blocker.ref);
      if (!object || !isOwner(ref) || !this.#registry.runsHere(object)) continue;
      const versions = inputVersionsOf(object, this.#registry);
      if (!areSameVersions(this.#registry.recordOf(object)?.attempted, versions))
        this.#registry.expedite(ref, keyOfVersions(versions));
    }
  }

  /** The node's own lag, and its suppliers' pending writes to it or deletion of it. */
  blockersAt(node: SupplyNode): readonly Blocker[] {
    const known = this.#blockers.get(node);
    if (known) return known;
    const { owners, remover } = this.graph.suppliersOf(node);
    const blockers = [
      ...this.#ownLag(node),
      ...owners.flatMap((owner) => this.pendingAt(owner, node.id)),
      ...(remover ? [this.#removal(remover, node)] : []),
    ];
    this.#blockers.set(node, blockers);
    return blockers;
  }

  /** An owner's pending write to `id`, until the caches show it. */
  pendingAt({ ref, object }: SupplyNode, id: string): Blocker[] {
    const record = object && !isSuspended(object) ? this.#registry.recordOf(object) : undefined;
    const write = record?.pending.get(id);
    if (!record || !write) return [];
    if (write.written) return [{ ref, cause: 'working', pending: write.ref }];
    const activity = activityOf(record);
    return [
      { ref, ...activity, pending: write.certain || activity.cause === 'working' ? write.ref : undefined },
    ];
  }

  #ownLag({ ref, object }: SupplyNode): Blocker[] {
    if (this.#registry.initialList(ref)) return [{ ref, cause: 'working' }];
    const lag = object && lagOf(object, this.#registry);
    return lag ? [lag] : [];
  }

  #removal({ ref, object }: SupplyNode, target: SupplyNode): Blocker {
    const record = object && this.#registry.recordOf(object);
    return { ref, cause: 'removal', since: record && activityOf(record).since, pending: target.ref };
  }

  #isWritten({ object }: SupplyNode, pending: ObjectRef): boolean {
    const record = object && this.#registry.recordOf(object);
    return record?.pending.get(this.graph.node(pending).id)?.written !== undefined;
  }
}
