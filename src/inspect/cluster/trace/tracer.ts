import type { LocalReader, ObjectLookup } from '../../local-reader.ts';
import type { GraphNode, ObjectGraph } from '../graph.ts';

export interface TraceOptions {
  graph: ObjectGraph;
  lookup: ObjectLookup;
  /** Undefined if only the cluster may be contacted. */
  reach: LocalReader | undefined;
  /** The message of the latest push that an automation has an event for. */
  pushMessageOf(automation: GraphNode, commit: string): Promise<string | undefined>;
}

export interface TraceContext extends TraceOptions {
  /** Runs a step that contacts Git or a registry. A failure becomes a note. */
  attempt<T>(what: string, step: (reach: LocalReader) => Promise<T>): Promise<T | undefined>;
  notes: Set<string>;
}
