import { kindOf } from '../../api/kinds.ts';
import { groupBy } from '../../base/collections.ts';
import { labelOf } from '../../base/objects.ts';
import type { Party } from '../../runtime/access/decide.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import { type Crossing, crossingsIn } from './crossing.ts';
import { flowsIn, IMAGE, type Relation } from './flows.ts';
import { partyOf, type Snapshot } from './snapshot.ts';
import { isApplication, type Summary, summarize } from './summary.ts';

export interface GraphNode extends Party {
  /** `Kind/namespace/name`. */
  id: string;
  /**
   * - `missing`: something refers to it, and it doesn't exist.
   * - `unseen`: it was not read, because the user may not or because its kind is never listed.
   * - `external`: an image in a registry, or all objects of a kind (the name `*`).
   */
  presence: 'present' | 'missing' | 'unseen' | 'external';
  /** Of one that is present. */
  summary?: Summary | undefined;
}

/** Points the way that change travels: from the registry towards the workload. */
export interface GraphEdge {
  from: string;
  to: string;
  relation: Relation;
  /** Set where a reference crosses namespaces. */
  access?: Crossing | undefined;
}

/** Nodes and edges are plain JSON. It may have cycles, as when a Kustomization applies its own source. */
export class Graph {
  readonly snapshot: Snapshot;
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  readonly #nodes = new Map<string, GraphNode>();
  readonly #into: ReadonlyMap<string, readonly GraphEdge[]>;
  readonly #outOf: ReadonlyMap<string, readonly GraphEdge[]>;

  /** With `settings`, an edge is also refused if a controller with those flags would refuse it. */
  constructor(snapshot: Snapshot, settings?: TenancySettings) {
    this.snapshot = snapshot;
    // A workload is a node only if something of ours applies it.
    for (const object of snapshot.objects)
      if (kindOf(object) || isApplication(object)) this.#add(partyOf(object));
    const judge = crossingsIn(snapshot, settings);
    const edges = new Map<string, GraphEdge>();
    for (const { from, to, relation, reference } of flowsIn(snapshot)) {
      if (to.kind === 'Namespace') continue;
      const edge = {
        from: this.#add(from),
        to: this.#add(to),
        relation,
        access: reference && judge(reference),
      };
      edges.set(`${edge.from} ${edge.to} ${relation}`, edge);
    }
    this.nodes = [...this.#nodes.values()];
    this.edges = [...edges.values()];
    this.#into = groupBy(this.edges, ({ to }) => to);
    this.#outOf = groupBy(this.edges, ({ from }) => from);
  }

  /** Describes any object, also one that the graph doesn't hold. */
  nodeOf(party: Party): GraphNode {
    return this.#nodes.get(labelOf(party)) ?? this.#describe(party);
  }

  node(id: string): GraphNode | undefined {
    return this.#nodes.get(id);
  }

  into(id: string, ...relations: readonly Relation[]): readonly GraphEdge[] {
    return only(relations, this.#into.get(id));
  }

  outOf(id: string, ...relations: readonly Relation[]): readonly GraphEdge[] {
    return only(relations, this.#outOf.get(id));
  }

  upstream(id: string, ...relations: readonly Relation[]): GraphNode[] {
    return this.into(id, ...relations).flatMap(({ from }) => this.#nodes.get(from) ?? []);
  }

  downstream(id: string, ...relations: readonly Relation[]): GraphNode[] {
    return this.outOf(id, ...relations).flatMap(({ to }) => this.#nodes.get(to) ?? []);
  }

  #add(party: Party): string {
    const node = this.nodeOf(party);
    this.#nodes.set(node.id, node);
    return node.id;
  }

  #describe({ kind, namespace, name }: Party): GraphNode {
    const identity = { id: labelOf({ kind, namespace, name }), kind, namespace, name };
    const object = this.snapshot.get(identity);
    if (object) return { ...identity, presence: 'present', summary: summarize(object) };
    if (kind === IMAGE || name === '*') return { ...identity, presence: 'external' };
    return { ...identity, presence: this.snapshot.covers(identity) ? 'missing' : 'unseen' };
  }
}

/** No relation means all. */
function only(relations: readonly Relation[], edges: readonly GraphEdge[] = []): readonly GraphEdge[] {
  return relations.length === 0 ? edges : edges.filter(({ relation }) => relations.includes(relation));
}
