import { groupBy } from '../../base/collections.ts';
import { formatRef } from '../../base/objects.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { type CrossNamespaceAccess, evaluateAccess } from './cross-namespace.ts';
import { flowsIn, IMAGE_KIND, type Relation } from './flows.ts';
import { type ClusterSnapshot, objectIdOf } from './snapshot.ts';
import { isPipelineObject, type ObjectSummary, summarize } from './summary.ts';

export interface GraphNode extends ObjectId {
  /** `Kind/namespace/name`. */
  id: string;
  /**
   * - `missing`: something refers to it, and it doesn't exist.
   * - `unseen`: it was not read, because the user may not list it or because its kind is never listed.
   * - `external`: an image in a registry, or all objects of a kind (the name `*`).
   */
  presence: 'present' | 'missing' | 'unseen' | 'external';
  /** Set if the object is present. */
  summary?: ObjectSummary | undefined;
}

/** Points in the direction that changes propagate: from the registry towards the workload. */
export interface GraphEdge {
  from: string;
  to: string;
  relation: Relation;
  /** Set where a reference crosses namespaces. */
  access?: CrossNamespaceAccess | undefined;
}

/** Nodes and edges are plain JSON. Cycles are possible, as when a Kustomization applies its own source. */
export class ObjectGraph {
  readonly snapshot: ClusterSnapshot;
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  readonly #nodes = new Map<string, GraphNode>();
  readonly #into: ReadonlyMap<string, readonly GraphEdge[]>;
  readonly #outOf: ReadonlyMap<string, readonly GraphEdge[]>;

  constructor(snapshot: ClusterSnapshot) {
    this.snapshot = snapshot;
    // A workload becomes a node below, and only if an owner or an Application applies it.
    for (const object of snapshot.objects) if (isPipelineObject(object)) this.#add(objectIdOf(object));
    const edges = new Map<string, GraphEdge>();
    for (const { from, to, relation, reference } of flowsIn(snapshot)) {
      if (to.kind === 'Namespace') continue;
      const edge = {
        from: this.#add(from),
        to: this.#add(to),
        relation,
        access: reference && evaluateAccess(reference, snapshot),
      };
      edges.set(`${edge.from} ${edge.to} ${relation}`, edge);
    }
    this.nodes = [...this.#nodes.values()];
    this.edges = [...edges.values()];
    this.#into = groupBy(this.edges, ({ to }) => to);
    this.#outOf = groupBy(this.edges, ({ from }) => from);
  }

  /** Describes any object, also one that the graph doesn't hold. */
  nodeOf(objectId: ObjectId): GraphNode {
    return this.#nodes.get(formatRef(objectId)) ?? this.#describe(objectId);
  }

  node(id: string): GraphNode | undefined {
    return this.#nodes.get(id);
  }

  into(id: string, ...relations: readonly Relation[]): readonly GraphEdge[] {
    return filterByRelation(relations, this.#into.get(id));
  }

  outOf(id: string, ...relations: readonly Relation[]): readonly GraphEdge[] {
    return filterByRelation(relations, this.#outOf.get(id));
  }

  upstream(id: string, ...relations: readonly Relation[]): GraphNode[] {
    return this.into(id, ...relations).flatMap(({ from }) => this.#nodes.get(from) ?? []);
  }

  downstream(id: string, ...relations: readonly Relation[]): GraphNode[] {
    return this.outOf(id, ...relations).flatMap(({ to }) => this.#nodes.get(to) ?? []);
  }

  #add(objectId: ObjectId): string {
    const node = this.nodeOf(objectId);
    this.#nodes.set(node.id, node);
    return node.id;
  }

  #describe({ kind, namespace, name }: ObjectId): GraphNode {
    const identity = { id: formatRef({ kind, namespace, name }), kind, namespace, name };
    const object = this.snapshot.get(identity);
    if (object) return { ...identity, presence: 'present', summary: summarize(object, this.snapshot) };
    if (kind === IMAGE_KIND || name === '*') return { ...identity, presence: 'external' };
    return { ...identity, presence: this.snapshot.covers(identity) ? 'missing' : 'unseen' };
  }
}

/** An empty list of relations matches every edge. */
function filterByRelation(
  relations: readonly Relation[],
  edges: readonly GraphEdge[] = [],
): readonly GraphEdge[] {
  return relations.length === 0 ? edges : edges.filter(({ relation }) => relations.includes(relation));
}
