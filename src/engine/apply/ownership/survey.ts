import type { ObjectRef } from '../../../base/objects.ts';
import type { Blocker } from './blocker.ts';
import { fetchesAmong, lagOfFetch } from './fetches.ts';
import { type Node, SupplyGraph } from './graph.ts';
import { inputKindOf, inputsOf, isOwner, isSuspended } from './inputs.ts';
import { Peers } from './peers.ts';
import { activityOf, inputVersionsOf, lagOf } from './progress.ts';
import { areSameVersions, keyOfVersions } from './record.ts';
import type { OwnerRegistry } from './registry.ts';

const latest = new WeakMap<OwnerRegistry, Survey>();

/** Works out who has not got through the latest commit, and whom that concerns. It reads only memory. */
export class Survey {
  readonly graph: SupplyGraph;
  readonly peers: Peers;
  readonly #registry: OwnerRegistry;
  readonly #version: number;
  readonly #blockers = new Map<Node, readonly Blocker[]>();
  readonly #expedited = new Set<Blocker>();
  #read: ReadonlySet<Node> | undefined;

  private constructor(registry: OwnerRegistry) {
    this.#registry = registry;
    this.#version = registry.changes.version;
    this.graph = new SupplyGraph(registry);
    this.peers = new Peers(this, registry);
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
    const fetches = fetchesAmong(concerned);
    return [
      ...[...concerned].flatMap((node) => this.blockersAt(node)),
      ...fetches.flatMap((fetch) => lagOfFetch(fetch, fetches, this.#registry) ?? []),
    ].filter((one) => !this.isOwnWrite(owner, one));
  }

  /** As `inputBlockers`, without those that wait for this owner themselves. */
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

  /** Wakes the owners among `blockers` that have yet to start on their present inputs. */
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

  /** Its own lag, and what its suppliers are about to do to it. */
  blockersAt(node: Node): readonly Blocker[] {
    const known = this.#blockers.get(node);
    if (known) return known;
    const { owners, remover } = this.graph.supplyOf(node);
    const blockers = [
      ...this.#ownLag(node),
      ...owners.flatMap((owner) => this.pendingAt(owner, node.id)),
      ...(remover ? [this.#removal(remover, node)] : []),
    ];
    this.#blockers.set(node, blockers);
    return blockers;
  }

  /** The write to `id` that an owner has built, unless the caches show it. */
  pendingAt({ ref, object }: Node, id: string): Blocker[] {
    const record = object && !isSuspended(object) ? this.#registry.recordOf(object) : undefined;
    const write = record?.pending.get(id);
    if (!record || !write) return [];
    if (write.written) return [{ ref, cause: 'working', pending: write.ref }];
    const activity = activityOf(record);
    return [
      { ref, ...activity, pending: write.certain || activity.cause === 'working' ? write.ref : undefined },
    ];
  }

  #ownLag({ ref, object }: Node): Blocker[] {
    if (this.#registry.listing(ref)) return [{ ref, cause: 'working' }];
    const lag = object && lagOf(object, this.#registry);
    return lag ? [lag] : [];
  }

  #removal({ ref, object }: Node, doomed: Node): Blocker {
    const record = object && this.#registry.recordOf(object);
    return { ref, cause: 'removal', since: record && activityOf(record).since, pending: doomed.ref };
  }

  #isWritten({ object }: Node, pending: ObjectRef): boolean {
    const record = object && this.#registry.recordOf(object);
    return record?.pending.get(this.graph.node(pending).id)?.written !== undefined;
  }
}
