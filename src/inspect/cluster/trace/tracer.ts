import type { Lookup, Reach } from '../../reach.ts';
import type { Graph, GraphNode } from '../graph.ts';

export interface Tracer {
  graph: Graph;
  lookup: Lookup;
  /** Absent where only the cluster is to be asked. */
  reach: Reach | undefined;
  /** The message of the latest push that an automation has an event for. */
  pushMessageOf(automation: GraphNode, commit: string): Promise<string | undefined>;
}

export interface Tracing extends Tracer {
  /** Runs a step that asks a server other than the cluster's. Its failure becomes a note. */
  attempt<T>(what: string, step: (reach: Reach) => Promise<T>): Promise<T | undefined>;
  notes: Set<string>;
}
