import { describeError, Failure } from '../../../base/failure.ts';
import { CredentialsWithheld, type LocalReader, type ObjectLookup } from '../../local-reader.ts';
import type { GraphNode, ObjectGraph } from '../graph.ts';

export interface TraceOptions {
  graph: ObjectGraph;
  lookup: ObjectLookup;
  /** Undefined if only the cluster may be contacted. */
  reader: LocalReader | undefined;
  /** The message of the latest push that an automation has an event for. */
  pushMessageOf(automation: GraphNode, commit: string): Promise<string | undefined>;
}

export interface TraceContext extends TraceOptions {
  /** Runs a step that contacts Git or a registry. A failure becomes a note. */
  attempt<T>(what: string, step: (reader: LocalReader) => Promise<T>): Promise<T | undefined>;
  notes: Set<string>;
}

export function createTraceContext(options: TraceOptions): TraceContext {
  const notes = new Set<string>();
  const { reader } = options;
  const attempt: TraceContext['attempt'] = async (what, step) => {
    try {
      return reader && (await step(reader));
    } catch (error) {
      if (reader?.signal.aborted || !(error instanceof Failure)) throw error;
      // Drop the fix: it is meant for the controller, which may have access that this machine lacks.
      const shown = error instanceof CredentialsWithheld ? error : error.message;
      notes.add(`cannot ${what} from here: ${describeError(shown, reader?.secrets)}`);
      return undefined;
    }
  };
  return { ...options, attempt, notes };
}
